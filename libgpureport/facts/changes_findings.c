/* Compares the findings of two runs, node by node. */
#include "base/status.h"
#include "facts/changes.h"

struct badness {
    enum gpureport_status severity;
    double extent;
    gpu_set gpus;
};

/* The symptoms of the run that is compared with. */
struct record {
    struct arena arena;
    struct map symptoms; /* of struct badness */
    struct buffer key;
    const struct facts *older, *newer;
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
            worst->gpus |= symptom->gpus;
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

    return !was || was->severity < finding->severity || was->extent < symptom->extent ||
           (finding->severity == GPUREPORT_FAIL && was->gpus && symptom->gpus & ~was->gpus);
}

static bool is_known(struct record *record, const struct finding *finding,
                     const struct symptom *symptom)
{
    return !is_new(record, finding, symptom);
}

finding_vector changes_recurring_findings(struct arena *arena, const finding_vector *older,
                                          const finding_vector *recent, const finding_vector *newer)
{
    const finding_vector back = changes_new_findings(arena, older, &(finding_vector){0}, newer);
    struct record record = {.arena = {.parent = arena}};

    record_findings(&record, recent);
    return select_symptoms(arena, &back, &record, is_known);
}

finding_vector changes_new_findings(struct arena *arena, const finding_vector *older,
                                    const finding_vector *recent, const finding_vector *newer)
{
    struct record record = {.arena = {.parent = arena}};

    record_findings(&record, older);
    record_findings(&record, recent);
    return select_symptoms(arena, newer, &record, is_new);
}

static bool is_resolved(struct record *record, const struct finding *finding,
                        const struct symptom *symptom)
{
    return !map_get(&record->symptoms, key_of(record, finding, symptom)) &&
           changes_checked_again(record->older, record->newer, finding, symptom);
}

finding_vector changes_resolved_findings(struct arena *arena, const struct facts *older,
                                         const struct facts *newer)
{
    struct record record = {.arena = {.parent = arena}, .older = older, .newer = newer};

    record_findings(&record, &newer->findings);
    record_findings(&record, &newer->doubts);
    record_findings(&record, &newer->ignored);
    return select_symptoms(arena, &older->findings, &record, is_resolved);
}
