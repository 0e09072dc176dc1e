/* The GPUs that the rows of a CSV query describe, and their history if it ran in a loop. */
#include <errno.h>
#include <stdlib.h>

#include "base/timestamp.h"
#include "facts/counts.h"
#include "facts/telemetry.h"
#include "parse/nvidia/query.h"

/* The rows of one round of a loop are milliseconds apart, and rounds a second or more. */
#define ROUND_GAP_US (MICROSECONDS_PER_SECOND / 2)

static struct text value_at(const struct cells *row, size_t at)
{
    return at < row->count && placeholder_of(row->items[at]) == PLACEHOLDER_NONE ? row->items[at]
                                                                                 : (struct text){0};
}

struct text query_value(const struct query *query, const struct cells *row, struct column column)
{
    return value_at(row, columns_find(&query->columns, column));
}

/* Nobody watches these in a loop, and a fault in one must not be lost. */
static bool is_health(struct column column)
{
    const enum area area = attributes[column.attribute].area;

    return area == AREA_ECC || area == AREA_ROW_REMAP || area == AREA_FABRIC ||
           column.attribute == ATTR_RECOVERY_ACTION || column.attribute == ATTR_RESET_REQUIRED;
}

static bool is_only_usage(const struct columns *columns)
{
    bool has_usage = false;

    for (size_t i = 0; i < columns->count; i++) {
        const struct column column = columns->items[i];
        if (column.form == AS_TIME || is_health(column) ||
            (column.attribute >= ATTR_INDEX && column.attribute <= ATTR_BUS_ID))
            return false;
        has_usage |= column.form == AS_IS && attributes[column.attribute].traits & MOMENTARY;
    }
    return has_usage;
}

void query_study_columns(struct query *query)
{
    static const struct column keys[KEY_COUNT] = {
        [KEY_NAME] = {ATTR_NAME, AS_IS},     [KEY_UUID] = {ATTR_UUID, AS_IS},
        [KEY_BUS_ID] = {ATTR_BUS_ID, AS_IS}, [KEY_INDEX] = {ATTR_INDEX, AS_IS},
        [KEY_TIME] = {ATTR_NONE, AS_TIME},   [KEY_HOST] = {ATTR_NONE, AS_HOST}};

    for (size_t i = 0; i < KEY_COUNT; i++)
        query->keys[i] = (uint16_t)columns_find(&query->columns, keys[i]);
    query->is_about_gpus = nvidia_is_about_gpus(&query->columns);
    query->is_only_usage = is_only_usage(&query->columns);
}

static const struct value *key_of(const struct query *query, const struct cells *row,
                                  enum key_column key)
{
    static const struct value unknown;
    const size_t at = query->keys[key];
    return at < row->count && row->values[at].known ? &row->values[at] : &unknown;
}

static struct identity identity_of(const struct query *query, const struct cells *row)
{
    const char *name = key_of(query, row, KEY_NAME)->text;
    const struct value *index = key_of(query, row, KEY_INDEX);
    const bool has_index = index->known && (!query->guessed || query->counts_from_zero);

    return (struct identity){
        .vendor = name && text_starts(row->items[query->keys[KEY_NAME]], "HL-") ? VENDOR_INTEL
                                                                                : VENDOR_NVIDIA,
        .uuid = key_of(query, row, KEY_UUID)->text,
        .pci_slot = key_of(query, row, KEY_BUS_ID)->pci_slot,
        .index = has_index ? reading_of(index->number) : (struct reading){0},
        .name = name,
    };
}

NOT_INLINE static void add_samples(struct parse *parse, const struct query *query,
                                   const struct cells *row, struct identity identity,
                                   uint32_t time_s)
{
    static const struct {
        enum metric metric;
        struct column column;
    } sampled[] = {{METRIC_UTILIZATION, {ATTR_UTILIZATION, AS_IS}},
                   {METRIC_MEMORY_USED, {ATTR_MEMORY_USED, AS_IS}},
                   {METRIC_MEMORY_TOTAL, {ATTR_VRAM, AS_IS}}};
    struct telemetry *telemetry = telemetry_of(parse->facts);
    struct node *node = telemetry ? telemetry_node(telemetry, parse->node_name, TEXT("")) : NULL;

    identity.pci_slot = 0; /* another GPU may come into the slot */
    const struct track_key key = {
        .gpu = node ? telemetry_gpu(telemetry, node, &identity, parse->origin) : NULL,
        .source = TRACK_LOOP,
        .slices = 1,
        .of = 1};
    struct track *track = key.gpu ? telemetry_track(telemetry, &key) : NULL;
    for (size_t i = 0; track && i < COUNT_OF(sampled); i++) {
        const struct text cell = query_value(query, row, sampled[i].column);
        const struct reading value = i ? mebibytes_of(cell, false) : quantity_of(cell);
        const struct point point = {
            time_s, value.known ? point_encode(sampled[i].metric, value.value) : POINT_ABSENT};
        telemetry_add_point(telemetry, track, sampled[i].metric, point, parse->origin.line);
    }
}

/* Returns whether the row has a time, which then is that of all that it says. */
static bool read_time(struct parse *parse, struct query *query, const struct cells *row,
                      const struct identity *identity)
{
    const struct text cell = value_at(row, query->keys[KEY_TIME]);
    struct timestamp time;

    if (!cell.size)
        return false;
    const uint32_t time_s = telemetry_parse_time(cell);
    if (time_s)
        parse->origin.time_s = time_s;
    if (identity->uuid || identity->index.known) {
        if (time_s && !query->guessed && columns_have(&query->columns, COLUMN(UTILIZATION)))
            add_samples(parse, query, row, *identity, time_s);
    } else if (!identity->pci_slot &&
               timestamp_parse(cell, DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK) {
        if (time.utc_us - query->last_time_us > ROUND_GAP_US || time.utc_us < query->last_time_us)
            tool_begin_listing(parse, &nvidia_query_parser);
        query->last_time_us = time.utc_us;
    }
    return true;
}

static void check_host(struct parse *parse, struct query *query, const struct cells *row)
{
    const char *host = parse_intern(parse, value_at(row, query->keys[KEY_HOST]));

    if (query->host && host && host != query->host)
        context_fail_at(
            parse->context, -EBADMSG, parse->place,
            "the table has rows of several hosts; give each node's rows a label or a file");
    query->host = host ? host : query->host;
}

/* A run that lost a GPU is one row shorter. */
static bool is_like_first_burst(const struct query *query)
{
    return query->first_burst_rows > 1 && abs(query->burst_rows - query->first_burst_rows) <= 1;
}

/* nvidia-smi prints its rows at once, so like bursts of them are runs appended to one log. */
static bool may_be_several_runs(struct parse *parse, struct query *query, const struct node *node)
{
    if (query->burst_rows && parse->origin.line > query->last_line + 1) {
        if (query->first_burst_rows)
            query->bursts_differ |= !is_like_first_burst(query);
        else
            query->first_burst_rows = query->burst_rows;
        query->burst_rows = 0;
    }
    query->last_line = parse->origin.line;
    query->burst_rows++;
    if (node->probing->in_block || parse_command(parse).size || !query->guessed)
        return false;
    return query->rows > USUAL_GPUS_MAX || (!query->bursts_differ && is_like_first_burst(query));
}

static void guess_memory(struct parse *parse, struct device *gpu, struct text cell)
{
    const struct reading mib = mebibytes_of(cell, false);

    gpu->guessed_mib = fmaxf(gpu->guessed_mib, mib.known ? fmaxf(1, (float)mib.value) : 0);
    nvidia_observe(parse, gpu, COLUMN(NONE), cell); /* a placeholder may still be a complaint */
}

/* `uuid` is the one that found the GPU, which has observed it already. */
static void observe_cells(struct parse *parse, struct device *gpu, const struct column *columns,
                          struct cells row, const char *uuid)
{
    struct arena *arena = &parse->context->arena;
    const struct origin origin = parse->origin;

    for (size_t i = 0; i < row.count; i++) {
        const struct column column = columns[i];
        const struct value *value = &row.values[i];
        if (value_is_plain(column, value))
            observe_bits(arena, &gpu->observed, column.attribute, value->bits, origin);
        else if (column_equal(column, COLUMN_AS(VRAM, FALLBACK)))
            guess_memory(parse, gpu, row.items[i]);
        else if (column.attribute != ATTR_UUID || !uuid || !value->known)
            nvidia_observe_value(parse, gpu, column, row.items[i], value);
    }
}

void query_read_row(struct parse *parse, struct query *query, const struct cells *row)
{
    struct identity identity = identity_of(query, row);
    const bool is_timed = read_time(parse, query, row, &identity);
    struct device *gpu =
        tool_find_gpu(parse, &nvidia_query_parser, &identity, query->is_only_usage);

    check_host(parse, query, row);
    query->last_index = identity.index;
    if (gpu)
        gpu->maybe_repeat = may_be_several_runs(parse, query, gpu->node) && !is_timed;
    if (gpu && is_timed)
        observations_forget(&gpu->observed, ATTR_READ_ERROR); /* a new round starts afresh */
    if (gpu)
        observe_cells(parse, gpu, query->columns.items, *row, identity.uuid);
}
