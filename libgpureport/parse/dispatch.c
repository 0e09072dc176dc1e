#include "parse/dispatch.h"

#include "base/pattern.h"
#include "base/timestamp.h"
#include "facts/retries.h"
#include "parse/statement.h"
#include "parse/stream.h"

struct dispatch *dispatch_new(struct facts *facts)
{
    struct dispatch *dispatch = ARENA_NEW(&facts->context->arena, struct dispatch);
    if (!dispatch)
        return NULL;
    dispatch->parse = (struct parse){
        .context = facts->context, .facts = facts, .csv.bytes.arena = &facts->context->arena};
    dispatch->streams_arena.parent = &facts->context->arena;
    dispatch->input = &dispatch->nameless_input;
    filter_init(&dispatch->filter, &facts->context->arena, parsers, parser_count);
    for (size_t i = 0; i < parser_count; i++) {
        dispatch->sees_all |= (parser_set)parsers[i]->sees_all << i;
        dispatch->gets_leftovers |= (parser_set)parsers[i]->gets_leftovers << i;
        dispatch->reads_lines |= (parser_set)(parsers[i]->line != NULL) << i;
    }
    return dispatch;
}

void dispatch_free(struct dispatch *dispatch)
{
    if (!dispatch)
        return;
    for (size_t i = 0; i < dispatch->patterns.entries.count; i++)
        pattern_free(dispatch->patterns.entries.items[i].value);
    for (size_t i = 0; i < dispatch->streams.entries.count; i++) {
        const struct stream *stream = dispatch->streams.entries.items[i].value;
        for (struct parser_state *state = stream ? stream->states : NULL; state;
             state = state->next)
            if (state->owner->free_state)
                state->owner->free_state(state->data);
    }
    arena_free(&dispatch->streams_arena);
}

/* Thousands of lines in a row have the same time. */
static uint32_t read_log_time(struct dispatch *dispatch, struct text time)
{
    if (time.size != sizeof dispatch->log_time - 1)
        return 0;
    if (memcmp(time.data, dispatch->log_time, time.size) != 0) {
        memcpy(dispatch->log_time, time.data, time.size);
        dispatch->log_time_s = timestamp_seconds(time);
    }
    return dispatch->log_time_s;
}

static void select_source(struct dispatch *dispatch, const char *source)
{
    struct parse *parse = &dispatch->parse;

    dispatch->source = source;
    parse->origin.source = facts_source_number(parse->facts, source);
    if (!(dispatch->input = facts_input(parse->facts, parse->origin.source)))
        dispatch->input = &dispatch->nameless_input;
}

static void make_current(struct dispatch *dispatch, struct stream *stream)
{
    dispatch->stream = stream;
    dispatch->parse.node_name = stream->name;
    dispatch->parse.node_implied = stream->implied;
    dispatch->parse.place = stream->place;
    if (dispatch->source != stream->place.source)
        select_source(dispatch, stream->place.source);
    dispatch->parse.origin.line =
        stream->place.line <= UINT32_MAX ? (uint32_t)stream->place.line : 0;
    dispatch->parse.origin.time_s = stream->time_s;
}

static struct stream *find_stream(struct dispatch *dispatch, struct text name)
{
    struct arena *arena = &dispatch->streams_arena;
    struct map_entry *entry = map_add(arena, &dispatch->streams, name);
    if (entry && !entry->value && (entry->value = ARENA_NEW(arena, struct stream)))
        ((struct stream *)entry->value)->name = entry->key;
    return entry ? entry->value : NULL;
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

/* Makes the entry's node the current one. False fails the context. */
static bool select_stream(struct dispatch *dispatch, const struct entry *entry)
{
    struct stream *stream = dispatch->stream;
    if (!(stream && text_same_name(stream->name, entry->node)) &&
        !(stream = find_stream(dispatch, entry->node)))
        return false;
    if (stream->listed_open && stream->place.source != entry->place.source) {
        make_current(dispatch, stream); /* its output in another file of the folder has ended */
        end_output(dispatch);
    }
    stream->implied = entry->node_implied;
    stream->place = entry->place;
    make_current(dispatch, stream);
    if (!stream->time_s)
        dispatch->parse.origin.time_s = read_log_time(dispatch, entry->time);
    if (!stream->listed_open) {
        stream->listed_open = true;
        VECTOR_PUSH(&dispatch->streams_arena, &dispatch->open_streams, stream);
    }
    return true;
}

static parser_set find_interested(const struct dispatch *dispatch, struct text text)
{
    const struct stream *stream = dispatch->stream;

    if (!text.size)
        return 0;
    return dispatch->reads_lines &
           (stream->command ? ~(parser_set)0
                            : stream->engaged | filter_line(&dispatch->filter, text));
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

/* Consumes the JSON that the text holds or continues. Returns whether that was all of it. */
static bool read_json(struct dispatch *dispatch, struct text *text, bool line_ends)
{
    /* Documents that lack a final newline end up on one line when files are joined. */
    while (dispatch->stream->json || stream_json_starts(text_trim_start(*text))) {
        struct text rest = *text;
        if (!stream_json_feed(dispatch, &rest, line_ends))
            return false;
        *text = rest;
        if (!text_trim_start(rest).size) {
            dispatch->input->lines_read += line_ends && dispatch->parse.facts->recognised;
            return true;
        }
    }
    return false;
}

static void note_line_read(struct dispatch *dispatch)
{
    dispatch->parse.facts->recognised = true;
    dispatch->input->lines_read++;
}

static void read_whole_line(struct dispatch *dispatch, const struct entry *entry, struct text raw)
{
    struct stream *stream = dispatch->stream;
    struct parse *parse = &dispatch->parse;
    struct line line = {raw, text_trim(raw), entry->is_stderr};
    if (stream->json && !entry->is_stderr) {
        if (read_json(dispatch, &raw, true)) {
            /* A node's kernel log can be JSON too. A file of JSON is too large to search. */
            if (!entry->node_implied)
                offer(parse, &line, find_interested(dispatch, line.text) & dispatch->sees_all, true,
                      NULL);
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
        note_line_read(dispatch);
        return;
    }
    const parser_set interested = find_interested(dispatch, line.text);
    if (!interested && !holder && first != '{' && first != '[')
        return;
    bool recognised = offer(parse, &line, interested & dispatch->sees_all, true, holder);
    if (holder && !holder->exclusive && holder->line(parse, &line))
        recognised = true;
    else if ((first != '{' && first != '[') || entry->is_stderr || !read_json(dispatch, &raw, true))
        recognised |=
            offer(parse, &line, interested & ~(dispatch->sees_all | dispatch->gets_leftovers),
                  false, holder);
    else if (!recognised)
        return;
    if (recognised)
        note_line_read(dispatch);
    else
        offer(parse, &line, interested & dispatch->gets_leftovers, true, NULL);
}

/* JSON is streamed; any other long line is put together first. */
static void read_piece(struct dispatch *dispatch, const struct entry *entry)
{
    struct context *context = dispatch->parse.context;
    struct stream *stream = dispatch->stream;
    struct text text = entry->text;
    if (!stream->long_line && read_json(dispatch, &text, !entry->continues))
        return;
    if (!stream->long_line && !(stream->long_line = ARENA_NEW(&context->arena, struct buffer)))
        return;
    struct buffer *line = stream->long_line;
    line->arena = &context->arena;
    if (line->size + text.size > LIMIT_LINE_BYTES) {
        context_fail_at(context, -E2BIG, entry->place,
                        "the line is longer than the limit of %zu MiB", LIMIT_LINE_BYTES / MIB);
        return;
    }
    buffer_add(line, text);
    if (entry->continues)
        return;
    stream->long_line = NULL;
    read_whole_line(dispatch, entry, buffer_text(line));
    buffer_release(line);
}

/* A node that the log names has answered, whatever it printed. False fails the context. */
static bool select_printer(struct dispatch *dispatch, const struct entry *entry)
{
    return select_stream(dispatch, entry) &&
           (entry->node_implied || dispatch->stream->node || parse_node(&dispatch->parse));
}

static void read_line(struct dispatch *dispatch, const struct entry *entry)
{
    if (entry->continues || dispatch->stream->long_line)
        read_piece(dispatch, entry);
    else
        read_whole_line(dispatch, entry, entry->text);
}

static void read_statement(struct dispatch *dispatch, const struct entry *entry)
{
    struct facts *facts = dispatch->parse.facts;
    const struct origin origin =
        facts_origin(facts, entry->place, read_log_time(dispatch, entry->time));
    struct input *input = facts_input(facts, origin.source);

    if (input && entry->kind != ENTRY_GAP)
        input->lines_read++;
    statement_read(facts, entry, origin);
}

int dispatch_entry(void *user, const struct entry *entry)
{
    struct dispatch *dispatch = user;
    struct facts *facts = dispatch->parse.facts;
    switch (entry->kind) {
    case ENTRY_LINE:
        if (select_printer(dispatch, entry))
            read_line(dispatch, entry);
        break;
    case ENTRY_OUTPUT_END:
        if (select_stream(dispatch, entry))
            end_output(dispatch);
        break;
    default:
        read_statement(dispatch, entry);
    }
    return context_status(facts->context);
}

struct origin dispatch_origin(const struct dispatch *dispatch)
{
    return dispatch->parse.origin;
}

int dispatch_end_input(struct dispatch *dispatch)
{
    struct context *context = dispatch->parse.context;
    for (size_t i = 0; i < dispatch->open_streams.count && !context_status(context); i++) {
        make_current(dispatch, dispatch->open_streams.items[i]);
        dispatch->stream->listed_open = false;
        end_output(dispatch);
        dispatch->stream->time_s = 0;
    }
    dispatch->open_streams.count = 0;
    retries_date_sources(dispatch->parse.facts, dispatch->dated_sources);
    dispatch->dated_sources = dispatch->parse.facts->sources.entries.count;
    return context_status(context);
}
