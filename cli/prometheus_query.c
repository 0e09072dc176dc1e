#include "prometheus_query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DCGM "DCGM_FI_DEV_"
#define SMI "nvidia_smi_"
#define ANY_PREFIX ".*"
#define SLOWDOWN(name) SMI "clocks_event_reasons_" name "|" SMI "clocks_throttle_reasons_" name

enum { UTILIZATION, ENGINE, MEMORY_USED, FIRST_OF_HEALTH = MEMORY_USED + 3 };

/* A row has the names of one metric, of which any one will do for a GPU. */
static const char *const metrics[] = {
    [UTILIZATION] = DCGM "GPU_UTIL|" DCGM "GPU_UTIL_RATIO|dcgm_gpu_utilization|" SMI
                         "utilization_gpu_ratio|.*gpu_gfx_activity|gpu_usage",
    [ENGINE] = "DCGM_FI_PROF_GR_ENGINE_ACTIVE|DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO",
    [MEMORY_USED] =
        DCGM "FB_USED|" DCGM "FB_USED_BYTES|dcgm_fb_used|" SMI "memory_used_bytes|.*gpu_used_vram",
    DCGM "FB_FREE|" DCGM "FB_FREE_BYTES|dcgm_fb_free",
    DCGM "FB_CAPACITY_BYTES|" SMI "memory_total_bytes|.*gpu_total_vram|gpu_total_memory",
    [FIRST_OF_HEALTH] = DCGM "FB_TOTAL|" SMI "gpu_info|.*gpu_health",
    DCGM "FB_RESERVED|" DCGM "FB_RESERVED_BYTES",
    DCGM "GPU_TEMP|" DCGM "GPU_TEMP_CELSIUS|dcgm_gpu_temp|" SMI
         "temperature_gpu|.*gpu_junction_temperature",
    ".*gpu_edge_temperature",
    DCGM "POWER_USAGE|" DCGM "BOARD_POWER_WATTS|dcgm_power_usage|" SMI
         "power_draw_watts|.*gpu_power_usage",
    ".*gpu_package_power|.*gpu_average_package_power",
    DCGM "XID_ERRORS|" DCGM "XID_ERROR|dcgm_xid_errors",
    "DCGM_EXP_XID_ERRORS_TOTAL|DCGM_EXP_XID_ERRORS_COUNT",
    "DCGM_EXP_GPU_HEALTH_STATUS",
    DCGM "ECC_DBE_VOL_TOTAL|" SMI "ecc_errors_uncorrected_volatile_total|.*gpu_ecc_uncorrect_total",
    DCGM "ECC_SBE_VOL_TOTAL|" SMI "ecc_errors_corrected_volatile_total|.*gpu_ecc_correct_total",
    DCGM "THRESHOLD_SRM|" DCGM "SRAM_EXCEEDED|" SMI
         "ecc_errors_uncorrected_aggregate_sram_threshold_exceeded",
    DCGM "CORRECTABLE_REMAPPED_ROWS|" DCGM "ROW_REMAP_CORRECTABLE_TOTAL|" SMI
         "remapped_rows_correctable",
    DCGM "UNCORRECTABLE_REMAPPED_ROWS|" DCGM "ROW_REMAP_UNCORRECTABLE_TOTAL|" SMI
         "remapped_rows_uncorrectable",
    DCGM "ROW_REMAP_FAILURE|" DCGM "ROW_REMAP_FAILED|" SMI "remapped_rows_failure",
    DCGM "ROW_REMAP_PENDING|" SMI "remapped_rows_pending",
    DCGM "RETIRED_PENDING|" DCGM "PAGE_RETIRED_PENDING|" SMI "retired_pages_pending",
    DCGM "GET_GPU_RECOVERY_ACTION|" DCGM "GPU_RECOVERY_ACTION|" SMI "gpu_recovery_action|" SMI
         "reset_status_reset_required",
    SLOWDOWN("hw_slowdown"),
    SLOWDOWN("hw_thermal_slowdown"),
    SLOWDOWN("sw_thermal_slowdown"),
    SLOWDOWN("hw_power_brake_slowdown"),
};

enum { METRIC_COUNT = sizeof metrics / sizeof *metrics };

const struct metric_span all_metrics = {0, METRIC_COUNT},
                         memory_metrics = {MEMORY_USED, FIRST_OF_HEALTH - MEMORY_USED},
                         health_metrics = {FIRST_OF_HEALTH, METRIC_COUNT - FIRST_OF_HEALTH};

/* Terms joined by `or`, each of them FUNCTION(SELECTOR[RANGE]). */
struct query {
    const struct query_style *style;
    const char *function, *matchers;
    long long range_ms;
    size_t terms;
    FILE *out;
    char *text;
    size_t size;
};

/* Unlike a bare selector, last_over_time() never fills a gap; and it keeps the metric's name. */
static bool begin_query(struct query *query, const struct query_style *style, long long range_ms)
{
    *query = (struct query){style, range_ms ? "last_over_time" : "", "", .range_ms = range_ms};
    query->out = open_memstream(&query->text, &query->size);
    return query->out != NULL;
}

static char *end_query(struct query *query)
{
    const bool failed = ferror(query->out);

    if (fclose(query->out) == 0 && !failed)
        return query->text;
    free(query->text);
    return NULL;
}

static void begin_term(struct query *query)
{
    fprintf(query->out, "%s%s(", query->terms++ ? " or " : "", query->function);
}

/* After the selector's brace. */
static void end_term(struct query *query)
{
    fprintf(query->out, "%s%s}", query->matchers, query->style->match);
    if (query->range_ms)
        fprintf(query->out, "[%lldms]", query->range_ms);
    fputc(')', query->out);
}

static void add_spelling(struct query *query, const char *prefix, const char *name, size_t size,
                         bool lower)
{
    begin_term(query);
    fputs(prefix, query->out);
    for (size_t i = 0; i < size; i++)
        fputc(lower && name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i],
              query->out);
    fputc('{', query->out);
    end_term(query);
}

/* Some sites lower-case every name, and AMD's prefix is the site's choice. */
static void add_name(struct query *query, const char *name, size_t size)
{
    const size_t any = strncmp(name, ANY_PREFIX, strlen(ANY_PREFIX)) == 0 ? strlen(ANY_PREFIX) : 0;

    if (!query->style->spells_names_out) {
        begin_term(query);
        fprintf(query->out, "{__name__=~\"(?i)(%.*s)\",", (int)size, name);
        end_term(query);
        return;
    }
    add_spelling(query, "", name + any, size - any, false);
    if (any || name[0] == 'D')
        add_spelling(query, any ? "amd_" : "", name + any, size - any, true);
}

static void add_each_name(struct query *query, const char *names)
{
    for (size_t size; *names; names += size + (names[size] == '|'))
        add_name(query, names, size = strcspn(names, "|"));
}

static void add_metrics(struct query *query, const char *const *rows, size_t count)
{
    if (query->style->spells_names_out) {
        for (size_t i = 0; i < count; i++)
            add_each_name(query, rows[i]);
        return;
    }
    begin_term(query);
    for (size_t i = 0; i < count; i++)
        fprintf(query->out, "%s%s", i ? "|" : "{__name__=~\"(?i)(", rows[i]);
    fputs(")\",", query->out);
    end_term(query);
}

/* timestamp() drops the name, and fails on a GPU that has two: so each name has its own term. */
char *query_time(const struct query_style *style, const char *which, int days)
{
    struct query query;

    if (!begin_query(&query, style, 0))
        return NULL;
    query.function = "timestamp";
    if (days)
        fprintf(query.out, "%s_over_time(", which);
    fprintf(query.out, "%s(", which);
    for (size_t i = UTILIZATION; i <= MEMORY_USED; i++)
        add_each_name(&query, metrics[i]);
    fputc(')', query.out);
    if (days)
        fprintf(query.out, "[%dd:5m])", days);
    return end_query(&query);
}

/* `or` leaves out the engine's series where the same GPU has the better metric. */
char *query_load(const struct query_style *style, long long range_ms)
{
    static const char *const die_load = ".*gpu_gfx_busy_instantaneous";
    struct query query;

    if (!begin_query(&query, style, range_ms))
        return NULL;
    query.matchers = "GPU_I_ID=\"\",";
    add_metrics(&query, &metrics[UTILIZATION], 1);
    query.matchers = "";
    add_metrics(&query, &metrics[ENGINE], 1);
    query.matchers = "gpu_compute_partition_type=~\"(?i)[dtqc]px\",";
    add_metrics(&query, &die_load, 1);
    return end_query(&query);
}

/* Of two metrics with the same labels `or` would keep only the first. */
char *query_next(const struct query_style *style, struct metric_span *left, long long range_ms)
{
    const size_t first = left->first, count = style->spells_names_out ? 1 : left->count;
    struct query query;

    *left = (struct metric_span){first + count, left->count - count};
    if (!begin_query(&query, style, range_ms))
        return NULL;
    add_metrics(&query, &metrics[first], count);
    return end_query(&query);
}
