/* A plain CSV of samples: timestamp,project,department,pool,gpus,utilization,memory_utilization. */
#include "base/options.h"
#include "base/timestamp.h"
#include "facts/telemetry.h"
#include "parse/table.h"

#define MAX_GPUS 1e7

enum heading {
    GPUS,
    UTILIZATION,
    MEMORY,
    TIME,
    PROJECT,
    DEPARTMENT,
    POOL,
    CLUSTER,
    WORKLOAD,
    USER
};
enum { NUMBER_COLUMNS = MEMORY + 1 };

static const char *const column_names[] = {[TIME] = "timestamp|time",
                                           [PROJECT] = "project",
                                           [GPUS] = "gpus",
                                           [UTILIZATION] = "utilization|utilisation",
                                           [MEMORY] = "memory_utilization|memory_utilisation",
                                           [DEPARTMENT] = "department",
                                           [POOL] = "pool|node_pool",
                                           [CLUSTER] = "cluster",
                                           [WORKLOAD] = "workload",
                                           [USER] = "user|username",
                                           NULL};

/* A row as it was written. One with 01/10/2026 or 1.024 waits for the others to show its meaning.
 */
struct written_row {
    struct ledger *ledger;
    struct place place;
    struct csv_number numbers[NUMBER_COLUMNS]; /* NaN for garbage */
    bool is_empty[NUMBER_COLUMNS];
    uint32_t time_s;
    const char *ambiguous_time, *ambiguous_gpus;
};

struct sheet {
    struct table table;
    enum date_order order;
    VECTOR(struct written_row) waiting;
    size_t dated_count; /* of the waiting rows, those under earlier headers */

    /* Sets of enum decimal_mark. */
    unsigned proved[NUMBER_COLUMNS];
    unsigned hinted; /* by 12.345 as a percentage, or by 1.024 between commas */
};

/* The user's word, else that of the column, the file or the hints. Both marks if they conflict. */
static unsigned find_marks(struct context *context, const struct sheet *sheet, enum heading column)
{
    static const char *const names[] = {"point", "comma", NULL};
    const int given = option_choice(context, "utilization.decimal-mark", names, -1);
    const unsigned in_file =
        sheet->proved[GPUS] | sheet->proved[UTILIZATION] | sheet->proved[MEMORY];
    if (given >= 0)
        return given ? DECIMAL_COMMA : DECIMAL_POINT;
    if (sheet->proved[column])
        return sheet->proved[column];
    return in_file ? in_file : sheet->hinted;
}

static void note_marks(struct sheet *sheet, const struct written_row *row)
{
    for (enum heading column = GPUS; column <= MEMORY; column++) {
        const struct csv_number number = row->numbers[column];
        if (!number.ambiguous)
            sheet->proved[column] |= number.mark;
        else if (column != GPUS ? number.value <= 100
                                : number.mark == DECIMAL_POINT && sheet->table.csv.separator == ',')
            sheet->hinted |= number.mark;
    }
}

static bool is_one_mark(unsigned marks)
{
    return marks == DECIMAL_POINT || marks == DECIMAL_COMMA;
}

static struct reading percent_of(const struct written_row *row, enum heading column,
                                 uint32_t *garbage_count)
{
    const double value = row->numbers[column].value;
    if (value >= 0 && value <= 100)
        return reading_of(value);
    *garbage_count += !row->is_empty[column];
    return (struct reading){0};
}

static void add_row(struct telemetry *telemetry, const struct written_row *written)
{
    struct ledger_row row = {
        .place = written->place, .time_s = written->time_s, .gpus = written->numbers[GPUS].value};
    if (!row.time_s) {
        context_warn(telemetry->facts->context, row.place,
                     "the row's timestamp is no time such as 2026-10-08T12:00:00Z; skipped");
        return;
    }
    row.utilization = percent_of(written, UTILIZATION, &row.garbage_count);
    row.memory_percent = percent_of(written, MEMORY, &row.garbage_count);
    telemetry->has_history |= written->ledger->rows.count > 0;
    VECTOR_PUSH(telemetry->arena, &written->ledger->rows, row);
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

static struct ledger *ledger_of(struct parse *parse, const struct table *table)
{
    const struct ledger names = {.cluster = table_string(parse->context, table, CLUSTER),
                                 .project = table_string(parse->context, table, PROJECT),
                                 .department = table_string(parse->context, table, DEPARTMENT),
                                 .user = table_string(parse->context, table, USER),
                                 .pool = table_string(parse->context, table, POOL),
                                 .workload = table_string(parse->context, table, WORKLOAD)};
    return telemetry_ledger(parse->facts->telemetry, &names);
}

/* What is wrong with the row, or NULL. */
static const char *check_row(const struct table *table, double gpus)
{
    if (table_row_width(table) > table->width)
        return "has more cells than the header; quote a number that has a decimal comma";
    if (table->csv.fields.count <= table->columns[GPUS])
        return "has fewer cells than the header";
    if (!table_cell(table, PROJECT).size)
        return "names no project";
    return gpus >= 0 && gpus <= MAX_GPUS ? NULL : "has no number of gpus";
}

static void read_row(struct parse *parse, struct sheet *sheet)
{
    const struct table *table = &sheet->table;
    struct written_row row = {.place = parse->place};
    bool waits = false;
    for (enum heading column = GPUS; column <= MEMORY; column++) {
        row.numbers[column] = table_number(table, column);
        row.is_empty[column] = !table_cell(table, column).size;
        waits |= row.numbers[column].ambiguous;
    }
    const char *wrong = check_row(table, row.numbers[GPUS].value);
    if (wrong) {
        context_warn(parse->context, parse->place, "skipped a row that %s", wrong);
        return;
    }
    row.ledger = ledger_of(parse, table);
    if (!row.ledger)
        return;
    note_marks(sheet, &row);
    if (row.numbers[GPUS].ambiguous)
        row.ambiguous_gpus = table_string(parse->context, table, GPUS);
    if (read_time(sheet, table_cell(table, TIME), &row.time_s) == TIMESTAMP_AMBIGUOUS)
        row.ambiguous_time = table_string(parse->context, table, TIME);
    if (waits || row.ambiguous_time)
        VECTOR_PUSH(&parse->context->arena, &sheet->waiting, row);
    else
        add_row(parse->facts->telemetry, &row);
}

static void decide_dates(struct context *context, struct sheet *sheet)
{
    for (; sheet->dated_count < sheet->waiting.count; sheet->dated_count++) {
        struct written_row *row = &sheet->waiting.items[sheet->dated_count];
        if (row->ambiguous_time &&
            read_time(sheet, text_of(row->ambiguous_time), &row->time_s) == TIMESTAMP_AMBIGUOUS)
            context_fail_at(
                context, -EBADMSG, row->place,
                "'%s' could have the day or the month first; give --date-order dmy or mdy",
                row->ambiguous_time);
    }
}

/* With no mark to go by, a percentage keeps its decimals: none is in the thousands. */
static void decide_numbers(struct context *context, struct sheet *sheet, enum heading column)
{
    const unsigned marks = find_marks(context, sheet, column);
    for (size_t i = 0; i < sheet->waiting.count; i++) {
        struct written_row *row = &sheet->waiting.items[i];
        if (is_one_mark(marks))
            row->numbers[column].value = csv_number_with(row->numbers[column], marks);
        else if (column == GPUS && row->ambiguous_gpus)
            context_fail_at(context, -EBADMSG, row->place,
                            "'%s' gpus could have thousands or decimals; name the file's decimal "
                            "mark with --set utilization.decimal-mark=point or =comma",
                            row->ambiguous_gpus);
    }
}

static void end_output(struct parse *parse)
{
    struct sheet *sheet = parse_find_state(parse, &holder_csv_parser);
    decide_dates(parse->context, sheet);
    for (enum heading column = GPUS; column <= MEMORY; column++)
        decide_numbers(parse->context, sheet, column);
    for (size_t i = 0; i < sheet->waiting.count && !parse->context->error; i++)
        add_row(parse->facts->telemetry, &sheet->waiting.items[i]);
    VECTOR_RELEASE(&parse->context->arena, &sheet->waiting);
    table_end(parse, &holder_csv_parser);
}

/* Every row comes here, and ignoring case is slow. */
static bool may_be_header(struct text line)
{
    return text_has(line, "roject") || text_has(line, "ROJECT");
}

/* Exports that were joined share what their numbers prove, but each has its own order of dates. */
static void start_table(struct parse *parse, const struct table *header)
{
    const char *order = option_text(parse->context, "date-order");
    struct sheet *sheet = parse_find_state(parse, &holder_csv_parser);
    if (!sheet && !(sheet = table_start(parse, &holder_csv_parser, sizeof *sheet, header)))
        return;
    decide_dates(parse->context, sheet);
    const struct csv csv = sheet->table.csv;
    sheet->table = *header;
    sheet->table.csv = csv;
    sheet->table.csv.separator = header->csv.separator;
    sheet->order = DATE_ORDER_UNKNOWN;
    if (order)
        sheet->order = text_is_nocase(text_of(order), "dmy") ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    parse_hold(parse, &holder_csv_parser);
}

static bool read_header(struct parse *parse, struct text line)
{
    struct table header;
    const bool is_header = table_read_header(&header, &parse->context->arena, line, column_names) &&
                           table_has(&header, TIME) && table_has(&header, PROJECT) &&
                           table_has(&header, GPUS);
    if (is_header)
        start_table(parse, &header);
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
const struct parser holder_csv_parser = {
    .openers = OPENERS(HOLDS("project", "timestamp,project,gpus,utilization")),
    .line = read_line,
    .end = end_output};
