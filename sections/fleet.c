/* The fleet on one screen: equal nodes folded into host lists. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sections/fleet_settings.h"
#include "sections/table.h"

/* A longer host list goes below its group, so that it does not push the others aside. */
#define HOSTS_COLUMNS 32
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A node's GPUs of one kind; then, for the first of those that are equal, their group. */
struct group {
    const char *node, *vendor, *name, *arch, *driver, *toolkit;
    double vram_mib, gpus_per_node;
    bool whole, first_only;
    ptrdiff_t position;

    const char *const *nodes;
    size_t node_count;
    const char *hosts;
    bool shows_memory, shows_patch; /* another group would look the same without it */
};

static struct group read_kind(const struct cursor *kind)
{
    return (struct group){.node = cursor_text(kind, "node"),
                          .vendor = cursor_text(kind, "vendor"),
                          .name = cursor_text(kind, "name"),
                          .arch = cursor_text(kind, "arch"),
                          .driver = cursor_text(kind, "driver"),
                          .toolkit = cursor_text(kind, "toolkit"),
                          .vram_mib = cursor_number(kind, "vram_mib"),
                          .gpus_per_node = cursor_number(kind, "count"),
                          .whole = cursor_number(kind, "whole") > 0,
                          .first_only = cursor_number(kind, "first_only") > 0,
                          .position = kind->row};
}

static int compare_kinds(const struct group *a, const struct group *b)
{
    const int orders[] = {compare_text(a->name, b->name),
                          COMPARE(fmax(a->vram_mib, -1), fmax(b->vram_mib, -1)),
                          compare_text(a->vendor, b->vendor),
                          compare_text(a->arch, b->arch),
                          compare_text(a->driver, b->driver),
                          compare_text(a->toolkit, b->toolkit),
                          COMPARE(a->gpus_per_node, b->gpus_per_node),
                          a->whole - b->whole,
                          a->first_only - b->first_only};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int by_kind(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    const int order = compare_kinds(a, b);
    return order ? order : COMPARE(a->position, b->position);
}

static int by_release(const void *left, const void *right)
{
    const struct word a = word_of_toolkit(((const struct group *)left)->toolkit),
                      b = word_of_toolkit(((const struct group *)right)->toolkit);
    return strcmp(a.text, b.text);
}

static int by_size(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    const int order = COMPARE(b->node_count, a->node_count);
    return order ? order : COMPARE(a->position, b->position);
}

/* Leaves the groups at the front, each with its stretch of `names`, and returns their number. */
static size_t merge_equal(struct group *groups, size_t count, const char **names)
{
    size_t merged = 0;
    qsort(groups, count, sizeof *groups, by_kind);
    for (size_t i = 0; i < count; i++) {
        names[i] = groups[i].node;
        if (!merged || compare_kinds(&groups[merged - 1], &groups[i]) != 0) {
            groups[merged] = groups[i];
            groups[merged++].nodes = &names[i];
        }
        groups[merged - 1].node_count++;
    }
    return merged;
}

/* The groups come sorted by name. */
static void mark_lookalikes(struct group *groups, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        struct word seen = {0};
        bool varies = false;
        for (end = first; end < count && !compare_text(groups[end].name, groups[first].name);
             end++) {
            const struct word memory = word_of_memory(groups[end].vram_mib);
            varies |= seen.text[0] && strcmp(memory.text, seen.text) != 0;
            seen = memory;
        }
        for (size_t i = first; i < end; i++)
            groups[i].shows_memory = varies && groups[i].name;
    }
    qsort(groups, count, sizeof *groups, by_release);
    for (size_t first = 0, end; first < count; first = end) {
        bool varies = false;
        for (end = first; end < count && by_release(&groups[end], &groups[first]) == 0; end++)
            varies |= compare_text(groups[end].toolkit, groups[first].toolkit) != 0;
        for (size_t i = first; i < end; i++)
            groups[i].shows_patch = varies;
    }
}

/* The hosts, or their number if they have a line of their own. */
static const char *label_of(const struct group *group, struct joined *spare)
{
    const struct word count = word_of_count((double)group->node_count);
    return strlen(group->hosts) <= HOSTS_COLUMNS || group->node_count == 1
               ? group->hosts
               : JOIN(spare, count.text, " nodes");
}

static void add_group(gpureport_block *table, const struct group *group, const char *label,
                      size_t label_width, struct joined *line)
{
    static const char blanks[HOSTS_COLUMNS + 1] = "                                ";
    const struct word count = word_of_count(group->gpus_per_node),
                      memory = word_of_memory(group->vram_mib),
                      release = word_of_toolkit(group->toolkit);
    const char *toolkit = group->shows_patch ? group->toolkit : word_text(&release);
    const char *size = group->shows_memory ? word_text(&memory) : NULL;
    const char *instead = group->name ? NULL : group->arch ? group->arch : "GPU";
    const char *doubt = group->whole        ? NULL
                        : group->first_only ? " (the probe lists one card only)"
                                            : " (or more: the list is not whole)";
    const size_t padding = label_width > strlen(label) ? label_width - strlen(label) : 0;

    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_hosts(row, "nodes", group->nodes, group->node_count);
    gpureport_put_number(row, "node_count", (double)group->node_count);
    gpureport_put_text(row, "name", group->name);
    gpureport_put_number(row, "gpus_per_node", group->gpus_per_node);
    gpureport_put_number(row, "vram_mib", group->vram_mib);
    gpureport_put_display(row, "vram_mib", word_text(&memory));
    gpureport_put_text(row, "driver", group->driver);
    gpureport_put_text(row, "toolkit", group->toolkit);
    gpureport_put_display(row, "toolkit", toolkit);
    gpureport_add_line(row,
                       JOIN(line, label, &blanks[HOSTS_COLUMNS - padding], "  ", count.text, " x ",
                            group->name ? group->name : group->vendor, BETWEEN(" ", instead, ""),
                            BETWEEN(" (", size, ")"), BETWEEN(", ", group->driver, ""),
                            BETWEEN(", ", toolkit, ""), doubt));
    if (label != group->hosts)
        gpureport_add_line(row, JOIN(line, "  ", group->hosts));
}

static void add_groups(gpureport *report, gpureport_block *out, struct group *groups, size_t count)
{
    gpureport_block *table = add_table(out, "groups", NULL, HEADINGS({"nodes", "Nodes", "node"}));
    gpureport_hint(gpureport_add_column(table, "node_count", "Count"), "data", "no");
    add_columns(table, HEADINGS({"name", "GPU", "label"}, {"gpus_per_node", "Per node", NULL},
                                {"vram_mib", "Memory", NULL}, {"driver", "Driver", "label"},
                                {"toolkit", "Toolkit", "label"}));
    gpureport_hint(table, "view", "lines");
    gpureport_hint(table, "command", "fleet");

    struct joined label = {.report = report}, line = {.report = report};
    size_t label_width = 0;
    mark_lookalikes(groups, count);
    qsort(groups, count, sizeof *groups, by_size);
    for (size_t i = 0; i < count; i++) {
        const char *hosts = gpureport_fold_hosts(report, groups[i].nodes, groups[i].node_count);
        groups[i].hosts = hosts ? hosts : "";
        const size_t width = strlen(label_of(&groups[i], &label));
        label_width = width > label_width && width <= HOSTS_COLUMNS ? width : label_width;
    }
    for (size_t i = 0; i < count; i++)
        add_group(table, &groups[i], label_of(&groups[i], &label), label_width, &line);
    free(label.data);
    free(line.data);
}

static void add_hosts(gpureport *report, gpureport_block *out, const char *key, const char *title,
                      const char *const *names, size_t count)
{
    struct joined line = {.report = report};
    gpureport_add_column(out, key, NULL);
    gpureport_put_hosts(out, key, names, count);
    if (count) {
        const char *hosts = gpureport_fold_hosts(report, names, count);
        gpureport_add_paragraph(out, JOIN(&line, title, ": ", hosts));
    }
    free(line.data);
}

/* The nodes that are in no group. Returns whether a probe ran on any node. */
static bool add_rest(gpureport *report, gpureport_block *out, const char **empty,
                     const char **unknown)
{
    size_t empty_count = 0, unknown_count = 0;
    bool any_probed = false;
    for (struct cursor node = cursor_open(report, "nodes"); cursor_next(&node);) {
        const bool probed = cursor_number(&node, "probed") > 0;
        const double gpus = cursor_number(&node, "gpus");
        any_probed |= probed;
        if (gpus == 0)
            empty[empty_count++] = cursor_text(&node, "node");
        else if (isnan(gpus))
            unknown[unknown_count++] = cursor_text(&node, "node");
    }
    add_hosts(report, out, "without_gpus", "No GPU", empty, empty_count);
    add_hosts(report, out, "unknown", "GPUs unknown", unknown, unknown_count);
    return any_probed;
}

static bool has_several_models(const struct group *groups, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (compare_text(groups[i].name, groups[0].name))
            return true;
    return false;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    struct cursor kind = cursor_open(report, "gpu-kinds");
    const ptrdiff_t nodes = gpureport_fact_count(report, "nodes");
    if (kind.count < 0 || nodes < 0)
        return -EINVAL;
    struct group *groups = calloc((size_t)kind.count + 1, sizeof *groups);
    const char **names = calloc((size_t)(kind.count + 2 * nodes) + 1, sizeof *names);
    int result = -ENOMEM;

    if (groups && names) {
        while (cursor_next(&kind))
            groups[kind.row] = read_kind(&kind);
        add_groups(report, out, groups, merge_equal(groups, (size_t)kind.count, names));
        const int varying =
            fleet_add_settings(report, out, has_several_models(groups, (size_t)kind.count));
        result = add_rest(report, out, names, names + nodes) || varying > 0 ? 0 : GPUREPORT_NO_DATA;
        result = varying < 0 ? varying : result;
    }
    free(groups);
    free(names);
    return result;
}

const struct gpureport_section fleet_section = {
    .size = sizeof(struct gpureport_section),
    .name = "fleet",
    .title = "Fleet",
    .summary = "Equal nodes folded into host lists",
    .order = 210,
    .emit = emit,
};
