/* What the exporters call their metrics and labels. The unit follows the name, never the size. */
#include "parse/exporters/series.h"

#define PER_MIB (1.0 / (1024 * 1024))

struct metric_name {
    const char *name;
    double unit;
    enum metric metric;
    enum attribute_id attribute;
};

#define SERIES(name, metric, unit)                                                                 \
    {                                                                                              \
        name, unit, metric, ATTR_NONE                                                              \
    }
#define HEALTH(name, attribute, unit)                                                              \
    {                                                                                              \
        name, unit, METRIC_OTHER, attribute                                                        \
    }

/* After "DCGM_FI_": the names up to release 4.8, each with its successor. */
static const struct metric_name dcgm_fields[] = {
    SERIES("DEV_GPU_UTIL", METRIC_UTILIZATION, 1),
    SERIES("DEV_GPU_UTIL_RATIO", METRIC_UTILIZATION, 100),
    SERIES("PROF_GR_ENGINE_ACTIVE", METRIC_ENGINE, 100),
    SERIES("PROF_GR_ENGINE_UTIL_RATIO", METRIC_ENGINE, 100),
    SERIES("DEV_FB_USED", METRIC_MEMORY_USED, 1),
    SERIES("DEV_FB_USED_BYTES", METRIC_MEMORY_USED, PER_MIB),
    SERIES("DEV_FB_FREE", METRIC_MEMORY_FREE, 1),
    SERIES("DEV_FB_FREE_BYTES", METRIC_MEMORY_FREE, PER_MIB),
    SERIES("DEV_FB_RESERVED", METRIC_MEMORY_RESERVED, 1),
    SERIES("DEV_FB_RESERVED_BYTES", METRIC_MEMORY_RESERVED, PER_MIB),
    SERIES("DEV_FB_TOTAL", METRIC_MEMORY_TOTAL, 1),
    SERIES("DEV_FB_CAPACITY_BYTES", METRIC_MEMORY_TOTAL, PER_MIB),
    SERIES("DEV_GPU_TEMP", METRIC_TEMPERATURE, 1),
    SERIES("DEV_GPU_TEMP_CELSIUS", METRIC_TEMPERATURE, 1),
    SERIES("DEV_POWER_USAGE", METRIC_POWER, 1),
    SERIES("DEV_BOARD_POWER_WATTS", METRIC_POWER, 1),
    SERIES("DEV_XID_ERRORS", METRIC_XID, 1),
    SERIES("DEV_XID_ERROR", METRIC_XID, 1),
    HEALTH("DEV_ECC_DBE_VOL_TOTAL", ATTR_ECC_UNCORRECTED, 1),
    HEALTH("DEV_ECC_SBE_VOL_TOTAL", ATTR_ECC_CORRECTED, 1),
    HEALTH("DEV_THRESHOLD_SRM", ATTR_SRAM_THRESHOLD_EXCEEDED, 1),
    HEALTH("DEV_SRAM_EXCEEDED", ATTR_SRAM_THRESHOLD_EXCEEDED, 1),
    HEALTH("DEV_CORRECTABLE_REMAPPED_ROWS", ATTR_REMAPPED_CORRECTABLE, 1),
    HEALTH("DEV_ROW_REMAP_CORRECTABLE_TOTAL", ATTR_REMAPPED_CORRECTABLE, 1),
    HEALTH("DEV_UNCORRECTABLE_REMAPPED_ROWS", ATTR_REMAPPED_UNCORRECTABLE, 1),
    HEALTH("DEV_ROW_REMAP_UNCORRECTABLE_TOTAL", ATTR_REMAPPED_UNCORRECTABLE, 1),
    HEALTH("DEV_ROW_REMAP_FAILURE", ATTR_REMAP_FAILED, 1),
    HEALTH("DEV_ROW_REMAP_FAILED", ATTR_REMAP_FAILED, 1),
    HEALTH("DEV_ROW_REMAP_PENDING", ATTR_REMAP_PENDING, 1),
    HEALTH("DEV_RETIRED_PENDING", ATTR_RETIREMENT_PENDING, 1),
    HEALTH("DEV_PAGE_RETIRED_PENDING", ATTR_RETIREMENT_PENDING, 1),
    HEALTH("DEV_GET_GPU_RECOVERY_ACTION", ATTR_RECOVERY_ACTION, 1),
    HEALTH("DEV_GPU_RECOVERY_ACTION", ATTR_RECOVERY_ACTION, 1),
    SERIES(NULL, METRIC_OTHER, 1),
};

/* After "DCGM_EXP_": what the exporter works out itself. */
static const struct metric_name exporter_fields[] = {
    SERIES("XID_ERRORS_COUNT", METRIC_XID, UNIT_IS_A_COUNT),
    SERIES("XID_ERRORS_TOTAL", METRIC_XID, UNIT_IS_A_COUNT),
    HEALTH("GPU_HEALTH_STATUS", ATTR_HEALTH_FAILURE, 1),
    SERIES(NULL, METRIC_OTHER, 1),
};

#define SLOWDOWN(name, attribute)                                                                  \
    HEALTH("clocks_event_reasons_" name, attribute, 1),                                            \
        HEALTH("clocks_throttle_reasons_" name, attribute, 1)

/* After "nvidia_smi_", from nvidia_gpu_exporter. */
static const struct metric_name smi_fields[] = {
    SERIES("gpu_info", METRIC_OTHER, 1),
    SERIES("utilization_gpu_ratio", METRIC_UTILIZATION, 100),
    SERIES("memory_used_bytes", METRIC_MEMORY_USED, PER_MIB),
    SERIES("memory_total_bytes", METRIC_MEMORY_TOTAL, PER_MIB),
    SERIES("temperature_gpu", METRIC_TEMPERATURE, 1),
    SERIES("power_draw_watts", METRIC_POWER, 1),
    HEALTH("ecc_errors_uncorrected_volatile_total", ATTR_ECC_UNCORRECTED, 1),
    HEALTH("ecc_errors_corrected_volatile_total", ATTR_ECC_CORRECTED, 1),
    HEALTH("ecc_errors_uncorrected_aggregate_sram_threshold_exceeded", ATTR_SRAM_THRESHOLD_EXCEEDED,
           1),
    HEALTH("remapped_rows_correctable", ATTR_REMAPPED_CORRECTABLE, 1),
    HEALTH("remapped_rows_uncorrectable", ATTR_REMAPPED_UNCORRECTABLE, 1),
    HEALTH("remapped_rows_failure", ATTR_REMAP_FAILED, 1),
    HEALTH("remapped_rows_pending", ATTR_REMAP_PENDING, 1),
    HEALTH("retired_pages_pending", ATTR_RETIREMENT_PENDING, 1),
    HEALTH("gpu_recovery_action", ATTR_RECOVERY_ACTION, 1),
    HEALTH("reset_status_reset_required", ATTR_RESET_REQUIRED, 1),
    SLOWDOWN("hw_slowdown", ATTR_HW_SLOWDOWN),
    SLOWDOWN("hw_thermal_slowdown", ATTR_HW_THERMAL_SLOWDOWN),
    SLOWDOWN("sw_thermal_slowdown", ATTR_SW_THERMAL_SLOWDOWN),
    SLOWDOWN("hw_power_brake_slowdown", ATTR_POWER_BRAKE_SLOWDOWN),
    SERIES(NULL, METRIC_OTHER, 1),
};

/* After "dcgm_", in release 1. */
static const struct metric_name old_dcgm_fields[] = {
    SERIES("gpu_utilization", METRIC_UTILIZATION, 1),
    SERIES("fb_used", METRIC_MEMORY_USED, 1),
    SERIES("fb_free", METRIC_MEMORY_FREE, 1),
    SERIES("gpu_temp", METRIC_TEMPERATURE, 1),
    SERIES("power_usage", METRIC_POWER, 1),
    SERIES("xid_errors", METRIC_XID, 1),
    SERIES(NULL, METRIC_OTHER, 1),
};

/* After any prefix and "gpu_". */
static const struct metric_name amd_fields[] = {
    SERIES("gfx_activity", METRIC_UTILIZATION, 1),
    SERIES("gfx_busy_instantaneous", METRIC_ENGINE, 1),
    SERIES("used_vram", METRIC_MEMORY_USED, 1),
    SERIES("total_vram", METRIC_MEMORY_TOTAL, 1),
    SERIES("power_usage", METRIC_POWER, 1),
    SERIES("package_power", METRIC_POWER, 1),
    SERIES("average_package_power", METRIC_POWER, 1),
    SERIES("junction_temperature", METRIC_TEMPERATURE, 1),
    SERIES("edge_temperature", METRIC_EDGE_TEMPERATURE, 1),
    HEALTH("health", ATTR_UNHEALTHY, UNIT_IS_INVERTED),
    HEALTH("ecc_uncorrect_total", ATTR_ECC_UNCORRECTED, 1),
    HEALTH("ecc_correct_total", ATTR_ECC_CORRECTED, 1),
    SERIES(NULL, METRIC_OTHER, 1),
};

/* Its first releases. Here a megabyte is a million bytes. */
static const struct metric_name early_amd_names[] = {
    SERIES("gpu_usage", METRIC_UTILIZATION, 1),
    SERIES("gpu_total_memory", METRIC_MEMORY_TOTAL, 1e6 * PER_MIB),
    SERIES(NULL, METRIC_OTHER, 1),
};

#define NAMED(name, label)                                                                         \
    {                                                                                              \
        name, sizeof(name) - 1, label                                                              \
    }

static const struct {
    const char *name;
    size_t size;
    enum label label;
} label_names[] = {
    NAMED("__name__", LABEL_NAME),
    NAMED("uuid", LABEL_UUID),
    NAMED("gpu_uuid", LABEL_UUID),
    NAMED("gpu", LABEL_INDEX),
    NAMED("gpu_id", LABEL_INDEX),
    NAMED("pci_bus_id", LABEL_BUS_ID),
    NAMED("modelName", LABEL_MODEL),
    NAMED("card_series", LABEL_MODEL),
    NAMED("card_model", LABEL_PART_NUMBER),
    NAMED("serial_number", LABEL_SERIAL),
    NAMED("interconnect", LABEL_INTERCONNECT),
    NAMED("hostname", LABEL_HOSTNAME),
    NAMED("node", LABEL_NODE),
    NAMED("kubernetes_node", LABEL_NODE),
    NAMED("instance", LABEL_INSTANCE),
    NAMED("cluster", LABEL_CLUSTER),
    NAMED("cluster_name", LABEL_CLUSTER),
    NAMED("k8s_cluster_name", LABEL_CLUSTER),
    NAMED("GPU_I_PROFILE", LABEL_MIG_PROFILE),
    NAMED("GPU_I_ID", LABEL_PART),
    NAMED("gpu_partition_id", LABEL_PART),
    NAMED("gpu_compute_partition_type", LABEL_PARTITION_TYPE),
    NAMED("xcc_index", LABEL_DIE),
    NAMED("namespace", LABEL_NAMESPACE),
    NAMED("pod_namespace", LABEL_NAMESPACE),
    NAMED("pod", LABEL_POD),
    NAMED("pod_name", LABEL_POD),
    NAMED("exported_namespace", LABEL_EXPORTED_NAMESPACE),
    NAMED("exported_pod", LABEL_EXPORTED_POD),
    NAMED("vgpu", LABEL_VIRTUAL_GPU),
    NAMED("hpc_job", LABEL_JOB),
    NAMED("job_id", LABEL_JOB),
    NAMED("job_user", LABEL_JOB_USER),
    NAMED("job_partition", LABEL_JOB_PARTITION),
    NAMED("nvswitch", LABEL_OTHER_DEVICE),
    NAMED("nvlink", LABEL_OTHER_DEVICE),
    NAMED("cpu", LABEL_OTHER_DEVICE),
    NAMED("xid", LABEL_XID),
    NAMED("health_error_code", LABEL_HEALTH_ERROR),
    NAMED("name", LABEL_SMI_NAME),
    NAMED("index", LABEL_SMI_INDEX),
    NAMED("serial", LABEL_SMI_SERIAL),
};

void series_add_label(struct series *series, struct text name, struct text value)
{
    for (size_t i = 0; i < COUNT_OF(label_names); i++) {
        if (name.size != label_names[i].size || !text_is_nocase(name, label_names[i].name))
            continue;
        const enum label label = label_names[i].label;
        const bool is_old = label == LABEL_HOSTNAME && name.data[0] == 'H';
        /* Of two spellings the later wins, unless it is empty: pod_name sorts after pod. */
        struct text *kept = &series->labels[is_old ? LABEL_OLD_HOSTNAME : label];
        if (value.size || !kept->data)
            *kept = value;
        return;
    }
}

static bool find_metric(struct series *series, const struct metric_name *names, struct text name)
{
    while (names->name && !text_is_nocase(name, names->name))
        names++;
    series->field = names->name;
    series->metric = names->metric;
    series->unit = names->unit;
    series->attribute = names->attribute;
    return names->name != NULL;
}

bool series_identify(struct series *series)
{
    const struct text name = series->labels[LABEL_NAME];
    series->vendor = VENDOR_NVIDIA;
    if (text_starts_nocase(name, "DCGM_FI_")) {
        find_metric(series, dcgm_fields, text_from(name, strlen("DCGM_FI_")));
        return true;
    }
    if (text_starts_nocase(name, "DCGM_EXP_"))
        return find_metric(series, exporter_fields, text_from(name, strlen("DCGM_EXP_")));
    if ((series->is_from_smi = text_starts(name, "nvidia_smi_")))
        return find_metric(series, smi_fields, text_from(name, strlen("nvidia_smi_")));
    if (text_starts_nocase(name, "dcgm_"))
        return find_metric(series, old_dcgm_fields, text_from(name, strlen("dcgm_")));
    series->vendor = VENDOR_AMD;
    for (struct text rest = name, prefix; text_split(rest, "gpu_", &prefix, &rest);)
        if (find_metric(series, amd_fields, rest))
            return true;
    return series->has_common_name = find_metric(series, early_amd_names, name);
}

bool series_choose_labels(struct series *series)
{
    struct text *labels = series->labels;

    if (series->is_from_smi) {
        labels[LABEL_MODEL] = labels[LABEL_SMI_NAME];
        labels[LABEL_INDEX] = labels[LABEL_SMI_INDEX];
        labels[LABEL_SERIAL] = labels[LABEL_SMI_SERIAL];
    }
    return !labels[LABEL_OTHER_DEVICE].size &&
           (!series->has_common_name || labels[LABEL_SERIAL].data);
}

bool take_quoted(struct text *text, struct text *content)
{
    if (!text_starts(*text, "\""))
        return false;
    for (size_t i = 1; i < text->size; i++) {
        if (text->data[i] == '\\') {
            i++;
        } else if (text->data[i] == '"') {
            *content = (struct text){text->data + 1, i - 1};
            *text = text_from(*text, i + 1);
            return true;
        }
    }
    return false;
}
