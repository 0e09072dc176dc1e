/* What tests and scripts measured: each figure's spread over the fleet, and every value. */
#include "base/hostlist.h"
#include "base/statistics.h"
#include "sections/cells.h"

enum { HISTOGRAM_BINS = 12 };

/* The values of one name, unit and setup. */
struct spread {
    const struct measurement *first;
    number_vector values;
    const struct node *last_node;
    size_t nodes;
    struct map joint_hosts;
};

struct listing {
    struct arena *arena;
    struct buffer spare;
    struct map spreads;
    gpureport_block *values;
    bool has_setups;
};

static void put_figure(struct listing *listing, gpureport_block *row, const char *key, double value)
{
    gpureport_put_number(row, key, value);
    if (fabs(value) >= 1) /* a cell shows two decimals by itself */
        return;
    buffer_clear(&listing->spare);
    figure_write(&listing->spare, value, NULL);
    gpureport_put_display(row, key, buffer_string(&listing->spare));
}

static void count_nodes(struct arena *arena, struct spread *spread, const struct node *node,
                        const struct measurement *measurement)
{
    string_vector hosts = {0};

    if (node) {
        spread->nodes += node != spread->last_node;
        spread->last_node = node;
        return;
    }
    hostlist_expand(arena, text_of(measurement->subject), &hosts);
    for (size_t i = 0; i < hosts.count; i++)
        map_add(arena, &spread->joint_hosts, text_of(hosts.items[i]));
    VECTOR_RELEASE(arena, &hosts);
}

static void add_values(struct listing *listing, const struct node *node,
                       const measurement_vector *measurements)
{
    for (size_t i = 0; i < measurements->count; i++) {
        const struct measurement *measurement = measurements->items[i];
        const void *const key[] = {measurement->name, measurement->unit, measurement->setup};
        struct spread *spread =
            map_ensure(listing->arena, &listing->spreads,
                       (struct text){(const char *)key, sizeof key}, sizeof *spread);
        if (!spread)
            return;
        spread->first = spread->first ? spread->first : measurement;
        VECTOR_PUSH(listing->arena, &spread->values, measurement->value);
        count_nodes(listing->arena, spread, node, measurement);
        listing->has_setups |= measurement->setup != NULL;

        gpureport_block *row = gpureport_add_row(listing->values);
        gpureport_put_text(row, "node", node ? node->name : NULL);
        gpureport_put_text(row, "subject", measurement->subject);
        gpureport_put_text(row, "name", measurement->name);
        put_figure(listing, row, "value", measurement->value);
        gpureport_put_text(row, "unit", measurement->unit);
        gpureport_put_text(row, "setup", measurement->setup);
    }
}

/* Equal bins from the least of the sorted values to the greatest. */
static void put_histogram(gpureport_block *row, const number_vector *values)
{
    const double least = values->items[0], range = values->items[values->count - 1] - least;
    const size_t bins = range > 0 && isfinite(range) ? HISTOGRAM_BINS : 1;
    double counts[HISTOGRAM_BINS] = {0};

    for (size_t i = 0; i < values->count; i++) {
        const size_t bin =
            bins > 1 ? (size_t)((values->items[i] - least) / range * HISTOGRAM_BINS) : 0;
        counts[bin < bins ? bin : bins - 1]++;
    }
    gpureport_put_series(row, "histogram", counts, bins);
}

static void add_spreads(struct listing *listing, gpureport_block *table)
{
    add_columns(table, HEADINGS({"name", "Measurement", "label"},
                                {"setup", listing->has_setups ? "Setup" : NULL, "label"},
                                {"unit", "Unit", "label"}, {"nodes", "Nodes", NULL},
                                {"median", "Median", NULL}, {"min", "Min", NULL}));
    gpureport_block *histogram = gpureport_add_column(table, "histogram", "Spread");
    gpureport_hint(histogram, "view", "histogram");
    gpureport_hint(histogram, "from", "min");
    gpureport_hint(histogram, "to", "max");
    gpureport_add_column(table, "max", "Max");
    for (size_t i = 0; i < listing->spreads.entries.count && !listing->arena->failed; i++) {
        struct spread *spread = listing->spreads.entries.items[i].value;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", spread->first->name);
        gpureport_put_text(row, "setup", spread->first->setup);
        gpureport_put_text(row, "unit", spread->first->unit);
        const size_t nodes = spread->nodes + spread->joint_hosts.entries.count;
        if (nodes)
            gpureport_put_number(row, "nodes", (double)nodes);
        put_figure(listing, row, "median", numbers_median(&spread->values));
        put_figure(listing, row, "min", spread->values.items[0]);
        put_figure(listing, row, "max", spread->values.items[spread->values.count - 1]);
        put_histogram(row, &spread->values);
    }
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    const struct facts *facts = section_facts(report);
    struct arena scratch = {.parent = &facts->context->arena};
    struct listing listing = {&scratch, .spare.arena = &scratch};
    gpureport_block *spreads = gpureport_add_table(out, "spread", NULL);

    listing.values = add_table(out, "measurements", "Every value",
                               HEADINGS({"node", "Node", "node"}, {"subject", "Subject", "label"},
                                        {"name", "Measurement", "label"}, {"value", "Value", NULL},
                                        {"unit", "Unit", "label"}, {"setup", "Setup", "label"}));
    gpureport_hint(listing.values, "primary", "yes");
    if (!section_is_named(report, "measurements"))
        gpureport_hint(listing.values, "only", "page");
    for (size_t i = 0; i < facts->nodes.count; i++)
        add_values(&listing, facts->nodes.items[i], &facts->nodes.items[i]->measurements);
    add_values(&listing, NULL, &facts->joint_measurements);
    add_spreads(&listing, spreads);
    arena_free(&scratch);
    return facts->measurements_by_key.entries.count ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section measurements_section = {
    .size = sizeof(struct gpureport_section),
    .name = "measurements",
    .title = "Measurements",
    .summary = "The spread of each figure from burn-in tests and %NAME = NUMBER lines",
    .order = 220,
    .emit = emit,
};
