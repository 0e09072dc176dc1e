/* What happened on a node: measurements, events, checks and steps. */
#include "base/order.h"
#include "sections/node/dossier.h"

static void add_measurements(struct dossiers *dossiers, const struct node *node,
                             gpureport_block *out)
{
    gpureport_block *table = dossier_add_origin_columns(
        add_table(out, "measurements", "Measurements",
                  HEADINGS({"name", "Name", "label"}, {"subject", "Of", "label"},
                           {"value", "Value", NULL}, {"peers", "Peers", NULL},
                           {"unit", "Unit", "label"}, {"setup", "Setup", "label"})),
        false);

    for (size_t i = 0; node && i < node->measurements.count; i++) {
        const struct measurement *measurement = node->measurements.items[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", measurement->name);
        gpureport_put_text(row, "subject", measurement->subject);
        dossier_put_subject(dossiers, row, measurement->device);
        gpureport_put_number(row, "value", measurement->value);
        gpureport_put_number(row, "peers", reading_or_nan(peers_median(dossiers, measurement)));
        gpureport_put_text(row, "unit", measurement->unit);
        gpureport_put_text(row, "setup", measurement->setup);
        dossier_put_origin(dossiers, row, measurement->origin);
    }
}

static int compare_events(const void *left, const void *right)
{
    const struct event *a = *(const struct event *const *)left;
    const struct event *b = *(const struct event *const *)right;
    const uint32_t pairs[][2] = {{a->origin.time_s, b->origin.time_s},
                                 {a->origin.source, b->origin.source},
                                 {a->origin.line, b->origin.line},
                                 {(uint32_t)a->code, (uint32_t)b->code}};

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return ORDER(pairs[i][0], pairs[i][1]);
    return string_compare_natural(a->device_id, b->device_id);
}

static void add_events(struct dossiers *dossiers, const struct node *node, gpureport_block *out)
{
    gpureport_block *table = dossier_add_origin_columns(
        add_table(out, "events", "Events",
                  HEADINGS({"kind", "Kind", "label"}, {"code", "Code", "label"},
                           {"subject", "Of", "label"}, {"count", "Count", NULL})),
        true);
    VECTOR(const struct event *) events = {0};

    gpureport_hint(gpureport_add_column(table, "text", "Line"), "view", "quote");
    for (size_t i = 0; node && i < node->events.count; i++)
        VECTOR_PUSH(dossiers->scratch, &events, node->events.items[i]);
    VECTOR_SORT(&events, compare_events);
    for (size_t i = 0; i < events.count; i++) {
        const struct event *event = events.items[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "kind", event_kind_name(event->kind));
        if (event->code)
            gpureport_put_number(row, "code", event->code);
        gpureport_put_text(row, "subject", event->device_id);
        dossier_put_subject(dossiers, row, event->device);
        gpureport_put_number(row, "count", (double)event->count);
        gpureport_put_text(row, "text", event->text);
        dossier_put_origin(dossiers, row, event->origin);
    }
    VECTOR_RELEASE(dossiers->scratch, &events);
}

/* The checks are in the order of their nodes. */
static size_t first_check(const struct facts *facts, const struct node *node)
{
    size_t low = 0;

    for (size_t high = facts->checks.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (facts->checks.items[middle].node->rank < node->rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_checks(struct dossiers *dossiers, const struct node *node, gpureport_block *out)
{
    const struct facts *facts = dossiers->facts;
    gpureport_block *table = dossier_add_origin_columns(
        add_table(out, "checks", "Checks",
                  HEADINGS({"name", "Check", NULL}, {"status", "Status", NULL},
                           {"message", "Message", NULL})),
        false);

    for (size_t i = node ? first_check(facts, node) : facts->checks.count;
         i < facts->checks.count && facts->checks.items[i].node == node; i++) {
        const struct check *check = &facts->checks.items[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", check->name);
        gpureport_put_text(row, "status", check_status_name(check->status));
        gpureport_put_text(row, "message", check->message);
        dossier_put_origin(dossiers, row, check->origin);
        if (check->status >= CHECK_WARN)
            gpureport_mark(row, check->status == CHECK_FAIL ? GPUREPORT_FAIL : GPUREPORT_WARN);
    }
}

/* The actors are in the order of their nodes too, after the groups. */
static size_t first_actor(const struct facts *facts, const struct node *node)
{
    size_t low = 0;

    for (size_t high = facts->actors.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const struct node *there = facts->actors.items[middle]->node;
        if (!there || there->rank < node->rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_steps(struct dossiers *dossiers, const struct node *node, gpureport_block *out)
{
    const struct facts *facts = dossiers->facts;
    gpureport_block *table = dossier_add_origin_columns(
        add_table(out, "steps", "Steps",
                  HEADINGS({"logged", "Time", NULL}, {"label", "Step", NULL},
                           {"note", "Note", NULL}, {"ok", "Succeeded", NULL},
                           {"error", "Error", NULL})),
        false);

    for (size_t i = node ? first_actor(facts, node) : facts->actors.count;
         i < facts->actors.count && facts->actors.items[i]->node == node; i++) {
        const struct actor *actor = facts->actors.items[i];
        for (size_t j = 0; j < actor->transitions.count; j++) {
            const struct transition *step = &actor->transitions.items[j];
            gpureport_block *row = gpureport_add_row(table);
            gpureport_put_text(row, "logged", step->time);
            gpureport_put_text(row, "label", step->label);
            gpureport_put_text(row, "note", step->note);
            gpureport_put_bool(row, "ok", step->ok);
            gpureport_put_text(row, "error", step->error);
            dossier_put_origin(dossiers, row, step->origin);
            gpureport_mark(row, step == actor_last_failure(actor) ? GPUREPORT_FAIL : 0);
        }
    }
}

void dossier_add_records(struct dossiers *dossiers, const struct assessment *assessment,
                         gpureport_block *out)
{
    add_measurements(dossiers, assessment->node, out);
    add_events(dossiers, assessment->node, out);
    add_checks(dossiers, assessment->node, out);
    add_steps(dossiers, assessment->node, out);
    dossier_add_jobs(dossiers, assessment, out);
}
