/* The fleet on one screen: equal nodes folded into host lists. */
#include "base/hostlist.h"
#include "sections/builtin.h"
#include "sections/cells.h"
#include "sections/gpu_display.h"

/* A longer host list goes below its group, so that it does not push the others aside. */
#define HOSTS_COLUMNS 32

/* The nodes that have the same number of one kind of GPU, with the same software. */
struct group {
    const struct device *gpu;
    size_t gpus_per_node;
    bool whole; /* the count is no mere lower bound */
    string_vector nodes;
    size_t position;
    const char *hosts, *label; /* the label is the hosts, or their number */
};

struct fleet {
    struct arena *arena;
    struct map kinds, groups_by_key;
    /* What a line leaves out, by what it shows: the one value, or "" for several. */
    struct map toolkits, memories;
    VECTOR(struct group *) groups;
    string_vector without_gpus, unknown;
    struct buffer key, text;
};

/* How many of a kind the node that is being read has. */
struct kind {
    const struct device *gpu;
    size_t count;
};

static struct kind *kind_of(struct fleet *fleet, const struct device *gpu)
{
    const char *const fields[] = {device_text(gpu, ATTR_NAME), device_text(gpu, ATTR_ARCH),
                                  device_text(gpu, ATTR_DRIVER),
                                  gpu_toolkit_name(gpu)}; /* interned */
    const double figures[] = {gpu->vendor, gpu->maybe_more, device_number(gpu, ATTR_VRAM).value};

    buffer_clear(&fleet->key);
    buffer_add(&fleet->key, (struct text){(const char *)fields, sizeof fields});
    buffer_add(&fleet->key, (struct text){(const char *)figures, sizeof figures});
    return map_ensure(fleet->arena, &fleet->kinds, buffer_text(&fleet->key), sizeof(struct kind));
}

static void join_group(struct fleet *fleet, const struct kind *kind, const struct node *node)
{
    const bool whole = node_count_is_whole(node, kind->gpu->vendor);
    const uintptr_t key[] = {(uintptr_t)kind, kind->count, whole};
    struct group *group = map_ensure(fleet->arena, &fleet->groups_by_key,
                                     (struct text){(const char *)key, sizeof key}, sizeof *group);

    if (!group)
        return;
    if (!group->gpu) {
        *group = (struct group){kind->gpu, kind->count, whole, .position = fleet->groups.count};
        VECTOR_PUSH(fleet->arena, &fleet->groups, group);
    }
    VECTOR_PUSH(fleet->arena, &group->nodes, node->name);
}

static void add_node(struct fleet *fleet, const struct node *node)
{
    VECTOR(struct kind *) kinds = {0};

    for (size_t i = 0; i < node->gpus.count; i++) {
        struct kind *kind = kind_of(fleet, node->gpus.items[i]);
        if (kind && kind->count++ == 0) {
            kind->gpu = node->gpus.items[i];
            VECTOR_PUSH(fleet->arena, &kinds, kind);
        }
    }
    for (size_t i = 0; i < kinds.count; i++) {
        join_group(fleet, kinds.items[i], node);
        kinds.items[i]->count = 0;
    }
    VECTOR_RELEASE(fleet->arena, &kinds);
    if (node->gpus.count == 0) {
        string_vector *list =
            node->probed && !node->problem.severity ? &fleet->without_gpus : &fleet->unknown;
        VECTOR_PUSH(fleet->arena, list, node->name);
    }
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;

    if (a->nodes.count != b->nodes.count)
        return a->nodes.count > b->nodes.count ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static const char *fold(struct fleet *fleet, const string_vector *nodes)
{
    buffer_clear(&fleet->text);
    hostlist_fold(&fleet->text, nodes->items, nodes->count);
    return arena_printf(fleet->arena, "%s", buffer_string(&fleet->text));
}

static void note_meaning(struct fleet *fleet, struct map *meanings, const char *shown,
                         const char *value)
{
    const char **meant =
        shown && value ? map_ensure(fleet->arena, meanings, text_of(shown), sizeof *meant) : NULL;

    if (meant)
        *meant = !*meant || string_equal(*meant, value) ? arena_string(fleet->arena, value) : "";
}

static bool is_ambiguous(const struct map *meanings, const char *shown)
{
    const char *const *meant = shown ? map_get(meanings, text_of(shown)) : NULL;

    return meant && string_equal(*meant, "");
}

/* Major and minor, unless two groups would then look alike. */
static const char *show_toolkit(struct fleet *fleet, const char *toolkit)
{
    const char *shown = display_toolkit(&fleet->key, toolkit);

    return is_ambiguous(&fleet->toolkits, shown) ? toolkit : shown;
}

static void add_lines(struct fleet *fleet, gpureport_block *row, const struct group *group,
                      size_t label_width)
{
    const struct device *gpu = group->gpu;
    const char *name = device_text(gpu, ATTR_NAME), *arch = device_text(gpu, ATTR_ARCH),
               *driver = device_text(gpu, ATTR_DRIVER);
    const struct reading vram = device_number(gpu, ATTR_VRAM);
    struct buffer *line = &fleet->text;
    buffer_format(line, "%-*s  %zu x %s", (int)label_width, group->label, group->gpus_per_node,
                  name ? name : vendor_name(gpu->vendor));
    if (!name)
        buffer_printf(line, " %s", arch ? arch : "GPU");
    if (vram.known && is_ambiguous(&fleet->memories, name))
        buffer_printf(line, " (%s)", display_memory(&fleet->key, vram));
    if (driver)
        buffer_printf(line, ", %s", driver);
    if (gpu_toolkit(gpu))
        buffer_printf(line, ", %s", show_toolkit(fleet, gpu_toolkit_name(gpu)));
    if (!group->whole)
        buffer_add_string(line, gpu->maybe_more ? " (the probe lists one card only)"
                                                : " (or more: the list is not whole)");
    gpureport_add_line(row, buffer_string(line));
    if (group->label != group->hosts)
        gpureport_add_line(row, buffer_format(line, "  %s", group->hosts));
}

static void add_row(struct fleet *fleet, gpureport_block *table, const struct group *group,
                    size_t label_width)
{
    gpureport_block *row = gpureport_add_row(table);
    const struct device *gpu = group->gpu;

    gpureport_put_hosts(row, "nodes", group->nodes.items, group->nodes.count);
    gpureport_put_number(row, "node_count", (double)group->nodes.count);
    gpureport_put_text(row, "name", device_text(gpu, ATTR_NAME));
    gpureport_put_number(row, "gpus_per_node", (double)group->gpus_per_node);
    gpureport_put_number(row, "vram_mib", reading_or_nan(device_number(gpu, ATTR_VRAM)));
    gpureport_put_display(row, "vram_mib",
                          display_memory(&fleet->text, device_number(gpu, ATTR_VRAM)));
    gpureport_put_text(row, "driver", device_text(gpu, ATTR_DRIVER));
    gpureport_put_text(row, "toolkit", gpu_toolkit_name(gpu));
    gpureport_put_display(row, "toolkit", show_toolkit(fleet, gpu_toolkit_name(gpu)));
    add_lines(fleet, row, group, label_width);
}

static void add_groups(struct fleet *fleet, gpureport_block *out)
{
    gpureport_block *table = add_table(out, "groups", NULL, HEADINGS({"nodes", "Nodes", "node"}));
    gpureport_hint(gpureport_add_column(table, "node_count", "Count"), "data", "no");
    add_columns(table, HEADINGS({"name", "GPU", "label"}, {"gpus_per_node", "Per node", NULL},
                                {"vram_mib", "Memory", NULL}, {"driver", "Driver", "label"},
                                {"toolkit", "Toolkit", "label"}));
    gpureport_hint(table, "view", "lines");
    size_t label_width = 0;

    VECTOR_SORT(&fleet->groups, compare_groups);
    for (size_t i = 0; i < fleet->groups.count; i++) {
        struct group *group = fleet->groups.items[i];
        group->hosts = fold(fleet, &group->nodes);
        group->label = strlen(group->hosts) <= HOSTS_COLUMNS || group->nodes.count == 1
                           ? group->hosts
                           : arena_printf(fleet->arena, "%zu nodes", group->nodes.count);
        if (strlen(group->label) > label_width && strlen(group->label) <= HOSTS_COLUMNS)
            label_width = strlen(group->label);
        note_meaning(fleet, &fleet->toolkits,
                     display_toolkit(&fleet->key, gpu_toolkit_name(group->gpu)),
                     gpu_toolkit_name(group->gpu));
        note_meaning(fleet, &fleet->memories, device_text(group->gpu, ATTR_NAME),
                     display_memory(&fleet->key, device_number(group->gpu, ATTR_VRAM)));
    }
    for (size_t i = 0; i < fleet->groups.count; i++)
        add_row(fleet, table, fleet->groups.items[i], label_width);
}

static void add_rest(struct fleet *fleet, gpureport_block *out, const char *key, const char *title,
                     const string_vector *nodes)
{
    gpureport_add_column(out, key, NULL);
    gpureport_put_hosts(out, key, nodes->items, nodes->count);
    if (nodes->count)
        gpureport_add_paragraph(out,
                                arena_printf(fleet->arena, "%s: %s", title, fold(fleet, nodes)));
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    const struct facts *facts = section_facts(report);
    struct arena scratch = {.parent = &section_context(report)->arena};
    struct fleet fleet = {.arena = &scratch, .key.arena = &scratch, .text.arena = &scratch};
    bool any_probed = false;

    (void)state;
    (void)argument;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        add_node(&fleet, facts->nodes.items[i]);
        any_probed = any_probed || facts->nodes.items[i]->probed;
    }
    add_groups(&fleet, out);
    add_rest(&fleet, out, "without_gpus", "No GPU", &fleet.without_gpus);
    add_rest(&fleet, out, "unknown", "GPUs unknown", &fleet.unknown);
    arena_free(&scratch);
    return any_probed ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section fleet_section = {
    .size = sizeof(struct gpureport_section),
    .name = "fleet",
    .title = "Fleet",
    .summary = "Equal nodes folded into host lists",
    .order = 210,
    .emit = emit,
};
