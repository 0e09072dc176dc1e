#include "parse/nvidia/full_query.h"

#include "base/timestamp.h"

/* The parts of a count add up, and of several flags any will do. */
#define NAMES(text, xml, attribute)                                                                \
    {                                                                                              \
        {text, xml},                                                                               \
        {                                                                                          \
            ATTR_##attribute, AS_IS                                                                \
        }                                                                                          \
    }
#define PART(text, xml, attribute)                                                                 \
    {                                                                                              \
        {text, xml},                                                                               \
        {                                                                                          \
            ATTR_##attribute, AS_PART                                                              \
        }                                                                                          \
    }
#define ECC(text, xml, attribute) PART("ECC Errors/" text, "ecc_errors/" xml, attribute)
#define ROWS(text, xml, attribute)                                                                 \
    NAMES("Remapped Rows/" text, "remapped_rows/remapped_row_" xml, attribute)
#define LINK(text, xml, attribute)                                                                 \
    NAMES("PCI/GPU Link Info/" text, "pci/pci_gpu_link_info/" xml, attribute)
#define POWER(text, xml, attribute)                                                                \
    NAMES("GPU Power Readings/" text, "gpu_power_readings/" xml, attribute)
/* Renamed in driver 535. */
#define CLOCKS(text, xml, attribute)                                                               \
    NAMES("Clocks Event Reasons/" text, "clocks_event_reasons/clocks_event_reason_" xml,           \
          attribute),                                                                              \
        NAMES("Clocks Throttle Reasons/" text,                                                     \
              "clocks_throttle_reasons/clocks_throttle_reason_" xml, attribute)

/* Whole paths, since a MIG device has totals of its own under the same keys. */
static const struct {
    const char *paths[2];
    struct column column;
} names[] = {
    NAMES("Product Name", "product_name", NAME),
    NAMES("GPU UUID", "uuid", UUID),
    NAMES("Serial Number", "serial", SERIAL),
    NAMES("VBIOS Version", "vbios_version", VBIOS),
    NAMES("Persistence Mode", "persistence_mode", PERSISTENCE_MODE),
    NAMES("MIG Mode/Current", "mig_mode/current_mig", MIG_MODE),
    NAMES("GPU C2C Mode", "c2c_mode", C2C_MODE),
    NAMES("GPU Recovery Action", "gpu_recovery_action", RECOVERY_ACTION),
    PART("GPU Reset Status/Reset Required", "gpu_reset_status/reset_required", RESET_REQUIRED),
    PART("GPU Reset Status/Drain and Reset Recommended",
         "gpu_reset_status/drain_and_reset_recommended", RESET_REQUIRED),
    LINK("PCIe Generation/Max", "pcie_gen/max_link_gen", PCIE_GEN_MAX),
    LINK("Link Width/Max", "link_widths/max_link_width", PCIE_WIDTH_MAX),
    LINK("Link Width/Current", "link_widths/current_link_width", PCIE_WIDTH),
    CLOCKS("Idle", "gpu_idle", CLOCKS_IDLE),
    CLOCKS("HW Slowdown", "hw_slowdown", HW_SLOWDOWN),
    CLOCKS("HW Slowdown/HW Thermal Slowdown", "hw_thermal_slowdown", HW_THERMAL_SLOWDOWN),
    CLOCKS("HW Slowdown/HW Power Brake Slowdown", "hw_power_brake_slowdown", POWER_BRAKE_SLOWDOWN),
    CLOCKS("SW Thermal Slowdown", "sw_thermal_slowdown", SW_THERMAL_SLOWDOWN),
    NAMES("FB Memory Usage/Total", "fb_memory_usage/total", VRAM),
    NAMES("FB Memory Usage/Used", "fb_memory_usage/used", MEMORY_USED),
    NAMES("Utilization/GPU", "utilization/gpu_util", UTILIZATION),
    NAMES("ECC Mode/Current", "ecc_mode/current_ecc", ECC_MODE),
    ECC("Volatile/Single Bit/Total", "volatile/single_bit/total", ECC_CORRECTED),
    ECC("Volatile/Double Bit/Total", "volatile/double_bit/total", ECC_UNCORRECTED),
    ECC("Volatile/SRAM Correctable", "volatile/sram_correctable", ECC_CORRECTED),
    ECC("Volatile/DRAM Correctable", "volatile/dram_correctable", ECC_CORRECTED),
    ECC("Volatile/SRAM Uncorrectable", "volatile/sram_uncorrectable", ECC_UNCORRECTED),
    ECC("Volatile/SRAM Uncorrectable Parity", "volatile/sram_uncorrectable_parity",
        ECC_UNCORRECTED),
    ECC("Volatile/SRAM Uncorrectable SEC-DED", "volatile/sram_uncorrectable_secded",
        ECC_UNCORRECTED),
    ECC("Volatile/DRAM Uncorrectable", "volatile/dram_uncorrectable", ECC_UNCORRECTED),
    ECC("Aggregate/SRAM Threshold Exceeded", "aggregate/sram_threshold_exceeded",
        SRAM_THRESHOLD_EXCEEDED),
    ECC("Channel Repair Pending", "channel_repair_pending", REPAIR_PENDING),
    ECC("TPC Repair Pending", "tpc_repair_pending", REPAIR_PENDING),
    ECC("Unrepairable Memory", "unrepairable_memory", UNREPAIRABLE_MEMORY),
    NAMES("Retired Pages/Pending Page Blacklist", "retired_pages/pending_blacklist",
          RETIREMENT_PENDING),
    NAMES("Retired Pages/Pending", "retired_pages/pending_retirement", RETIREMENT_PENDING),
    ROWS("Correctable Error", "corr", REMAPPED_CORRECTABLE),
    ROWS("Uncorrectable Error", "unc", REMAPPED_UNCORRECTABLE),
    ROWS("Pending", "pending", REMAP_PENDING),
    ROWS("Remapping Failure Occurred", "failure", REMAP_FAILED),
    NAMES("Temperature/GPU Current Temp", "temperature/gpu_temp", TEMPERATURE),
    NAMES("Power Readings/Power Draw", "power_readings/power_draw", POWER),
    NAMES("Power Readings/Power Limit", "power_readings/power_limit", POWER_LIMIT),
    POWER("Power Draw", "power_draw", POWER),
    POWER("Average Power Draw", "average_power_draw", POWER),
    POWER("Instantaneous Power Draw", "instant_power_draw", POWER),
    POWER("Current Power Limit", "current_power_limit", POWER_LIMIT),
    POWER("GPU Ceiling Power Limit/Current Power Limit",
          "gpu_ceiling_power_limit/current_power_limit", POWER_LIMIT),
    NAMES("Fabric/State", "fabric/state", FABRIC_STATE),
    NAMES("Fabric/Status", "fabric/status", FABRIC_STATUS),
    NAMES("Fabric/CliqueId", "fabric/cliqueId", CLIQUE_ID),
    NAMES("Fabric/Health/Summary", "fabric/health/summary", FABRIC_HEALTH),
    NAMES("Fabric/Health/Bandwidth", "fabric/health/bandwidth", FABRIC_BANDWIDTH),
    NAMES("Fabric/Health/Route Unhealthy", "fabric/health/route_unhealthy", FABRIC_ROUTE_UNHEALTHY),
};

/* Drivers differ in case: "Gpu", "Ecc Mode". */
static struct column column_of(const struct full_query *query, struct text path)
{
    for (size_t i = 0; path.size && i < COUNT_OF(names); i++) {
        const char *name = names[i].paths[query->spelling];
        if (name[0] == path.data[0] && text_is_nocase(path, name))
            return names[i].column;
    }
    return COLUMN(NONE);
}

static bool is_named(const struct full_query *query, struct text path, const char *text,
                     const char *xml)
{
    return text_is(path, query->spelling == IN_TEXT ? text : xml);
}

/* "Tue Mar 10 09:12:44 2026" */
static uint32_t time_of(struct parse *parse, struct text value)
{
    struct text words[5];
    size_t count = 0;

    while (count < COUNT_OF(words) && text_next_word(&value, &words[count]))
        count++;
    if (count < COUNT_OF(words))
        return 0;
    struct buffer date = {.arena = &parse->context->arena};
    buffer_printf(&date, "%.*s %.*s %.*s %.*s", TEXT_ARGS(words[1]), TEXT_ARGS(words[2]),
                  TEXT_ARGS(words[4]), TEXT_ARGS(words[3]));
    const uint32_t time_s = timestamp_seconds(buffer_text(&date));
    buffer_release(&date);
    return time_s;
}

/* The query's own time has no zone, so the log's comes first. */
static void take_time(struct parse *parse, const struct full_query *query)
{
    if (!parse->origin.time_s)
        parse->origin.time_s = query->time_s;
}

bool full_query_read_head(struct parse *parse, struct full_query *query, struct branch branch)
{
    const struct text path = branch.path, value = branch.value;

    take_time(parse, query);
    if (is_named(query, path, "Timestamp", "timestamp"))
        query->time_s = time_of(parse, value);
    else if (is_named(query, path, "Driver Version", "driver_version") ||
             is_named(query, path, "KMD Version", "kmd_version"))
        tool_driver(parse, VENDOR_NVIDIA, text_head(value, text_find(value, " [")));
    else if (is_named(query, path, "CUDA Version", "cuda_version") ||
             is_named(query, path, "CUDA UMD Version", "cuda_umd_version"))
        tool_toolkit(parse, ATTR_DRIVER_CUDA, value);
    else if (is_named(query, path, "Attached GPUs", "attached_gpus"))
        tool_attached(parse, VENDOR_NVIDIA, gpu_index_of(value));
    else
        return false;
    return true;
}

void full_query_begin_gpu(struct parse *parse, struct full_query *query, struct text bus_id)
{
    struct node *node = parse_node(parse);

    full_query_end_gpu(parse, query);
    take_time(parse, query);
    query->tree.depth = 0;
    query->draft = node ? node_new_device(parse->facts, node, VENDOR_NVIDIA) : NULL;
    if (query->draft && pci_slot_of(bus_id))
        observe_cell(parse, query->draft, COLUMN(BUS_ID), bus_id);
}

bool full_query_knows(const struct full_query *query, struct text path)
{
    return column_is_kept(column_of(query, path));
}

static void add_part(struct parse *parse, struct device *gpu, enum attribute_id attribute,
                     struct text value)
{
    const struct observation *known = observed_at(&gpu->observed, attribute);
    struct observation sum = known ? *known : (struct observation){0};

    nvidia_observe(parse, gpu, (struct column){(uint8_t)attribute, AS_IS}, value);
    if (sum.number > 0 && placeholder_of(value) == PLACEHOLDER_NONE) {
        sum.number += attributes[attribute].type == TYPE_NUMBER ? quantity_of(value).value : 0;
        observations_forget(&gpu->observed, attribute);
        observe(&parse->context->arena, &gpu->observed, sum);
    }
}

void full_query_read_value(struct parse *parse, struct full_query *query, struct branch branch)
{
    /* Some drivers read "Unknown Error" there on every healthy card. */
    if (!query->draft || placeholder_of(branch.value) == PLACEHOLDER_UNKNOWN ||
        is_named(query, branch.path, "Addressing Mode", "addressing_mode"))
        return;
    const struct column column = column_of(query, branch.path);

    take_time(parse, query);
    if (column.form == AS_PART)
        add_part(parse, query->draft, column.attribute, branch.value);
    else
        nvidia_observe(parse, query->draft, column, branch.value);
}

void full_query_state_gpu(struct parse *parse, const struct full_query *query)
{
    const struct device *draft = query->draft;
    if (!draft || !draft->observed.count)
        return;

    const struct origin here = parse->origin;
    parse->origin = draft->observed.items[0].origin;
    struct device *gpu = tool_gpu(parse, query->tool, device_identity(draft));
    parse->origin = here;
    for (uint32_t i = 0; gpu && i < draft->observed.count; i++)
        observe(&parse->context->arena, &gpu->observed, draft->observed.items[i]);
}

void full_query_end_gpu(struct parse *parse, struct full_query *query)
{
    full_query_state_gpu(parse, query);
    if (query->draft)
        facts_drop_device(parse->facts, query->draft);
    query->draft = NULL;
}
