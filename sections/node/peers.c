/* What is usual among a node's peers, for its own values to stand beside. */
#include "base/order.h"
#include "sections/node/dossier.h"

/* Equal values that came one after another, as most do. */
struct tally {
    struct observation value;
    size_t count;
};

struct values {
    VECTOR(struct tally) tallies;
    size_t count;
    bool is_sorted;
};

struct peer_group {
    struct values *attributes; /* one for each; of a measurement, only one */
};

bool attribute_is_identity(enum attribute_id attribute)
{
    return attribute == ATTR_INDEX || attribute == ATTR_UUID || attribute == ATTR_BUS_ID ||
           attribute == ATTR_SERIAL;
}

static struct values *find_values(struct dossiers *dossiers, size_t count)
{
    struct peer_group *group =
        map_ensure(dossiers->scratch, &dossiers->peers, buffer_text(&dossiers->key), sizeof *group);

    if (group && !group->attributes)
        group->attributes = arena_array(dossiers->scratch, count, sizeof *group->attributes);
    return group ? group->attributes : NULL;
}

static struct values *values_of_subject(struct dossiers *dossiers, const struct device *device)
{
    buffer_clear(&dossiers->key);
    if (device) {
        buffer_add_byte(&dossiers->key, device->port ? 'p' : 'g');
        buffer_add(&dossiers->key, device->port ? text_of(device->port) : gpu_model(device));
        buffer_add_byte(&dossiers->key, (char)device->vendor);
    }
    /* AMD's tools give several cards one generic name. */
    if (device && device->vendor == VENDOR_AMD)
        buffer_add_string(&dossiers->key, device_text(device, ATTR_ARCH));
    return find_values(dossiers, facts_attribute_count(dossiers->facts));
}

static struct values *values_of_measurement(struct dossiers *dossiers,
                                            const struct measurement *measurement)
{
    const void *const key[] = {measurement->name, measurement->unit, measurement->setup};

    buffer_format(&dossiers->key, "m");
    buffer_add(&dossiers->key, (struct text){(const char *)key, sizeof key});
    return find_values(dossiers, 1);
}

static void add_value(struct arena *arena, struct values *values, const struct observation *value,
                      bool is_text)
{
    struct tally *last =
        values->tallies.count ? &values->tallies.items[values->tallies.count - 1] : NULL;

    values->count++;
    if (last && (is_text ? last->value.text == value->text : last->value.number == value->number))
        last->count++;
    else
        VECTOR_PUSH(arena, &values->tallies, ((struct tally){*value, 1}));
}

static void add_subject(struct dossiers *dossiers, const struct device *device,
                        const struct observations *observed)
{
    struct values *values = values_of_subject(dossiers, device);

    for (uint32_t i = 0; values && i < observed->count; i++) {
        const enum attribute_id id = observed->items[i].attribute;
        if (!attribute_is_identity(id))
            add_value(dossiers->scratch, &values[id], &observed->items[i],
                      facts_attribute(dossiers->facts, id)->type == TYPE_TEXT);
    }
}

static void add_node(struct dossiers *dossiers, const struct node *node)
{
    const struct device *device = NULL;

    add_subject(dossiers, NULL, &node->observed);
    for (size_t cursor = 0; (device = node_next_device(node, &cursor));)
        add_subject(dossiers, device, &device->observed);
    for (size_t i = 0; i < node->measurements.count; i++) {
        const struct measurement *measurement = node->measurements.items[i];
        struct values *values = values_of_measurement(dossiers, measurement);
        if (values)
            add_value(dossiers->scratch, values,
                      &(struct observation){.number = measurement->value}, false);
    }
}

struct dossiers dossiers_open(const struct facts *facts, struct arena *scratch)
{
    struct dossiers dossiers = {facts, scratch, .spare.arena = scratch, .key.arena = scratch};

    /* Also those that the report was narrowed to leave out. */
    for (size_t i = 0; i < facts->nodes_by_name.entries.count; i++) {
        const struct map_entry *entry = &facts->nodes_by_name.entries.items[i];
        const struct node *node = entry->value;
        if (node && text_is(entry->key, node->name))
            add_node(&dossiers, node);
    }
    dossiers_index_jobs(&dossiers);
    return dossiers;
}

static int compare_numbers(const void *left, const void *right)
{
    return ORDER(((const struct tally *)left)->value.number,
                 ((const struct tally *)right)->value.number);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(((const struct tally *)left)->value.text,
                  ((const struct tally *)right)->value.text);
}

/* Sorts the tallies and joins the equal ones. */
static void sort_values(struct values *values, int (*compare)(const void *, const void *))
{
    struct tally *tallies = values->tallies.items;
    size_t kept = 0;

    VECTOR_SORT(&values->tallies, compare);
    for (size_t i = 0; i < values->tallies.count; i++) {
        if (kept && compare(&tallies[kept - 1], &tallies[i]) == 0)
            tallies[kept - 1].count += tallies[i].count;
        else
            tallies[kept++] = tallies[i];
    }
    values->tallies.count = kept;
}

/* Keeps only the middle value, the lower of two, which is the majority's if there is one. */
static const struct tally *middle_of(struct values *values, bool is_text)
{
    if (!values || values->count < 2 || !values->tallies.count)
        return NULL;
    if (!values->is_sorted) {
        sort_values(values, is_text ? compare_texts : compare_numbers);
        const struct tally *middle = values->tallies.items;
        for (size_t seen = middle->count; seen * 2 < values->count;)
            seen += (++middle)->count;
        values->tallies.items[0] = *middle;
        values->is_sorted = true;
    }
    return values->tallies.items;
}

const struct observation *peers_usual(struct dossiers *dossiers, const struct device *device,
                                      enum attribute_id attribute)
{
    const struct attribute *described = facts_attribute(dossiers->facts, attribute);
    struct values *values = values_of_subject(dossiers, device);
    const struct tally *middle = values && !dossiers->scratch->failed
                                     ? middle_of(&values[attribute], described->type == TYPE_TEXT)
                                     : NULL;
    const bool varies =
        described->type == TYPE_NUMBER && described->traits & (MOMENTARY | COUNTER | COMPARED);

    return middle && (varies || middle->count * 2 > values[attribute].count) ? &middle->value
                                                                             : NULL;
}

struct reading peers_median(struct dossiers *dossiers, const struct measurement *measurement)
{
    struct values *values = values_of_measurement(dossiers, measurement);
    const struct tally *middle = dossiers->scratch->failed ? NULL : middle_of(values, false);

    return middle ? reading_of(middle->value.number) : (struct reading){0};
}
