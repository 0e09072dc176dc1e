/* check-results: every "%" line that a node printed. */
#include "sections/builtin.h"

static bool is_word_byte(struct text text, size_t at)
{
    return at < text.size && (is_letter(text.data[at]) || is_digit(text.data[at]));
}

/* As a whole word: "gpu10-disk" does not name gpu1. */
static bool names_node(struct text name, struct text node)
{
    for (size_t at = 0; at < name.size; at++)
        if (text_equal(text_head(text_from(name, at), node.size), node) &&
            !(at && is_word_byte(name, at - 1)) && !is_word_byte(name, at + node.size))
            return true;
    return false;
}

static void add_check(gpureport_block *table, const struct check *check, struct buffer *line)
{
    static const int marks[] = {
        [CHECK_OK] = GPUREPORT_OK, [CHECK_WARN] = GPUREPORT_WARN, [CHECK_FAIL] = GPUREPORT_FAIL};
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_text(row, "node", check->node->name);
    gpureport_put_text(row, "name", check->name);
    gpureport_put_text(row, "status", check_status_name(check->status));
    gpureport_put_text(row, "message", check->message);
    gpureport_mark(row, marks[check->status]);
    buffer_clear(line);
    if (!names_node(text_of(check->name), text_of(check->node->name)))
        buffer_printf(line, "%s ", check->node->name);
    buffer_printf(line, "%s: ", check->name);
    if (check->tag)
        buffer_printf(line, "[%s] ", check->tag);
    buffer_add_string(line, check->message);
    gpureport_add_line(row, buffer_string(line));
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    const struct facts *facts = section_facts(report);
    gpureport_block *table = gpureport_add_table(out, "checks", NULL);
    gpureport_hint(table, "view", "lines");
    gpureport_hint(table, "filter", "failures");
    gpureport_hint(gpureport_add_column(table, "node", "Node"), "role", "node");
    gpureport_hint(gpureport_add_column(table, "name", "Check"), "role", "label");
    gpureport_add_column(table, "status", "Status");
    gpureport_add_column(table, "message", "Message");

    struct arena scratch = {.parent = &facts->context->arena};
    struct buffer line = {.arena = &scratch};
    for (size_t i = 0; i < facts->checks.count; i++)
        add_check(table, &facts->checks.items[i], &line);
    arena_free(&scratch);
    return facts->checks.count ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section check_results_section = {
    .size = sizeof(struct gpureport_section),
    .name = "check-results",
    .title = "Check Results",
    .summary = "The %NAME: [OK] lines that nodes printed",
    .order = 500,
    .emit = emit,
};
