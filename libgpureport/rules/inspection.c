/* What a rule raises its alerts with. */
#include "rules/rule.h"

void inspection_raise(struct inspection *inspection, struct alert alert)
{
    if (!alert.rule)
        alert.rule = inspection->rule;
    if (!alert.advice)
        alert.advice = rule_at(rule_rank(alert.rule))->description.advice;
    if (inspection->node)
        alert.node = inspection->node->name;
    rows_add(inspection->rules, &alert);
}

void inspection_cite(struct inspection *inspection, const struct device *device,
                     struct origin origin, const char *reading)
{
    struct buffer *detail = &inspection->detail;
    if (inspection->evidence.count)
        buffer_add_string(detail, "; ");
    else
        buffer_clear(detail);
    device_write_name(detail, device);
    if (*reading)
        buffer_printf(detail, ": %s", reading);
    VECTOR_PUSH(inspection->scratch, &inspection->evidence, ((struct evidence){device, origin}));
}

void inspection_raise_cited(struct inspection *inspection, struct alert alert)
{
    alert.evidence = inspection->evidence.items;
    alert.extent = (double)(alert.evidence_count = inspection->evidence.count);
    alert.detail = inspection->detail.size ? buffer_string(&inspection->detail) : NULL;
    inspection->evidence.count = 0;
    if (alert.evidence_count)
        inspection_raise(inspection, alert);
}

void inspection_raise_setting(struct inspection *inspection, const struct node *node,
                              struct alert alert)
{
    const size_t count = inspection->evidence.count;
    const struct device *first = count ? inspection->evidence.items[0].device : NULL;
    const bool is_whole_node = !first || (!first->port && count == node->gpus.count);

    if (is_whole_node)
        buffer_clear(&inspection->detail);
    alert.node = node->name;
    inspection_raise_cited(inspection, alert);
}

void inspection_doubt(struct inspection *inspection, const char *what)
{
    if (inspection->node->problem.severity) /* it has its finding */
        return;
    inspection_raise(
        inspection,
        (struct alert){
            .severity = GPUREPORT_UNKNOWN,
            .summary = buffer_format(&inspection->summary, "the log does not show the %s", what),
            .advice = "Probe with 'gpureport collect', or expect less in the policy."});
}

bool inspection_may_have_gpus(const struct inspection *inspection)
{
    const struct node *node = inspection->node;

    return (node->gpus.count || !node->probed) && !expectation_is_no_gpus(&inspection->expected);
}
