/* Which GPUs a node should have, by the policy, by lspci, by Slurm or by its peers. */
#include "facts/changes.h"
#include "facts/counts.h"
#include "rules/rule.h"

/* So many alike make a lone smaller machine worth a look. */
#define CONVINCING_PEERS 3

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* A node's GPUs, by whether they are of the policy's model. With none given, all are. */
struct model_count {
    size_t matching, unsure;
    const struct device *other;
};

static struct model_count count_model(const struct inspection *inspection)
{
    struct model_count count = {0};
    const device_vector *gpus = node_counted_gpus(inspection->node);

    for (size_t i = 0; i < gpus->count; i++) {
        const struct device *gpu = gpus->items[i];
        if (!gpu_is_counted(gpu))
            continue;
        if (gpu_is_of_model(gpu, inspection->expected.model))
            count.matching++;
        /* lspci has names of its own, and AMD's exporter may give a part number. */
        else if (gpu->from_lspci || !gpu_model(gpu).size ||
                 (!gpu->probed && gpu->vendor != VENDOR_NVIDIA))
            count.unsure++;
        else if (!count.other)
            count.other = gpu;
    }
    return count;
}

static bool has_wrong_model(struct model_count count)
{
    return count.other && !count.matching;
}

/* Where the node's list of GPUs starts. */
static struct origin list_origin(const struct node *node)
{
    const device_vector *gpus = node_counted_gpus(node);
    const struct observations *first = gpus->count ? &gpus->items[0]->observed : NULL;
    return first && first->count ? first->items->origin : (struct origin){0};
}

static void raise_shortfall(struct inspection *inspection, enum gpureport_status severity,
                            size_t found, size_t wanted, const char *authority, const char *model)
{
    buffer_format(&inspection->summary, "%zu GPU%s, where %s %zu", found, plural(found), authority,
                  wanted);
    inspection_raise(inspection, (struct alert){.severity = severity,
                                                .summary = buffer_string(&inspection->summary),
                                                .detail = model,
                                                .topic = "",
                                                .extent = (double)(wanted - found),
                                                FROM(NULL, list_origin(inspection->node))});
}

static void count_against_policy(struct inspection *inspection)
{
    const struct model_count count = count_model(inspection);
    const size_t wanted = (size_t)inspection->expected.gpus.value;
    const size_t found = count.matching + (count.matching ? 0 : count.unsure);

    if (found >= wanted || has_wrong_model(count))
        return;
    if (node_gpu_count(inspection->node, VENDOR_COUNT).known)
        raise_shortfall(inspection, GPUREPORT_FAIL, found, wanted, "the policy expects",
                        inspection->expected.model);
    else
        inspection_doubt(inspection, "number of GPUs");
}

static bool count_against_lspci(struct inspection *inspection)
{
    const struct node *node = inspection->node;
    bool short_of_any = false;
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        const size_t found = node->on_bus[vendor] ? node_count_gpus(node, vendor) : 0;
        if (found > 0 && node->on_bus[vendor] > found && node_count_is_whole(node, vendor)) {
            raise_shortfall(inspection, GPUREPORT_FAIL, found, node->on_bus[vendor], "lspci shows",
                            NULL);
            short_of_any = true;
        }
    }
    return short_of_any;
}

/* A log that is not the whole run may end in a node's list, before the toolkit that follows it. */
static bool may_be_cut_short(const struct inspection *inspection, const struct node_model *model)
{
    return inspection->rules->facts->run.gaps.count && !gpu_toolkit(model->gpu) &&
           model->peers->usual[ATTR_CUDA_TOOLKIT];
}

static void count_against_peers(struct inspection *inspection)
{
    for (size_t i = 0; i < inspection->models.count; i++) {
        const struct node_model *model = &inspection->models.items[i];
        const struct peers *peers = model->peers;
        /* Another model may fill the slot. */
        if (!model->gpus || model->gpus >= peers->gpus ||
            model->vendor_gpus >= peers->vendor_gpus || may_be_cut_short(inspection, model))
            continue;
        /* 4 of 8 may be a smaller machine, though a fleet seldom has just one. */
        const bool divides = peers->gpus % model->gpus == 0;
        if (!divides || (peers_with_count(peers, model->gpus) == 1 &&
                         peers_with_count(peers, peers->gpus) >= CONVINCING_PEERS))
            raise_shortfall(inspection, divides ? GPUREPORT_WARN : GPUREPORT_FAIL, model->gpus,
                            peers->gpus, "most such nodes have",
                            device_text(model->gpu, ATTR_NAME));
    }
}

/* Returns whether Slurm has a count for the node, which then stands in place of its peers'. */
static bool count_against_slurm(struct inspection *inspection)
{
    const struct reading wanted = node_slurm_gpus(inspection->rules->facts, inspection->node);
    const struct reading found =
        wanted.known ? node_gpu_count(inspection->node, VENDOR_COUNT) : wanted;

    if (found.known && found.value < wanted.value)
        raise_shortfall(inspection, GPUREPORT_FAIL, (size_t)found.value, (size_t)wanted.value,
                        "Slurm expects", NULL);
    return found.known && found.value <= wanted.value;
}

/* Its topic is its own, so that it is new even where the node was short before. */
static bool count_against_older_run(struct inspection *inspection)
{
    const struct facts *older = inspection->rules->older;
    const struct node *old = older ? facts_find_node(older, text_of(inspection->node->name)) : NULL;
    const struct reading expected = inspection->expected.gpus;

    if (!old)
        return false;
    const struct reading before = changes_gpu_count(old), now = changes_gpu_count(inspection->node);
    if (!before.known || !now.known || now.value >= before.value ||
        (expected.known && now.value >= expected.value))
        return false;
    buffer_format(&inspection->summary, "%.0f GPU%s, where the older run had %.0f", now.value,
                  plural((size_t)now.value), before.value);
    inspection_raise(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                .summary = buffer_string(&inspection->summary),
                                                FROM(NULL, list_origin(inspection->node))});
    return true;
}

void rule_gpu_missing(struct inspection *inspection)
{
    const struct reading expected = inspection->expected.gpus;
    /* A policy can own up to fewer than lspci shows, as where cards are passed to a guest. */
    const bool lspci_counts =
        !expected.known || (double)inspection->node->gpus.count > expected.value;

    if (count_against_older_run(inspection) || (lspci_counts && count_against_lspci(inspection)))
        return;
    if (expected.known)
        count_against_policy(inspection);
    else if (!count_against_slurm(inspection))
        count_against_peers(inspection);
}

void rule_wrong_model(struct inspection *inspection)
{
    const char *model = inspection->expected.model;

    if (!model || expectation_is_no_gpus(&inspection->expected))
        return;
    const struct model_count count = count_model(inspection);
    if (has_wrong_model(count))
        buffer_format(&inspection->summary, "%s, where the policy expects %s",
                      device_text(count.other, ATTR_NAME), model);
    else if (node_count_is_whole(inspection->node, VENDOR_COUNT) &&
             inspection->node->gpus.count == 0 && !inspection->expected.gpus.known)
        buffer_format(&inspection->summary, "no GPU, where the policy expects %s", model);
    else {
        if (!count.matching && (count.unsure || !inspection->node->probed))
            inspection_doubt(inspection, "model");
        return;
    }
    inspection_raise(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                .summary = buffer_string(&inspection->summary),
                                                FROM(NULL, list_origin(inspection->node))});
}
