#include "rules/policy/baseline.h"

#include "facts/settings.h"
#include "rules/policy/policy.h"
#include "rules/policy/version.h"

struct baseline_survey {
    struct arena *arena;
    const struct facts *facts;
    const struct node *node;
    struct node_kind *kind;
    struct buffer key, value;
    struct map *unranged;
};

static struct norm *find_norm(struct baseline_survey *survey, struct map *norms, const char *port,
                              const char *name)
{
    buffer_format(&survey->key, "%s%s%s", port ? port : "", port ? " " : "", name);
    struct norm *norm = map_ensure(survey->arena, norms, buffer_text(&survey->key), sizeof *norm);

    if (norm && norm->last_node != survey->node) {
        norm->last_node = survey->node;
        norm->nodes++;
    }
    return norm;
}

static void add_value(struct baseline_survey *survey, struct map *norms, const char *port,
                      const char *name, struct text value)
{
    struct norm *norm = value.size ? find_norm(survey, norms, port, name) : NULL;

    if (norm)
        map_add(survey->arena, &norm->values, value);
}

static void add_figure(struct baseline_survey *survey, const struct measurement *measurement)
{
    struct norm *norm = find_norm(survey, &survey->kind->expected, NULL, measurement->name);

    if (!norm)
        return;
    if (!norm->figures.count) {
        norm->unit = measurement->unit;
        norm->setup = measurement->setup;
        norm->bad = measurement->bad;
    }
    const bool is_mixed = !string_equal(norm->unit, measurement->unit) ||
                          !string_equal(norm->setup, measurement->setup);
    if (is_mixed)
        map_add(survey->arena, survey->unranged, text_of(measurement->name));
    if (is_mixed || measurement_follows_load(measurement))
        norm->bad = BAD_NEITHER;
    VECTOR_PUSH(survey->arena, &norm->figures, measurement->value);
}

static void add_observation(struct baseline_survey *survey, const struct device *device,
                            const struct observation *observation)
{
    const struct attribute *attribute = facts_attribute(survey->facts, observation->attribute);
    /* A whole rack can lack these too, though on one node other rules find it. */
    const bool is_structural = observation->attribute == ATTR_NVLINKS_ACTIVE ||
                               observation->attribute == ATTR_PCIE_WIDTH_MAX;
    struct buffer *value = &survey->value;

    if (attribute->traits & COMPARED) {
        add_figure(survey, &(struct measurement){attribute->key, attribute->unit,
                                                 .value = observation->number, attribute->bad});
        return;
    }
    if (!(attribute->traits & AGREED || is_structural) ||
        !observation_is_in_effect(device, observation))
        return;
    const struct text text = text_of(attribute->type == TYPE_TEXT ? observation->text : NULL);
    const bool reads_as_range =
        text.size && (strchr("<>=!", text.data[0]) || text_ends(text, "*") || text_is(text, "any"));
    buffer_format(value, "%s", reads_as_range ? "=" : "");
    buffer_add(value, text);
    if (attribute->type == TYPE_NUMBER)
        number_write(value, observation->number);
    else if (attribute->type == TYPE_FLAG)
        buffer_add_string(value, observation->number > 0 ? "yes" : "no");
    add_value(survey, &survey->kind->expected, device ? device->port : NULL, attribute->key,
              buffer_text(value));
}

static void add_versions(struct baseline_survey *survey, const struct device *gpu)
{
    const struct observation *toolkit = gpu_toolkit(gpu);
    const struct text driver = text_of(device_text(gpu, ATTR_DRIVER));
    const struct text release = version_of_toolkit(
        text_of(toolkit && toolkit->attribute != ATTR_DRIVER_CUDA ? toolkit->text : NULL));

    if (version_range_is_valid(driver))
        add_value(survey, &survey->kind->keys, NULL, "driver", driver);
    if (version_range_is_valid(release))
        add_value(survey, &survey->kind->keys, NULL, "toolkit", release);
}

static void add_sound_node(struct baseline_survey *survey)
{
    const struct node *node = survey->node;
    const struct device *device = NULL;
    size_t cursor = 0, ports_up = 0;

    do {
        const struct observations *observed = device ? &device->observed : &node->observed;
        for (uint32_t i = 0; i < observed->count; i++)
            add_observation(survey, device, &observed->items[i]);
        if (device && device->probed)
            add_versions(survey, device);
        ports_up += device && string_equal(device_text(device, ATTR_PORT_STATE), PORT_ACTIVE);
    } while ((device = node_next_device(node, &cursor)));
    for (size_t i = 0; i < node->measurements.count; i++) {
        const struct measurement *measurement = node->measurements.items[i];
        if (strlen(measurement->name) <= LONGEST_EXPECTED_KEY &&
            !facts_find_attribute(survey->facts, expected_key_name(measurement->name)))
            add_figure(survey, measurement);
    }
    if (!survey->kind->sound++ || ports_up < survey->kind->ports_up)
        survey->kind->ports_up = ports_up;
}

static const char *only_model(struct arena *arena, const struct node *node)
{
    const struct text model = node->gpus.count ? gpu_model(node->gpus.items[0]) : TEXT("");

    for (size_t i = 0; i < node->gpus.count; i++)
        if (!text_equal(gpu_model(node->gpus.items[i]), model) || node->gpus.items[i]->from_lspci)
            return NULL;
    return model.size ? arena_copy(arena, model.data, model.size) : NULL;
}

static struct node_kind *find_kind(struct baseline_survey *survey, struct map *kinds)
{
    const struct node *node = survey->node;
    const bool is_counted = node_count_is_whole(node, VENDOR_COUNT);

    buffer_format(&survey->key, "%d %zu %s", is_counted, node->gpus.count,
                  node_peer_model(survey->facts, node));
    struct node_kind *kind =
        map_ensure(survey->arena, kinds, buffer_text(&survey->key), sizeof *kind);
    const char *model = only_model(survey->arena, node);
    if (!kind)
        return NULL;
    kind->model = !kind->hosts.count || string_equal(kind->model, model) ? model : NULL;
    kind->gpus = (struct reading){(double)node->gpus.count, is_counted};
    VECTOR_PUSH(survey->arena, &kind->hosts, node->name);
    return kind;
}

static void mark_odd_nodes(const struct facts *facts, const finding_vector *findings, bool *is_odd)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        const bool disqualifies = finding->severity == GPUREPORT_FAIL ||
                                  string_equal(finding->rule, "outlier") ||
                                  text_ends(text_of(finding->rule), "-drift");
        for (size_t j = 0; disqualifies && j < finding->nodes.count; j++) {
            const struct node *node = facts_find_node(facts, text_of(finding->nodes.items[j]));
            if (node)
                is_odd[node->rank] = true;
        }
    }
}

struct baseline baseline_survey(struct arena *arena, const struct facts *facts)
{
    struct baseline baseline = {0};
    struct baseline_survey survey = {arena, facts, .key.arena = arena, .value.arena = arena,
                                     .unranged = &baseline.unranged};
    bool *is_odd = arena_array(arena, facts->nodes.count + 1, sizeof *is_odd);

    if (!is_odd)
        return baseline;
    mark_odd_nodes(facts, &facts->findings, is_odd);
    mark_odd_nodes(facts, &facts->ignored, is_odd);
    for (size_t i = 0; i < facts->nodes.count; i++) {
        survey.node = facts->nodes.items[i];
        survey.kind = find_kind(&survey, &baseline.kinds);
        if (is_odd[i] || !survey.node->answered || survey.node->problem.severity)
            VECTOR_PUSH(arena, &baseline.left_out, survey.node->name);
        else if (survey.kind)
            add_sound_node(&survey);
    }
    for (size_t i = 0; i < facts->joint_measurements.count; i++)
        map_add(arena, &baseline.unranged, text_of(facts->joint_measurements.items[i]->name));
    return baseline;
}
