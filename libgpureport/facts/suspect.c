#include "facts/suspect.h"

#include "base/shape.h"
#include "facts/facts.h"

enum { MOST_SHAPES_OF_A_NODE = 200, MOST_BYTES = 400 };

/* Columns are padded to the width of their figures, which differ from node to node. */
static size_t *printers_of(struct facts *facts, const char *node, struct text message, bool may_add)
{
    struct arena *arena = &facts->context->arena;
    struct buffer shape = {.arena = arena};
    size_t size = 0;

    shape_write(&shape, message, node);
    for (size_t i = 0; i < shape.size; i++)
        if (!is_blank(shape.data[i]))
            shape.data[size++] = shape.data[i];
    const struct text key = {shape.data, size};
    struct map *shapes = &facts->suspects.printers_by_shape;
    size_t *printers =
        may_add ? map_ensure(arena, shapes, key, sizeof *printers) : map_get(shapes, key);
    buffer_release(&shape);
    return printers;
}

void suspect_add(struct facts *facts, struct text node, struct text message, struct origin origin)
{
    struct arena *arena = &facts->context->arena;
    struct suspects *suspects = &facts->suspects;
    const char *name = context_intern(facts->context, node);
    size_t *count = map_ensure(arena, &suspects->counts_by_node, node, sizeof *count);

    if (!name || !count || !event_is_in_range(facts, origin))
        return;
    message = text_head(message, MOST_BYTES);
    size_t *printers = printers_of(facts, name, message, *count < MOST_SHAPES_OF_A_NODE);
    const void *const key[] = {name, printers};
    const size_t known = suspects->seen.entries.count;
    if (printers)
        map_add(arena, &suspects->seen, (struct text){(const char *)key, sizeof key});
    if (!printers || suspects->seen.entries.count == known)
        return;
    ++*count;
    ++*printers;
    VECTOR_PUSH(
        arena, &suspects->lines,
        ((struct suspect){name, context_intern(facts->context, message), origin, printers}));
}

void suspect_clear(struct facts *facts, struct origin origin)
{
    const size_t count = facts->suspects.lines.count;
    struct suspect *last = count ? &facts->suspects.lines.items[count - 1] : NULL;

    if (last && origin_is_same_line(last->origin, origin))
        last->node = NULL;
}
