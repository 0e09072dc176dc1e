/* A plain CSV of samples: timestamp,project,department,pool,gpus,utilization,memory_utilization. */
#include "base/options.h"
#include "facts/telemetry.h"
#include "parse/telemetry/table.h"

#define MAX_GPUS 1e7

extern const struct parser holder_csv_parser;

enum column { TIME, PROJECT, GPUS, UTILIZATION, MEMORY, DEPARTMENT, POOL, CLUSTER, WORKLOAD };

static const char *const column_names[] = {[TIME] = "timestamp|time",
                                           [PROJECT] = "project",
                                           [GPUS] = "gpus",
                                           [UTILIZATION] = "utilization|utilisation",
                                           [MEMORY] = "memory_utilization|memory_utilisation",
                                           [DEPARTMENT] = "department",
                                           [POOL] = "pool|node_pool",
                                           [CLUSTER] = "cluster",
                                           [WORKLOAD] = "workload",
                                           NULL};

/* A row whose date, such as 01/10/2026, waits for another to show which is the day. */
struct undated_row {
    struct ledger *ledger;
    struct ledger_row row;
    const char *time;
};

struct sheet {
    struct table table;
    enum date_order order;
    VECTOR(struct undated_row) undated;
};

static void add_row(struct telemetry *telemetry, struct ledger *ledger,
                    const struct ledger_row *row)
{
    if (!row->time_s) {
        context_warn(telemetry->facts->context, row->place,
                     "the row's timestamp is no time such as 2026-10-08T12:00:00Z; skipped");
        return;
    }
    telemetry->has_history |= ledger->rows.count > 0;
    VECTOR_PUSH(telemetry->arena, &ledger->rows, *row);
}

static enum timestamp_result read_time(struct sheet *sheet, struct text cell, uint32_t *time_s)
{
    struct timestamp time;
    double seconds = 0;
    enum timestamp_result result = TIMESTAMP_OK;
    if (!number_parse(cell, &seconds) &&
        (result = timestamp_parse(cell, sheet->order, &time)) == TIMESTAMP_OK) {
        seconds = (double)time.utc_us / MICROSECONDS_PER_SECOND;
        sheet->order = sheet->order ? sheet->order : time.order;
    }
    *time_s = telemetry_time(seconds);
    return result;
}

/* "1,234" among commas has to be decimals here: no percentage is in the thousands. */
static struct reading read_percent(struct table *table, enum column column, uint32_t *garbage_count)
{
    const char separator = table->csv.separator;
    double value = NAN;
    if (!table_cell(table, column).size)
        return (struct reading){0};
    if (table_number(table, column, &value) == CSV_NUMBER_AMBIGUOUS) {
        table->csv.separator = ';';
        table_number(table, column, &value);
        table->csv.separator = separator;
    }
    if (value >= 0 && value <= 100)
        return reading_of(value);
    ++*garbage_count;
    return (struct reading){0};
}

static struct ledger *ledger_of(struct parse *parse, const struct table *table)
{
    const struct ledger names = {.cluster = table_string(parse->context, table, CLUSTER),
                                 .project = table_string(parse->context, table, PROJECT),
                                 .department = table_string(parse->context, table, DEPARTMENT),
                                 .pool = table_string(parse->context, table, POOL),
                                 .workload = table_string(parse->context, table, WORKLOAD)};
    return telemetry_ledger(parse->facts->telemetry, &names);
}

/* What is wrong with the row, or NULL. */
static const char *check_row(const struct table *table, double *gpus)
{
    if (table_row_width(table) > table->width)
        return "has more cells than the header; quote a number that has a decimal comma";
    if (table->csv.fields.count <= table->columns[GPUS])
        return "has fewer cells than the header";
    if (!table_cell(table, PROJECT).size)
        return "names no project";
    const enum csv_number result = table_number(table, GPUS, gpus);
    if (result == CSV_NUMBER_AMBIGUOUS)
        return "has a comma in its gpus that could mean thousands or decimals; write it without";
    return result == CSV_NUMBER_OK && *gpus >= 0 && *gpus <= MAX_GPUS ? NULL
                                                                      : "has no number of gpus";
}

static void read_row(struct parse *parse, struct sheet *sheet)
{
    struct telemetry *telemetry = parse->facts->telemetry;
    struct table *table = &sheet->table;
    struct ledger_row row = {.place = parse->place};
    const char *wrong = check_row(table, &row.gpus);
    if (wrong) {
        context_warn(parse->context, parse->place, "skipped a row that %s", wrong);
        return;
    }
    struct ledger *ledger = ledger_of(parse, table);
    if (!ledger)
        return;
    row.utilization = read_percent(table, UTILIZATION, &row.garbage_count);
    row.memory_percent = read_percent(table, MEMORY, &row.garbage_count);
    if (read_time(sheet, table_cell(table, TIME), &row.time_s) != TIMESTAMP_AMBIGUOUS) {
        add_row(telemetry, ledger, &row);
        return;
    }
    const struct undated_row undated = {ledger, row, table_string(parse->context, table, TIME)};
    VECTOR_PUSH(telemetry->arena, &sheet->undated, undated);
}

static void end_output(struct parse *parse)
{
    struct sheet *sheet = parse_find_state(parse, &holder_csv_parser);
    if (!sheet)
        return;
    for (size_t i = 0; i < sheet->undated.count; i++) {
        struct undated_row *undated = &sheet->undated.items[i];
        if (read_time(sheet, text_of(undated->time), &undated->row.time_s) == TIMESTAMP_AMBIGUOUS) {
            context_fail_at(
                parse->context, -EBADMSG, undated->row.place,
                "'%s' could have the day or the month first; give --date-order dmy or mdy",
                undated->time);
            break;
        }
        add_row(parse->facts->telemetry, undated->ledger, &undated->row);
    }
    VECTOR_RELEASE(&parse->context->arena, &sheet->undated);
    table_end(parse, &holder_csv_parser);
}

/* Every row comes here, and ignoring case is slow. */
static bool may_be_header(struct text line)
{
    return text_has(line, "roject") || text_has(line, "ROJECT");
}

static bool read_header(struct parse *parse, struct text line)
{
    struct table header;
    const bool is_header = table_read_header(&header, &parse->context->arena, line, column_names) &&
                           table_has(&header, TIME) && table_has(&header, PROJECT) &&
                           table_has(&header, GPUS);
    if (is_header) {
        end_output(parse);
        struct sheet *sheet = table_start(parse, &holder_csv_parser, sizeof *sheet, &header);
        const char *order = option_text(parse->context, "date-order");
        if (sheet && order)
            sheet->order =
                text_is_nocase(text_of(order), "dmy") ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
        parse_hold(parse, &holder_csv_parser);
    }
    csv_release(&header.csv);
    return is_header;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    if (may_be_header(line->text) && read_header(parse, line->raw))
        return true;
    struct sheet *sheet = parse_find_state(parse, &holder_csv_parser);
    if (!sheet || line->is_stderr)
        return false;
    if (!csv_split(&sheet->table.csv, line->raw))
        context_warn(parse->context, parse->place, "skipped a row whose quotes do not pair up");
    else if (!csv_is_empty(&sheet->table.csv))
        read_row(parse, sheet);
    return true;
}

/* A header starts with one of our columns, a row number or an empty cell, and names "project". */
const struct parser holder_csv_parser = {.first_bytes = "TPGUMDCWNIRtpgumdcwnir#\",;",
                                         .opens_with = MARK_ANY_J,
                                         .line = read_line,
                                         .end = end_output};
