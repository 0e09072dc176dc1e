/* The table of parsers, and what each may ask of the dispatch. */
#include "parse/stream.h"

#define PARSER(name) extern const struct parser name;
#include "parse/parsers.def"
#undef PARSER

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
    if (!stream->node)
        stream->node = facts_node(parse->facts, stream->name);
    if (stream->node)
        stream->node->answered = true;
    return stream->node;
}

struct node *parse_find_node(struct parse *parse)
{
    const struct stream *stream = stream_of(parse);
    return stream->node ? stream->node : facts_find_node(parse->facts, stream->name);
}

/* Empty for a parser that has no opening line, which spares most of them the search. */
static parser_set set_of(const struct parser *parser)
{
    for (size_t i = 0; (parser->opens_with || parser->opens_as) && i < parser_count; i++)
        if (parsers[i] == parser)
            return UINT64_C(1) << i;
    return 0;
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
    struct parser_state **link = find_link(parse, owner);
    if (!*link) {
        struct parser_state *state =
            arena_resize(&parse->context->arena, NULL, sizeof *state + size);
        if (!state)
            return NULL;
        memset(state, 0, sizeof *state + size);
        state->owner = owner;
        *link = state;
        stream_of(parse)->engaged |= set_of(owner);
    }
    return (*link)->data;
}

void parse_drop_state(struct parse *parse, const struct parser *owner)
{
    struct parser_state **link = find_link(parse, owner), *state = *link;
    if (state) {
        *link = state->next;
        stream_of(parse)->engaged &= ~set_of(owner);
        arena_release(&parse->context->arena, state);
    }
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

struct text parse_command(const struct parse *parse)
{
    return text_of(stream_of(parse)->command);
}
