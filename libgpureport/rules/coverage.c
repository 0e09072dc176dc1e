/* A node is unknown where something of it is unread, required, usual among its peers, or old. */
#include "base/timestamp.h"
#include "facts/fetch.h"
#include "rules/rule.h"

#define AREA_BIT(area) ((area_set)(1U << (area)))
#define AREAS_OF_A_GPU                                                                             \
    (AREA_BIT(AREA_ECC) | AREA_BIT(AREA_ROW_REMAP) | AREA_BIT(AREA_CLOCKS) | AREA_BIT(AREA_PCIE) | \
     AREA_BIT(AREA_NVLINK) | AREA_BIT(AREA_FABRIC))

/* Peers, and how many of them show each area. */
struct group {
    size_t nodes, showing[AREA_COUNT];
};

struct survey {
    /* By rank: the nodes of its model that one kind of source speaks of, or else of its name. */
    struct group **groups;
    struct map namesakes; /* of struct group: nodes whose names differ only in their numbers */
    bool any_probed, any_checked;
    uint32_t reference_s; /* what the nodes' times are measured against */
};

static const struct device *first_gpu(const struct node *node)
{
    if (node->gpus.count)
        return node->gpus.items[0];
    return node->checked_areas & AREA_BIT(AREA_GPUS) && node->all_gpus.count
               ? node->all_gpus.items[0]
               : NULL;
}

/* Many scripts print a kernel line or a check only when there is something to tell. */
static area_set areas_shown_when_well(const struct node *node, bool has_good_check)
{
    return (area_set)(node->checked_areas & ~(node->events.count ? AREA_BIT(AREA_KERNEL_LOG) : 0) &
                      ~(has_good_check ? 0 : AREA_BIT(AREA_CHECKS)));
}

static void join_group(struct group *group, area_set shown)
{
    group->nodes++;
    for (enum area area = 0; area < AREA_COUNT; area++)
        group->showing[area] += shown >> area & 1U;
}

static void write_stem(struct buffer *stem, const struct node *node)
{
    buffer_clear(stem);
    for (const char *c = node->name; *c; c++)
        if (!is_digit(*c))
            buffer_add_byte(stem, *c);
}

static void write_kind(struct buffer *kind, const struct device *gpu)
{
    buffer_clear(kind);
    buffer_add_byte(kind, (char)('0' + 2 * gpu->vendor + gpu->probed)); /* no stem has a digit */
    buffer_add(kind, gpu_model(gpu));
}

static struct group *namesakes_of(struct inspection *inspection, struct survey *survey,
                                  const struct node *node)
{
    write_stem(&inspection->summary, node);
    return map_ensure(inspection->scratch, &survey->namesakes, buffer_text(&inspection->summary),
                      sizeof(struct group));
}

static bool has_failed(const struct node *node)
{
    return node->problem.severity == GPUREPORT_FAIL;
}

static bool form_groups(struct inspection *inspection, struct survey *survey)
{
    const struct facts *facts = inspection->rules->facts;
    struct arena *scratch = inspection->scratch;
    bool *has_good_check = arena_array(scratch, facts->nodes.count + 1, sizeof *has_good_check);
    struct map models = {0};

    survey->groups = arena_array(scratch, facts->nodes.count + 1, sizeof(struct group *));
    if (!has_good_check || !survey->groups)
        return false;
    for (size_t i = 0; i < facts->checks.count; i++)
        has_good_check[facts->checks.items[i].node->rank] |=
            facts->checks.items[i].status == CHECK_OK;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU);
        const struct device *gpu = first_gpu(node);
        struct group *namesakes = namesakes_of(inspection, survey, node);
        survey->any_probed |= node->probed;
        survey->any_checked |= node->checked_areas != 0;
        if (has_failed(node) || !namesakes)
            continue;
        join_group(namesakes, node->probed ? AREA_BIT(AREA_GPUS) : 0);
        if (gpu)
            write_kind(&inspection->summary, gpu);
        else if (node->answered && !node->probed)
            write_stem(&inspection->summary, node);
        else
            continue;
        survey->groups[i] =
            map_ensure(scratch, &models, buffer_text(&inspection->summary), sizeof(struct group));
        if (survey->groups[i])
            join_group(
                survey->groups[i],
                areas_shown_when_well(node, has_good_check[i] || node_shows_declared(facts, node)));
    }
    return true;
}

/* The newest time, unless that is one wrong clock in an input whose other nodes agree. */
static uint32_t find_reference_time(const struct facts *facts)
{
    const struct node *newest = NULL, *second = NULL;
    size_t timed = 0;

    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        timed += node_time(node) != 0;
        if (!newest || node_time(node) > node_time(newest)) {
            second = newest;
            newest = node;
        } else if (!second || node_time(node) > node_time(second)) {
            second = node;
        }
    }
    if (!newest || !second)
        return 0;
    const bool is_alone =
        timed > 2 && node_time(newest) - node_time(second) > SECONDS_PER_RUN &&
        newest->checked_at[AREA_GPUS].source == second->checked_at[AREA_GPUS].source;
    if (is_alone)
        context_warn(facts->context, (struct place){0},
                     "%s was collected over a day after all other nodes; check its clock, or "
                     "collect from them again",
                     newest->name);
    return node_time(is_alone ? second : newest);
}

static void doubt(struct inspection *inspection, const struct node *node, struct alert alert)
{
    alert.severity = GPUREPORT_UNKNOWN;
    alert.node = node->name;
    inspection_raise(inspection, alert);
}

static void doubt_if_old(struct inspection *inspection, const struct survey *survey,
                         const struct node *node)
{
    const uint32_t time_s = node_time(node);

    if (!time_s || survey->reference_s <= (uint64_t)time_s + SECONDS_PER_RUN)
        return;
    buffer_clear(&inspection->detail);
    timestamp_write_utc(&inspection->detail, time_s * MICROSECONDS_PER_SECOND);
    doubt(inspection, node,
          (struct alert){.summary = "collected more than a day before the rest of the run",
                         .detail = buffer_string(&inspection->detail),
                         .advice = "Collect from the node again, and check its clock.",
                         FROM(NULL, node->checked_at[AREA_GPUS])});
}

/* One cause often leaves several areas unread, and is told once. */
static void doubt_unread(struct inspection *inspection, const struct node *node, area_set waived)
{
    for (size_t i = 0; i < node->unread.count; i++) {
        const struct unread *unread = &node->unread.items[i];
        area_set areas = 0;
        for (size_t j = i; j < node->unread.count; j++)
            if (string_equal(node->unread.items[j].reason, unread->reason))
                areas |= AREA_BIT(node->unread.items[j].area) & (area_set)~waived;
        if (!areas)
            continue;
        waived |= areas;
        buffer_clear(&inspection->detail);
        areas_write(&inspection->detail, areas);
        doubt(
            inspection, node,
            (struct alert){.summary = unread->reason,
                           .detail = unread->was_denied ? NULL : buffer_string(&inspection->detail),
                           .advice = unread->remedy,
                           .area = unread->area,
                           FROM(NULL, unread->origin)});
    }
}

static void doubt_absent(struct inspection *inspection, const struct node *node, area_set areas,
                         const char *why, const char *advice)
{
    if (!areas)
        return;
    buffer_format(&inspection->summary, "not in the log, %s: ", why);
    areas_write(&inspection->summary, areas);
    doubt(inspection, node,
          (struct alert){.summary = buffer_string(&inspection->summary), .advice = advice});
}

/* For a node that lacks them: the areas that two of the others show, and more than half. */
static area_set usual_areas(const struct group *group)
{
    area_set areas = 0;

    for (enum area area = 0; group && area < AREA_COUNT; area++)
        if (group->showing[area] >= 2 && group->showing[area] * 2 > group->nodes - 1)
            areas |= AREA_BIT(area);
    return areas;
}

/* Unless it is named like those with GPUs it may well be a login node, which the run can lack. */
static void doubt_unprobed(struct inspection *inspection, struct survey *survey,
                           const struct node *node)
{
    const bool is_usual = usual_areas(namesakes_of(inspection, survey, node)) != 0;
    const bool is_expected = policy_expects(&inspection->rules->policy, node->name);

    if (survey->any_probed && (is_usual || !(node->checked_areas & AREA_BIT(AREA_CHECKS))))
        doubt(inspection, node,
              (struct alert){.summary = "the log does not show its GPUs",
                             .advice = "Run the probe there, or give it 'gpus: 0' in a policy.",
                             .spares_verdict = !is_usual && !is_expected});
    else if (is_expected && survey->any_checked && !node->checked_areas && !node->unread.count &&
             !usual_areas(survey->groups[node->rank]))
        doubt(inspection, node,
              (struct alert){.summary = "it printed nothing that could be checked",
                             .advice = "Read its output, and run the command there again."});
}

static void inspect_node(struct inspection *inspection, struct survey *survey,
                         const struct node *node)
{
    struct expectation expected = policy_expectation(&inspection->rules->policy, node->name);
    const bool is_gpuless = node->answered && expectation_is_no_gpus(&expected);
    area_set absent = 0;

    expectation_extend(&expected, &inspection->rules->asked);
    doubt_if_old(inspection, survey, node);
    if (has_failed(node)) /* it has its finding, which explains the rest */
        return;
    doubt_unread(inspection, node, expected.optional);
    for (enum area area = 0; area < AREA_COUNT; area++)
        if (node_area_state(node, area) == AREA_IS_ABSENT)
            absent |= AREA_BIT(area) & (area_set)~expected.optional;
    if (is_gpuless || (node->bus_scanned && !node->all_gpus.count))
        absent &= (area_set) ~(AREAS_OF_A_GPU | AREA_BIT(AREA_GPUS));
    doubt_absent(inspection, node, absent & expected.required, "but required",
                 "Collect it, as 'gpureport collect --script' does.");
    absent &= (area_set)~expected.required;
    if (node->all_gpus.count == 1) /* a placeholder in one cell is only an unknown value */
        absent &= (area_set)~node->asked_areas;
    doubt_absent(inspection, node, absent & usual_areas(survey->groups[node->rank]),
                 "unlike on most such nodes",
                 "Run the same command on every node, or waive it with --optional.");
    if (absent & AREA_BIT(AREA_GPUS) && !node->probed && !node->problem.severity)
        doubt_unprobed(inspection, survey, node);
}

void inspect_coverage(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    struct survey survey = {.reference_s = find_reference_time(facts)};

    if (form_groups(inspection, &survey))
        for (size_t i = 0; i < facts->nodes.count; i++)
            inspect_node(inspection, &survey, facts->nodes.items[i]);
}
