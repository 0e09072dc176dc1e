#include "frame/prefix.h"

#include "base/timestamp.h"
#include "frame/frames.h"
#include "frame/label.h"

#define TIME_SIZE (sizeof "2026-01-30 10:00:00" - 1)

bool prefix_take_container(struct text *line, struct text *container)
{
    const struct text name = text_head(*line, text_find_byte(*line, ' '));
    struct text rest = text_trim_start(text_from(*line, name.size));

    if (!text_skip(&rest, "|") || (rest.size && rest.data[0] != ' ') || !label_is_name(name) ||
        text_ends(name, ":"))
        return false;
    *container = name;
    *line = rest;
    return true;
}

/* Leaves the blanks that follow it. */
static bool take_mark(enum prefix_kind kind, struct text *line, struct text *mark)
{
    switch (kind) {
    case PREFIX_JOURNAL:
        return journal_take_prefix(line, mark);
    case PREFIX_TIME:
        return prefix_take_time(line, mark);
    case PREFIX_CONTAINER:
        return prefix_take_container(line, mark);
    case PREFIX_QUOTE:
        return text_skip(line, ">");
    default:
        return line->size && is_blank(line->data[0]);
    }
}

static size_t count_blanks(struct text text)
{
    return text.size - text_trim_start(text).size;
}

static bool strip_layer(struct prefix_layer layer, struct text *line, struct text *mark)
{
    if (!take_mark(layer.kind, line, mark))
        return false;
    *line = text_from(*line, count_blanks(text_head(*line, layer.blanks)));
    return true;
}

struct text prefix_strip(const struct prefix *prefix, struct text line, struct text *time)
{
    for (size_t i = 0; i < prefix->count; i++) {
        struct text mark = {0};
        struct text start = line;
        if (!strip_layer(prefix->layers[i], &line, &mark))
            break;
        if (prefix->layers[i].kind <= PREFIX_TIME)
            prefix_take_time(&start, time);
    }
    return line;
}

/* How far a run of lines bears out one layer. */
struct survey {
    struct prefix_layer layer;
    size_t with, without;
    bool marks_differ;
};

static struct survey survey_lines(enum prefix_kind kind, const struct text *lines, size_t count)
{
    struct survey survey = {.layer = {kind, SIZE_MAX}};
    struct text first = {0};

    for (size_t i = 0; i < count; i++) {
        struct text rest = lines[i], mark = {0};
        if (!take_mark(kind, &rest, &mark) ||
            (kind == PREFIX_TIME && journal_is_record(lines[i]))) {
            survey.without += label_is_expected_on(lines[i]);
        } else if (count_blanks(rest) < rest.size) {
            first = survey.with++ ? first : mark;
            survey.marks_differ |= !text_equal(mark, first);
            if (count_blanks(rest) < survey.layer.blanks)
                survey.layer.blanks = count_blanks(rest);
        }
    }
    return survey;
}

/* The first shape that starts at a line once the layer is off, or NULL. */
static const struct frame *uncovered_frame(const struct frame_input *input,
                                           struct prefix_layer layer, const struct text *lines,
                                           size_t count)
{
    const struct frame *found = NULL;

    for (size_t i = 0; i < count && !found; i++) {
        struct text bare[FRAME_START_LINES], mark;
        size_t size = 0;
        for (; size < COUNT_OF(bare) && i + size < count; size++) {
            bare[size] = lines[i + size];
            if (!strip_layer(layer, &bare[size], &mark) && !size)
                break;
        }
        /* An indented line or a journal's may be a node's own, so a hint will not do. */
        if (size && bare[0].size)
            found = frame_starting_at(input, bare, size,
                                      layer.kind == PREFIX_INDENT || layer.kind == PREFIX_JOURNAL
                                          ? IN_OUTPUT
                                          : BETWEEN_OUTPUTS);
    }
    return found;
}

static bool is_prefix(const struct frame_input *input, const struct survey *survey,
                      const struct text *lines, size_t count, bool from_start)
{
    /* The names of several containers are labels, unless their lines have labels of their own. */
    const bool may_be_label = survey->layer.kind == PREFIX_CONTAINER && survey->marks_differ;

    if (!survey->with)
        return false;
    /* A journal's host is a label, unless it only logged a fan-out to others. */
    if (survey->layer.kind == PREFIX_JOURNAL)
        return !survey->marks_differ && uncovered_frame(input, survey->layer, lines, count);
    if (from_start && !survey->without && !may_be_label)
        return true;
    const struct frame *frame = uncovered_frame(input, survey->layer, lines, count);
    return frame && !(may_be_label && frame == &plain_frame);
}

static bool add_layer(const struct frame_input *input, struct prefix *prefix, struct text *lines,
                      size_t count, bool from_start)
{
    for (enum prefix_kind kind = 0; kind < PREFIX_KIND_COUNT; kind++) {
        const struct survey survey = survey_lines(kind, lines, count);
        struct text mark;
        if (!is_prefix(input, &survey, lines, count, from_start))
            continue;
        for (size_t i = 0; i < count; i++)
            strip_layer(survey.layer, &lines[i], &mark);
        prefix->layers[prefix->count++] = survey.layer;
        return true;
    }
    return false;
}

/* Some shapes begin their lines with a time, a bar or an indent themselves. */
static bool shows_shape(const struct frame_input *input, const struct text *lines, size_t count)
{
    struct recognition best = {&plain_frame, FRAME_NO};
    frames_recognise(input, lines, count, &best);
    return best.match == FRAME_CERTAIN && best.frame != &compose_frame &&
           best.frame != &journal_frame;
}

struct prefix prefix_find(const struct frame_input *input, struct text *lines, size_t count,
                          bool from_start)
{
    struct prefix prefix = {0};
    while (add_layer(input, &prefix, lines, count, from_start) &&
           prefix.count < COUNT_OF(prefix.layers) && !shows_shape(input, lines, count))
        continue;
    return prefix;
}

struct line_time {
    uint64_t line; /* the first that has it */
    char text[TIME_SIZE];
};

/* A frame may hold lines back, so an entry can be of any line so far. */
static int add_time(void *user, const struct entry *entry)
{
    const struct line_times *times = user;
    struct entry timed = *entry;
    size_t low = 0, high = times->changes.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (times->changes.items[middle].line <= entry->place.line)
            low = middle + 1;
        else
            high = middle;
    }
    if (low && !timed.time.size)
        timed.time = (struct text){times->changes.items[low - 1].text, TIME_SIZE};
    return times->target->entry(times->target->user, &timed);
}

void line_times_start(struct line_times *times, struct arena *arena, const struct sink *target)
{
    *times = (struct line_times){.sink = {.entry = add_time, .user = times},
                                 .target = target,
                                 .arena = arena,
                                 .last.arena = arena,
                                 .written.arena = arena};
}

void line_times_add(struct line_times *times, uint64_t line, struct text time)
{
    const size_t count = times->changes.count;
    struct line_time change = {.line = line};
    struct timestamp parsed;

    if (text_equal(text_head(time, TIME_SIZE), buffer_text(&times->last)))
        return;
    buffer_clear(&times->last);
    buffer_add(&times->last, text_head(time, TIME_SIZE));
    if (!label_has_shape(time, "0000-") ||
        timestamp_parse(time, DATE_ORDER_UNKNOWN, &parsed) != TIMESTAMP_OK)
        return;
    buffer_clear(&times->written);
    timestamp_write_local(&times->written, (struct timestamp){.utc_us = parsed.utc_us});
    if (times->written.size != TIME_SIZE)
        return;
    memcpy(change.text, times->written.data, TIME_SIZE);
    if (!count || memcmp(change.text, times->changes.items[count - 1].text, TIME_SIZE) != 0)
        VECTOR_PUSH(times->arena, &times->changes, change);
}
