/* The table of parsers, and what each may ask of the dispatch. */
#include "base/pattern.h"
#include "parse/stream.h"

#define MEMO_BYTES_MAX ((size_t)128 << 10)

const struct parser *const parsers[] = {
#define PARSER(name) &(name),
#include "parse/parsers.def"
#undef PARSER
};
const size_t parser_count = COUNT_OF(parsers);
_Static_assert(COUNT_OF(parsers) <= 64, "the dispatch keeps sets of parsers in 64 bits");

static struct stream *stream_of(const struct parse *parse)
{
    return ((const struct dispatch *)parse)->stream;
}

struct node *parse_node(struct parse *parse)
{
    struct stream *stream = stream_of(parse);
    if (!stream->node && (stream->node = facts_node(parse->facts, stream->name)))
        stream->node->is_labelled = !stream->implied;
    if (stream->node)
        stream->node->answered = true;
    return stream->node;
}

struct node *parse_find_node(struct parse *parse)
{
    const struct stream *stream = stream_of(parse);
    return stream->node ? stream->node : facts_find_node(parse->facts, stream->name);
}

static size_t index_of(const struct parser *parser)
{
    size_t index = 0;
    while (parsers[index] != parser)
        index++;
    return index;
}

static parser_set set_of(const struct parser *parser)
{
    return parser->line && !parser->wants_only_openers ? UINT64_C(1) << index_of(parser) : 0;
}

static struct parser_state **find_link(struct parse *parse, const struct parser *owner)
{
    struct parser_state **link = &stream_of(parse)->states;
    while (*link && (*link)->owner != owner)
        link = &(*link)->next;
    return link;
}

void *parse_find_state(struct parse *parse, const struct parser *owner)
{
    struct parser_state *state = *find_link(parse, owner);
    return state ? state->data : NULL;
}

void *parse_state(struct parse *parse, const struct parser *owner, size_t size)
{
    struct stream *stream = stream_of(parse);
    struct parser_state *state = *find_link(parse, owner);

    if (state)
        return state->data;
    if (!(state = arena_resize(&parse->context->arena, NULL, sizeof *state + size)))
        return NULL;
    *state = (struct parser_state){stream->states, owner, set_of(owner)};
    stream->states = state;
    stream->engaged |= state->engages;
    return memset(state->data, 0, size);
}

void parse_drop_state(struct parse *parse, const struct parser *owner)
{
    struct parser_state **link = find_link(parse, owner), *state = *link;
    if (state) {
        *link = state->next;
        stream_of(parse)->engaged &= ~state->engages;
        if (owner->free_state)
            owner->free_state(state->data);
        arena_release(&parse->context->arena, state);
    }
}

void *parse_find_memo(struct parse *parse, const struct parser *owner, struct text line)
{
    return map_get(&((struct dispatch *)parse)->memos.by_parser[index_of(owner)], line);
}

void *parse_memo(struct parse *parse, const struct parser *owner, struct text line, size_t size)
{
    struct memos *memos = &((struct dispatch *)parse)->memos;
    void *memo = parse_find_memo(parse, owner, line);

    if (memo)
        return memo;
    if ((memos->bytes += line.size + size) > MEMO_BYTES_MAX) {
        arena_free(&memos->arena);
        *memos = (struct memos){.arena = memos->arena};
    }
    return map_ensure(&memos->arena, &memos->by_parser[index_of(owner)], line, size);
}

void parse_hold(struct parse *parse, const struct parser *holder)
{
    stream_of(parse)->holder = holder;
}

void parse_release(struct parse *parse, const struct parser *holder)
{
    if (stream_of(parse)->holder == holder)
        stream_of(parse)->holder = NULL;
}

size_t parse_take_alike(struct parse *parse, const struct line *line)
{
    struct lines_ahead *ahead = line->ahead;
    size_t count = 0;

    if (!ahead)
        return 0;
    while (ahead->present + count + 1 < ahead->last && ahead->present[count + 1].is_like_last)
        count++;
    ahead->present += count;
    ((struct dispatch *)parse)->input->lines_read += count;
    return count;
}

struct text parse_command(const struct parse *parse)
{
    return text_of(stream_of(parse)->command);
}

void parse_set_node(struct parse *parse, struct node *node)
{
    stream_of(parse)->node = node;
}

void parse_set_time(struct parse *parse, uint32_t time_s)
{
    struct input *input = ((struct dispatch *)parse)->input;

    stream_of(parse)->time_s = time_s;
    if (time_s)
        parse->origin.time_s = time_s;
    if (time_s > input->time_s)
        input->time_s = time_s;
}

const char *parse_intern(struct parse *parse, struct text text)
{
    return text.size ? context_intern(parse->context, text) : NULL;
}

/* Compiled on first use, since most logs have no line for it. */
static struct pattern *pattern_of(struct parse *parse, const struct opener *opener)
{
    struct map_entry *compiled =
        map_add(&parse->context->arena, &((struct dispatch *)parse)->patterns,
                (struct text){(const char *)&opener->pattern, sizeof opener->pattern});

    if (compiled && !compiled->value)
        compiled->value = pattern_new(parse->context, (struct place){0}, opener->pattern);
    return compiled ? compiled->value : NULL;
}

bool parse_match(struct parse *parse, const struct opener *openers, struct text line,
                 struct match *match)
{
    const char *lacking = NULL; /* the rows of a catalog often share their words */

    for (const struct opener *opener = openers; opener->words; opener++) {
        if (opener->anywhere && opener->words == lacking)
            continue;
        if (!opener_fits(opener, line)) {
            lacking = opener->anywhere ? opener->words : NULL;
            continue;
        }
        struct pattern *pattern = opener->pattern ? pattern_of(parse, opener) : NULL;
        if (opener->pattern && !(pattern && pattern_search(pattern, line) == PATTERN_MATCH))
            continue;
        *match = (struct match){.opener = opener};
        for (uint32_t i = 1; pattern && i < COUNT_OF(match->groups); i++)
            match->groups[i] = pattern_group(pattern, line, i);
        return true;
    }
    return false;
}
