/* The `logs` table exported as CSV by H2, psql or sqlite3, and perhaps saved by a spreadsheet. */
#include "base/limits.h"
#include "base/options.h"
#include "frame/engine/export.h"
#include "frame/engine/sessions.h"
#include "frame/frames.h"

#define ROW_START_BYTES 40 /* up to the node, before any text that holds other separators */
#define HEADER_MAX_BYTES 4096
#define MOST_TITLE_LINES 30

struct export_reader {
    struct frame_input *input;
    struct csv csv;
    struct engine_export export;
    bool has_header;
    bool in_piece;
    bool in_garble; /* the lines after a garbled one belong to it, and cost no more warnings */
    uint64_t record_line;

    struct engine_order order;
    struct engine_sessions sessions;
};

/* A recogniser cannot report a lack of memory, so this splits the line without any. */
static enum frame_match match_header(struct text line)
{
    if (line.size > HEADER_MAX_BYTES ||
        (!text_has_nocase(line, "message") && !text_has_nocase(line, "session")))
        return FRAME_NO;
    struct text names[64];
    struct csv csv = {.fields.items = names};
    struct engine_export export;
    const char separator = csv_detect_separator(line);
    while (csv.fields.count < COUNT_OF(names) &&
           text_next(&line, separator, &names[csv.fields.count]))
        csv.fields.count++;
    if (!engine_export_read_header(&export, &csv))
        return FRAME_NO;
    /* A node may print a table of its own with a node and a message in it. */
    return engine_export_missing_column(&export) ? FRAME_LIKELY : FRAME_CERTAIN;
}

/* psql and sqlite3 write no header unless they are asked to. */
static bool is_first_row(struct text line)
{
    struct engine_export export;
    struct text rest = line;
    int64_t id;

    text_skip(&rest, "\"");
    if (!number_take_int(&rest, &id))
        return false;
    text_skip(&rest, "\"");
    engine_export_assume_header(&export);
    return engine_export_starts_record(&export, line, csv_detect_separator(text_head(rest, 1)));
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    for (size_t i = 0; i < count && i <= MOST_TITLE_LINES; i++) {
        const enum frame_match match =
            is_first_row(lines[i]) ? FRAME_CERTAIN : match_header(lines[i]);
        if (match)
            return match;
    }
    return FRAME_NO;
}

static int start(struct frame_input *input, struct export_reader *reader, uint64_t header_line)
{
    static const char *const date_orders[] = {"dmy", "mdy", NULL};
    struct context *context = input->context;
    const bool has_sessions = reader->export.columns[EXPORT_SESSION] != TEXT_NOT_FOUND;
    reader->has_header = true;
    reader->input = input;
    const bool can_pick = engine_sessions_start(&reader->sessions, input, has_sessions);
    reader->order = (struct engine_order){.context = context,
                                          .arena = input->scratch,
                                          .take = engine_sessions_take,
                                          .user = &reader->sessions};
    reader->export.time.arena = input->scratch;
    const int date_order = option_choice(context, "date-order", date_orders, -1);
    if (date_order >= 0)
        reader->export.date_order = date_order == 0 ? DATE_DAY_FIRST : DATE_MONTH_FIRST;

    const char *missing = engine_export_missing_column(&reader->export);
    if (!missing && !can_pick)
        missing = "session_id";
    if (missing)
        context_fail_at(context, -EBADMSG, (struct place){input->source, header_line},
                        "the export has no '%s' column; export SELECT * FROM logs ORDER BY id",
                        missing);
    return context_status(context);
}

static int skip_garbled(struct export_reader *reader)
{
    const struct frame_input *input = reader->input;
    if (!reader->in_garble)
        context_warn(input->context, (struct place){input->source, reader->record_line},
                     "skipped a garbled row");
    reader->in_garble = true;
    return context_status(input->context);
}

static int read_record(struct export_reader *reader)
{
    const struct frame_input *input = reader->input;
    struct numbered_row numbered;
    numbered.row.place = (struct place){input->source, reader->record_line};
    if (engine_export_read_row(&reader->export, input->context, &reader->csv, &numbered)) {
        reader->in_garble = false;
        const int error = context_status(input->context);
        return error ? error : engine_order_add(&reader->order, &numbered);
    }
    /* Exports that were joined by cat repeat the header. */
    const struct text node = csv_field(&reader->csv, reader->export.columns[EXPORT_NODE]);
    return csv_is_empty(&reader->csv) || csv_name_is(node, "node_id") ? 0 : skip_garbled(reader);
}

/* Returns whether the line is a row, and so is still to be read. */
static bool find_columns(struct frame_input *input, struct export_reader *reader,
                         const struct source_line *line)
{
    struct csv *csv = &reader->csv;
    csv->bytes.arena = input->scratch;
    if (is_first_row(line->text)) {
        csv->separator = csv_detect_separator(text_head(line->text, ROW_START_BYTES));
        engine_export_assume_header(&reader->export);
        return start(input, reader, line->number) == 0;
    }
    csv->separator = csv_detect_separator(line->text);
    if (match_header(line->text) && csv_split(csv, line->text) &&
        engine_export_read_header(&reader->export, csv))
        start(input, reader, line->number);
    return false;
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct export_reader *reader = state;
    struct csv *csv = &reader->csv;
    if (!csv->pending && line->text.size && !is_digit(line->text.data[0]) &&
        line->text.data[0] != '"' &&
        frame_yields(input, line, reader->has_header ? IN_OUTPUT : BETWEEN_OUTPUTS))
        return 0;
    if (!reader->has_header && !find_columns(input, reader, line))
        return context_status(input->context);
    if (csv->pending && !reader->in_piece &&
        engine_export_starts_record(&reader->export, line->text, csv->separator)) {
        skip_garbled(reader);
        csv_reset(csv);
    }
    if (!csv->pending)
        reader->record_line = line->number;
    reader->in_piece = line->continues;

    switch (csv_add_line(csv, line->text, line->continues)) {
    case CSV_RECORD:
        return read_record(reader);
    case CSV_MORE:
        return 0;
    case CSV_GARBLED:
        return skip_garbled(reader);
    case CSV_TOO_LONG:
        return context_fail_at(input->context, -E2BIG,
                               (struct place){input->source, reader->record_line},
                               "this record is past the limit of %zu MiB or %d fields; is a quote "
                               "missing?",
                               LIMIT_RECORD_BYTES / MIB, CSV_MAX_FIELDS);
    case CSV_NO_MEMORY:
        break;
    }
    return context_out_of_memory(input->context);
}

static int send_gap(const struct frame_input *input, uint64_t line, const char *text)
{
    return input->sink->entry(
        input->sink->user,
        &(struct entry){.kind = ENTRY_GAP, .place = {input->source, line}, .text = text_of(text)});
}

static int end(struct frame_input *input, void *state)
{
    struct export_reader *reader = state;
    if (!reader->has_header && input->is_followed)
        return 0;
    if (!reader->has_header)
        return context_fail(input->context, -EBADMSG,
                            "%s has no header that names node_id, label and message; export the "
                            "logs table with its header",
                            input->source);
    int error = engine_order_end(&reader->order);
    if (!error)
        error = engine_sessions_end(&reader->sessions);
    if (!error && reader->order.late_line)
        error = send_gap(input, reader->order.late_line,
                         "rows are out of id order, so output may be miscounted; export them with "
                         "ORDER BY id");
    if (!error && reader->csv.pending)
        error = send_gap(input, reader->record_line,
                         "the export is cut off in mid-row; export or copy it again");
    return error;
}

static void release(void *state)
{
    engine_sessions_release(&((struct export_reader *)state)->sessions);
}

const struct frame engine_csv_frame = {.name = "engine-csv",
                                       .recognise = recognise,
                                       .state_size = sizeof(struct export_reader),
                                       .line = read_line,
                                       .end = end,
                                       .release = release};
