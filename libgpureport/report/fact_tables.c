#include "report/fact_tables.h"

#include "base/number.h"
#include "base/options.h"
#include "facts/telemetry/window.h"
#include "render/render.h"
#include "rules/rules.h"
#include "sections/cells.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void fill_warnings(const gpureport *report, gpureport_block *table)
{
    for (size_t i = 0; i < report->context.warnings.count; i++) {
        const struct warning *warning = &report->context.warnings.items[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "source", warning->place.source);
        if (warning->place.line)
            gpureport_put_number(row, "line", (double)warning->place.line);
        gpureport_put_text(row, "message", warning->message);
    }
}

static void fill_notices(const gpureport *report, gpureport_block *table)
{
    for (size_t i = 0; i < report->facts.run.gaps.count; i++)
        gpureport_put_text(gpureport_add_row(table), "message", report->facts.run.gaps.items[i]);
}

static void fill_sections(const gpureport *report, gpureport_block *table)
{
    struct buffer options = {.arena = &((struct part *)table)->context->arena};
    for (size_t i = 0; i < report->sections.count; i++) {
        const struct gpureport_section *section = &report->sections.items[i]->definition;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", section->name);
        gpureport_put_text(row, "title", section->title);
        gpureport_put_number(row, "order", section->order);
        gpureport_put_text(row, "summary", section->summary);
        buffer_clear(&options);
        for (size_t k = 0; section->options && section->options[k]; k++)
            buffer_printf(&options, "%s%s", k ? ", " : "", section->options[k]);
        gpureport_put_text(row, "options", buffer_string(&options));
    }
}

static void fill_formats(const gpureport *report, gpureport_block *table)
{
    (void)report;
    const struct renderer *renderer;
    for (size_t i = 0; (renderer = renderer_at(i)); i++) {
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", renderer->name);
        gpureport_put_text(row, "extension", renderer->extension);
        gpureport_put_text(row, "summary", renderer->summary);
    }
}

static void fill_rules(const gpureport *report, gpureport_block *table)
{
    (void)report;
    const struct rule_description *rule;
    for (size_t i = 0; (rule = rules_describe(i)); i++) {
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", rule->name);
        gpureport_put_text(row, "severity", rule->severity);
        gpureport_put_text(row, "summary", rule->summary);
        gpureport_put_text(row, "advice", rule->advice);
    }
}

/* For whoever asks Prometheus, which the library never does. */
static void fill_query(const gpureport *report, gpureport_block *table)
{
    (void)report;
    struct context *context = ((struct part *)table)->context;
    const struct window window = window_read(context);
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_number(row, "start", window.start_s ? (double)window.start_s : (double)NAN);
    gpureport_put_number(row, "end", window.end_s ? (double)window.end_s : (double)NAN);
    gpureport_put_number(row, "window", window.start_s ? (double)NAN : (double)window.span_s);
    gpureport_put_number(row, "step",
                         option_seconds(context, "prometheus-step", WINDOW_LONGEST_S, NAN));
    gpureport_put_number(row, "timeout", option_seconds(context, "prometheus-timeout", 86400, NAN));
}

static void fill_nodes(const gpureport *report, gpureport_block *table)
{
    for (size_t i = 0; i < report->facts.nodes.count; i++) {
        const struct node *node = report->facts.nodes.items[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", node->name);
        gpureport_put_text(row, "status", status_name(node->status));
        if (node->gpus.count || (node->probed && !node->problem.severity))
            gpureport_put_number(row, "gpus", (double)node->gpus.count);
        gpureport_put_text(row, "problem", node->problem.message);
    }
}

/* A column for each attribute follows the table's own. */
static void fill_gpus(const gpureport *report, gpureport_block *table)
{
    const struct facts *facts = &report->facts;
    for (enum attribute_id id = ATTR_NONE + 1; id < facts_attribute_count(facts); id++)
        if (facts_attribute(facts, id)->subject == SUBJECT_GPU)
            gpureport_add_column(table, facts_attribute(facts, id)->key, NULL);
    for (size_t i = 0; i < report->facts.nodes.count; i++) {
        const struct node *node = report->facts.nodes.items[i];
        for (size_t k = 0; k < node->gpus.count; k++) {
            const struct device *gpu = node->gpus.items[k];
            gpureport_block *row = gpureport_add_row(table);
            gpureport_put_text(row, "node", node->name);
            gpureport_put_text(row, "vendor", vendor_name(gpu->vendor));
            gpureport_put_text(row, "toolkit", gpu_toolkit_name(gpu));
            for (const struct observation *at = gpu->observed.items;
                 at != gpu->observed.items + gpu->observed.count; at++)
                put_observation(row, facts_attribute(facts, at->attribute)->key, facts, at);
        }
    }
}

static void fill_attributes(const gpureport *report, gpureport_block *table)
{
    for (enum attribute_id id = ATTR_NONE + 1; id < facts_attribute_count(&report->facts); id++) {
        const struct attribute *attribute = facts_attribute(&report->facts, id);
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "name", attribute->key);
        gpureport_put_text(row, "subject", subject_kind_names[attribute->subject]);
        gpureport_put_text(row, "type", value_type_names[attribute->type]);
        gpureport_put_text(row, "unit", attribute->unit);
        gpureport_put_text(row, "area", area_names[attribute->area]);
        gpureport_put_text(row, "summary", attribute->meaning);
    }
}

static void fill_checks(const gpureport *report, gpureport_block *table)
{
    for (size_t i = 0; i < report->facts.checks.count; i++) {
        const struct check *check = &report->facts.checks.items[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", check->node->name);
        gpureport_put_text(row, "name", check->name);
        gpureport_put_text(row, "status", check_status_name(check->status));
        gpureport_put_text(row, "message", check->message);
    }
}

static void fill_transitions(const gpureport *report, gpureport_block *table)
{
    for (size_t i = 0; i < report->facts.actors.count; i++) {
        const struct actor *actor = report->facts.actors.items[i];
        for (size_t k = 0; k < actor->transitions.count; k++) {
            const struct transition *transition = &actor->transitions.items[k];
            gpureport_block *row = gpureport_add_row(table);
            gpureport_put_text(row, "actor", actor->name);
            gpureport_put_text(row, "node", actor->node ? actor->node->name : NULL);
            gpureport_put_text(row, "time", transition->time);
            gpureport_put_text(row, "label", transition->label);
            gpureport_put_text(row, "note", transition->note);
            gpureport_put_number(row, "ok", transition->ok);
            gpureport_put_text(row, "error", transition->error);
        }
    }
}

static void fill_findings(const gpureport *report, gpureport_block *table)
{
    for (size_t i = 0; i < report->facts.findings.count; i++) {
        const struct finding *finding = &report->facts.findings.items[i];
        for (size_t k = 0; k < finding->symptoms.count; k++) {
            gpureport_block *row = gpureport_add_row(table);
            gpureport_put_text(row, "rule", finding->rule);
            gpureport_put_text(row, "severity", status_name(finding->severity));
            gpureport_put_text(row, "node", finding->symptoms.items[k].node);
            gpureport_put_text(row, "message", finding->symptoms.items[k].message);
            gpureport_put_text(row, "advice", finding->advice);
        }
    }
}

static const struct fact_table tables[] = {
    {"warnings", STEP_CONFIGURING, COLUMNS("source", "line", "message"), fill_warnings},
    {"sections", STEP_CONFIGURING, COLUMNS("name", "title", "order", "summary", "options"),
     fill_sections},
    {"formats", STEP_CONFIGURING, COLUMNS("name", "extension", "summary"), fill_formats},
    {"rules", STEP_CONFIGURING, COLUMNS("name", "severity", "summary", "advice"), fill_rules},
    {"attributes", STEP_CONFIGURING, COLUMNS("name", "subject", "type", "unit", "area", "summary"),
     fill_attributes},
    {"prometheus-query", STEP_CONFIGURING, COLUMNS("start", "end", "window", "step", "timeout"),
     fill_query},
    {"nodes", STEP_INSPECTING, COLUMNS("node", "status", "gpus", "problem"), fill_nodes},
    {"gpus", STEP_INSPECTING, COLUMNS("node", "vendor", "toolkit"), fill_gpus},
    {"checks", STEP_INSPECTING, COLUMNS("node", "name", "status", "message"), fill_checks},
    {"transitions", STEP_INSPECTING,
     COLUMNS("actor", "node", "time", "label", "note", "ok", "error"), fill_transitions},
    {"notices", STEP_EMITTING, COLUMNS("message"), fill_notices},
    {"findings", STEP_EMITTING, COLUMNS("rule", "severity", "node", "message", "advice"),
     fill_findings},
};

const struct fact_table *fact_table_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (string_equal(tables[i].name, name))
            return &tables[i];
    return NULL;
}
