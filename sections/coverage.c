/* What was checked, and how much of each input was understood. */
#include "facts/coverage.h"
#include "sections/cells.h"

enum { MOST_SUSPECTS = 50 };

static gpureport_block *add_areas(struct arena *scratch, gpureport_block *out,
                                  const struct facts *facts)
{
    gpureport_block *table =
        add_table(out, "areas", NULL,
                  HEADINGS({"area", "Area", "label"}, {"checked", "Nodes checked", NULL},
                           {"unread", "Unread on", NULL}));
    string_vector unread = {0};

    for (enum area area = 0; area < AREA_COUNT; area++) {
        size_t checked = unread.count = 0;
        for (size_t i = 0; i < facts->nodes.count; i++) {
            const enum area_state state = node_area_state(facts->nodes.items[i], area);
            checked += state == AREA_IS_CHECKED;
            if (state == AREA_IS_UNREAD)
                VECTOR_PUSH(scratch, &unread, facts->nodes.items[i]->name);
        }
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "area", area_names[area]);
        gpureport_put_number(row, "checked", (double)checked);
        gpureport_put_hosts(row, "unread", unread.items, unread.count);
    }
    return table;
}

/* A line that several nodes share is read once for each, and a log table has rows and no lines. */
static gpureport_block *add_inputs(gpureport_block *out, const struct facts *facts)
{
    gpureport_block *table =
        add_table(out, "inputs", "Inputs",
                  HEADINGS({"source", "Source", "label"}, {"format", "Format", "label"},
                           {"lines", "Lines", NULL}, {"lines_read", "Understood", NULL}));

    for (size_t i = 0; i < facts->sources.entries.count; i++) {
        const struct input *input = facts->sources.entries.items[i].value;
        const bool has_lines = input->lines || !input->lines_read;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "source", facts->sources.entries.items[i].key.data);
        gpureport_put_text(row, "format", has_lines ? input->format : "log-table");
        gpureport_put_number(row, "lines", has_lines ? (double)input->lines : (double)NAN);
        gpureport_put_number(row, "lines_read",
                             (double)(has_lines && input->lines < input->lines_read
                                          ? input->lines
                                          : input->lines_read));
    }
    return table;
}

/* Returns how many there are. Among more nodes, those that stand out are findings. */
static size_t add_suspects(struct arena *scratch, gpureport_block *out, const struct facts *facts)
{
    gpureport_block *table =
        add_table(out, "unusual_lines", "Lines that were not understood, and sound like a fault",
                  HEADINGS({"node", "Node", "node"}, {"text", "Text", NULL}, {.key = "time"},
                           {.key = "source"}, {"line", "Line", "label"}));
    struct buffer spare = {.arena = scratch};
    size_t count = 0;

    for (size_t i = 0;
         !facts->suspects.were_compared && i < facts->suspects.lines.count && count < MOST_SUSPECTS;
         i++) {
        const struct suspect *line = &facts->suspects.lines.items[i];
        const struct node *node = facts_find_node(facts, text_of(line->node));
        if (!node)
            continue;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", node->name);
        gpureport_put_text(row, "text", line->text);
        put_origin(row, &spare, facts, line->origin);
        count++;
    }
    return count;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    const struct facts *facts = section_facts(report);
    struct arena scratch = {.parent = &section_context(report)->arena};
    gpureport_block *areas = add_areas(&scratch, out, facts);
    gpureport_block *inputs = add_inputs(out, facts);
    const size_t suspects = add_suspects(&scratch, out, facts);

    /* In a terminal the line under the verdict says enough. */
    if (!section_is_named(report, "coverage")) {
        gpureport_hint(areas, "only", "page");
        gpureport_hint(inputs, "only", "page");
    }
    arena_free(&scratch);
    return suspects || facts_tell_of_health(facts) ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section coverage_section = {
    .size = sizeof(struct gpureport_section),
    .name = "coverage",
    .title = "Coverage",
    .summary = "What was checked on how many nodes, and how much of each input was understood",
    .order = 840,
    .emit = emit,
};
