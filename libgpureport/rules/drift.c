/* Settings that differ from the policy or, where that is silent, from the node's peers. */
#include "rules/policy/version.h"
#include "rules/rule.h"

static const struct drift drifts[] = {
    {ATTR_DRIVER, "driver-drift", "driver ", "driver version"},
    {ATTR_CUDA_TOOLKIT, "toolkit-drift", "", "installed toolkit"},
    {ATTR_DRIVER_CUDA, "toolkit-drift", "a driver for ", NULL},
};

const struct drift *drift_at(size_t index)
{
    return index < COUNT_OF(drifts) ? &drifts[index] : NULL;
}

const string_vector *drift_ranges(const struct drift *drift, const struct expectation *expected)
{
    return drift->attribute == ATTR_DRIVER ? &expected->drivers : &expected->toolkits;
}

/* CUDA's row serves ROCm too, and a banner counts only where no toolkit is installed. */
const struct observation *drift_observed(const struct drift *drift, const struct device *gpu)
{
    if (attributes[drift->attribute].subject == SUBJECT_GPU)
        return observed_at(&gpu->observed, drift->attribute);
    const struct observation *toolkit = gpu_toolkit(gpu);
    return toolkit && (toolkit->attribute == ATTR_DRIVER_CUDA) ==
                          (drift->attribute == ATTR_DRIVER_CUDA)
               ? toolkit
               : NULL;
}

struct text setting_of(const struct observation *observation)
{
    const struct text text = text_of(observation->text);
    return observation->attribute == ATTR_DRIVER ? text : version_of_toolkit(text);
}

static void raise_drift(struct inspection *inspection, const struct observation *setting,
                        const char *model)
{
    inspection_raise(inspection, (struct alert){.severity = GPUREPORT_WARN,
                                                .summary = buffer_string(&inspection->summary),
                                                .detail = model,
                                                .topic = "",
                                                FROM(NULL, setting->origin)});
}

static bool any_range_holds(const string_vector *ranges, const char *version)
{
    for (size_t i = 0; i < ranges->count; i++)
        if (version_range_holds(text_of(ranges->items[i]), text_of(version)))
            return true;
    return false;
}

static void compare_with_policy(struct inspection *inspection, const struct drift *drift,
                                const string_vector *ranges)
{
    const device_vector *gpus = &inspection->node->gpus;
    const char *model = NULL;
    for (size_t i = 0; i < gpus->count; i++)
        if (gpu_is_of_model(gpus->items[i], inspection->expected.model))
            model = inspection->expected.model;

    bool checked = false;
    for (size_t i = 0; i < gpus->count; i++) {
        const struct observation *setting = drift_observed(drift, gpus->items[i]);
        if (!setting || !gpu_is_of_model(gpus->items[i], model))
            continue;
        checked = true;
        if (any_range_holds(ranges, setting->text))
            continue;
        buffer_format(&inspection->summary, "%s%s, where the policy expects ", drift->prefix,
                      setting->text);
        for (size_t j = 0; j < ranges->count; j++)
            buffer_printf(&inspection->summary, "%s%s", j ? " or " : "", ranges->items[j]);
        raise_drift(inspection, setting, NULL);
        return;
    }
    if (!checked && inspection_may_have_gpus(inspection))
        inspection_doubt(inspection, drift->noun);
}

static void compare_with_peers(struct inspection *inspection, const struct drift *drift,
                               const struct node_model *model)
{
    const struct observation *setting = drift_observed(drift, model->gpu);
    const char *usual = model->peers->usual[drift->attribute];
    if (!setting || !usual || text_is(setting_of(setting), usual))
        return;
    buffer_format(&inspection->summary, "%s%.*s, where most such nodes have %s", drift->prefix,
                  TEXT_ARGS(setting_of(setting)), usual);
    raise_drift(inspection, setting, device_text(model->gpu, ATTR_NAME));
}

void inspect_drift(struct inspection *inspection)
{
    for (const struct drift *drift = drifts; drift < drifts + COUNT_OF(drifts); drift++) {
        const string_vector *ranges = drift_ranges(drift, &inspection->expected);
        inspection->rule = drift->rule;
        if (ranges->count && drift->noun)
            compare_with_policy(inspection, drift, ranges);
        for (size_t i = 0; !ranges->count && i < inspection->models.count; i++)
            compare_with_peers(inspection, drift, &inspection->models.items[i]);
    }
}
