/* Nothing is resolved by a run that did not check it: what a newer run must hold of a symptom. */
#include "facts/changes.h"
#include "facts/coverage.h"
#include "facts/faults.h"
#include "facts/settings.h"

struct proof {
    const struct facts *older, *newer;
    const struct node *old, *new;
    enum area area;
    size_t needed, given; /* of what was read on the lines of the evidence */
};

static void need(struct proof *proof, bool is_given)
{
    proof->needed++;
    proof->given += is_given;
}

static void need_values(struct proof *proof, const struct observations *before,
                        const struct observations *after, struct origin origin)
{
    for (uint32_t i = 0; i < before->count; i++) {
        const struct observation *old = &before->items[i];
        const struct attribute *attribute = facts_attribute(proof->older, old->attribute);
        if (origin_is_same_line(old->origin, origin) && attribute->area == proof->area &&
            fault_of(old))
            need(proof, after && observed_at(after, facts_find_attribute(proof->newer,
                                                                         text_of(attribute->key))));
    }
}

static void need_line(struct proof *proof, const struct evidence *evidence)
{
    const struct facts *older = proof->older;

    for (size_t i = facts_first_check(older, proof->old);
         i < older->checks.count && older->checks.items[i].node == proof->old; i++)
        if (origin_is_same_line(older->checks.items[i].origin, evidence->origin))
            need(proof, facts_ran_check(proof->newer, proof->new, older->checks.items[i].name));
    for (size_t i = 0; i < proof->old->measurements.count; i++)
        if (origin_is_same_line(proof->old->measurements.items[i]->origin, evidence->origin))
            need(proof, node_shows_value(proof->newer, proof->new,
                                         proof->old->measurements.items[i]->name));
    need_values(proof, &proof->old->observed, &proof->new->observed, evidence->origin);
    if (!evidence->device)
        return;
    const struct device *device = changes_counterpart(proof->new, evidence->device);
    need_values(proof, &evidence->device->observed, device ? &device->observed : NULL,
                evidence->origin);
    proof->needed += !device && proof->area != AREA_KERNEL_LOG;
}

static bool shows_toolkit(const struct node *node)
{
    return node->gpus.count && gpu_toolkit(node->gpus.items[0]);
}

static bool has_gpus_back(const struct proof *proof, const struct symptom *symptom)
{
    const struct reading count = changes_gpu_count(proof->new);
    return count.known && count.value >= (double)proof->old->gpus.count + symptom->extent;
}

/* For a line that no parser read, the best sign is that the run shows all that the older one did.
 */
static bool shows_as_much(const struct proof *proof)
{
    const unsigned lacking = proof->old->checked_areas & ~(unsigned)proof->new->checked_areas;
    return !(lacking & ~(proof->old->events.count ? 1U << AREA_KERNEL_LOG : 0));
}

bool changes_checked_again(const struct facts *older, const struct facts *newer,
                           const struct finding *finding, const struct symptom *symptom)
{
    struct proof proof = {older, newer, facts_find_node(older, text_of(symptom->node)),
                          facts_find_node(newer, text_of(symptom->node)), .area = symptom->area};
    const struct text rule = text_of(finding->rule);

    if (!symptom->node)
        return text_is(rule, "step-failed") ? newer->actors.count > 0 : newer->run.gaps.count == 0;
    if (!proof.new || !proof.new->answered ||
        (proof.new->problem.severity &&proof.new->problem.kind != PROBLEM_PROBE))
        return false;
    if (!proof.old || text_is(rule, "unreachable"))
        return true;
    if (proof.new->problem.severity || node_unread(proof.new, proof.area) ||
        (node_time(proof.new) && node_time(proof.new) < node_time(proof.old)))
        return false;
    if (text_is(rule, "gpu-missing"))
        return has_gpus_back(&proof, symptom);
    if (text_is(rule, "step-failed"))
        return newer->actors.count > 0;
    if (text_is(rule, "probe-failed"))
        return proof.new->probed || !proof.old->probed;
    if (text_is(rule, "test-failed") && test_tool_of(symptom->summary))
        return facts_ran_test(newer, proof.new, test_tool_of(symptom->summary));
    if (text_is(rule, "toolkit-drift"))
        return shows_toolkit(proof.new);
    if (text_is(rule, "driver-drift"))
        return node_shows_value(newer, proof.new, "driver");
    if (text_is(rule, "config-drift") || text_is(rule, "outlier"))
        return node_shows_value(newer, proof.new, symptom->topic);
    for (size_t i = 0; i < symptom->evidence_count; i++)
        need_line(&proof, &symptom->evidence[i]);
    if (proof.needed)
        return proof.given == proof.needed;
    return proof.area == AREA_GPUS ? shows_as_much(&proof)
                                   : node_area_state(proof.new, proof.area) == AREA_IS_CHECKED;
}
