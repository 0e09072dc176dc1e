#include "sections/fleet_settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Past these, a line counts nodes and values where it would name them. */
enum { LONGEST_HOSTS = 40, MOST_VALUES = 6 };

struct value {
    const char *attribute, *subject, *model, *text;
};

/* One setting's line, which grows by a value at a time. */
struct setting_line {
    struct joined texts[2];
    const char *text;
    size_t values;
};

static struct value read_value(const struct cursor *row)
{
    return (struct value){cursor_text(row, "attribute"), cursor_text(row, "subject"),
                          cursor_text(row, "model"), cursor_text(row, "value")};
}

static bool is_same_setting(const struct value *a, const struct value *b)
{
    return !compare_text(a->attribute, b->attribute) && !compare_text(a->subject, b->subject) &&
           !compare_text(a->model, b->model);
}

static void extend_line(struct setting_line *line, const struct value *value, const char *model,
                        const char *const *nodes, size_t count)
{
    struct joined *next = &line->texts[line->values % 2];
    const struct word number = word_of_count((double)count);

    if (line->values++ >= MOST_VALUES)
        return;
    const bool is_usual = line->values == 1;
    const char *hosts =
        is_usual && count > 1 ? NULL : gpureport_fold_hosts(next->report, nodes, count);
    if (hosts && count > 1 && strlen(hosts) > LONGEST_HOSTS)
        hosts = NULL;
    if (is_usual)
        line->text = JOIN(&line->texts[1], BETWEEN("", value->subject, " "), value->attribute,
                          BETWEEN(" (", model, ")"), ":");
    line->text = JOIN(next, line->text, is_usual ? " " : ", ", hosts ? hosts : number.text,
                      hosts ? " " : " nodes ", value->text);
}

static void end_line(struct setting_line *line, gpureport_block *row)
{
    const struct word more = word_of_count((double)line->values - MOST_VALUES);

    if (line->values > MOST_VALUES)
        line->text = JOIN(&line->texts[MOST_VALUES % 2], line->text, ", and ", more.text, " more");
    gpureport_add_line(row, line->text);
    line->values = 0;
}

static gpureport_block *add_settings_table(gpureport_block *out)
{
    gpureport_block *table = gpureport_add_table(out, "settings", NULL);
    gpureport_block *setting = gpureport_add_column(table, "attribute", "Setting");

    gpureport_hint(setting, "role", "label");
    gpureport_hint(setting, "view", "key");
    add_columns(table, HEADINGS({"subject", "Port", "label"}, {"model", "Model", "label"},
                                {"value", "Value", "label"}));
    gpureport_block *share = gpureport_add_column(table, "share", "Share of like nodes");
    gpureport_hint(share, "view", "meter");
    gpureport_hint(share, "only", "page");
    gpureport_hint(share, "data", "no");
    return add_columns(table, HEADINGS({"nodes", "Nodes", "node"}));
}

static int compare_names(const void *left, const void *right)
{
    return compare_text(*(const char *const *)left, *(const char *const *)right);
}

/* The nodes with the setting that starts at the cursor. One whose GPUs differ has several rows. */
static size_t count_peers(struct cursor cursor, const char **names)
{
    const struct value first = read_value(&cursor);
    size_t rows = 0, count = 1;

    for (struct value next = first; is_same_setting(&first, &next); next = read_value(&cursor)) {
        names[rows++] = cursor_text(&cursor, "node");
        if (!cursor_next(&cursor))
            break;
    }
    qsort(names, rows, sizeof *names, compare_names);
    for (size_t i = 1; i < rows; i++)
        count += compare_names(&names[i - 1], &names[i]) != 0;
    return count;
}

int fleet_add_settings(gpureport *report, gpureport_block *out, bool names_models)
{
    struct cursor cursor = cursor_open(report, "settings");
    const char **nodes = cursor.count < 0 ? NULL : calloc((size_t)cursor.count + 1, sizeof *nodes);
    struct setting_line line = {.texts = {{.report = report}, {.report = report}}};
    gpureport_block *table = add_settings_table(out);
    struct joined share = {.report = report};
    size_t peers = 0;

    if (!nodes)
        return cursor.count < 0 ? (int)cursor.count : -ENOMEM;
    gpureport_hint(table, "view", "lines");
    for (bool has_row = cursor_next(&cursor); has_row;) {
        const struct value value = read_value(&cursor);
        struct value next = value;
        size_t count = 0;
        peers = line.values ? peers : count_peers(cursor, nodes);
        while (has_row && is_same_setting(&value, &next) && !compare_text(next.text, value.text)) {
            nodes[count++] = cursor_text(&cursor, "node");
            has_row = cursor_next(&cursor);
            next = has_row ? read_value(&cursor) : (struct value){0};
        }
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "attribute", value.attribute);
        gpureport_put_text(row, "subject", value.subject);
        gpureport_put_text(row, "model", value.model);
        gpureport_put_text(row, "value", value.text);
        gpureport_put_hosts(row, "nodes", nodes, count);
        gpureport_put_number(row, "share", 100 * (double)count / (double)peers);
        gpureport_put_display(row, "share",
                              JOIN(&share, word_of_count((double)count).text, " of ",
                                   word_of_count((double)peers).text));
        extend_line(&line, &value, names_models ? value.model : NULL, nodes, count);
        if (!is_same_setting(&value, &next))
            end_line(&line, row);
    }
    free(nodes);
    free(share.data);
    free(line.texts[0].data);
    free(line.texts[1].data);
    return cursor.count > 0;
}
