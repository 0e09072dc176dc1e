/* The head of a node's dossier: what it needs, and why. */
#include "sections/node/dossier.h"

#include "base/status.h"
#include "facts/coverage.h"

/* An unknown one is only data. */
static gpureport_block *add_field(gpureport_block *out, const char *key, const char *title,
                                  const char *value)
{
    gpureport_block *field = gpureport_add_column(out, key, value ? title : NULL);
    gpureport_put_text(out, key, value);
    return field;
}

/* A ticket must not pass silence off as health. */
static void add_areas(struct dossiers *dossiers, const struct node *node, gpureport_block *out,
                      const char *key, const char *title, bool checked)
{
    const char *names[AREA_COUNT];
    size_t count = 0;
    area_set areas = 0;

    for (enum area area = AREA_GPUS; area < AREA_COUNT; area++) {
        if ((node && node_area_state(node, area) == AREA_IS_CHECKED) != checked)
            continue;
        names[count++] = area_names[area];
        areas |= (area_set)(1U << area);
    }
    buffer_clear(&dossiers->spare);
    areas_write(&dossiers->spare, areas);
    gpureport_add_column(out, key, count && node ? title : NULL);
    gpureport_put_list(out, key, names, count);
    gpureport_put_display(out, key, buffer_string(&dossiers->spare));
}

static void add_fields(struct dossiers *dossiers, const struct assessment *assessment,
                       gpureport_block *out)
{
    const struct scheduling *scheduling = assessment_scheduling(assessment);
    const struct complaint *cause = assessment->complaints.items;
    const uint32_t collected_s = assessment->node ? node_time(assessment->node) : 0;

    gpureport_hint(add_field(out, "name", "Node", assessment->name), "role", "node");
    gpureport_mark(gpureport_add_column(out, "status", "Status"), (int)assessment->status);
    gpureport_put_text(out, "status", status_name(assessment->status));
    add_field(out, "action", "Action", assessment->name ? action_name(assessment->action) : NULL);
    add_field(out, "reason", "Reason", assessment->reason);
    add_field(out, "advice", "Next", cause ? cause->finding->advice : NULL);
    gpureport_add_column(out, "collected_at", collected_s ? "Collected" : NULL);
    put_time(out, "collected_at", &dossiers->spare, collected_s);
    add_areas(dossiers, assessment->node, out, "checked", "Checked", true);
    add_areas(dossiers, assessment->node, out, "unchecked", "Not checked", false);
    add_field(out, "scheduler_state", "Scheduler", scheduling ? scheduling->state : NULL);
    add_field(out, "scheduler_reason", "Its reason", scheduling ? scheduling->reason : NULL);
}

/* The line behind a finding, where the model keeps one: an event's. */
static const char *quote_of(const struct node *node, struct origin origin)
{
    for (size_t i = 0; node && origin.line && i < node->events.count; i++) {
        const struct event *event = node->events.items[i];
        if (event->origin.source == origin.source && event->origin.line == origin.line)
            return event->text;
    }
    return NULL;
}

static void add_finding(struct dossiers *dossiers, gpureport_block *table, const struct node *node,
                        const struct complaint *complaint)
{
    const struct finding *finding = complaint->finding;
    const struct symptom *symptom = complaint->symptom;
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "severity", status_name(finding->severity));
    gpureport_put_text(row, "rule", finding->rule);
    gpureport_put_text(row, "message", symptom->message);
    gpureport_put_text(row, "action", action_name(symptom->action));
    gpureport_put_text(row, "advice", finding->advice);
    if (symptom->evidence_count == 1)
        put_subject(row, &dossiers->spare, symptom->evidence->device);
    dossier_put_origin(dossiers, row, symptom->evidence->origin);
    gpureport_put_text(row, "quote", quote_of(node, symptom->evidence->origin));
    gpureport_mark(row, (int)finding->severity);
}

static gpureport_block *add_findings_table(gpureport_block *out, const char *key)
{
    gpureport_block *table = dossier_add_origin_columns(
        add_table(out, key, "Findings",
                  HEADINGS({"severity", "Severity", NULL}, {"rule", "Rule", NULL},
                           {"message", "Evidence", NULL}, {.key = "action"}, {.key = "advice"},
                           {.key = "subject"})),
        false);
    gpureport_block *quote = gpureport_add_column(table, "quote", "Line");

    gpureport_hint(quote, "view", "quote");
    gpureport_hint(quote, "only", "page");
    gpureport_hint(quote, "data", "no");
    return table;
}

/* Data formats keep every finding; people are not told those that only follow from the cause. */
static void add_findings(struct dossiers *dossiers, const struct assessment *assessment,
                         gpureport_block *out)
{
    gpureport_block *data = add_findings_table(out, "findings");
    gpureport_block *shown = add_findings_table(out, NULL);

    gpureport_hint(data, "view", "none");
    for (size_t i = 0; i < assessment->complaints.count; i++) {
        const struct complaint *complaint = &assessment->complaints.items[i];
        add_finding(dossiers, data, assessment->node, complaint);
        if (!complaint->is_consequence)
            add_finding(dossiers, shown, assessment->node, complaint);
    }
}

void dossier_add(struct dossiers *dossiers, const struct assessment *assessment,
                 gpureport_block *out)
{
    gpureport_mark(out, (int)assessment->status);
    add_fields(dossiers, assessment, out);
    add_findings(dossiers, assessment, out);
    dossier_add_devices(dossiers, assessment->node, out);
    dossier_add_records(dossiers, assessment, out);
}
