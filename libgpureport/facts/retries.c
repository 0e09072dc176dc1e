#include "facts/retries.h"

#include "facts/coverage.h"

void retries_date_sources(struct facts *facts, size_t first_source)
{
    const struct map_entry *sources = facts->sources.entries.items;
    uint32_t latest_s = 0;

    for (size_t i = first_source; i < facts->sources.entries.count; i++) {
        const struct input *input = sources[i].value;
        if (input && input->time_s > latest_s)
            latest_s = input->time_s;
    }
    for (size_t i = first_source; i < facts->sources.entries.count; i++) {
        struct input *input = sources[i].value;
        if (input && !input->time_s)
            input->time_s = latest_s;
    }
}

/* A node that did not answer gave no time, but the others in its input did. */
static struct origin dated(const struct facts *facts, struct origin origin)
{
    const struct input *input = facts_input(facts, origin.source);

    if (!origin.time_s && input)
        origin.time_s = input->time_s;
    return origin;
}

static bool follows(const struct facts *facts, struct origin later, struct origin earlier)
{
    return later.source == earlier.source
               ? origin_is_later(later, earlier)
               : origin_is_later(dated(facts, later), dated(facts, earlier));
}

void retries_keep_later(const struct facts *facts, struct remark *kept, struct remark remark)
{
    if (remark.text && (!kept->text || follows(facts, remark.origin, kept->origin)))
        *kept = remark;
}

void node_add_outage(struct facts *facts, struct node *node, struct problem outage)
{
    VECTOR_PUSH(&facts->context->arena, &node->outages, outage);
}

void node_note_cut_collection(struct facts *facts, struct node *node)
{
    if (node->collecting)
        node_add_outage(facts, node,
                        (struct problem){PROBLEM_TIMEOUT, GPUREPORT_FAIL,
                                         "the collector's output was cut off before its end marker",
                                         node->collection});
    node->collecting = false;
}

void node_begin_collection(struct facts *facts, struct node *node, struct origin origin)
{
    node_note_cut_collection(facts, node);
    node->collecting = true;
    node->collection = origin;
}

void node_end_collection(struct node *node)
{
    if (node->collecting && origin_is_later(node->collection, node->whole_collection))
        node->whole_collection = node->collection;
    node->collecting = false;
}

/* Where its newest list of GPUs starts; unknown if it has none. */
static struct origin listing_of(const struct node *node)
{
    const struct observation *name =
        node->gpus.count ? observed_at(&node->gpus.items[0]->observed, ATTR_NAME) : NULL;
    return name ? name->origin : (struct origin){0};
}

/*
 * Only the collector shows that an answer is whole. A fan-out tool's stderr can overtake the
 * output, so within one input another answer makes up only for a node that was not reached.
 */
static bool answered_since(const struct facts *facts, const struct node *node,
                           const struct problem *outage)
{
    if (node->collection.source || node->collection.line)
        return node->whole_collection.line &&
               follows(facts, node->whole_collection, outage->origin);
    const struct origin listing = listing_of(node);
    return listing.line && follows(facts, listing, outage->origin) &&
           (listing.source != outage->origin.source || outage->kind == PROBLEM_UNREACHABLE);
}

/* Ansible tells of the same outage as a failed task too. */
static void excuse_step(const struct facts *facts, const struct node *node, struct origin outage)
{
    const struct actor *actor = map_get(&facts->actors_by_name, text_of(node->name));

    for (size_t i = 0; actor && i < actor->transitions.count; i++) {
        struct transition *step = &actor->transitions.items[i];
        step->ignored |= !step->ok && origin_is_same_line(step->origin, outage);
    }
}

static void drop_if_answered(const struct facts *facts, const struct node *node,
                             struct remark *remark)
{
    if (remark->text && node->whole_collection.line &&
        follows(facts, node->whole_collection, remark->origin))
        remark->text = NULL;
}

/* Within one input the first tells the cause. */
static bool tells_more(const struct facts *facts, const struct problem *outage,
                       const struct problem *other)
{
    if (outage->severity != other->severity)
        return outage->severity > other->severity;
    return outage->origin.source != other->origin.source &&
           follows(facts, outage->origin, other->origin);
}

void node_conclude_outages(struct facts *facts, struct node *node)
{
    const struct problem *worst = NULL;

    node_note_cut_collection(facts, node);
    for (size_t i = 0; i < node->outages.count; i++) {
        const struct problem *outage = &node->outages.items[i];
        if (answered_since(facts, node, outage))
            excuse_step(facts, node, outage->origin);
        else if (!worst || tells_more(facts, outage, worst))
            worst = outage;
    }
    if (worst)
        node_add_problem(node, *worst);
    VECTOR_RELEASE(&facts->context->arena, &node->outages);
    drop_if_answered(facts, node, &node->bad_exit);
    drop_if_answered(facts, node, &node->failure);
}

static bool is_of_an_earlier_run(const struct facts *facts, const struct node *node,
                                 struct origin origin)
{
    const uint32_t time_s = dated(facts, origin).time_s;
    return time_s && node->collected_s > (uint64_t)time_s + SECONDS_PER_RUN;
}

static void drop_old_observations(const struct facts *facts, const struct node *node,
                                  struct observations *observed)
{
    for (uint32_t i = observed->count; i-- > 0;)
        if (is_of_an_earlier_run(facts, node, observed->items[i].origin))
            observations_forget(observed, observed->items[i].attribute);
}

static void drop_earlier_runs(const struct facts *facts, struct node *node)
{
    drop_old_observations(facts, node, &node->observed);
    for (size_t i = 0; i < node->ports.count; i++)
        drop_old_observations(facts, node, &node->ports.items[i]->observed);
    VECTOR_KEEP(&node->ports, at, node->ports.items[at]->observed.count);
    VECTOR_KEEP(&node->unread, at,
                !is_of_an_earlier_run(facts, node, node->unread.items[at].origin));
    /* Without the collector, it is that of a message and not of the reading. */
    const struct input *input = facts_input(facts, node->checked_at[AREA_KERNEL_LOG].source);
    if (!input || !input->time_s)
        node->checked_at[AREA_KERNEL_LOG].time_s = 0;
    for (enum area area = 0; area < AREA_COUNT; area++)
        if (is_of_an_earlier_run(facts, node, node->checked_at[area]))
            node->checked_areas &= (uint16_t) ~(1U << area);
}

/* When the node last ran a check of this name. NULL if this one has no time. */
static struct origin *last_run_of(const struct facts *facts, struct arena *scratch,
                                  struct map *runs, const struct check *check)
{
    const void *const key[] = {check->node, check->name};
    return dated(facts, check->origin).time_s
               ? map_ensure(scratch, runs, (struct text){(const char *)key, sizeof key},
                            sizeof(struct origin))
               : NULL;
}

/* Checks with no name of their own share the node's, and one script can print a name many times. */
static bool is_outdated(const struct facts *facts, const struct check *check,
                        const struct origin *last)
{
    const struct origin origin = dated(facts, check->origin);

    return is_of_an_earlier_run(facts, check->node, origin) ||
           (last && origin.time_s && last->time_s > origin.time_s &&
            !string_equal(check->name, check->node->name) &&
            node_tried_again(check->node, origin, *last));
}

void retries_drop_outdated(struct facts *facts)
{
    struct arena scratch = {.parent = &facts->context->arena};
    struct map runs = {0};

    for (size_t i = 0; i < facts->nodes.count; i++)
        drop_earlier_runs(facts, facts->nodes.items[i]);
    for (size_t i = 0; i < facts->checks.count; i++) {
        const struct origin origin = dated(facts, facts->checks.items[i].origin);
        struct origin *last = last_run_of(facts, &scratch, &runs, &facts->checks.items[i]);
        if (last && origin.time_s > last->time_s)
            *last = origin;
    }
    VECTOR_KEEP(&facts->checks, at,
                !is_outdated(facts, &facts->checks.items[at],
                             last_run_of(facts, &scratch, &runs, &facts->checks.items[at])));
    arena_free(&scratch);
}
