/* gpu-summary: each kind of GPU on each node, the nodes with a problem, and totals by vendor. */
#include <stdio.h>
#include <stdlib.h>

#include "sections/table.h"

enum { VENDORS = 4 };
static const char *const vendors[VENDORS] = {"NVIDIA", "AMD", "Intel", "Other"};

struct summary {
    gpureport_block *gpus, *problems;
    struct joined line;
    double totals[VENDORS];
};

/* "NODE, KEY, VALUE", unless the value is unknown. */
static void add_line(struct summary *summary, gpureport_block *row, const char *node,
                     const char *key, const char *value)
{
    if (value)
        gpureport_add_line(row, JOIN(&summary->line, node, ", ", key, ", ", value));
}

static void add_kind(struct summary *summary, const struct cursor *kind)
{
    const char *node = cursor_text(kind, "node"), *vendor = cursor_text(kind, "vendor"),
               *name = cursor_text(kind, "name"), *driver = cursor_text(kind, "driver"),
               *toolkit = cursor_text(kind, "toolkit"), *arch = cursor_text(kind, "arch");
    const double count = cursor_number(kind, "count"), vram_mib = cursor_number(kind, "vram_mib");
    const struct word counted = word_of_count(count), memory = word_of_memory(vram_mib),
                      release = word_of_toolkit(toolkit);

    gpureport_block *row = gpureport_add_row(summary->gpus);
    gpureport_put_text(row, "node", node);
    gpureport_put_text(row, "vendor", vendor);
    gpureport_put_text(row, "name", name);
    gpureport_put_number(row, "count", count);
    gpureport_put_number(row, "vram_mib", vram_mib);
    gpureport_put_display(row, "vram_mib", word_text(&memory));
    gpureport_put_text(row, "driver", driver);
    gpureport_put_text(row, "toolkit", toolkit);
    gpureport_put_display(row, "toolkit", word_text(&release));
    gpureport_put_text(row, "arch", arch);

    gpureport_add_line(row, JOIN(&summary->line, node, ", gpu, ", name ? name : vendor,
                                 name ? "" : " (model unknown)"));
    add_line(summary, row, node, "count", count > 1 ? counted.text : NULL);
    add_line(summary, row, node, "vram", word_text(&memory));
    add_line(summary, row, node, "driver", driver);
    add_line(summary, row, node, "toolkit", word_text(&release));
    add_line(summary, row, node, "arch", arch);
    for (size_t i = 0; i < VENDORS; i++)
        summary->totals[i] += compare_text(vendor, vendors[i]) == 0 ? count : 0;
}

static void add_problem(struct summary *summary, const struct cursor *node)
{
    gpureport_block *row = gpureport_add_row(summary->problems);
    gpureport_put_text(row, "node", cursor_text(node, "node"));
    gpureport_put_text(row, "kind", cursor_text(node, "problem_kind"));
    gpureport_put_text(row, "severity", cursor_text(node, "problem_severity"));
    gpureport_put_text(row, "message", cursor_text(node, "problem"));
    gpureport_mark(row, status_named(cursor_text(node, "problem_severity")));
    add_line(summary, row, cursor_text(node, "node"), "problem", cursor_text(node, "problem"));
}

static void add_tables(struct summary *summary, gpureport_block *out)
{
    summary->gpus = add_table(out, "gpus", NULL,
                              HEADINGS({"node", "Node", "node"}, {"vendor", "Vendor", "label"},
                                       {"name", "GPU", "label"}, {"count", "Count", NULL},
                                       {"vram_mib", "Memory", NULL}, {"driver", "Driver", "label"},
                                       {"toolkit", "Toolkit", "label"}, {"arch", "Arch", "label"}));
    summary->problems = add_table(out, "problems", "Problems",
                                  HEADINGS({"node", "Node", "node"}, {"kind", "Kind", "label"},
                                           {"severity", "Severity", NULL}));
    add_folding_column(summary->problems, (struct heading){"message", "Cause", NULL}, "figures");
    gpureport_hint(summary->gpus, "fold", "node");
    gpureport_hint(summary->gpus, "command", "fleet");
    gpureport_hint(summary->problems, "fold", "node");
    gpureport_hint(summary->gpus, "view", "lines");
    gpureport_hint(summary->problems, "view", "lines");
    gpureport_hint(summary->problems, "tight", "yes");
}

static void add_totals(const struct summary *summary, gpureport_block *out, bool has_problem)
{
    char line[VENDORS * sizeof(struct word)];
    size_t size = 0;
    for (size_t i = 0; i < VENDORS; i++)
        if (summary->totals[i] > 0)
            size += (size_t)snprintf(line + size, sizeof line - size, "%s%.0f %s",
                                     size ? ", " : "Summary: ", summary->totals[i], vendors[i]);
    gpureport_add_paragraph(out, size          ? line
                                 : has_problem ? "Summary: no GPU could be read"
                                               : "Summary: no GPUs");
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    struct summary summary = {.line = {.report = report}};
    struct cursor kind = cursor_open(report, "gpu-kinds");
    bool probed = kind.count > 0, has_problem = false;

    add_tables(&summary, out);
    while (cursor_next(&kind))
        add_kind(&summary, &kind);
    for (struct cursor node = cursor_open(report, "nodes"); cursor_next(&node);) {
        probed = probed || cursor_number(&node, "probed") > 0;
        if (cursor_text(&node, "problem_kind")) {
            add_problem(&summary, &node);
            has_problem = true;
        }
    }
    free(summary.line.data);

    gpureport_block *totals = gpureport_add_group(out, "totals", NULL);
    for (size_t i = 0; i < VENDORS; i++)
        gpureport_put_number(totals, vendors[i], summary.totals[i]);
    if (!probed && !has_problem)
        return GPUREPORT_NO_DATA;
    add_totals(&summary, out, has_problem);
    return 0;
}

const struct gpureport_section gpu_summary_section = {
    .size = sizeof(struct gpureport_section),
    .name = "gpu-summary",
    .title = "GPU Summary",
    .summary = "Each node's GPUs, memory, driver and toolkit",
    .order = 600,
    .emit = emit,
};
