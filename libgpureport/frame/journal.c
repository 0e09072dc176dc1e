/* journalctl -o short-iso, and rsyslog's files: "TIME HOST IDENT[PID]: text". */
#include "base/timestamp.h"
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/roster.h"

struct record {
    struct text time, host, ident, text;
};

struct journal {
    struct buffer host, time; /* of the last record */
    size_t indent;            /* of that record's further lines */
    bool mid_line;
};

static bool parse_record(struct text line, struct record *record)
{
    /* With a comma it is dmesg's time, which no host follows. */
    return label_has_shape(line, "0000-00-00T00:00:00") &&
           !label_has_shape(line, "0000-00-00T00:00:00,") &&
           text_split(line, " ", &record->time, &line) &&
           text_split(line, " ", &record->host, &line) && label_is_name(record->host) &&
           !text_ends(record->host, ":") && label_split(line, &record->ident, &record->text);
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    size_t records = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        struct record record;
        /* An application's log has its level where the journal has the host. */
        if (parse_record(lines[i], &record) &&
            (label_is_typical(record.host) || record.host.data[0] >= 'a')) {
            if (line_opens_probe(record.text))
                return FRAME_CERTAIN;
            records++;
        } else if (label_is_expected_on(lines[i]) && lines[i].data[0] != ' ' &&
                   !text_starts(lines[i], "-- ")) {
            others++;
        }
    }
    return records > others ? FRAME_LIKELY : FRAME_NO;
}

static void start_record(struct frame_input *input, struct journal *journal,
                         const struct record *record)
{
    struct timestamp time;
    journal->host.arena = journal->time.arena = input->scratch;
    buffer_clear(&journal->host);
    buffer_add(&journal->host, record->host);
    buffer_clear(&journal->time);
    if (timestamp_parse(record->time, DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK)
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
    } else if (text_trim(text_head(text, journal->indent)).size == 0) {
        text = text_from(text, journal->indent);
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
