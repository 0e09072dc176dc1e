/* Warns of each option that can have had no effect on the report. */
#include "base/options.h"
#include "facts/coverage.h"
#include "facts/telemetry.h"
#include "report/report.h"
#include "report/runs/runs.h"
#include "sections/builtin.h"

static bool has_format(const gpureport *report, const char *part)
{
    for (size_t i = 0; i < report->facts.sources.entries.count; i++) {
        const struct input *input = report->facts.sources.entries.items[i].value;
        if (text_has(text_of(input->format), part))
            return true;
    }
    return false;
}

/* History reads its runs into reports of their own. */
static bool has_log_table(const gpureport *report)
{
    return report->runs->inputs_are_runs || report->has_log_table;
}

static bool has_sessions(const gpureport *report)
{
    return has_log_table(report) || has_format(report, "engine-csv");
}

static bool has_dates(const gpureport *report)
{
    return has_sessions(report) || report->facts.telemetry->ledgers.entries.count;
}

/* To compare runs, the command names the node itself. */
static bool has_named_node(const gpureport *report)
{
    return report->runs->inputs_are_runs || section_is_named(report, "changes") ||
           map_get(&report->facts.nodes_by_name, text_of(option_text(&report->context, "node")));
}

static bool may_have_timed_events(const gpureport *report)
{
    const struct facts *facts = &report->facts;

    for (size_t i = 0; !facts->has_untimed_events && i < facts->nodes.count; i++)
        if (facts->nodes.items[i]->collected_s ||
            node_area_state(facts->nodes.items[i], AREA_KERNEL_LOG) != AREA_IS_ABSENT)
            return true;
    return facts->has_timed_events || report->runs->history;
}

#define OF_SESSIONS(key)                                                                           \
    {                                                                                              \
        key, has_sessions, "no input is a log table or its export"                                 \
    }
#define OF_LOG_TABLE(key)                                                                          \
    {                                                                                              \
        key, has_log_table, "no input is a log table"                                              \
    }

static const struct {
    const char *key;
    bool (*has_effect)(const gpureport *report);
    const char *why_not;
} needs[] = {
    {"node", has_named_node, "the input names its nodes itself"},
    {"date-order", has_dates, "no input is a spreadsheet with dates"},
    {"since", may_have_timed_events, "the input has no event with a time"},
    {"until", may_have_timed_events, "the input has no event with a time"},
    OF_SESSIONS("session"),
    OF_LOG_TABLE("run"),
    OF_LOG_TABLE("workflow-name"),
    OF_LOG_TABLE("at"),
    OF_LOG_TABLE("allow-running"),
    OF_LOG_TABLE("schema"),
    OF_LOG_TABLE("sessions-table"),
    OF_LOG_TABLE("logs-table"),
    OF_LOG_TABLE("results-table"),
    OF_LOG_TABLE("connect-timeout"),
    OF_LOG_TABLE("statement-timeout"),
};

/* A long section is emitted only once a format shows it. */
static bool is_shown(const gpureport *report, struct text name)
{
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct listed_section *listed = &report->listed.items[i];
        if (text_is(name, listed->section->definition.name) &&
            (listed->named || listed->has_data ||
             (!listed->group && report->facts.telemetry->nodes.count)))
            return true;
    }
    return false;
}

/* One flag can set the options of several sections, and these two reach the inventory too. */
static bool reaches_a_section(const gpureport *report, struct text option, const char *value)
{
    const struct map *options = &report->context.options;

    if ((text_is(option, "pools") || text_is(option, "end")) && is_shown(report, TEXT("inventory")))
        return true;
    for (size_t i = 0; i < options->entries.count; i++) {
        struct text section, other;
        if (text_split(options->entries.items[i].key, ".", &section, &other) &&
            text_equal(other, option) && string_equal(options->entries.items[i].value, value) &&
            is_shown(report, section))
            return true;
    }
    return false;
}

static void warn_of_section_options(gpureport *report)
{
    struct context *context = &report->context;
    struct arena scratch = {.parent = &context->arena};
    struct map told = {0};

    for (size_t i = 0; i < context->options.entries.count; i++) {
        const struct map_entry *entry = &context->options.entries.items[i];
        struct text name, option;
        const struct section *section =
            text_split(entry->key, ".", &name, &option) ? report_find_section(report, name) : NULL;
        /* One that reads lines or facts can raise findings without being shown. */
        if (!section || section->definition.feed || section->definition.inspect ||
            reaches_a_section(report, option, entry->value) || map_get(&told, option))
            continue;
        map_ensure(&scratch, &told, option, 1);
        context_warn(context, (struct place){0}, "%s has no effect: the report has no %.*s section",
                     text_is(name, "json-state")
                         ? "--json-state"
                         : arena_printf(&scratch, "--%.*s", TEXT_ARGS(option)),
                     TEXT_ARGS(name));
    }
    arena_free(&scratch);
}

void report_warn_of_unused_options(gpureport *report)
{
    struct context *context = &report->context;
    const struct facts *facts = &report->facts;

    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (option_text(context, needs[i].key) && !needs[i].has_effect(report))
            context_warn(context, (struct place){0}, "--%s has no effect: %s", needs[i].key,
                         needs[i].why_not);
    if ((facts->range.has_since || facts->range.has_until) && facts->has_timed_events &&
        facts->has_untimed_events)
        context_warn(context, (struct place){0},
                     "some events have no time, and are kept whatever --since and --until say");
    warn_of_section_options(report);
}
