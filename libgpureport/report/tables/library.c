/* The tables that describe the library and this handle, and so can be read at any step. */
#include "base/options.h"
#include "facts/telemetry/window.h"
#include "render/render.h"
#include "report/tables/table.h"
#include "rules/rule.h"

static void list_warnings(struct fact_view *view)
{
    for (size_t i = 0; i < view->report->context.warnings.count; i++)
        fact_add(view, &view->report->context.warnings.items[i], NULL);
}

static void read_warning(struct fact_view *view, struct fact_item item)
{
    const struct warning *warning = item.it;
    fact_text(view, "source", warning->place.source);
    if (warning->place.line)
        fact_number(view, "line", (double)warning->place.line);
    fact_text(view, "message", warning->message);
}

static void list_sections(struct fact_view *view)
{
    for (size_t i = 0; i < view->report->sections.count; i++)
        fact_add(view, &view->report->sections.items[i]->definition, NULL);
}

static void read_section(struct fact_view *view, struct fact_item item)
{
    const struct gpureport_section *section = item.it;
    string_vector options = {.items = (const char **)section->options};
    while (options.items && options.items[options.count])
        options.count++;
    fact_text(view, "name", section->name);
    fact_text(view, "title", section->title);
    fact_number(view, "order", section->order);
    fact_text(view, "summary", section->summary);
    fact_list(view, "options", &options, false);
}

static void list_formats(struct fact_view *view)
{
    for (size_t i = 0; renderer_at(i); i++)
        fact_add(view, renderer_at(i), NULL);
}

static void read_format(struct fact_view *view, struct fact_item item)
{
    const struct renderer *renderer = item.it;
    fact_text(view, "name", renderer->name);
    fact_text(view, "extension", renderer->extension);
    fact_text(view, "summary", renderer->summary);
}

static void list_rules(struct fact_view *view)
{
    for (size_t i = 0; rules_describe(i); i++)
        fact_add(view, rules_describe(i), NULL);
    for (size_t i = 0; i < view->report->plugin_rules.declared.count; i++)
        fact_add(view, &view->report->plugin_rules.declared.items[i].description, NULL);
}

static void read_rule(struct fact_view *view, struct fact_item item)
{
    const struct rule_description *rule = item.it;
    fact_text(view, "name", rule->name);
    fact_text(view, "severity", rule->severity);
    fact_text(view, "summary", rule->summary);
    fact_text(view, "advice", rule->advice);
}

static void list_attributes(struct fact_view *view)
{
    for (enum attribute_id id = ATTR_NONE + 1; id < facts_attribute_count(view->facts); id++)
        fact_add(view, facts_attribute(view->facts, id), NULL);
}

static void read_attribute(struct fact_view *view, struct fact_item item)
{
    const struct attribute *attribute = item.it;
    fact_text(view, "name", attribute->key);
    fact_text(view, "subject", subject_kind_names[attribute->subject]);
    fact_text(view, "type", value_type_names[attribute->type]);
    fact_text(view, "unit", attribute->unit);
    fact_text(view, "area", area_names[attribute->area]);
    fact_text(view, "summary", attribute->meaning);
}

static void list_one(struct fact_view *view)
{
    fact_add(view, NULL, NULL);
}

/* It can be asked before the sections have been listed. By default they are all there. */
static bool is_over_time(const gpureport *report)
{
    struct text names = text_of(option_text(&report->context, "sections")), name;
    bool found = !names.data;
    while (text_next(&names, ',', &name)) {
        const struct section *section =
            report_find_section(report, text_trim(text_head(name, text_find_byte(name, ':'))));
        found |= section && section->definition.flags & GPUREPORT_SECTION_OVER_TIME;
    }
    return found;
}

/* For whoever asks Prometheus, which the library never does. */
static void read_query(struct fact_view *view, struct fact_item item)
{
    (void)item;
    struct context *context = &view->report->context;
    const struct window window = window_read(context);
    fact_number(view, "start", window.start_s ? (double)window.start_s : (double)NAN);
    fact_number(view, "end", window.end_s ? (double)window.end_s : (double)NAN);
    fact_number(view, "window", window.start_s ? (double)NAN : (double)window.span_s);
    fact_number(view, "step", option_seconds(context, "prometheus-step", WINDOW_LONGEST_S, NAN));
    fact_number(view, "windows", window.is_compared ? 2 : 1);
    fact_number(view, "over_time", is_over_time(view->report));
    fact_number(view, "timeout", option_seconds(context, "prometheus-timeout", 86400, NAN));
}

const struct fact_table library_tables[] = {
    {"warnings", STEP_CONFIGURING, COLUMNS("source", "line", "message"), list_warnings,
     .read = read_warning},
    {"sections", STEP_CONFIGURING, COLUMNS("name", "title", "order", "summary", "options"),
     list_sections, .read = read_section},
    {"formats", STEP_CONFIGURING, COLUMNS("name", "extension", "summary"), list_formats,
     .read = read_format},
    {"rules", STEP_CONFIGURING, COLUMNS("name", "severity", "summary", "advice"), list_rules,
     .read = read_rule},
    {"attributes", STEP_CONFIGURING, COLUMNS("name", "subject", "type", "unit", "area", "summary"),
     list_attributes, .read = read_attribute},
    {"prometheus-query", STEP_CONFIGURING,
     COLUMNS("start", "end", "window", "step", "timeout", "over_time", "windows"), list_one,
     .read = read_query},
    {0},
};
