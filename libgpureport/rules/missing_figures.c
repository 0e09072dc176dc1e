/* A node that lacks its peers' figure cannot be an outlier, and must not pass for that. */
#include "facts/fetch.h"
#include "facts/settings.h"
#include "rules/rule.h"

enum { FEWEST_OTHERS = 4 };

/* Nodes with one model and number of GPUs. */
struct like_nodes {
    VECTOR(const struct node *) nodes;
    struct map figures; /* of struct shown, by name, unit, subject and setup */
};

struct shown {
    const struct measurement *sample;
    VECTOR(const struct node *) nodes; /* in the order of the peers' */
};

/* "%busbw =  GB/s" is what a script prints when its test has died. */
static void doubt_blank_figures(struct inspection *inspection, struct arena *scratch,
                                bool *is_explained)
{
    const struct facts *facts = inspection->rules->facts;
    struct map names = {0};

    for (size_t i = 0; i < facts->measurements_by_key.entries.count; i++) {
        const struct measurement *measurement = facts->measurements_by_key.entries.items[i].value;
        map_ensure(scratch, &names, text_of(measurement->name), 1);
    }
    for (size_t i = 0; i < facts->checks.count; i++) {
        const struct check *check = &facts->checks.items[i];
        struct text name, value;
        if (check->tag || !text_split(text_of(check->message), "=", &name, &value) ||
            !map_get(&names, name = text_trim(name)))
            continue;
        value = text_trim(value);
        if (value.size && is_digit(value.data[0])) /* as a version has */
            continue;
        const char *wanted = buffer_format(&inspection->detail, "%.*s", TEXT_ARGS(name));
        if (node_shows_value(facts, check->node, wanted))
            continue;
        is_explained[check->node->rank] = true;
        inspection_raise(inspection,
                         (struct alert){.severity = GPUREPORT_UNKNOWN,
                                        .node = check->node->name,
                                        .summary = buffer_format(
                                            &inspection->summary,
                                            "%s has no number, where other nodes have one", wanted),
                                        .advice = "Run the measurement on the node to see why.",
                                        FROM(NULL, check->origin)});
    }
}

static void join_peers(struct arena *scratch, struct map *kinds, const struct facts *facts,
                       const struct node *node)
{
    const uintptr_t kind[] = {(uintptr_t)node_peer_model(facts, node), node->gpus.count};
    struct like_nodes *peers =
        map_ensure(scratch, kinds, (struct text){(const char *)kind, sizeof kind}, sizeof *peers);

    if (!peers)
        return;
    VECTOR_PUSH(scratch, &peers->nodes, node);
    for (size_t i = 0; i < node->measurements.count; i++) {
        const struct measurement *it = node->measurements.items[i];
        const char *const key[] = {it->name, it->unit, it->subject, it->setup};
        struct shown *shown =
            it->bad == BAD_NEITHER || measurement_follows_load(it)
                ? NULL
                : map_ensure(scratch, &peers->figures, (struct text){(const char *)key, sizeof key},
                             sizeof *shown);
        if (shown) {
            shown->sample = it;
            VECTOR_PUSH(scratch, &shown->nodes, node);
        }
    }
}

static void doubt_node(struct inspection *inspection, const struct node *node,
                       const struct measurement *usual)
{
    struct expectation expected = policy_expectation(&inspection->rules->policy, node->name);
    const struct expected_value *mention =
        policy_mention(&inspection->rules->policy, node->name, usual->subject, usual->name);
    const char *const parts[] = {usual->subject, usual->unit, usual->setup};
    struct buffer *detail = &inspection->detail;

    expectation_extend(&expected, &inspection->rules->asked);
    if (expected.optional & 1U << AREA_CHECKS || (mention && !mention->ranges.count))
        return;
    buffer_clear(detail);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_string(detail, parts[i] && detail->size ? ", " : NULL);
        buffer_add_string(detail, parts[i]);
    }
    inspection_raise(
        inspection,
        (struct alert){
            .severity = GPUREPORT_UNKNOWN,
            .node = node->name,
            .summary = buffer_format(&inspection->summary,
                                     "%s was not measured as on most such nodes", usual->name),
            .detail = detail->size ? buffer_string(detail) : NULL,
            .area = AREA_CHECKS,
            .advice = "Run the same test on every node, or waive it with --optional checks."});
}

static void doubt_peers(struct inspection *inspection, const struct like_nodes *peers,
                        bool *is_explained)
{
    for (size_t i = 0; i < peers->figures.entries.count; i++) {
        const struct shown *shown = peers->figures.entries.items[i].value;
        if (shown->nodes.count < FEWEST_OTHERS || shown->nodes.count * 2 <= peers->nodes.count)
            continue;
        for (size_t j = 0, next = 0; j < peers->nodes.count; j++) {
            const struct node *node = peers->nodes.items[j];
            if (next < shown->nodes.count && shown->nodes.items[next] == node) {
                next++;
            } else if (!is_explained[node->rank]) {
                is_explained[node->rank] = true;
                doubt_node(inspection, node, shown->sample);
            }
        }
    }
}

void doubt_missing_figures(struct inspection *inspection, struct arena *scratch)
{
    const struct facts *facts = inspection->rules->facts;
    bool *is_explained = arena_array(scratch, facts->nodes.count + 1, sizeof *is_explained);
    struct map kinds = {0};

    if (!is_explained || !facts->measurements_by_key.entries.count)
        return;
    doubt_blank_figures(inspection, scratch, is_explained);
    for (size_t i = 0; i < facts->test_results.entries.count; i++) {
        const struct test_result *result = facts->test_results.entries.items[i].value;
        if (result->node && result->outcome != TEST_PASSED)
            is_explained[result->node->rank] = true;
    }
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU);
        if (node->answered && node->problem.severity != GPUREPORT_FAIL)
            join_peers(scratch, &kinds, facts, node);
    }
    for (size_t i = 0; i < kinds.entries.count && !scratch->failed; i++)
        doubt_peers(inspection, kinds.entries.items[i].value, is_explained);
}
