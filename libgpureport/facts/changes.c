/* Compares two runs node by node and finding by finding. */
#include "facts/changes.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "facts/coverage.h"

struct comparison {
    struct arena *arena;
    change_vector changes;
    const char *node;
    const struct node *old, *new; /* where both runs have it */
};

static void add_change(struct comparison *comparison, const char *what, const char *old,
                       const char *new)
{
    const struct change change = {comparison->node, what, old, new, NULL};

    VECTOR_PUSH(comparison->arena, &comparison->changes, change);
}

static int compare_strings(const void *a, const void *b)
{
    return string_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

/* What a GPU says of one property, or the empty text. */
typedef struct text (*gpu_property)(const struct device *gpu);

/* The node's distinct values, sorted and joined; NULL if no GPU has one. */
static const char *describe(struct arena *arena, const struct node *node, gpu_property property)
{
    string_vector values = {0};
    struct buffer joined = {.arena = arena};
    struct text last = {0};

    for (size_t i = 0; i < node->gpus.count; i++) {
        const struct text value = property(node->gpus.items[i]);
        if (value.size && !text_equal(value, last))
            VECTOR_PUSH(arena, &values, arena_copy(arena, value.data, value.size));
        last = value;
    }
    VECTOR_SORT(&values, compare_strings);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i] && (i == 0 || !string_equal(values.items[i], values.items[i - 1])))
            buffer_printf(&joined, "%s%s", i ? ", " : "", values.items[i]);
    VECTOR_RELEASE(arena, &values);
    return joined.size ? buffer_string(&joined) : NULL;
}

static struct text name_of(const struct device *gpu)
{
    return text_of(gpu->from_lspci ? NULL : device_text(gpu, ATTR_NAME));
}

static struct text model_of(const struct device *gpu)
{
    return gpu->from_lspci ? TEXT("") : gpu_model(gpu);
}

static struct text lspci_name_of(const struct device *gpu)
{
    return text_of(gpu->from_lspci ? device_text(gpu, ATTR_NAME) : NULL);
}

static struct text driver_of(const struct device *gpu)
{
    return text_of(device_text(gpu, ATTR_DRIVER));
}

static bool has_banner_only(const struct device *gpu)
{
    return gpu_toolkit(gpu) && gpu_toolkit(gpu)->attribute == ATTR_DRIVER_CUDA;
}

static struct text installed_toolkit_of(const struct device *gpu)
{
    return text_of(has_banner_only(gpu) ? NULL : gpu_toolkit_name(gpu));
}

static struct text banner_toolkit_of(const struct device *gpu)
{
    return text_of(has_banner_only(gpu) ? gpu_toolkit_name(gpu) : NULL);
}

/* Like is compared with like: lspci words a card its own way, and a banner is no installation. */
static const struct property {
    const char *what;
    gpu_property compared, shown;
} properties[] = {
    {"model", model_of, name_of},
    {"model", lspci_name_of, lspci_name_of},
    {"driver", driver_of, driver_of},
    {"toolkit", installed_toolkit_of, installed_toolkit_of},
    {"toolkit", banner_toolkit_of, banner_toolkit_of},
};

static bool agree_gpu_by_gpu(const struct comparison *comparison, gpu_property property)
{
    const struct node *old = comparison->old, *new = comparison->new;

    for (size_t i = 0; i < old->gpus.count && i < new->gpus.count; i++)
        if (!text_equal(property(old->gpus.items[i]), property(new->gpus.items[i])))
            return false;
    return old->gpus.count == new->gpus.count;
}

static void compare_property(struct comparison *comparison, const struct property *property)
{
    struct arena *arena = comparison->arena;

    if (agree_gpu_by_gpu(comparison, property->compared)) /* as most do, at no cost in memory */
        return;
    const char *old = describe(arena, comparison->old, property->compared);
    const char *new = describe(arena, comparison->new, property->compared);
    if (old && new && !string_equal(old, new))
        add_change(comparison, property->what, describe(arena, comparison->old, property->shown),
                   describe(arena, comparison->new, property->shown));
}

static struct text uuid_of(const struct device *gpu)
{
    return text_of(gpu->uuid);
}

/* The UUIDs of `node` that `other` lacks, in the order of the slots. */
static string_vector uuids_only_on(struct arena *arena, const struct node *node,
                                   const struct node *other)
{
    struct arena scratch = {.parent = arena};
    struct map others = {0};
    string_vector uuids = {0};

    for (size_t i = 0; i < other->gpus.count; i++)
        map_ensure(&scratch, &others, uuid_of(other->gpus.items[i]), 1);
    for (size_t i = 0; i < node->gpus.count; i++) {
        const struct text uuid = uuid_of(node->gpus.items[i]);
        if (uuid.size && !map_get(&others, uuid))
            VECTOR_PUSH(arena, &uuids, uuid.data);
    }
    arena_free(&scratch);
    return uuids;
}

/* A card that only left or only came shows in the count; indices shift when one does. */
static void compare_uuids(struct comparison *comparison)
{
    if (agree_gpu_by_gpu(comparison, uuid_of))
        return;
    const string_vector gone = uuids_only_on(comparison->arena, comparison->old, comparison->new);
    const string_vector come = uuids_only_on(comparison->arena, comparison->new, comparison->old);
    for (size_t i = 0; i < gone.count && i < come.count; i++)
        add_change(comparison, "gpu-replaced", gone.items[i], come.items[i]);
}

struct reading changes_gpu_count(const struct node *node)
{
    size_t exported = 0;

    if (node_unread(node, AREA_GPUS))
        return (struct reading){0};
    if (node->probed || node->problem.severity)
        return (struct reading){(double)node->gpus.count, node_count_is_whole(node, VENDOR_COUNT)};
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        const struct device *gpu = node->all_gpus.items[i];
        exported += gpu->listed && gpu->use->seen_s && !gpu->stale;
    }
    return (struct reading){(double)exported, exported > 0};
}

static bool is_same_event(const struct event *a, const struct event *b)
{
    return a->kind == b->kind && a->code == b->code && string_equal(a->device_id, b->device_id) &&
           (a->code || string_equal(a->diagnosis.meaning, b->diagnosis.meaning));
}

/* One that is new is a finding, or of no concern. */
static void compare_event(struct comparison *comparison, const struct event *new)
{
    struct arena *arena = comparison->arena;

    for (size_t i = 0; i < comparison->old->events.count; i++) {
        const struct event *old = comparison->old->events.items[i];
        if (!is_same_event(old, new) || new->count <= old->count)
            continue;
        const char *name =
            new->code ? arena_printf(arena, "code %d", (int)new->code) : new->diagnosis.meaning;
        const struct change change = {
            comparison->node, event_kind_name(new->kind),
            arena_printf(arena, "%" PRIu64, old->count),
            arena_printf(arena, "%" PRIu64, new->count),
            new->device_id &&name ? arena_printf(arena, "%s on %s", name, new->device_id) : name};
        VECTOR_PUSH(arena, &comparison->changes, change);
    }
}

static void compare_node(struct comparison *comparison)
{
    const struct reading old = changes_gpu_count(comparison->old),
                         new = changes_gpu_count(comparison->new);

    if (old.known && new.known && old.value != new.value)
        add_change(comparison, "gpu-count", arena_printf(comparison->arena, "%.0f", old.value),
                   arena_printf(comparison->arena, "%.0f", new.value));
    for (size_t i = 0; i < comparison->new->events.count; i++)
        if (comparison->new->events.items[i]->diagnosis.severity != GPUREPORT_OK)
            compare_event(comparison, comparison->new->events.items[i]);
    compare_uuids(comparison);
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        compare_property(comparison, &properties[i]);
}

change_vector changes_of_nodes(struct arena *arena, const struct facts *older,
                               const struct facts *newer)
{
    struct comparison comparison = {.arena = arena};

    for (size_t i = 0, j = 0; i < older->nodes.count || j < newer->nodes.count;) {
        int order = i == older->nodes.count ? 1 : -1;
        if (i < older->nodes.count && j < newer->nodes.count)
            order =
                string_compare_natural(older->nodes.items[i]->name, newer->nodes.items[j]->name);
        comparison.node = (order <= 0 ? older->nodes.items[i] : newer->nodes.items[j])->name;
        comparison.old = order <= 0 ? older->nodes.items[i++] : NULL;
        comparison.new = order >= 0 ? newer->nodes.items[j++] : NULL;
        if (order == 0) {
            compare_node(&comparison);
            changes_add_settings(arena, &comparison.changes, older, newer, comparison.old,
                                 comparison.new);
        } else {
            add_change(&comparison, order < 0 ? "node-gone" : "node-new", NULL, NULL);
        }
    }
    return comparison.changes;
}

void changes_write_run(struct buffer *out, const struct facts *facts)
{
    const struct run *run = &facts->run;

    buffer_add_string(out, run->inputs.count ? run->inputs.items[0] : "Pushed rows");
    if (run->inputs.count > 1)
        buffer_printf(out, " and %zu more", run->inputs.count - 1);
    if (run->session_id.known)
        buffer_printf(out, ", session %.0f", run->session_id.value);
    if (run->collected_s) {
        buffer_add_string(out, ", collected ");
        timestamp_write_local(
            out, (struct timestamp){.utc_us = run->collected_s * MICROSECONDS_PER_SECOND});
        buffer_add_string(out, " UTC");
    } else if (run->started_at) {
        buffer_printf(out, ", started %s", run->started_at);
    }
}
