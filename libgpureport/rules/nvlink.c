/* NVLinks that are down, and a fabric manager that is not running where the GPUs need one. */
#include "facts/faults.h"
#include "rules/boards.h"
#include "rules/rule.h"

/* A board with more has NVSwitches. */
#define DIRECTLY_LINKED_GPUS_MAX 4

/* A card with no bridge has all its links down, and so has a module that is in MIG mode. */
static bool may_be_unlinked(const struct device *gpu)
{
    /* Only a matrix of GPUs on switches gives a total and no name. */
    const bool is_wired = device_text(gpu, ATTR_NAME)
                              ? gpu_is_sxm(gpu)
                              : device_number(gpu, ATTR_NVLINKS_TOTAL).known;

    return !is_wired || text_is(text_of(device_text(gpu, ATTR_MIG_MODE)), "Enabled");
}

/* Modules of one board have equally many, so the list was cut. One alone may have been asked. */
static void doubt_short_lists(struct inspection *inspection)
{
    const device_vector *gpus = &inspection->node->gpus;
    size_t listing = 0;
    double most = 0;

    for (size_t i = 0; i < gpus->count; i++) {
        const double total = device_number(gpus->items[i], ATTR_NVLINKS_TOTAL).value;
        listing += total > 0;
        most = fmax(most, total);
    }
    for (size_t i = 0; listing > 1 && i < gpus->count; i++) {
        const struct device *gpu = gpus->items[i];
        if (device_number(gpu, ATTR_NVLINKS_TOTAL).value >= most)
            continue;
        const struct reading active = device_number(gpu, ATTR_NVLINKS_ACTIVE);
        const struct observation *name = observed_at(&gpu->observed, ATTR_NAME);
        if (name && !may_be_unlinked(gpu) && !(active.known && active.value == 0))
            inspection_cite(inspection, gpu, name->origin, "");
    }
    inspection_raise_cited(
        inspection,
        (struct alert){.severity = GPUREPORT_UNKNOWN,
                       .area = AREA_NVLINK,
                       .summary = "fewer NVLinks are listed than for its other GPUs",
                       .advice = "Run 'nvidia-smi nvlink -s' there, and keep its whole output."});
}

void rule_nvlink(struct inspection *inspection)
{
    if (!node_may_have_links_down(inspection->node, &inspection->node->gpus))
        return;
    doubt_short_lists(inspection);
    for (size_t i = 0; i < inspection->node->gpus.count; i++) {
        const struct device *gpu = inspection->node->gpus.items[i];
        const struct observation *active = observed_at(&gpu->observed, ATTR_NVLINKS_ACTIVE);
        const double down = gpu_links_down(gpu);

        if (active && active->number == 0 && !may_be_unlinked(gpu))
            inspection_cite(inspection, gpu, active->origin, "all links");
        else if (active && down > 0)
            inspection_cite(inspection, gpu, active->origin,
                            buffer_format(&inspection->summary, "%.0f of %.0f links", down,
                                          active->number + down));
    }
    inspection_raise_cited(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                      .area = AREA_NVLINK,
                                                      .summary = "NVLinks are down"});
}

/*
 * One image for a whole fleet has the service on nodes with no NVSwitch too. A rack of GB200 runs
 * it on the switches, and a virtual machine's GPUs may join the fabric through their host's.
 */
static enum gpureport_status judge_fabric_manager(const struct node *node, struct text state)
{
    const bool has_failed = text_is(state, "failed");
    const bool lacks_switches = text_is(state, "found no NVSwitch");
    size_t named = 0, modules = 0, joined = 0;

    if (!has_failed && !lacks_switches && !text_is(state, "inactive"))
        return GPUREPORT_OK;
    for (size_t i = 0; i < node->gpus.count; i++) {
        const struct device *gpu = node->gpus.items[i];
        named += gpu_model(gpu).size && !gpu->from_lspci;
        modules += gpu_is_sxm(gpu) && !gpu_is_on_c2c(gpu);
        joined += text_is(text_of(device_text(gpu, ATTR_FABRIC_STATUS)), "Success");
    }
    if ((named && !modules) || (joined && !has_failed) || (node->bus_scanned && !node->gpus.count))
        return GPUREPORT_OK;
    if (has_failed || modules > DIRECTLY_LINKED_GPUS_MAX)
        return GPUREPORT_FAIL;
    return lacks_switches ? GPUREPORT_OK : GPUREPORT_WARN;
}

void rule_fabric(struct inspection *inspection)
{
    const struct node *node = inspection->node;
    const struct observation *manager = observed_at(&node->observed, ATTR_FABRIC_MANAGER);
    const enum gpureport_status severity =
        manager ? judge_fabric_manager(node, text_of(manager->text)) : GPUREPORT_OK;

    if (severity != GPUREPORT_OK)
        inspection_raise(inspection, (struct alert){.severity = severity,
                                                    .area = AREA_FABRIC,
                                                    .summary = "the fabric manager is not running",
                                                    .detail = manager->text,
                                                    FROM(NULL, manager->origin)});
}
