/* What a plugin adds to the model: its rules and findings, its attributes and observations. */
#include "facts/assessment.h"
#include "parse/dispatch.h"
#include "report/report.h"
#include "rules/rule.h"

/* `count` if it is not there. */
static size_t place_among(const char *const *names, size_t count, const char *name)
{
    size_t at = 0;
    while (at < count && !string_equal(names[at], name))
        at++;
    return at;
}

static struct origin present_origin(const gpureport *report)
{
    return report->step == STEP_FEEDING ? dispatch_origin(report->dispatch) : (struct origin){0};
}

static int add_rule(gpureport *report, const struct gpureport_rule *given)
{
    struct context *context = &report->context;
    struct arena *arena = &context->arena;
    struct gpureport_rule rule;

    if (report_copy_struct(report, "gpureport_rule", &rule, sizeof rule, given))
        return context->error;
    enum action action = rule.action ? ACTION_RECONFIGURE : ACTION_INSPECT;
    while (rule.action && action < ACTION_COUNT && !string_equal(action_name(action), rule.action))
        action++;
    if (!report_is_name(rule.name) || !rule.summary || action == ACTION_COUNT)
        return context_fail(context, -EINVAL,
                            "a rule needs a name of lower-case letters, digits and '-', a summary, "
                            "and no action or one that mends a node");
    if (rule_at(rule_rank(rule.name)) || plugin_rule_named(&report->plugin_rules, rule.name))
        return context_fail(context, -EINVAL, "there is already a rule named %s", rule.name);
    const struct rule kept = {{arena_string(arena, rule.name), "plugin",
                               arena_string(arena, rule.summary), arena_string(arena, rule.advice)},
                              .action = action};
    VECTOR_PUSH(arena, &report->plugin_rules.declared, kept);
    report->author->declares_rules = true;
    return context_status(context);
}

int gpureport_add_rule(gpureport *report, const struct gpureport_rule *rule)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        add_rule(report, rule);
    return report_leave(report);
}

static int raise_finding(gpureport *report, const struct gpureport_finding *given)
{
    struct context *context = &report->context;
    struct gpureport_finding finding;

    if (report_copy_struct(report, "gpureport_finding", &finding, sizeof finding, given))
        return context->error;
    if (!finding.rule || !finding.rule[0] || !finding.message ||
        (finding.severity != GPUREPORT_WARN && finding.severity != GPUREPORT_FAIL))
        return context_fail(
            context, -EINVAL,
            "a finding needs a rule, a message, and GPUREPORT_WARN or GPUREPORT_FAIL");
    const struct rule *rule = plugin_rule_named(&report->plugin_rules, finding.rule);
    if (!rule && report->plugin_rules.declared.count && !report->plugin_rules.has_undeclared &&
        !rule_at(rule_rank(finding.rule)))
        return context_fail(context, -EINVAL,
                            "the rule '%s' was raised, but not declared with gpureport_add_rule()",
                            finding.rule);
    rows_add(report->rules,
             &(struct alert){.rule = finding.rule,
                             .severity = (enum gpureport_status)finding.severity,
                             .node = finding.node,
                             .summary = finding.message,
                             .advice = finding.advice || !rule ? finding.advice
                                                               : rule->description.advice,
                             .action = rule ? rule->action : ACTION_NONE,
                             FROM(NULL, present_origin(report))});
    return 0;
}

int gpureport_raise(gpureport *report, const struct gpureport_finding *finding)
{
    if (report_enter(report, __func__, STEP_FEEDING, STEP_INSPECTING) == 0)
        raise_finding(report, finding);
    return report_leave(report);
}

static int add_attribute(gpureport *report, const struct gpureport_attribute *given)
{
    enum { SUBJECTS = SUBJECT_NODE + 1, TYPES = TYPE_FLAG + 1 };
    const uint64_t either = GPUREPORT_BAD_LOW | GPUREPORT_BAD_HIGH;
    struct context *context = &report->context;
    struct gpureport_attribute wanted;

    if (report_copy_struct(report, "gpureport_attribute", &wanted, sizeof wanted, given))
        return context->error;
    const size_t subject = place_among(subject_kind_names, SUBJECTS, wanted.subject);
    const size_t type = place_among(value_type_names, TYPES, wanted.type);
    const uint64_t bad = wanted.traits & either;
    if (!wanted.summary || subject == SUBJECTS || type == TYPES)
        return context_fail(context, -EINVAL,
                            "an attribute needs a summary, the subject node, gpu or port, and the "
                            "type text, number or flag");
    if (wanted.traits &
        ~(type == TYPE_NUMBER ? GPUREPORT_AGREED | either | GPUREPORT_COUNTER : GPUREPORT_AGREED))
        return context_fail(context, -EINVAL, "an attribute has a trait that its type cannot have");
    facts_declare_attribute(
        &report->facts,
        (struct attribute){.key = wanted.name,
                           .subject = (enum subject_kind)subject,
                           .type = (enum value_type)type,
                           .unit = wanted.unit,
                           .area = AREA_CHECKS,
                           .traits = (wanted.traits & GPUREPORT_AGREED ? AGREED : 0) |
                                     (wanted.traits & GPUREPORT_COUNTER ? COUNTER : 0) |
                                     (bad ? COMPARED : 0),
                           .meaning = wanted.summary,
                           .bad = bad == GPUREPORT_BAD_LOW    ? BAD_LOW
                                  : bad == GPUREPORT_BAD_HIGH ? BAD_HIGH
                                                              : BAD_EITHER});
    report->author->declares_attributes = true;
    report->plugin_attributes = report->facts.declared_attributes.count;
    return context_status(context);
}

int gpureport_add_attribute(gpureport *report, const struct gpureport_attribute *attribute)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        add_attribute(report, attribute);
    return report_leave(report);
}

/* NULL where `inspect` names a node or a GPU that the log does not have, or on a failure. */
static struct observations *observations_of(gpureport *report, enum subject_kind kind,
                                            const struct gpureport_observation *stated)
{
    struct facts *facts = &report->facts;
    const bool is_merged = report->step != STEP_FEEDING;
    struct text subject = text_of(stated->subject);
    int64_t index = 0;

    if (kind == SUBJECT_GPU ? !text_skip(&subject, "gpu") || !number_parse_int(subject, &index) ||
                                  index < 0 || index > UINT32_MAX
                            : (kind == SUBJECT_NODE) != !subject.size) {
        context_fail(facts->context, -EINVAL, "'%s' is no subject for %s, an attribute of a %s",
                     stated->subject ? stated->subject : "", stated->attribute,
                     subject_kind_names[kind]);
        return NULL;
    }
    struct node *node = is_merged ? facts_find_node(facts, text_of(stated->node))
                                  : facts_node(facts, text_of(stated->node));
    if (!node || kind == SUBJECT_NODE)
        return node ? &node->observed : NULL;
    struct device *device = kind == SUBJECT_PORT ? node_port(facts, node, subject)
                            : is_merged          ? node_gpu_at(node, (uint32_t)index)
                                                 : node_named_gpu(facts, node, (uint32_t)index);
    return device ? &device->observed : NULL;
}

static int state_observation(gpureport *report, const struct gpureport_observation *given)
{
    struct context *context = &report->context;
    struct gpureport_observation stated;

    if (report_copy_struct(report, "gpureport_observation", &stated, sizeof stated, given))
        return context->error;
    const enum attribute_id id = facts_find_attribute(&report->facts, text_of(stated.attribute));
    if (id < ATTR_COUNT || !stated.node || !stated.node[0])
        return context_fail(context, -EINVAL,
                            "an observation needs a node, and an attribute that was added; "
                            "'%s' was not",
                            stated.attribute ? stated.attribute : "");
    const struct attribute *attribute = facts_attribute(&report->facts, id);
    if (attribute->type == TYPE_TEXT ? !stated.text : !isfinite(stated.number))
        return 0;

    struct observation observation = {.origin = present_origin(report), .attribute = id};
    if (attribute->type == TYPE_TEXT)
        observation.text = context_intern(context, text_of(stated.text));
    else
        observation.number = attribute->type == TYPE_FLAG ? stated.number != 0 : stated.number;
    struct observations *observed = observations_of(report, attribute->subject, &stated);
    if (observed && !context_status(context)) {
        if (report->step != STEP_FEEDING) /* it has no place by which to be the later one */
            observations_forget(observed, id);
        observe(&context->arena, observed, observation);
        report->observations_stated++;
    }
    return context_status(context);
}

int gpureport_observe(gpureport *report, const struct gpureport_observation *observation)
{
    if (report_enter(report, __func__, STEP_FEEDING, STEP_INSPECTING) == 0)
        state_observation(report, observation);
    return report_leave(report);
}
