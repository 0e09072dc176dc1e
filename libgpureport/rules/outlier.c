/* Figures that lie far from those of like nodes. */
#include "base/order.h"
#include "base/statistics.h"
#include "facts/fetch.h"
#include "facts/settings.h"
#include "rules/rule.h"

enum { FEWEST_PEERS = 5 };
#define TOLERANCE 0.10 /* of the median */
/* A tenth of a temperature is no more than a place in the rack makes. */
#define LEAST_DEGREES 10.0
#define IDLE_BELOW 5.0
#define FULL_FROM 95.0
#define SIGMA_PER_MAD 1.4826

struct figure {
    const struct node *node; /* NULL for a test across nodes */
    struct measurement measurement;
    double power_w; /* behind a GPU's temperature; otherwise 0 */
    /* For an outlier. */
    double median;
    size_t peers, position;
};

typedef VECTOR(struct figure) figure_vector;

/* What the figures of a group have in common. GPUs are compared with those in the same place. */
struct likeness {
    const char *model, *name, *unit, *subject, *setup;
    size_t gpus;
};

struct comparison {
    struct inspection *inspection;
    const struct facts *facts;
    struct arena *arena;
    struct map groups; /* of figure_vector */
    number_vector numbers;
    figure_vector outliers;
};

/* Heat and power compare only where the GPUs idle: a busy one can draw anything. */
static bool is_idle(const struct node *node)
{
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        const struct reading busy = device_number(node->all_gpus.items[i], ATTR_UTILIZATION);
        if (!busy.known || busy.value >= IDLE_BELOW)
            return false;
    }
    return node->all_gpus.count > 0;
}

static void add_figure(struct comparison *comparison, struct likeness likeness,
                       struct figure figure)
{
    const struct measurement *measurement = &figure.measurement;

    if (measurement->bad == BAD_NEITHER ||
        (figure.node &&
         policy_expected_value(&comparison->inspection->rules->policy, figure.node->name,
                               measurement->subject, measurement->name)))
        return;
    likeness.name = measurement->name;
    likeness.unit = measurement->unit;
    likeness.setup = measurement->setup;
    likeness.subject = figure.node ? measurement->subject : NULL;
    likeness.gpus = measurement->subject ? 0 : likeness.gpus;
    figure_vector *group =
        map_ensure(comparison->arena, &comparison->groups,
                   (struct text){(const char *)&likeness, sizeof likeness}, sizeof *group);
    if (group)
        VECTOR_PUSH(comparison->arena, group, figure);
}

static void add_observation(struct comparison *comparison, const struct node *node,
                            const struct device *device, const struct observation *observation,
                            double power_w)
{
    const struct facts *facts = comparison->facts;
    const struct attribute *attribute = facts_attribute(facts, observation->attribute);
    struct buffer *subject = &comparison->inspection->detail;

    buffer_clear(subject);
    if (device)
        device_write_subject(subject, device);
    add_figure(
        comparison,
        (struct likeness){.model = device && !device->port ? gpu_peer_model(facts, device)
                                                           : node_peer_model(facts, node)},
        (struct figure){node,
                        {attribute->key, attribute->unit,
                         device ? context_intern(facts->context, buffer_text(subject)) : NULL, NULL,
                         observation->number, power_w > 0 ? BAD_HIGH : attribute->bad,
                         observation->origin, device},
                        .power_w = power_w});
}

static void add_subject(struct comparison *comparison, const struct node *node,
                        const struct device *device)
{
    const struct facts *facts = comparison->facts;
    const struct observations *observed = device ? &device->observed : &node->observed;

    for (uint32_t i = 0; facts->declared_attributes.count && i < observed->count; i++)
        if (facts_attribute(facts, observed->items[i].attribute)->traits & COMPARED)
            add_observation(comparison, node, device, &observed->items[i], 0);
    if (!device || device_number(device, ATTR_UTILIZATION).value < FULL_FROM)
        return;
    const struct observation *temperature = observed_at(observed, ATTR_TEMPERATURE);
    if (temperature && device_number(device, ATTR_POWER).value > 0)
        add_observation(comparison, node, device, temperature,
                        device_number(device, ATTR_POWER).value);
}

static bool has_full_load(const struct node *node)
{
    const size_t sample =
        summary_sample_size(&node->summary, &node->all_gpus, observation_bit(ATTR_UTILIZATION));

    for (size_t i = 0; i < sample; i++)
        if (device_number(node->all_gpus.items[i], ATTR_UTILIZATION).value >= FULL_FROM)
            return true;
    return false;
}

static void add_node(struct comparison *comparison, const struct node *node)
{
    const char *model = node->measurements.count ? node_peer_model(comparison->facts, node) : NULL;
    const struct device *device = NULL;
    size_t cursor = 0;

    for (size_t i = 0; i < node->measurements.count; i++) {
        const struct measurement *measurement = node->measurements.items[i];
        if (!measurement_follows_load(measurement) || is_idle(node))
            add_figure(comparison, (struct likeness){model, .gpus = node->gpus.count},
                       (struct figure){node, .measurement = *measurement});
    }
    if (!comparison->facts->declared_attributes.count && !has_full_load(node))
        return;
    do
        add_subject(comparison, node, device);
    while ((device = node_next_device(node, &cursor)));
}

/* GPUs that are fully busy are under one load only if they draw about the same. */
static void keep_like_loads(struct comparison *comparison, figure_vector *group)
{
    comparison->numbers.count = 0;
    for (size_t i = 0; i < group->count; i++)
        VECTOR_PUSH(comparison->arena, &comparison->numbers, group->items[i].power_w);
    const double usual_w = comparison->numbers.count ? numbers_median(&comparison->numbers) : 0;
    VECTOR_KEEP(group, at, fabs(group->items[at].power_w - usual_w) <= TOLERANCE * usual_w);
}

/*
 * How far from the median a value is well outside the others' spread: five standard deviations,
 * and more where a few values say little about it. The suspects are left out by a robust measure.
 */
static double find_reach(number_vector *distances, double tolerance)
{
    const double near = fmax(tolerance, 3.5 * SIGMA_PER_MAD * numbers_median(distances));
    double squares = 0;
    size_t others = 0;

    for (; others < distances->count && distances->items[others] <= near; others++)
        squares += distances->items[others] * distances->items[others];
    const double reach = (5 + 12 / (double)others) * sqrt(squares / ((double)others - 1));
    /* One that is a little slow must not hide one that is very slow. */
    const double far_beyond_all = fmax(2.5 * tolerance, 3 * distances->items[others - 1]);
    return fmax(tolerance, fmin(reach, far_beyond_all));
}

double outlier_tolerance(double median, const char *unit)
{
    return fmax(TOLERANCE * fabs(median), unit_is_temperature(unit) ? LEAST_DEGREES : 0);
}

static bool is_bad(const struct measurement *measurement, double median, double reach)
{
    const double excess = measurement->value - median;

    if (measurement->bad == BAD_EITHER) /* no share of zero says how far is far */
        return median != 0 && fabs(excess) > reach;
    return (measurement->bad == BAD_HIGH ? excess : -excess) > reach;
}

static void judge_group(struct comparison *comparison, const figure_vector *group)
{
    number_vector *numbers = &comparison->numbers;
    size_t found = 0;

    numbers->count = 0;
    for (size_t i = 0; i < group->count; i++)
        VECTOR_PUSH(comparison->arena, numbers, group->items[i].measurement.value);
    if (numbers->count < FEWEST_PEERS)
        return;
    const double median = numbers_median(numbers);
    for (size_t i = 0; i < numbers->count; i++)
        numbers->items[i] = fabs(numbers->items[i] - median);
    const double reach =
        find_reach(numbers, outlier_tolerance(median, group->items->measurement.unit));

    for (size_t i = 0; i < group->count; i++)
        found += is_bad(&group->items[i].measurement, median, reach);
    /* Many that are worse are still worse. With no bad direction, they are just another kind. */
    if (group->items->measurement.bad == BAD_EITHER && peers_is_large_group(found, group->count))
        return;
    for (size_t i = 0; found && i < group->count; i++) {
        struct figure outlier = group->items[i];
        outlier.median = median;
        outlier.peers = group->count;
        outlier.position = comparison->outliers.count;
        if (is_bad(&outlier.measurement, median, reach))
            VECTOR_PUSH(comparison->arena, &comparison->outliers, outlier);
    }
}

static int compare_outliers(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    int order = ORDER(a->node ? a->node->rank + 1 : 0, b->node ? b->node->rank + 1 : 0);

    if (!order)
        order = string_compare_natural(a->measurement.name, b->measurement.name);
    if (!order)
        order = string_compare_natural(a->measurement.subject, b->measurement.subject);
    return order ? order : ORDER(a->position, b->position);
}

static const char *describe(struct buffer *out, const struct figure *outlier)
{
    const struct measurement *measurement = &outlier->measurement;
    const double excess = measurement->value - outlier->median;

    buffer_format(out, "%s ", measurement->name);
    figure_write(out, measurement->value, measurement->unit);
    if (outlier->median != 0)
        buffer_printf(out, ", %.0f%% %s the median",
                      number_round(100 * fabs(excess / outlier->median), 0),
                      excess < 0 ? "below" : "above");
    else
        buffer_add_string(out, ", where 0 is the median");
    buffer_printf(out, " of %zu %s", outlier->peers, outlier->node ? "nodes" : "such tests");
    return buffer_string(out);
}

/* One node's outliers of one name are one finding, told by the farthest. Returns how many. */
static size_t raise_outliers(struct inspection *inspection, const struct figure *first, size_t left)
{
    const struct figure *worst = first;
    size_t count = 0;

    buffer_clear(&inspection->detail);
    do {
        const struct measurement *measurement = &first[count].measurement;
        if (fabs(measurement->value - first[count].median) >
            fabs(worst->measurement.value - worst->median))
            worst = &first[count];
        buffer_add_string(&inspection->detail,
                          inspection->detail.size && measurement->subject ? ", " : NULL);
        measurement_write_subject(&inspection->detail, measurement);
        VECTOR_PUSH(inspection->scratch, &inspection->evidence,
                    ((struct evidence){measurement->device, measurement->origin}));
    } while (++count < left && first->node && first[count].node == first->node &&
             first[count].measurement.name == first->measurement.name);
    inspection_raise_cited(inspection,
                           (struct alert){.severity = GPUREPORT_WARN,
                                          .node = first->node ? first->node->name : NULL,
                                          .summary = describe(&inspection->summary, worst),
                                          .topic = first->measurement.name});
    return count;
}

void rule_outlier(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    struct arena scratch = {.parent = inspection->scratch};
    struct comparison comparison = {inspection, facts, .arena = &scratch};
    figure_vector *outliers = &comparison.outliers;

    for (size_t i = 0; i < facts->nodes.count; i++)
        add_node(&comparison, FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU));
    for (size_t i = 0; i < facts->joint_measurements.count; i++)
        add_figure(&comparison, (struct likeness){0},
                   (struct figure){.measurement = *facts->joint_measurements.items[i]});
    for (size_t i = 0; i < comparison.groups.entries.count && !scratch.failed; i++) {
        figure_vector *group = comparison.groups.entries.items[i].value;
        if (group->items->power_w > 0)
            keep_like_loads(&comparison, group);
        judge_group(&comparison, group);
    }
    doubt_missing_figures(inspection, &scratch);
    VECTOR_SORT(outliers, compare_outliers);
    for (size_t i = 0; i < outliers->count;)
        i += raise_outliers(inspection, &outliers->items[i], outliers->count - i);
    arena_free(&scratch);
}
