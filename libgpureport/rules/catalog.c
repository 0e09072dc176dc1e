/* The built-in rules. */
#include "rules/rule.h"

static const struct rule catalog[] = {
    {{"unreachable", "fail", "The node did not answer, timed out or was cut off",
      "Check its power, network and SSH, then run again."},
     .action = ACTION_INSPECT,
     .on_node = rule_unreachable},
    {{"no-data", "fail", "A node in --expect-nodes or the policy left no trace",
      "Check that the node is up and that the command was sent to it."},
     .action = ACTION_INSPECT,
     .on_run = rule_no_data},
    {{"xid", "fail or warn", "The kernel or an exporter logged an Xid that no application caused",
      "Look the code up in NVIDIA's Xid catalog and watch for a repeat."},
     .action = ACTION_INSPECT},
    {{"sxid", "fail or warn", "The kernel logged an NVSwitch error",
      "Read the fabric manager's log and watch for a repeat."},
     .action = ACTION_INSPECT},
    {{"kernel-error", "fail or warn", "The kernel logged a GPU's PCIe, memory or driver error",
      "Read the kernel log around that line and watch for a repeat."},
     .action = ACTION_INSPECT},
    {{"probe-failed", "fail or warn", "The GPU driver or its tool failed",
      "Run the GPU tool on the node and read dmesg; reboot after an upgrade."},
     .action = ACTION_REBOOT,
     .on_node = rule_probe_failed},
    {{"gpu-missing", "fail", "Fewer GPUs than the policy, lspci or most nodes of that model have",
      "Drain the node, look for Xids in dmesg, then power-cycle it."},
     .action = ACTION_REBOOT,
     .on_node = rule_gpu_missing},
    {{"wrong-model", "fail", "No GPU is of the model that the policy names",
      "Check what is installed in the node, or correct the policy."},
     .action = ACTION_INSPECT,
     .on_node = rule_wrong_model},
    {{"ecc", "fail", "Uncorrected ECC errors since the driver was loaded, or too many in SRAM",
      "Drain the node and reset the GPU; replace it if the errors return."},
     .action = ACTION_RESET_GPU},
    {{"row-remap", "fail", "A row remap or page retirement is pending or has failed",
      "Drain the node and reset the GPU, which applies it."},
     .action = ACTION_RESET_GPU},
    {{"reset-required", "fail", "A GPU asks for a reset or another recovery action",
      "Drain the node, then reset the GPU or reboot."},
     .action = ACTION_RESET_GPU},
    {{"gpu-fault", "fail or warn", "An exporter or Kubernetes reports a fault of another kind",
      "Drain the node and run the vendor's diagnostics."},
     .action = ACTION_INSPECT},
    {{"nvlink", "fail or warn", "An NVLink is down, or had to be retrained",
      "Drain the node and reset the GPUs; reseat the module if the link stays down."},
     .action = ACTION_INSPECT,
     .on_node = rule_nvlink},
    {{"fabric", "fail or warn",
      "A GPU has not joined the NVLink fabric, or its manager is not running",
      "Read the fabric manager's log; its version must be the driver's."},
     .action = ACTION_INSPECT,
     .on_node = rule_fabric},
    {{"test-failed", "fail or warn",
      "dcgmi, gpu-burn or nccl-tests failed, or CUDA or NCCL found a fault",
      "Keep the node out of service, and run the test again to confirm."},
     .action = ACTION_INSPECT,
     .on_run = rule_test_failed},
    {{"port-down", "fail",
      "A network port that most peers or the policy have up is down or missing",
      "Check its cable, its switch port and the subnet manager."},
     .action = ACTION_INSPECT,
     .on_run = rule_port_down},
    {{"slowdown", "warn", "Hardware, heat or the power brake holds a GPU's clocks down",
      "Check the node's cooling and power supplies."},
     .action = ACTION_INSPECT},
    {{"pcie-width", "warn", "A PCIe link is narrowed on a busy GPU, or is below the policy's",
      "Compare with lspci -vv under load; reseat the card or its riser."},
     .action = ACTION_INSPECT,
     .on_node = rule_pcie_width},
    {{"outlier", "warn",
      "A measurement is outside the policy's range, or far from that of like nodes",
      "Measure again on the idle node; if it stays, check its links, clocks and cooling."},
     .action = ACTION_INSPECT,
     .on_run = rule_outlier},
    {{"config-drift", "warn",
      "A setting differs from the policy, from like nodes or from the node's other GPUs",
      "Set it as on the other nodes, or record the exception in the policy."},
     .action = ACTION_RECONFIGURE,
     .on_node = rule_expected_values,
     .on_run = rule_config_drift},
    {{"driver-drift", "warn", "The driver differs from the policy or from most nodes of that model",
      "Install the fleet's driver, or record the exception in the policy."},
     .action = ACTION_RECONFIGURE},
    {{"toolkit-drift", "warn", "CUDA or ROCm differs from the policy or from most such nodes",
      "Install the fleet's toolkit, or record the exception in the policy."},
     .action = ACTION_RECONFIGURE},
    {{"unusual-output", "warn", "A line that sounds like a fault, which most nodes did not print",
      "Read the line in its log; if it is harmless, ignore it in the policy."},
     .action = ACTION_INSPECT,
     .on_run = rule_unusual_output},
    {{"check-failed", "fail or warn", "A % check warns or fails",
      "Run the check on the node to see its whole output."},
     .action = ACTION_INSPECT,
     .on_run = rule_check_failed},
    {{"step-failed", "fail", "An actor's last transition failed",
      "Find the cause in the transition history, then run again."},
     .action = ACTION_INSPECT,
     .on_run = rule_step_failed},
};

const struct rule *rule_at(size_t index)
{
    return index < COUNT_OF(catalog) ? &catalog[index] : NULL;
}

size_t rule_rank(const char *name)
{
    size_t rank = 0;
    while (rank < COUNT_OF(catalog) && !string_equal(catalog[rank].description.name, name))
        rank++;
    return rank;
}

const struct rule *plugin_rule_named(const struct plugin_rules *plugins, const char *name)
{
    for (size_t i = 0; i < plugins->declared.count; i++)
        if (string_equal(plugins->declared.items[i].description.name, name))
            return &plugins->declared.items[i];
    return NULL;
}

const struct rule_description *rules_describe(size_t index)
{
    return index < COUNT_OF(catalog) ? &catalog[index].description : NULL;
}
