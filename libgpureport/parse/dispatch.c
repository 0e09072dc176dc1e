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
    dispatch->parse.context = facts->context;
    dispatch->parse.facts = facts;
    dispatch->parse.csv.bytes.arena = &facts->context->arena;
    dispatch->streams_arena.parent = dispatch->memos.arena.parent = &facts->context->arena;
    dispatch->padded.arena = &dispatch->streams_arena;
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
    arena_free(&dispatch->memos.arena);
    arena_free(&dispatch->streams_arena);
}

void dispatch_watch(struct dispatch *dispatch, void (*watch)(void *user, const struct entry *line),
                    void *user)
{
    dispatch->watch = watch;
    dispatch->watcher = user;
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

static void move_to_line(struct dispatch *dispatch, uint64_t line, uint32_t log_time_s)
{
    struct stream *stream = dispatch->stream;

    stream->place.line = dispatch->parse.place.line = line;
    dispatch->parse.origin.line = line <= UINT32_MAX ? (uint32_t)line : 0;
    dispatch->parse.origin.time_s = stream->time_s ? stream->time_s : log_time_s;
}

static void make_current(struct dispatch *dispatch, struct stream *stream, uint32_t log_time_s)
{
    dispatch->stream = stream;
    dispatch->parse.node_name = stream->name;
    dispatch->parse.node_implied = stream->implied;
    dispatch->parse.place.source = stream->place.source;
    if (dispatch->source != stream->place.source)
        select_source(dispatch, stream->place.source);
    move_to_line(dispatch, stream->place.line, log_time_s);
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
    while (count--)
        if (parse_find_state(&dispatch->parse, owners[count]))
            owners[count]->end(&dispatch->parse);
    stream->holder = NULL;
    stream->command = NULL;
}

/* Makes the entry's node the current one. False fails the context. */
static bool select_stream(struct dispatch *dispatch, const struct entry *entry, uint32_t log_time_s)
{
    struct stream *stream = dispatch->stream;
    if (!(stream && text_same_name(stream->name, entry->node)) &&
        !(stream = find_stream(dispatch, entry->node)))
        return false;
    if (stream->listed_open && stream->place.source != entry->place.source) {
        make_current(dispatch, stream, 0); /* its output in another file of the folder has ended */
        end_output(dispatch);
    }
    stream->implied = entry->node_implied;
    stream->place = entry->place;
    make_current(dispatch, stream, log_time_s);
    if (!stream->listed_open) {
        stream->listed_open = true;
        VECTOR_PUSH(&dispatch->streams_arena, &dispatch->open_streams, stream);
    }
    return true;
}

static bool may_open_json(char first)
{
    return first == '{' || first == '[';
}

struct filter_answer dispatch_filter(const struct dispatch *dispatch,
                                     const struct batched_line *line)
{
    const struct text unindented = text_trim_start((struct text){line->data, line->size}),
                      text = text_trim_end(unindented);

    if (line->size - text.size > UINT16_MAX)
        return (struct filter_answer){0};
    const parser_set wanting = text.size ? filter_line(&dispatch->filter, text) : 0;
    return (struct filter_answer){
        wanting, (uint16_t)(line->size - unindented.size), (uint16_t)(unindented.size - text.size),
        true, !wanting && !(text.size && (may_open_json(text.data[0]) || text.data[0] == '$'))};
}

NOT_INLINE static parser_set filter_copy(struct dispatch *dispatch, struct text text)
{
    buffer_clear(&dispatch->padded);
    return buffer_add_padded(&dispatch->padded, text)
               ? filter_line(&dispatch->filter, buffer_text(&dispatch->padded))
               : 0;
}

/* Those whose openers the text has. `filtered` is NULL unless the text is its own, trimmed. */
static inline parser_set find_wanting(struct dispatch *dispatch,
                                      const struct filter_answer *filtered, struct text text)
{
    if (!text.size)
        return 0;
    if (dispatch->stream->command)
        return dispatch->reads_lines;
    return filtered ? filtered->wanting : filter_copy(dispatch, text);
}

static inline parser_set with_engaged(const struct dispatch *dispatch, const struct line *line,
                                      parser_set wanting)
{
    return line->text.size ? dispatch->reads_lines & (dispatch->stream->engaged | wanting) : 0;
}

/* Offers the line to a set of parsers, in order; to all of them, or until one takes it. */
static inline bool offer(struct parse *parse, struct line *line, parser_set wanting, parser_set set,
                         bool to_all, const struct parser *except)
{
    bool taken = false;
    for (; set && (to_all || !taken); set &= set - 1) {
        const int index = __builtin_ctzll(set);
        line->has_opener = wanting >> index & 1;
        if (parsers[index] != except)
            taken |= parsers[index]->line(parse, line);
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

/* Gives the line to its node's open document. Returns whether some of it is left in `line`. */
NOT_INLINE static bool continue_json(struct dispatch *dispatch, struct line *line,
                                     const struct filter_answer *filtered)
{
    struct text rest = line->raw;

    if (!read_json(dispatch, &rest, true)) {
        *line = (struct line){rest, text_trim(rest), .has_opener = true};
        return true;
    }
    /* A node's kernel log can be JSON too. A file of JSON is too large to search. */
    if (dispatch->parse.node_implied)
        return false;
    const parser_set wanting = find_wanting(dispatch, filtered, line->text);
    offer(&dispatch->parse, line, wanting,
          with_engaged(dispatch, line, wanting) & dispatch->sees_all, true, NULL);
    return false;
}

NOT_INLINE static void start_command(struct dispatch *dispatch, struct text command)
{
    end_output(dispatch);
    dispatch->stream->command = context_intern(dispatch->parse.context, text_trim(command));
}

NOT_INLINE static bool is_all_json(struct dispatch *dispatch, struct text line)
{
    return read_json(dispatch, &line, true);
}

ALWAYS_INLINE void read_whole_line(struct dispatch *dispatch, struct text raw, bool is_stderr,
                                   const struct filter_answer *filtered, struct lines_ahead *ahead)
{
    struct stream *stream = dispatch->stream;
    struct parse *parse = &dispatch->parse;
    struct line line = {raw,
                        filtered
                            ? (struct text){raw.data + filtered->indent,
                                            raw.size - filtered->indent - filtered->trailing_blanks}
                            : text_trim(raw),
                        is_stderr, true, ahead};
    if (stream->json && !is_stderr) {
        if (!continue_json(dispatch, &line, filtered))
            return;
        filtered = NULL;
    }
    const char first = (char)(line.text.size ? line.text.data[0] : 0);
    if (first == '$' && text_starts(line.raw, "$ ")) {
        start_command(dispatch, text_from(line.raw, 2));
        return;
    }

    const struct parser *holder = stream->holder;
    if (holder && holder->exclusive && holder->line(parse, &line)) {
        note_line_read(dispatch);
        return;
    }
    const parser_set wanting = find_wanting(dispatch, filtered, line.text),
                     interested = with_engaged(dispatch, &line, wanting);
    if (!interested && !holder && !may_open_json(first))
        return;
    bool recognised = offer(parse, &line, wanting, interested & dispatch->sees_all, true, holder);
    line.has_opener = true;
    if (holder && !holder->exclusive && holder->line(parse, &line))
        recognised = true;
    else if (!may_open_json(first) || is_stderr || !is_all_json(dispatch, line.raw))
        recognised |=
            offer(parse, &line, wanting,
                  interested & ~(dispatch->sees_all | dispatch->gets_leftovers), false, holder);
    else if (!recognised)
        return;
    if (recognised)
        note_line_read(dispatch);
    else
        offer(parse, &line, wanting, interested & dispatch->gets_leftovers, true, NULL);
}

/* JSON is streamed; any other long line is put together first. */
NOT_INLINE static void read_piece(struct dispatch *dispatch, const struct entry *entry,
                                  struct text text)
{
    struct context *context = dispatch->parse.context;
    struct stream *stream = dispatch->stream;
    if (!stream->long_line && read_json(dispatch, &text, !entry->continues))
        return;
    if (!stream->long_line && !(stream->long_line = ARENA_NEW(&context->arena, struct buffer)))
        return;
    struct buffer *line = stream->long_line;
    line->arena = &context->arena;
    if (line->size + text.size > LIMIT_LINE_BYTES) {
        context_fail_at(context, -E2BIG, stream->place,
                        "the line is longer than the limit of %zu MiB", LIMIT_LINE_BYTES / MIB);
        return;
    }
    buffer_add(line, text);
    if (entry->continues)
        return;
    stream->long_line = NULL;
    read_whole_line(dispatch, buffer_text(line), entry->is_stderr, NULL, NULL);
    buffer_release(line);
}

/* A node that the log names has answered, whatever it printed. False fails the context. */
static bool select_printer(struct dispatch *dispatch, const struct entry *entry,
                           uint32_t log_time_s)
{
    return select_stream(dispatch, entry, log_time_s) &&
           (entry->node_implied || dispatch->stream->node || parse_node(&dispatch->parse));
}

static bool is_between_outputs(const struct stream *stream)
{
    return !stream->engaged && !stream->holder && !stream->json && !stream->command &&
           !stream->long_line;
}

NOT_INLINE static void show_watcher(const struct dispatch *dispatch, const struct entry *entry,
                                    struct text text)
{
    struct entry line = *entry;

    line.text = text;
    line.place = dispatch->stream->place;
    dispatch->watch(dispatch->watcher, &line);
}

int dispatch_lines(struct dispatch *dispatch, const struct entry *entry,
                   const struct batched_line *lines, size_t count)
{
    struct context *context = dispatch->parse.context;
    const uint32_t log_time_s = read_log_time(dispatch, entry->time);

    if (!select_printer(dispatch, entry, log_time_s))
        return context_status(context);
    for (struct lines_ahead ahead = {lines, lines + count - 1}; ahead.present <= ahead.last;
         ahead.present++) {
        if (ahead.present->answer.is_noise && !entry->continues && !dispatch->watch &&
            is_between_outputs(dispatch->stream))
            while (ahead.present->answer.is_noise && ahead.present < ahead.last)
                ahead.present++;
        const struct batched_line *const line = ahead.present;
        const struct text text = {line->data, line->size};
        move_to_line(dispatch, line->number, log_time_s);
        if (entry->continues || dispatch->stream->long_line)
            read_piece(dispatch, entry, text);
        else
            read_whole_line(dispatch, text, entry->is_stderr,
                            line->answer.is_given ? &line->answer : NULL,
                            dispatch->watch ? NULL : &ahead);
        if (dispatch->watch && !context_status(context))
            show_watcher(dispatch, entry, text);
        if (context_status(context))
            break;
    }
    return context_status(context);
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
    const struct batched_line line = {entry->text.data, entry->place.line,
                                      .size = (uint32_t)entry->text.size};

    if (entry->kind == ENTRY_LINE)
        return dispatch_lines(dispatch, entry, &line, 1);
    if (entry->kind != ENTRY_OUTPUT_END)
        read_statement(dispatch, entry);
    else if (select_stream(dispatch, entry, read_log_time(dispatch, entry->time)))
        end_output(dispatch);
    return context_status(dispatch->parse.context);
}

struct origin dispatch_origin(const struct dispatch *dispatch)
{
    return dispatch->parse.origin;
}

int dispatch_end_input(struct dispatch *dispatch)
{
    struct context *context = dispatch->parse.context;
    for (size_t i = 0; i < dispatch->open_streams.count && !context_status(context); i++) {
        make_current(dispatch, dispatch->open_streams.items[i], 0);
        dispatch->stream->listed_open = false;
        end_output(dispatch);
        dispatch->stream->time_s = 0;
    }
    dispatch->open_streams.count = 0;
    retries_date_sources(dispatch->parse.facts, dispatch->dated_sources);
    dispatch->dated_sources = dispatch->parse.facts->sources.entries.count;
    return context_status(context);
}
