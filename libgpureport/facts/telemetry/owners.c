/* What the sources of owners share: counting a node's GPUs, and giving them out. */
#include "facts/telemetry/owners.h"

#include "base/order.h"

size_t node_count_listed(const struct node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        count += node->all_gpus.items[i]->listed;
    return count;
}

void node_fill(struct telemetry *telemetry, struct node *node, int64_t count,
               const struct device *pattern)
{
    for (int64_t i = (int64_t)node_count_listed(node); i < count; i++) {
        struct device *card = telemetry_new_card(telemetry, node, pattern->vendor);
        if (!card)
            return;
        card->observed = (struct observations){pattern->observed.items, pattern->observed.count, 0};
        card->mode = pattern->mode;
        card->listed = true;
    }
}

void card_note(struct telemetry *telemetry, struct device *card, const char *note)
{
    if (note && !card->use->note)
        gpu_use_of(telemetry->facts, card)->note = note;
}

void card_name(struct telemetry *telemetry, struct device *card, const char *model,
               struct origin origin)
{
    if (model && !device_text(card, ATTR_NAME))
        observe(telemetry->arena, &card->observed,
                (struct observation){.text = model, origin, ATTR_NAME});
}

void node_doubt_free_cards(struct telemetry *telemetry, struct node *node, const char *why)
{
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *card = node->all_gpus.items[i];
        if (!card->allocated && !card->exporter_owners) {
            card->owners_known = false;
            card_note(telemetry, card, why);
        }
    }
}

bool card_is_identified(const struct device *card)
{
    return card->uuid || card->index.known;
}

bool card_has_holder(const struct device *card, const struct workload *workload)
{
    for (size_t i = 0; i < card->use->holdings.count; i++)
        if (card->use->holdings.items[i].workload == workload)
            return true;
    return false;
}

void card_hold(struct telemetry *telemetry, struct device *card, struct workload *workload,
               double share)
{
    if (!workload || card_has_holder(card, workload))
        return;
    const struct holding holding = {
        .workload = workload, .share = share, .utilization = device_number(card, ATTR_UTILIZATION)};
    struct gpu_use *use = gpu_use_of(telemetry->facts, card);
    VECTOR_PUSH(telemetry->arena, &use->holdings, holding);
    card->allocated = workload->placed = true;
}

void card_split_equally(struct device *card)
{
    for (size_t i = 0; i < card->use->holdings.count; i++)
        card->use->holdings.items[i].share = 1 / (double)card->use->holdings.count;
    if (card->use->holdings.count > 1 && card->mode <= MODE_EXCLUSIVE)
        card->mode = MODE_SHARED;
}

static int compare_holdings(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    const int by_name = string_compare_natural(a->workload->name, b->workload->name);
    if (by_name)
        return by_name;
    return a->workload != b->workload ? ORDER(a->workload->id, b->workload->id)
                                      : ORDER(a->share, b->share);
}

void holdings_sort(holding_vector *holdings)
{
    VECTOR_SORT(holdings, compare_holdings);
}
