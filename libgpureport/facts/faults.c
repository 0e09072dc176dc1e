#include "facts/faults.h"

#include "facts/gpu_use.h"

#define UNUSABLE(action, in_brief)                                                                 \
    "reset-required", GPUREPORT_FAIL, action, "unusable until it is recovered", .brief = in_brief
#define NEEDS_RESET UNUSABLE(ACTION_RESET_GPU, "needs a reset")
#define NOT_JOINED                                                                                 \
    "fabric", GPUREPORT_FAIL, ACTION_INSPECT, "a GPU has not joined the NVLink fabric",            \
        "has not joined the NVLink fabric"
#define DEGRADED "fabric", GPUREPORT_WARN, ACTION_INSPECT, "the NVLink fabric is degraded"
#define SLOWDOWN "slowdown", GPUREPORT_WARN, ACTION_INSPECT, "the clocks are held down"

static const struct fault faults[ATTR_COUNT] = {
    [ATTR_ECC_UNCORRECTED] = {"ecc", GPUREPORT_FAIL, ACTION_RESET_GPU,
                              "uncorrected ECC errors since the driver was loaded",
                              .brief = "has uncorrected ECC errors"},
    [ATTR_SRAM_THRESHOLD_EXCEEDED] = {"ecc", GPUREPORT_FAIL, ACTION_REPLACE,
                                      "the SRAM error threshold is exceeded",
                                      "has had too many SRAM errors",
                                      .advice = "Drain the node and have the GPU replaced."},
    [ATTR_REMAP_FAILED] = {"row-remap", GPUREPORT_FAIL, ACTION_REPLACE, "a row remap has failed",
                           "failed to remap a memory row",
                           .advice = "Drain the node and have the GPU replaced."},
    [ATTR_REMAP_PENDING] = {"row-remap", GPUREPORT_FAIL, ACTION_RESET_GPU, "a row remap is pending",
                            .brief = "needs a reset to retire bad memory"},
    [ATTR_RETIREMENT_PENDING] = {"row-remap", GPUREPORT_FAIL, ACTION_RESET_GPU,
                                 "a page retirement is pending",
                                 .brief = "needs a reset to retire bad memory"},
    [ATTR_REPAIR_PENDING] = {"row-remap", GPUREPORT_FAIL, ACTION_RESET_GPU,
                             "a channel or TPC repair is pending",
                             .brief = "needs a reset to repair itself"},
    [ATTR_UNREPAIRABLE_MEMORY] = {"row-remap", GPUREPORT_FAIL, ACTION_REPLACE,
                                  "memory cannot be repaired", "has memory that cannot be repaired",
                                  .advice = "Drain the node and have the GPU replaced."},
    [ATTR_RECOVERY_ACTION] = {NEEDS_RESET, .healthy = "None"},
    [ATTR_RESET_REQUIRED] = {NEEDS_RESET},
    [ATTR_UNHEALTHY] = {"gpu-fault", GPUREPORT_FAIL, ACTION_INSPECT,
                        "a GPU is unhealthy, by its exporter",
                        .brief = "is unhealthy, by its exporter"},
    [ATTR_NVLINK_RECOVERIES] = {"nvlink", GPUREPORT_WARN, ACTION_INSPECT,
                                "NVLinks had to be retrained",
                                .advice = "Watch whether the count rises; if so, drain the node."},
    [ATTR_FABRIC_STATE] = {NOT_JOINED, .healthy = "Completed"},
    [ATTR_FABRIC_STATUS] = {NOT_JOINED, .healthy = "Success"},
    [ATTR_FABRIC_HEALTH] = {DEGRADED, .healthy = "Healthy"},
    [ATTR_FABRIC_BANDWIDTH] = {DEGRADED, .healthy = "Full"},
    [ATTR_FABRIC_ROUTE_UNHEALTHY] = {DEGRADED, .word = "a route is unhealthy"},
    [ATTR_HEALTH_FAILURE] = {"gpu-fault", GPUREPORT_FAIL, ACTION_INSPECT,
                             "DCGM's health watch fails", "fails DCGM's health watch",
                             .healthy = "None"},
    [ATTR_HEALTH_WARNING] = {"gpu-fault", GPUREPORT_WARN, ACTION_INSPECT,
                             "DCGM's health watch warns", .healthy = "None"},
    [ATTR_HW_SLOWDOWN] = {SLOWDOWN, .word = "hardware"},
    [ATTR_HW_THERMAL_SLOWDOWN] = {SLOWDOWN, .word = "hardware thermal"},
    [ATTR_SW_THERMAL_SLOWDOWN] = {SLOWDOWN, .word = "software thermal"},
    [ATTR_POWER_BRAKE_SLOWDOWN] = {SLOWDOWN, .word = "power brake"},
};

const struct fault *fault_of(const struct observation *observation)
{
    static const struct fault needs_reboot = {UNUSABLE(ACTION_REBOOT, "needs a reboot")};
    if (observation->attribute == ATTR_RECOVERY_ACTION &&
        text_has_nocase(text_of(observation->text), "reboot"))
        return &needs_reboot;
    const struct fault *fault =
        observation->attribute < ATTR_COUNT ? &faults[observation->attribute] : NULL;
    if (!fault || !fault->rule)
        return NULL;
    const bool is_fault = attributes[observation->attribute].type == TYPE_TEXT
                              ? !text_is_nocase(text_of(observation->text), fault->healthy)
                              : observation->number > 0;
    return is_fault ? fault : NULL;
}

uint64_t fault_bits(void)
{
    uint64_t bits = observation_bit(ATTR_RECOVERY_ACTION);

#pragma GCC unroll 128 /* which leaves a constant */
    for (enum attribute_id id = ATTR_NONE; id < ATTR_COUNT; id++)
        bits |= faults[id].rule ? observation_bit(id) : 0;
    return bits;
}

const struct fault *gpu_failure(const struct device *gpu)
{
    const struct fault *gravest = NULL;
    for (uint32_t i = 0; i < gpu->observed.count; i++) {
        const struct fault *fault = fault_of(&gpu->observed.items[i]);
        if (fault && fault->severity == GPUREPORT_FAIL &&
            (!gravest || fault->action > gravest->action ||
             (fault->action == gravest->action && fault < gravest)))
            gravest = fault;
    }
    return gravest;
}

double gpu_links_down(const struct device *gpu)
{
    const double active = device_number(gpu, ATTR_NVLINKS_ACTIVE).value;
    return active > 0 ? fmax(0, device_number(gpu, ATTR_NVLINKS_TOTAL).value - active) : 0;
}

bool node_may_have_links_down(const struct node *node, const device_vector *gpus)
{
    const size_t sample = summary_sample_size(&node->summary, gpus,
                                              observation_bit(ATTR_NVLINKS_ACTIVE) |
                                                  observation_bit(ATTR_NVLINKS_TOTAL));

    return sample > 1 ||
           (sample && (device_number(gpus->items[0], ATTR_NVLINKS_ACTIVE).value == 0 ||
                       gpu_links_down(gpus->items[0]) > 0));
}

/* An NVSwitch is no GPU, and Kubernetes has counted its own. */
static bool breaks_a_gpu(const struct event *event)
{
    return event->diagnosis.severity == GPUREPORT_FAIL && event->kind != EVENT_SXID &&
           event->kind != EVENT_UNHEALTHY;
}

static bool is_on_a_gpu_too(const struct node *node, const struct event *event)
{
    for (size_t i = 0; i < node->events.count; i++) {
        const struct event *other = node->events.items[i];
        if (other->device && other->kind == event->kind && other->code == event->code)
            return true;
    }
    return false;
}

void node_mark_faults(struct facts *facts, struct node *node)
{
    const bool has_bad_gpu = node->summary.has_faults ||
                             node->summary.shown & observation_bit(ATTR_READ_ERROR) ||
                             node_may_have_links_down(node, &node->all_gpus);

    for (size_t i = 0; has_bad_gpu && i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        const struct fault *fault = gpu_failure(gpu);
        const char *error = device_text(gpu, ATTR_READ_ERROR);
        if (!gpu->use->fault && (error || fault || gpu_links_down(gpu) > 0))
            gpu_use_of(facts, gpu)->fault = error   ? error
                                            : fault ? fault->brief
                                                    : "has NVLinks down";
    }
    for (size_t i = 0; i < node->events.count; i++) {
        const struct event *event = node->events.items[i];
        if (!breaks_a_gpu(event))
            continue;
        if (event->device && !event->device->use->fault)
            gpu_use_of(facts, event->device)->fault =
                event->code ? arena_printf(&facts->context->arena, "Xid %d", event->code)
                            : event->diagnosis.meaning;
        else if (!node->unhealthy_gpus && !is_on_a_gpu_too(node, event))
            node->unhealthy_gpus = 1;
    }
}
