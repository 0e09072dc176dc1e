/* Findings as people are told them: each cause, what else its nodes show, and one next step. */
#include "base/order.h"
#include "sections/finding_table.h"

#define MEND_THE_CAUSES "Mend these nodes' other findings first."

struct told {
    struct finding finding;
    size_t position;
    const struct finding *cause; /* the last row that holds the cause of one of its nodes */
    size_t group;                /* the position of the row that it is told under, or its own */
    bool is_cause, has_mixed_causes;
};

/* Doubts are a list of their own, which follows the findings. */
static bool is_told_later(const struct finding *a, const struct finding *b)
{
    const bool is_doubt = a->severity == GPUREPORT_UNKNOWN;
    return is_doubt == (b->severity == GPUREPORT_UNKNOWN) ? a > b : is_doubt;
}

static void add_symptom(struct arena *arena, struct told *row, const struct assessment *node,
                        const struct complaint *complaint)
{
    const struct finding *cause = node->complaints.items[0].finding;
    struct symptom symptom = *complaint->symptom;

    symptom.action = node->action;
    VECTOR_PUSH(arena, &row->finding.symptoms, symptom);
    row->is_cause |= cause == complaint->finding;
    row->has_mixed_causes |= row->cause && !string_equal(row->cause->advice, cause->advice);
    if (!row->cause || is_told_later(cause, row->cause))
        row->cause = cause;
}

static bool is_among(const finding_vector *findings, const struct finding *finding)
{
    return (uintptr_t)finding - (uintptr_t)findings->items < findings->count * sizeof *finding;
}

static void gather_symptoms(struct arena *arena, const struct facts *facts,
                            const finding_vector *findings, struct told *rows)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        rows[i] = (struct told){
            .finding = {finding->rule, .advice = finding->advice, .severity = finding->severity},
            .position = i,
            .group = i};
        for (size_t j = 0; j < finding->symptoms.count && !finding->symptoms.items[j].node; j++) {
            VECTOR_PUSH(arena, &rows[i].finding.symptoms, finding->symptoms.items[j]);
            rows[i].is_cause = true;
        }
    }
    for (size_t i = 0; i < facts->assessments.count; i++) {
        const struct assessment *node = &facts->assessments.items[i];
        for (size_t j = 0; j < node->complaints.count; j++) {
            const struct complaint *complaint = &node->complaints.items[j];
            if (!complaint->is_consequence && is_among(findings, complaint->finding))
                add_symptom(arena, &rows[complaint->finding - findings->items], node, complaint);
        }
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct told *a = left, *b = right;
    const size_t pairs[][2] = {{a->group, b->group},
                               {a->finding.is_secondary, b->finding.is_secondary},
                               {a->position, b->position}};

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return ORDER(pairs[i][0], pairs[i][1]);
    return 0;
}

/* A failure is never told under a warning, where it would be overlooked. */
static void place_under_cause(struct told *row, const finding_vector *findings)
{
    if (row->is_cause || !row->cause || !is_among(findings, row->cause))
        return;
    if (row->has_mixed_causes &&
        !finding_has_nodes_of(&findings->items[row->position], row->cause)) {
        row->finding.advice = MEND_THE_CAUSES;
    } else if (row->cause->severity >= row->finding.severity) {
        row->finding.advice = row->cause->advice;
        row->finding.is_secondary = true;
        row->group = (size_t)(row->cause - findings->items);
    }
}

finding_vector findings_for_people(struct arena *arena, const struct facts *facts,
                                   const finding_vector *findings)
{
    struct told *rows = arena_array(arena, findings->count + 1, sizeof *rows);
    finding_vector told = {0};

    if (!rows)
        return told;
    gather_symptoms(arena, facts, findings, rows);
    for (size_t i = 0; i < findings->count; i++)
        place_under_cause(&rows[i], findings);
    vector_sort(rows, findings->count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < findings->count; i++) {
        finding_summarize(arena, &rows[i].finding);
        if (rows[i].finding.symptoms.count)
            VECTOR_PUSH(arena, &told, rows[i].finding);
    }
    return told;
}
