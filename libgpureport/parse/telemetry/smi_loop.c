/* The history in `nvidia-smi --query-gpu=timestamp,... --format=csv -l N`. */
#include "facts/telemetry.h"
#include "parse/telemetry/table.h"

extern const struct parser smi_loop_parser;

enum column { TIME, INDEX, UUID, UTILIZATION, MEMORY_USED, MEMORY_TOTAL };

static const char *const column_names[] = {[TIME] = "timestamp",
                                           [INDEX] = "index",
                                           [UUID] = "uuid|gpu_uuid",
                                           [UTILIZATION] = "utilization.gpu",
                                           [MEMORY_USED] = "memory.used",
                                           [MEMORY_TOTAL] = "memory.total",
                                           NULL};

static bool read_header(struct parse *parse, struct text line)
{
    struct table header;
    const bool is_header = table_read_header(&header, &parse->context->arena, line, column_names) &&
                           table_has(&header, TIME) && table_has(&header, UTILIZATION) &&
                           (table_has(&header, UUID) || table_has(&header, INDEX));
    if (is_header)
        table_start(parse, &smi_loop_parser, sizeof header, &header);
    csv_release(&header.csv);
    return is_header;
}

static void add_reading(struct telemetry *telemetry, struct track *track, enum metric metric,
                        const struct table *table, enum column column)
{
    /* nvidia-smi prints whole numbers, so a spreadsheet's "81,559" is in the thousands. */
    const double value = csv_number_with(table_number(table, column), DECIMAL_POINT);
    struct point point = {table_time(table, TIME), POINT_ABSENT};
    if (!isnan(value))
        point.value = point_encode(metric, value);
    telemetry_add_point(telemetry, track, metric, point);
}

/* The parser of the GPUs' present state reads these rows too, and warns of the broken ones. */
static bool read_row(struct parse *parse, struct table *table, struct text line)
{
    if (!csv_split(&table->csv, line) || table->csv.fields.count < table->width ||
        !table_time(table, TIME))
        return false;
    struct telemetry *telemetry = parse->facts->telemetry;
    const double number = table_number(table, INDEX).value;
    const struct reading index = isnan(number) ? (struct reading){0} : reading_of(number);
    const struct text cell = table_cell(table, UUID);
    const struct text uuid = text_starts(cell, "GPU-") ? cell : TEXT("");
    if (table_has(table, INDEX) ? !index.known : !uuid.size)
        return false;
    struct host *host = telemetry_host(telemetry, parse->node_name, TEXT(""));
    const struct track_key key = {
        .card = host ? telemetry_card(telemetry, host, VENDOR_NVIDIA, uuid, index) : NULL,
        .source = TRACK_LOOP,
        .slices = 1,
        .of = 1};
    struct track *track = key.card ? telemetry_track(telemetry, &key) : NULL;
    if (!track)
        return false;
    add_reading(telemetry, track, METRIC_UTILIZATION, table, UTILIZATION);
    add_reading(telemetry, track, METRIC_MEMORY_USED, table, MEMORY_USED);
    add_reading(telemetry, track, METRIC_MEMORY_TOTAL, table, MEMORY_TOTAL);
    return true;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    if (!is_digit(line->text.data[0]) && text_has(line->text, "timestamp")) {
        table_end(parse, &smi_loop_parser);
        return read_header(parse, line->text);
    }
    struct table *table = parse_find_state(parse, &smi_loop_parser);
    const struct text asked = table ? TEXT("") : table_header_of_command(parse, "--query-gpu=");
    if (asked.size && read_header(parse, asked))
        table = parse_find_state(parse, &smi_loop_parser);
    return table && read_row(parse, table, line->text);
}

static void end_output(struct parse *parse)
{
    table_end(parse, &smi_loop_parser);
}

const struct parser smi_loop_parser = {
    .first_bytes = "0123456789GNTginptu\"",
    .needs = MARK_COMMA,
    .opens_as = STARTS("g", "i", "n", "p", "t", "u", "G", "N", "T", "\""),
    .sees_all = true,
    .line = read_line,
    .end = end_output};
