/* Finds an export's columns by name, and undoes what a spreadsheet did to its ids and times. */
#include "frame/engine/export.h"

#include "frame/engine/message.h"

static const char *const column_names[EXPORT_COLUMNS] = {
    "id",          "session_id", "timestamp", "node_id",   "label",
    "action_name", "level",      "message",   "exit_code", "duration_ms"};

static bool has(const struct engine_export *export, enum export_column column)
{
    return export->columns[column] != TEXT_NOT_FOUND;
}

bool engine_export_read_header(struct engine_export *export, const struct csv *csv)
{
    size_t found = 0;
    for (size_t i = 0; i < EXPORT_COLUMNS; i++) {
        export->columns[i] = csv_find_column(csv, column_names[i]);
        found += export->columns[i] != TEXT_NOT_FOUND;
    }
    export->width = csv->fields.count;
    return found >= 6 || (has(export, EXPORT_NODE) && has(export, EXPORT_MESSAGE));
}

void engine_export_assume_header(struct engine_export *export)
{
    for (size_t i = 0; i < EXPORT_COLUMNS; i++)
        export->columns[i] = i;
    export->width = EXPORT_COLUMNS;
}

const char *engine_export_missing_column(const struct engine_export *export)
{
    static const enum export_column needed[] = {EXPORT_NODE, EXPORT_LABEL, EXPORT_MESSAGE};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!has(export, needed[i]))
            return column_names[needed[i]];
    return NULL;
}

/* A spreadsheet may show 1234 as "1,234", "1.234", "1 234" or "1234.00". */
static bool read_id(struct text cell, int64_t *id)
{
    cell = text_trim(cell);
    int64_t value = 0;
    size_t at = 0;
    while (at < cell.size && is_digit(cell.data[at]) && value < INT64_MAX / 10)
        value = value * 10 + (cell.data[at++] - '0');
    *id = value;
    if (at == cell.size)
        return at > 0;

    const bool groups_by_point = at + 4 == cell.size && cell.data[at] == '.';
    const bool groups_by_comma = at + 4 == cell.size && cell.data[at] == ',';
    int64_t units;
    if (at && at <= 3 && (groups_by_point || groups_by_comma) &&
        number_parse_int(text_from(cell, at + 1), &units) && units >= 0) {
        *id = value * 1000 + units;
        return true;
    }
    const double number = csv_parse_number(cell).value;
    if (isnan(number) || number < 0 || number > 1e15 || number != floor(number))
        return false;
    *id = (int64_t)number;
    return true;
}

/* A date cell that lost its format: days since 1899-12-30. */
static bool read_serial_date(struct text cell, struct timestamp *time)
{
    enum { DAYS_TO_1970 = 25569, DAYS_TO_2100 = 73051, SECONDS_PER_DAY = 86400 };
    const double days = csv_parse_number(cell).value;
    if (isnan(days) || days < DAYS_TO_1970 || days > DAYS_TO_2100)
        return false;
    const int64_t time_ms = llround((days - DAYS_TO_1970) * SECONDS_PER_DAY * 1000);
    *time = (struct timestamp){.utc_us = time_ms * 1000};
    return true;
}

static struct text read_time(struct engine_export *export, struct context *context,
                             struct text cell, struct place place)
{
    if (!cell.size || (engine_starts_with_time(cell, ' ') && is_digit(cell.data[cell.size - 1]) &&
                       !text_starts(text_from(cell, ENGINE_TIME_SIZE), ",")))
        return cell;
    struct timestamp time;
    const enum timestamp_result result = timestamp_parse(cell, export->date_order, &time);
    if (result == TIMESTAMP_OK || read_serial_date(cell, &time)) {
        if (export->date_order == DATE_ORDER_UNKNOWN)
            export->date_order = time.order;
        buffer_clear(&export->time);
        timestamp_write_local(&export->time, time);
        return buffer_text(&export->time);
    }
    if (result == TIMESTAMP_AMBIGUOUS)
        context_fail_at(context, -EBADMSG, place,
                        "the date '%.*s' is ambiguous: day or month may come first; add "
                        "--set date-order=dmy or --set date-order=mdy",
                        TEXT_ARGS(text_head(cell, 40)));
    else if (!export->warned_of_time)
        context_warn(context, place, "'%.*s' is not a time; such times are left out",
                     TEXT_ARGS(text_head(cell, 40)));
    export->warned_of_time = true;
    return (struct text){0};
}

static struct text cell_of(const struct engine_export *export, const struct csv *csv,
                           enum export_column column)
{
    return csv_field(csv, export->columns[column]);
}

/* A spreadsheet leaves out the empty cells at the end of a row, or adds some. */
static bool has_right_width(const struct engine_export *export, const struct csv *csv)
{
    for (size_t i = export->width; i < csv->fields.count; i++)
        if (text_trim(csv->fields.items[i]).size)
            return false;
    return csv->fields.count > export->columns[EXPORT_MESSAGE];
}

bool engine_export_read_row(struct engine_export *export, struct context *context,
                            const struct csv *csv, struct numbered_row *out)
{
    struct log_row *row = &out->row;
    row->node_id = text_trim(cell_of(export, csv, EXPORT_NODE));
    out->id = out->session = 0;
    if (!row->node_id.size || !has_right_width(export, csv) ||
        (has(export, EXPORT_ID) && !read_id(cell_of(export, csv, EXPORT_ID), &out->id)) ||
        (has(export, EXPORT_SESSION) &&
         !read_id(cell_of(export, csv, EXPORT_SESSION), &out->session)))
        return false;
    row->timestamp =
        read_time(export, context, text_trim(cell_of(export, csv, EXPORT_TIMESTAMP)), row->place);
    row->label = text_trim(cell_of(export, csv, EXPORT_LABEL));
    row->action_name = cell_of(export, csv, EXPORT_ACTION);
    row->level = cell_of(export, csv, EXPORT_LEVEL);
    row->message = cell_of(export, csv, EXPORT_MESSAGE);
    row->line_steps = (struct text){0};
    row->exit_code = cell_of(export, csv, EXPORT_EXIT_CODE);
    row->duration_ms = cell_of(export, csv, EXPORT_DURATION);
    return true;
}

bool engine_export_starts_record(const struct engine_export *export, struct text line,
                                 char separator)
{
    if (!line.size || (line.data[0] != '"' && !is_digit(line.data[0])) ||
        export->columns[EXPORT_ID] != 0 || export->columns[EXPORT_TIMESTAMP] != 2)
        return false;
    struct text cell = {0};
    int64_t id;
    for (size_t i = 0; i < 3; i++) {
        if (!text_next(&line, separator, &cell) || !line.data ||
            text_skip(&cell, "\"") != text_chop(&cell, "\"") ||
            (i < 2 && !number_parse_int(cell, &id)))
            return false;
    }
    /* The node's name rules out a line of output that merely holds numbers and a date. */
    struct timestamp time;
    text_skip(&line, "\"");
    line = text_head(line, text_find_byte(line, separator));
    text_chop(&line, "\"");
    return engine_is_source(line) &&
           timestamp_parse(cell, DATE_ORDER_UNKNOWN, &time) != TIMESTAMP_INVALID;
}
