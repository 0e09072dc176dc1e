/* journalctl, in its default form or with -o short-iso, and syslog: "TIME HOST IDENT[PID]: text".
 */
#include "base/options.h"
#include "base/timestamp.h"
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/prefix.h"
#include "frame/roster.h"

struct record {
    struct text time, host, ident, text;
};

struct journal {
    struct buffer host, time; /* of the last record */
    size_t indent;            /* of that record's further lines */
    const char *first_host;   /* which --node renames, in a log whose times have no year */
    bool mid_line;
};

static bool parse_record(struct text line, struct record *record)
{
    if (!prefix_take_time(&line, &record->time) || !text_skip(&line, " "))
        return false;
    /* A time of day, or one in brackets, is some other logger's. */
    return (label_has_shape(record->time, "0000-00-00T") || is_letter(record->time.data[0])) &&
           line.data == record->time.data + record->time.size + 1 &&
           text_split(line, " ", &record->host, &line) && label_is_name(record->host) &&
           !text_ends(record->host, ":") && label_split(line, &record->ident, &record->text);
}

/* An application's log has its level where the journal has the host. */
static bool is_believable(const struct record *record)
{
    return label_is_typical(record->host) || record->host.data[0] >= 'a';
}

bool journal_is_record(struct text line)
{
    struct record record;
    return parse_record(line, &record) && is_believable(&record);
}

bool journal_take_prefix(struct text *line, struct text *host)
{
    struct record record;

    if (!parse_record(*line, &record) || !is_believable(&record) || text_is(record.ident, "kernel"))
        return false;
    *host = record.host;
    *line = text_from(*line, (size_t)(record.ident.data - line->data) + record.ident.size + 1);
    return true;
}

static bool is_other_line(struct text line)
{
    return line.size && line.data[0] != ' ' && !text_starts(line, "-- ") &&
           label_is_expected_on(line) && !journal_is_record(line);
}

/* A node's own output may well hold its journal. */
static bool has_nodes_output(const struct text *lines, size_t count)
{
    for (size_t i = 0, others = 0; i < count && others < 16; i++) {
        if (!is_other_line(lines[i]))
            continue;
        if (line_opens_probe(lines[i]) || line_is_output(lines[i]))
            return true;
        others++;
    }
    return false;
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    size_t records = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        struct record record;
        if (!parse_record(lines[i], &record) || !is_believable(&record))
            continue;
        if (line_opens_probe(record.text))
            return FRAME_CERTAIN;
        records++;
    }
    for (size_t i = 0; records && i < count; i++)
        others += is_other_line(lines[i]);
    return records > others && !has_nodes_output(lines, count) ? FRAME_LIKELY : FRAME_NO;
}

static void start_record(struct frame_input *input, struct journal *journal,
                         const struct record *record)
{
    struct timestamp time;
    journal->host.arena = journal->time.arena = input->scratch;
    buffer_clear(&journal->host);
    if (!journal->first_host && option_text(input->context, "node"))
        journal->first_host = arena_copy(input->scratch, record->host.data, record->host.size);
    const bool is_own = text_is(record->host, "localhost") ||
                        text_equal(record->host, text_of(journal->first_host));
    buffer_add(&journal->host,
               is_own && is_letter(record->time.data[0]) ? input->node : record->host);
    buffer_clear(&journal->time);
    if (is_digit(record->time.data[0]) &&
        timestamp_parse(record->time, DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK)
        timestamp_write_local(&journal->time, time);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct journal *journal = state;
    struct record record;
    struct text text = line->text;
    if (journal->mid_line) {
        /* The piece is passed on whole. */
    } else if (parse_record(text, &record)) {
        start_record(input, journal, &record);
        journal->indent = text.size - record.text.size;
        if (!text_is(record.ident, "kernel")) /* whose parser reads the prefix */
            text = record.text;
    } else if (journal->indent && text_trim(text_head(text, journal->indent)).size == 0) {
        text = text_from(text, journal->indent);
    } else if (frame_yields(input, line, BETWEEN_OUTPUTS)) {
        return 0;
    } else {
        buffer_clear(&journal->host); /* such as "-- Boot ... --" */
    }
    journal->mid_line = line->continues;
    if (journal->host.size == 0)
        return context_status(input->context);
    struct entry entry = {.kind = ENTRY_LINE,
                          .node = buffer_text(&journal->host),
                          .text = text,
                          .time = buffer_text(&journal->time),
                          .continues = line->continues};
    return frame_emit(input, &entry, line->number);
}

const struct frame journal_frame = {
    .name = "journal",
    .recognise = recognise,
    .state_size = sizeof(struct journal),
    .line = read_line,
};
