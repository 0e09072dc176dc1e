/* check-results: every "%" line that a node printed. */
#include <stdlib.h>
#include <string.h>

#include "sections/table.h"

static bool is_word_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* As a whole word: "gpu10-disk" does not name gpu1. */
static bool names_node(const char *name, const char *node)
{
    for (const char *at = name; *at && (at = strstr(at, node)); at++)
        if (!(at > name && is_word_byte(at[-1])) && !is_word_byte(at[strlen(node)]))
            return true;
    return false;
}

static void add_check(gpureport_block *table, const struct cursor *check, struct joined *line)
{
    const char *node = cursor_text(check, "node"), *name = cursor_text(check, "name"),
               *status = cursor_text(check, "status"), *tag = cursor_text(check, "tag"),
               *message = cursor_text(check, "message");
    const char *label = node && name && names_node(name, node) ? NULL : node;
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_text(row, "node", node);
    gpureport_put_text(row, "name", name);
    gpureport_put_text(row, "status", status);
    gpureport_put_text(row, "message", message);
    gpureport_mark(row, status_named(status));
    gpureport_add_line(
        row, JOIN(line, BETWEEN("", label, " "), name, ": ", BETWEEN("[", tag, "] "), message));
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    gpureport_block *table = add_table(out, "checks", NULL, HEADINGS({"node", "Node", "node"}));
    add_folding_column(table, (struct heading){"name", "Check", "label"}, "figures");
    gpureport_add_column(table, "status", "Status");
    add_folding_column(table, (struct heading){"message", "Message", NULL}, "figures");
    gpureport_hint(table, "fold", "node");
    gpureport_hint(table, "view", "lines");
    gpureport_hint(table, "filter", "failures");

    struct joined line = {.report = report};
    struct cursor check = cursor_open(report, "checks");
    while (cursor_next(&check))
        add_check(table, &check, &line);
    free(line.data);
    return check.count ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section check_results_section = {
    .size = sizeof(struct gpureport_section),
    .name = "check-results",
    .title = "Check Results",
    .summary = "The %NAME: [OK] lines that nodes printed",
    .order = 500,
    .emit = emit,
};
