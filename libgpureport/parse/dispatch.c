#include "parse/dispatch.h"

#include "base/lanes.h"
#include "parse/statement.h"
#include "parse/stream.h"

struct dispatch *dispatch_new(struct facts *facts)
{
    struct dispatch *dispatch = ARENA_NEW(&facts->context->arena, struct dispatch);
    if (!dispatch)
        return NULL;
    dispatch->parse = (struct parse){.context = facts->context, .facts = facts};
    sieve_init(&dispatch->sieve, parsers, parser_count);
    return dispatch;
}

static void make_current(struct dispatch *dispatch, struct stream *stream)
{
    dispatch->stream = stream;
    dispatch->parse.node_name = stream->name;
    dispatch->parse.node_implied = stream->implied;
    dispatch->parse.place = stream->place;
}

static struct stream *find_stream(struct dispatch *dispatch, struct text name)
{
    struct arena *arena = &dispatch->parse.context->arena;
    struct map_entry *entry = map_add(arena, &dispatch->streams, name);
    if (entry && !entry->value && (entry->value = ARENA_NEW(arena, struct stream)))
        ((struct stream *)entry->value)->name = entry->key;
    return entry ? entry->value : NULL;
}

/* Makes the event's node the current one. False fails the context. */
static bool select_stream(struct dispatch *dispatch, const struct event *event)
{
    struct stream *stream = dispatch->stream;
    if (!(stream && text_same_name(stream->name, event->node)) &&
        !(stream = find_stream(dispatch, event->node)))
        return false;
    stream->implied = event->node_implied;
    stream->place = event->place;
    make_current(dispatch, stream);
    if (!stream->listed_open) {
        stream->listed_open = true;
        VECTOR_PUSH(&dispatch->parse.context->arena, &dispatch->open_streams, stream);
    }
    return true;
}

static inline parser_set engaged_in(const struct stream *stream)
{
    return stream->command ? ~(parser_set)0 : stream->engaged;
}

static parser_set find_interested(const struct dispatch *dispatch, struct text text)
{
    uint8_t marks;
    dispatch->sieve.find_marks(&(struct source_line){.text = text}, 1, &marks);
    return sieve_line(&dispatch->sieve, text, marks, engaged_in(dispatch->stream));
}

/* Offers the line to a set of parsers, in order; to all of them, or until one takes it. */
static inline bool offer(struct parse *parse, const struct line *line, parser_set set, bool to_all,
                         const struct parser *except)
{
    bool taken = false;
    for (; set && (to_all || !taken); set &= set - 1) {
        const struct parser *parser = parsers[__builtin_ctzll(set)];
        if (parser != except)
            taken |= parser->line(parse, line);
    }
    return taken;
}

static void end_output(struct dispatch *dispatch)
{
    struct stream *stream = dispatch->stream;
    stream_json_end(dispatch);
    /* A parser may drop its own state, or another's, so the owners are noted first. */
    const struct parser *owners[64];
    size_t count = 0;
    for (const struct parser_state *state = stream->states; state; state = state->next)
        if (state->owner->end && count < COUNT_OF(owners))
            owners[count++] = state->owner;
    for (size_t i = 0; i < count; i++)
        if (parse_find_state(&dispatch->parse, owners[i]))
            owners[i]->end(&dispatch->parse);
    stream->holder = NULL;
    stream->command = NULL;
}

/* Consumes the JSON that the text holds or continues. Returns whether that was all of it. */
static bool read_json(struct dispatch *dispatch, struct text *text, bool line_ends)
{
    /* Documents that lack a final newline end up on one line when files are joined. */
    while (dispatch->stream->json || stream_json_starts(text_trim_start(*text))) {
        struct text rest = *text;
        if (!stream_json_feed(dispatch, &rest, line_ends))
            return false;
        *text = rest;
        if (!text_trim_start(rest).size)
            return true;
    }
    return false;
}

static void read_whole_line(struct dispatch *dispatch, const struct event *event, struct text raw)
{
    struct stream *stream = dispatch->stream;
    struct parse *parse = &dispatch->parse;
    struct line line = {raw, text_trim(raw), event->time, event->is_stderr};
    if (stream->json && !event->is_stderr) {
        if (read_json(dispatch, &raw, true)) {
            /* A node's kernel log can be JSON too. A file of JSON is too large to search. */
            if (!event->node_implied)
                offer(parse, &line, find_interested(dispatch, line.text) & dispatch->sieve.sees_all,
                      true, NULL);
            return;
        }
        line.raw = raw;
        line.text = text_trim(raw);
    }
    const char first = (char)(line.text.size ? line.text.data[0] : 0);
    if (first == '$' && text_starts(raw, "$ ")) {
        end_output(dispatch);
        stream->command = context_intern(parse->context, text_trim(text_from(raw, 2)));
        return;
    }

    const struct parser *holder = stream->holder;
    if (holder && holder->exclusive && holder->line(parse, &line)) {
        parse->facts->recognised = true;
        return;
    }
    const parser_set interested = find_interested(dispatch, line.text);
    if (!interested && !holder && first != '{' && first != '[')
        return;
    bool recognised = offer(parse, &line, interested & dispatch->sieve.sees_all, true, holder);
    if (holder && !holder->exclusive && holder->line(parse, &line))
        recognised = true;
    else if ((first != '{' && first != '[') || event->is_stderr || !read_json(dispatch, &raw, true))
        recognised |= offer(parse, &line, interested & ~dispatch->sieve.sees_all, false, holder);
    parse->facts->recognised |= recognised;
}

/* JSON is streamed; any other long line is put together first. */
static void read_piece(struct dispatch *dispatch, const struct event *event)
{
    struct context *context = dispatch->parse.context;
    struct stream *stream = dispatch->stream;
    struct text text = event->text;
    if (!stream->long_line && read_json(dispatch, &text, !event->continues))
        return;
    if (!stream->long_line && !(stream->long_line = ARENA_NEW(&context->arena, struct buffer)))
        return;
    struct buffer *line = stream->long_line;
    line->arena = &context->arena;
    if (line->size + text.size > LIMIT_LINE_BYTES) {
        context_fail_at(context, -E2BIG, event->place,
                        "the line is longer than the limit of %zu MiB", LIMIT_LINE_BYTES / MIB);
        return;
    }
    buffer_add(line, text);
    if (event->continues)
        return;
    stream->long_line = NULL;
    read_whole_line(dispatch, event, buffer_text(line));
    buffer_release(line);
}

/* A node that the log names has answered, whatever it printed. False fails the context. */
static bool select_printer(struct dispatch *dispatch, const struct event *event)
{
    return select_stream(dispatch, event) &&
           (event->node_implied || dispatch->stream->node || parse_node(&dispatch->parse));
}

static void read_line(struct dispatch *dispatch, const struct event *event)
{
    if (event->continues || dispatch->stream->long_line)
        read_piece(dispatch, event);
    else
        read_whole_line(dispatch, event, event->text);
}

int dispatch_event(void *user, const struct event *event)
{
    struct dispatch *dispatch = user;
    struct facts *facts = dispatch->parse.facts;
    switch (event->kind) {
    case EVENT_LINE:
        if (select_printer(dispatch, event))
            read_line(dispatch, event);
        break;
    case EVENT_OUTPUT_END:
        if (select_stream(dispatch, event))
            end_output(dispatch);
        break;
    default:
        statement_read(facts, event);
    }
    return context_status(facts->context);
}

/* Whether the sieve alone says who may want the line: it can be no prompt, JSON or held line. */
static inline bool is_plain(const struct stream *stream, struct text text)
{
    return !stream->holder && !stream->json && !stream->long_line &&
           (!text.size || (text.data[0] != '$' && text.data[0] != '{' && text.data[0] != '['));
}

/* Takes up to 16 leading spaces off in one step; a loop over them ends in a wrong prediction. */
static inline struct text skip_indent(struct text text)
{
    if (text.size < LANE_COUNT)
        return text;
    const size_t spaces = (size_t)__builtin_ctz(~lanes_bits(lanes_at(text.data) == ' '));
    return (struct text){text.data + spaces, text.size - spaces};
}

int dispatch_lines(struct dispatch *dispatch, struct event *event, const struct source_line *lines,
                   size_t count)
{
    struct parse *parse = &dispatch->parse;
    if (!select_printer(dispatch, event))
        return context_status(parse->context);
    struct stream *stream = dispatch->stream;
    const parser_set sees_all = dispatch->sieve.sees_all;
    uint8_t marks[SOURCE_BATCH_LINES];
    dispatch->sieve.find_marks(lines, count, marks);
    for (const struct source_line *given = lines; given < lines + count; given++) {
        const struct text text = text_trim(skip_indent(given->text));
        parse->place.line = stream->place.line = given->number;
        if (is_plain(stream, text)) {
            const parser_set interested =
                sieve_line(&dispatch->sieve, text, marks[given - lines], engaged_in(stream));
            if (!interested)
                continue;
            const struct line line = {given->text, text, event->time, event->is_stderr};
            const bool seen = offer(parse, &line, interested & sees_all, true, NULL);
            if (offer(parse, &line, interested & ~sees_all, false, NULL) || seen)
                parse->facts->recognised = true;
        } else {
            event->text = given->text;
            event->place = parse->place;
            read_line(dispatch, event);
        }
        if (context_status(parse->context))
            break;
    }
    return context_status(parse->context);
}

int dispatch_end_input(struct dispatch *dispatch)
{
    struct context *context = dispatch->parse.context;
    for (size_t i = 0; i < dispatch->open_streams.count && !context_status(context); i++) {
        make_current(dispatch, dispatch->open_streams.items[i]);
        dispatch->stream->listed_open = false;
        end_output(dispatch);
    }
    dispatch->open_streams.count = 0;
    return context_status(context);
}
