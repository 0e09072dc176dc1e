/* A node's GPUs and ports, and every value that was read beside its peers'. */
#include "facts/faults.h"
#include "sections/node/dossier.h"

/* The node itself, or one of its devices. */
struct subject_facts {
    const struct device *device;
    const struct observations *observed;
};

typedef VECTOR(struct subject_facts) subject_vector;

/* The columns that people see in the tables of devices. The rest are among the values. */
static const char *const titles[ATTR_COUNT] = {
    [ATTR_INDEX] = "GPU",
    [ATTR_NAME] = "Model",
    [ATTR_UUID] = "UUID",
    [ATTR_BUS_ID] = "Bus id",
    [ATTR_SERIAL] = "Serial",
    [ATTR_PORT_STATE] = "State",
    [ATTR_PORT_PHYSICAL_STATE] = "Physical state",
    [ATTR_PORT_LINK_LAYER] = "Link layer",
};

static const char *title_of(enum attribute_id id)
{
    return id < ATTR_COUNT ? titles[id] : NULL;
}

static subject_vector subjects_of(struct arena *arena, const struct node *node,
                                  enum subject_kind kind)
{
    subject_vector subjects = {0};
    const struct device *device = NULL;

    if (node && kind == SUBJECT_NODE)
        VECTOR_PUSH(arena, &subjects, ((struct subject_facts){NULL, &node->observed}));
    for (size_t cursor = 0; node && (device = node_next_device(node, &cursor));)
        if (kind == (device->port ? SUBJECT_PORT : SUBJECT_GPU))
            VECTOR_PUSH(arena, &subjects, ((struct subject_facts){device, &device->observed}));
    return subjects;
}

static bool has_column(const struct dossiers *dossiers, enum attribute_id id,
                       enum subject_kind kind)
{
    return facts_attribute(dossiers->facts, id)->subject == kind &&
           (title_of(id) || !dossiers->omits_data);
}

static void add_devices(struct dossiers *dossiers, gpureport_block *table,
                        const subject_vector *subjects, enum subject_kind kind)
{
    const struct facts *facts = dossiers->facts;

    add_columns(table, HEADINGS({"node", NULL, "node"},
                                {"subject", kind == SUBJECT_PORT ? "Port" : NULL, "label"}));
    for (enum attribute_id id = ATTR_NONE + 1; id < facts_attribute_count(facts); id++)
        if (has_column(dossiers, id, kind))
            gpureport_add_column(table, facts_attribute(facts, id)->key, title_of(id));
    for (size_t i = 0; i < subjects->count; i++) {
        const struct device *device = subjects->items[i].device;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", device->node->name);
        put_subject(row, &dossiers->spare, device);
        if (device->index.known)
            gpureport_put_number(row, "index", device->index.value);
        for (uint32_t j = 0; j < device->observed.count; j++) {
            const struct observation *observation = &device->observed.items[j];
            const struct attribute *attribute = facts_attribute(facts, observation->attribute);
            if (has_column(dossiers, observation->attribute, kind))
                put_observation(row, attribute->key, facts, observation);
        }
        gpureport_mark(row, device->use->fault ? GPUREPORT_FAIL : 0);
    }
}

static void add_fact(struct dossiers *dossiers, gpureport_block *table, const struct device *device,
                     const struct observation *observation)
{
    const struct facts *facts = dossiers->facts;
    const struct observation *usual = peers_usual(dossiers, device, observation->attribute);
    gpureport_block *row = gpureport_add_row(table);

    put_subject(row, &dossiers->spare, device);
    gpureport_put_text(row, "attribute", facts_attribute(facts, observation->attribute)->key);
    put_observation(row, "value", facts, observation);
    if (usual)
        put_observation(row, "peers", facts, usual);
    put_origin(row, &dossiers->spare, facts, observation->origin);
}

/* Subjects that share a line for people: one attribute, read from one input. */
struct line {
    VECTOR(const struct device *) devices;
    VECTOR(const struct observation *) values;
    const struct observation *usual;
};

/* A figure that differs from GPU to GPU as a matter of course gets one line for them all. */
static bool is_listed_in_turn(const struct attribute *attribute)
{
    return attribute->type == TYPE_NUMBER && attribute->traits & (MOMENTARY | COMPARED);
}

static const char *display_of(struct dossiers *dossiers, const struct observation *observation)
{
    buffer_clear(&dossiers->spare);
    if (observation)
        observation_write(&dossiers->spare, dossiers->facts, observation);
    return observation ? buffer_string(&dossiers->spare) : NULL;
}

/* "GPU 0-2,4-7", or else their names. */
static const char *names_of(struct buffer *out, const struct line *line)
{
    const struct device *const *devices = line->devices.items;
    const size_t count = line->devices.count;

    buffer_clear(out);
    for (size_t i = 0, last; i < count && devices[i]; i = last + 1) {
        const struct reading first = devices[i]->index;
        for (last = i; first.known && last + 1 < count && devices[last + 1]->index.known &&
                       devices[last + 1]->index.value == devices[last]->index.value + 1;)
            last++;
        buffer_add_string(out, i ? "," : devices[i]->port ? NULL : "GPU ");
        device_write_label(out, devices[i]);
        if (last > i)
            buffer_printf(out, "-%.0f", devices[last]->index.value);
    }
    return out->size ? buffer_string(out) : "node";
}

static const char *values_of(struct dossiers *dossiers, const struct line *line)
{
    const struct observation *const *values = line->values.items;
    const size_t last = line->values.count - 1;
    bool differ = false;

    if (is_listed_in_turn(facts_attribute(dossiers->facts, values[0]->attribute)))
        for (size_t i = 0; i < last; i++)
            differ |= values[i]->number != values[last]->number;
    buffer_clear(&dossiers->spare);
    for (size_t i = 0; differ && i < last; i++) {
        number_write(&dossiers->spare, values[i]->number);
        buffer_add_string(&dossiers->spare, ", ");
    }
    observation_write(&dossiers->spare, dossiers->facts, values[last]);
    return buffer_string(&dossiers->spare);
}

static const char *place_of(struct dossiers *dossiers, const struct line *line)
{
    const char *source = facts_source(dossiers->facts, line->values.items[0]->origin);
    uint32_t first = UINT32_MAX, last = 0;

    for (size_t i = 0; i < line->values.count; i++) {
        const uint32_t at = line->values.items[i]->origin.line;
        first = at && at < first ? at : first;
        last = at > last ? at : last;
    }
    if (!source || !last)
        return source;
    buffer_format(&dossiers->spare, "%s:%u", source, (unsigned)first);
    if (last > first)
        buffer_printf(&dossiers->spare, "-%u", (unsigned)last);
    return buffer_string(&dossiers->spare);
}

static void add_line(struct dossiers *dossiers, gpureport_block *table, const struct line *line)
{
    const struct observation *first = line->values.items[0];
    const struct fault *fault = first->attribute < ATTR_COUNT ? fault_of(first) : NULL;
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "attribute", facts_attribute(dossiers->facts, first->attribute)->key);
    gpureport_put_text(row, "of", names_of(&dossiers->spare, line));
    gpureport_put_text(row, "value", values_of(dossiers, line));
    gpureport_put_text(row, "peers", display_of(dossiers, line->usual));
    gpureport_put_text(row, "from", place_of(dossiers, line));
    gpureport_mark(row, fault ? (int)fault->severity : 0);
}

static void add_lines(struct dossiers *dossiers, gpureport_block *table,
                      const subject_vector *subjects, enum attribute_id id)
{
    const bool in_turn = is_listed_in_turn(facts_attribute(dossiers->facts, id));
    struct arena arena = {.parent = dossiers->scratch};
    struct buffer key = {.arena = &arena};
    struct map lines = {0};

    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject_facts *subject = &subjects->items[i];
        const struct observation *value = observed_at(subject->observed, id);
        if (!value)
            continue;
        const struct observation *usual = peers_usual(dossiers, subject->device, id);
        buffer_format(&key, "%u %s\n", (unsigned)value->origin.source,
                      in_turn ? "" : display_of(dossiers, value));
        buffer_add_string(&key, display_of(dossiers, usual));
        struct line *line = map_ensure(&arena, &lines, buffer_text(&key), sizeof *line);
        if (!line)
            break;
        VECTOR_PUSH(&arena, &line->devices, subject->device);
        VECTOR_PUSH(&arena, &line->values, value);
        line->usual = usual;
    }
    for (size_t i = 0; i < lines.entries.count && !arena.failed; i++)
        add_line(dossiers, table, lines.entries.items[i].value);
    arena_free(&arena);
}

/* People get the values in several short tables, none of which a ticket folds away. */
enum topic { TOPIC_ERRORS, TOPIC_LINKS, TOPIC_SETTINGS, TOPIC_READINGS, TOPIC_COUNT };

static enum topic topic_of(const struct attribute *attribute)
{
    const enum area area = attribute->area;

    if (attribute->traits & COUNTER || area == AREA_ECC || area == AREA_ROW_REMAP)
        return TOPIC_ERRORS;
    if (area == AREA_PCIE || area == AREA_NVLINK || area == AREA_FABRIC || area == AREA_NETWORK)
        return TOPIC_LINKS;
    return attribute->traits & MOMENTARY || area == AREA_CLOCKS ? TOPIC_READINGS : TOPIC_SETTINGS;
}

static gpureport_block *add_topic(gpureport_block *out, enum topic topic)
{
    static const char *const names[TOPIC_COUNT] = {"Errors", "Links", "Settings", "Readings"};
    gpureport_block *table = gpureport_add_table(out, NULL, names[topic]);

    gpureport_hint(gpureport_add_column(table, "attribute", "Attribute"), "view", "key");
    gpureport_add_column(table, "of", "Of");
    gpureport_hint(gpureport_add_column(table, "value", "Value"), "view", "counts");
    gpureport_hint(gpureport_add_column(table, "peers", "Peers"), "view", "counts");
    gpureport_hint(gpureport_add_column(table, "from", "From"), "view", "place");
    return table;
}

static void add_values(struct dossiers *dossiers, const subject_vector *subjects,
                       gpureport_block *data, gpureport_block *const *shown)
{
    const size_t count = facts_attribute_count(dossiers->facts);

    for (size_t i = 0; !dossiers->omits_data && i < subjects->count; i++) {
        for (enum attribute_id id = ATTR_NONE + 1; id < count; id++) {
            const struct observation *observation = observed_at(subjects->items[i].observed, id);
            if (observation)
                add_fact(dossiers, data, subjects->items[i].device, observation);
        }
    }
    for (enum attribute_id id = ATTR_NONE + 1; subjects->count && id < count; id++)
        if (!attribute_is_identity(id) && id != ATTR_NAME)
            add_lines(dossiers, shown[topic_of(facts_attribute(dossiers->facts, id))], subjects,
                      id);
}

void dossier_add_devices(struct dossiers *dossiers, const struct node *node, gpureport_block *out)
{
    subject_vector subjects[SUBJECT_NODE + 1];

    for (enum subject_kind kind = SUBJECT_GPU; kind <= SUBJECT_NODE; kind++)
        subjects[kind] = subjects_of(dossiers->scratch, node, kind);
    gpureport_block *gpus = gpureport_add_table(out, "gpus", "GPUs");
    gpureport_hint(gpus, "primary", "yes");
    add_devices(dossiers, gpus, &subjects[SUBJECT_GPU], SUBJECT_GPU);
    add_devices(dossiers, gpureport_add_table(out, "ports", "Ports"), &subjects[SUBJECT_PORT],
                SUBJECT_PORT);

    gpureport_block *data =
        add_table(out, "facts", NULL,
                  HEADINGS({.key = "subject"}, {.key = "attribute"}, {.key = "value"},
                           {.key = "peers"}, {.key = "time"}, {.key = "source"}, {.key = "line"}));
    gpureport_block *shown[TOPIC_COUNT];
    for (enum topic topic = TOPIC_ERRORS; topic < TOPIC_COUNT; topic++)
        shown[topic] = add_topic(out, topic);
    gpureport_hint(data, "view", "none");
    for (enum subject_kind kind = SUBJECT_GPU; kind <= SUBJECT_NODE; kind++) {
        add_values(dossiers, &subjects[kind], data, shown);
        VECTOR_RELEASE(dossiers->scratch, &subjects[kind]);
    }
}
