/* Every observation, with when and where it was made. */
#include "facts/walk.h"
#include "sections/cells.h"

struct listing {
    const struct facts *facts;
    gpureport_block *table;
    struct buffer spare;
};

static void add_row(void *user, const struct node *node, const struct device *device,
                    const struct observation *observation)
{
    struct listing *listing = user;
    const struct facts *facts = listing->facts;
    gpureport_block *row = gpureport_add_row(listing->table);

    gpureport_put_text(row, "node", node->name);
    put_subject(row, &listing->spare, device);
    gpureport_put_text(row, "attribute", facts_attribute(facts, observation->attribute)->key);
    put_observation(row, "value", facts, observation);
    put_origin(row, &listing->spare, facts, observation->origin);
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    struct listing listing = {section_facts(report),
                              .spare.arena = &section_context(report)->arena};

    listing.table = add_table(out, "facts", NULL,
                              HEADINGS({"node", "Node", "node"}, {"subject", "Subject", "label"},
                                       {"attribute", "Attribute", "label"},
                                       {"value", "Value", NULL}, ORIGIN_HEADINGS));
    facts_each_observation(listing.facts, add_row, &listing);
    return 0;
}

const struct gpureport_section facts_section = {
    .size = sizeof(struct gpureport_section),
    .name = "facts",
    .title = "Facts",
    .summary = "Every value that was read, with its time, input and line; only on request",
    .order = 850,
    .flags = GPUREPORT_SECTION_ON_REQUEST,
    .emit = emit,
};
