/* Areas as users write them and as people read them. */
#include "facts/coverage.h"

static const char *const titles[AREA_COUNT] = {
    [AREA_GPUS] = "GPUs",     [AREA_ECC] = "ECC",       [AREA_ROW_REMAP] = "row remaps",
    [AREA_CLOCKS] = "clocks", [AREA_PCIE] = "PCIe",     [AREA_KERNEL_LOG] = "kernel log",
    [AREA_NVLINK] = "NVLink", [AREA_FABRIC] = "fabric", [AREA_NETWORK] = "network",
    [AREA_CHECKS] = "checks"};

static void refuse_area(struct context *context, struct place place, const char *key,
                        struct text word)
{
    struct buffer known = {.arena = &context->arena};

    for (enum area area = 0; area < AREA_COUNT; area++)
        buffer_printf(&known, "%s%s", area ? ", " : "", area_names[area]);
    context_fail_at(context, -EINVAL, place, "%s: '%.*s' is no area; the areas are %s", key,
                    TEXT_ARGS(word), buffer_string(&known));
}

bool areas_read(struct context *context, struct place place, const char *key, const char *list,
                area_set *areas)
{
    struct text rest = text_of(list), word;

    if (list && !rest.size)
        refuse_area(context, place, key, rest);
    while (!context_status(context) && text_next(&rest, ',', &word)) {
        enum area area = 0;
        while (area < AREA_COUNT && !text_is_nocase(text_trim(word), area_names[area]))
            area++;
        if (area == AREA_COUNT)
            refuse_area(context, place, key, text_trim(word));
        else
            *areas |= (area_set)(1U << area);
    }
    return !context_status(context);
}

void areas_write(struct buffer *out, area_set areas)
{
    for (enum area area = 0; area < AREA_COUNT; area++)
        if (areas & 1U << area)
            buffer_printf(out, "%s%s", titles[area], areas >> area > 1 ? ", " : "");
}

struct tally {
    size_t nodes; /* that show anything */
    size_t in_state[AREA_COUNT][AREA_IS_CHECKED + 1];
};

static void write_sentence(struct buffer *out, const char *heading, const struct tally *tally,
                           enum area_state state)
{
    const char *separator = heading;

    for (enum area area = 0; area < AREA_COUNT; area++) {
        const size_t count = tally->in_state[area][state];
        if (state == AREA_IS_ABSENT ? count < tally->nodes : count == 0)
            continue;
        buffer_printf(out, "%s%s", separator, titles[area]);
        if (count < tally->nodes)
            buffer_printf(out, " (%zu of %zu nodes)", count, tally->nodes);
        separator = ", ";
    }
    if (separator != heading)
        buffer_add_byte(out, '.');
}

const char *coverage_summary(struct arena *arena, const struct facts *facts)
{
    struct buffer line = {.arena = arena};
    struct tally tally = {0};

    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        if (!node->checked_areas && !node->unread.count)
            continue;
        tally.nodes++;
        for (enum area area = 0; area < AREA_COUNT; area++)
            tally.in_state[area][node_area_state(node, area)]++;
    }
    write_sentence(&line, "Checked: ", &tally, AREA_IS_CHECKED);
    buffer_add_string(&line, line.size ? NULL : "Checked: nothing.");
    write_sentence(&line, " Unread: ", &tally, AREA_IS_UNREAD);
    write_sentence(&line, " Not in the log: ", &tally, AREA_IS_ABSENT);
    return facts->nodes.count ? buffer_string(&line) : NULL;
}
