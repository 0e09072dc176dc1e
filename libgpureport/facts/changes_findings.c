/* Compares the findings of two runs, node by node. */
#include "base/status.h"
#include "facts/changes.h"
#include "facts/settings.h"

struct badness {
    enum gpureport_status severity;
    double extent;
};

/* The symptoms of the run that is compared with. */
struct record {
    struct arena arena;
    struct map symptoms; /* of struct badness */
    struct buffer key;
    const struct facts *older, *newer;
    struct map checked; /* the newer run's nodes that printed a check */
};

static struct text key_of(struct record *record, const struct finding *finding,
                          const struct symptom *symptom)
{
    const char *const fields[] = {finding->rule, symptom->node, symptom->topic};

    buffer_clear(&record->key);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        buffer_add_string(&record->key, fields[i]);
        buffer_add_byte(&record->key, '\0');
    }
    return buffer_text(&record->key);
}

static void record_findings(struct record *record, const finding_vector *findings)
{
    record->key.arena = &record->arena;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        for (size_t j = 0; j < finding->symptoms.count; j++) {
            const struct symptom *symptom = &finding->symptoms.items[j];
            struct badness *worst = map_ensure(&record->arena, &record->symptoms,
                                               key_of(record, finding, symptom), sizeof *worst);
            if (!worst)
                return;
            worst->severity = status_worst(worst->severity, finding->severity);
            worst->extent = fmax(worst->extent, symptom->extent);
        }
    }
}

typedef bool (*symptom_test)(struct record *record, const struct finding *finding,
                             const struct symptom *symptom);

/* The rows again, with only the symptoms that pass. Frees the record. */
static finding_vector select_symptoms(struct arena *arena, const finding_vector *findings,
                                      struct record *record, symptom_test passes)
{
    finding_vector selected = {0};

    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *whole = &findings->items[i];
        struct finding part = {
            .rule = whole->rule, .advice = whole->advice, .severity = whole->severity};
        for (size_t j = 0; j < whole->symptoms.count; j++)
            if (passes(record, whole, &whole->symptoms.items[j]))
                VECTOR_PUSH(arena, &part.symptoms, whole->symptoms.items[j]);
        finding_summarize(arena, &part);
        if (part.symptoms.count)
            VECTOR_PUSH(arena, &selected, part);
    }
    arena_free(&record->arena);
    return selected;
}

static bool is_new(struct record *record, const struct finding *finding,
                   const struct symptom *symptom)
{
    const struct badness *was = map_get(&record->symptoms, key_of(record, finding, symptom));

    return !was || was->severity < finding->severity || was->extent < symptom->extent;
}

finding_vector changes_new_findings(struct arena *arena, const finding_vector *older,
                                    const finding_vector *newer)
{
    struct record record = {.arena = {.parent = arena}};

    record_findings(&record, older);
    return select_symptoms(arena, newer, &record, is_new);
}

static bool shows_area(const struct facts *facts, const struct node *node, enum area area)
{
    for (size_t i = 0; i < node->all_gpus.count; i++)
        for (uint32_t j = 0; j < node->all_gpus.items[i]->observed.count; j++)
            if (facts_attribute(facts, node->all_gpus.items[i]->observed.items[j].attribute)
                    ->area == area)
                return true;
    return false;
}

/* Whether the newer run saw as much of the node as it takes to miss the symptom. */
static bool was_seen_again(const struct record *record, const struct symptom *symptom)
{
    const struct node *old = facts_find_node(record->older, text_of(symptom->node));
    const struct node *new = facts_find_node(record->newer, text_of(symptom->node));

    if (!new || !new->answered)
        return false;
    if (new->problem.severity)
        return new->problem.kind == PROBLEM_PROBE && (!old || !old->answered);
    if (symptom->area == AREA_CHECKS)
        return map_get(&record->checked, text_of(symptom->node)) != NULL;
    if (symptom->area != AREA_GPUS)
        return shows_area(record->newer, new, symptom->area);
    return !old || !old->probed || new->probed;
}

/* These two rules have the name of their attribute or measurement for a topic. */
static bool was_measured_again(const struct record *record, const struct finding *finding,
                               const struct symptom *symptom)
{
    const struct node *new = facts_find_node(record->newer, text_of(symptom->node));

    if (!string_equal(finding->rule, "config-drift") && !string_equal(finding->rule, "outlier"))
        return was_seen_again(record, symptom);
    return new &&node_shows_value(record->newer, new, symptom->topic);
}

static bool is_resolved(struct record *record, const struct finding *finding,
                        const struct symptom *symptom)
{
    return !map_get(&record->symptoms, key_of(record, finding, symptom)) &&
           (!symptom->node || was_measured_again(record, finding, symptom));
}

finding_vector changes_resolved_findings(struct arena *arena, const struct facts *older,
                                         const struct facts *newer)
{
    struct record record = {.arena = {.parent = arena}, .older = older, .newer = newer};

    record_findings(&record, &newer->findings);
    record_findings(&record, &newer->doubts);
    record_findings(&record, &newer->ignored);
    for (size_t i = 0; i < newer->checks.count; i++)
        map_ensure(&record.arena, &record.checked, text_of(newer->checks.items[i].node->name), 1);
    return select_symptoms(arena, &older->findings, &record, is_resolved);
}
