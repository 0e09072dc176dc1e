/* A link that is narrower than the policy expects or, under load, than it can be. */
#include "facts/telemetry.h"
#include "rules/boards.h"
#include "rules/rule.h"

/* An idle GPU may narrow its link to save power. */
static bool is_busy(const struct device *gpu)
{
    const struct reading load = device_number(gpu, ATTR_UTILIZATION),
                         idle = device_number(gpu, ATTR_CLOCKS_IDLE);
    return load.known ? load.value >= IDLE_PERCENT : idle.known && idle.value == 0;
}

static bool may_be_narrowed(const struct node *node)
{
    const size_t sample = summary_sample_size(&node->summary, &node->gpus,
                                              observation_bit(ATTR_PCIE_WIDTH) |
                                                  observation_bit(ATTR_PCIE_WIDTH_MAX));

    return sample > 1 ||
           (sample && device_number(node->gpus.items[0], ATTR_PCIE_WIDTH).value <
                          device_number(node->gpus.items[0], ATTR_PCIE_WIDTH_MAX).value);
}

void rule_pcie_width(struct inspection *inspection)
{
    const struct reading expected = inspection->expected.pcie_width;
    bool any_known = false;

    if (!expected.known && !may_be_narrowed(inspection->node))
        return;
    for (size_t i = 0; i < inspection->node->gpus.count; i++) {
        const struct device *gpu = inspection->node->gpus.items[i];
        const struct observation *width = observed_at(&gpu->observed, ATTR_PCIE_WIDTH);
        any_known = any_known || width || (expected.known && gpu_is_on_c2c(gpu));
        if (!width)
            continue;
        const struct reading full =
            expected.known ? expected : device_number(gpu, ATTR_PCIE_WIDTH_MAX);
        if (width->number < full.value && (expected.known || is_busy(gpu)) && !gpu_is_on_c2c(gpu))
            inspection_cite(
                inspection, gpu, width->origin,
                buffer_format(&inspection->summary, "x%.0f of x%.0f", width->number, full.value));
    }
    inspection_raise_cited(
        inspection,
        (struct alert){.severity = GPUREPORT_WARN,
                       .area = AREA_PCIE,
                       .summary = expected.known
                                      ? "the PCIe link is narrower than the policy expects"
                                      : "the PCIe link is narrowed under load"});
    if (expected.known && !any_known && inspection_may_have_gpus(inspection))
        inspection_doubt(inspection, "width of the PCIe link");
}
