/* gpu-summary: each kind of GPU on each node, the nodes with a problem, and totals by vendor. */
#include "base/status.h"
#include "sections/builtin.h"
#include "sections/cells.h"
#include "sections/gpu_display.h"

struct summary {
    gpureport_block *gpus, *problems;
    struct buffer line, value;
    size_t totals[VENDOR_COUNT];
};

/* "NODE, KEY, VALUE", unless the value is unknown. */
static void add_line(struct summary *summary, gpureport_block *row, const struct node *node,
                     const char *key, const char *value)
{
    const char *const parts[] = {node->name, ", ", key, ", ", value};
    if (!value)
        return;
    buffer_clear(&summary->line);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add_string(&summary->line, parts[i]);
    gpureport_add_line(row, buffer_string(&summary->line));
}

static void add_kind(struct summary *summary, const struct node *node, const struct device *gpu,
                     size_t count)
{
    struct buffer *value = &summary->value;
    gpureport_block *row = gpureport_add_row(summary->gpus);
    gpureport_put_text(row, "node", node->name);
    gpureport_put_text(row, "vendor", vendor_name(gpu->vendor));
    gpureport_put_text(row, "name", device_text(gpu, ATTR_NAME));
    add_line(summary, row, node, "gpu",
             device_text(gpu, ATTR_NAME)
                 ? device_text(gpu, ATTR_NAME)
                 : buffer_format(value, "%s (model unknown)", vendor_name(gpu->vendor)));
    gpureport_put_number(row, "count", (double)count);
    add_line(summary, row, node, "count", count > 1 ? buffer_format(value, "%zu", count) : NULL);

    const char *memory = display_memory(value, device_number(gpu, ATTR_VRAM));
    gpureport_put_number(row, "vram_mib", reading_or_nan(device_number(gpu, ATTR_VRAM)));
    gpureport_put_display(row, "vram_mib", memory);
    add_line(summary, row, node, "vram", memory);
    gpureport_put_text(row, "driver", device_text(gpu, ATTR_DRIVER));
    add_line(summary, row, node, "driver", device_text(gpu, ATTR_DRIVER));

    const char *toolkit = display_toolkit(value, gpu_toolkit_name(gpu));
    gpureport_put_text(row, "toolkit", gpu_toolkit_name(gpu));
    gpureport_put_display(row, "toolkit", toolkit);
    add_line(summary, row, node, "toolkit", toolkit);
    gpureport_put_text(row, "arch", device_text(gpu, ATTR_ARCH));
    add_line(summary, row, node, "arch", device_text(gpu, ATTR_ARCH));
    summary->totals[gpu->vendor] += count;
}

/* How many GPUs are of the kind of the one at `first`; 0 if an earlier one is. */
static size_t count_kind(const struct node *node, size_t first)
{
    size_t count = 0;
    for (size_t i = 0; i < node->gpus.count; i++) {
        if (!gpu_same_kind(node->gpus.items[i], node->gpus.items[first]))
            continue;
        if (i < first)
            return 0;
        count++;
    }
    return count;
}

static void add_node(struct summary *summary, const struct node *node)
{
    for (size_t i = 0; i < node->gpus.count; i++) {
        const size_t count = count_kind(node, i);
        if (count)
            add_kind(summary, node, node->gpus.items[i], count);
    }
    if (!node->problem.severity)
        return;
    gpureport_block *row = gpureport_add_row(summary->problems);
    gpureport_put_text(row, "node", node->name);
    gpureport_put_text(row, "kind", problem_kind_name(node->problem.kind));
    gpureport_put_text(row, "severity", status_name(node->problem.severity));
    gpureport_put_text(row, "message", node->problem.message);
    gpureport_mark(row, (int)node->problem.severity);
    add_line(summary, row, node, "problem", node->problem.message);
}

static void add_tables(struct summary *summary, gpureport_block *out)
{
    summary->gpus = add_table(out, "gpus", NULL,
                              HEADINGS({"node", "Node", "node"}, {"vendor", "Vendor", "label"},
                                       {"name", "GPU", "label"}, {"count", "Count", NULL},
                                       {"vram_mib", "Memory", NULL}, {"driver", "Driver", "label"},
                                       {"toolkit", "Toolkit", "label"}, {"arch", "Arch", "label"}));
    summary->problems =
        add_table(out, "problems", "Problems",
                  HEADINGS({"node", "Node", "node"}, {"kind", "Kind", "label"},
                           {"severity", "Severity", NULL}, {"message", "Cause", NULL}));
    gpureport_hint(summary->gpus, "view", "lines");
    gpureport_hint(summary->problems, "view", "lines");
    gpureport_hint(summary->problems, "tight", "yes");
}

static const char *write_totals(struct summary *summary, bool has_problem)
{
    struct buffer *line = &summary->line;
    buffer_clear(line);
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++)
        if (summary->totals[vendor])
            buffer_printf(line, "%s%zu %s",
                          line->size ? ", " : "Summary: ", summary->totals[vendor],
                          vendor_name(vendor));
    if (line->size)
        return buffer_string(line);
    return has_problem ? "Summary: no GPU could be read" : "Summary: no GPUs";
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    const struct facts *facts = section_facts(report);
    struct arena *arena = &facts->context->arena;
    struct summary summary = {.line = {.arena = arena}, .value = {.arena = arena}};
    add_tables(&summary, out);
    bool probed = false, has_problem = false;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        add_node(&summary, node);
        probed |= node->probed || node->gpus.count;
        has_problem |= node->problem.severity != 0;
    }

    gpureport_block *totals = gpureport_add_group(out, "totals", NULL);
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++)
        gpureport_put_number(totals, vendor_name(vendor), (double)summary.totals[vendor]);
    if (!probed && !has_problem)
        return GPUREPORT_NO_DATA;
    gpureport_add_paragraph(out, write_totals(&summary, has_problem));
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
