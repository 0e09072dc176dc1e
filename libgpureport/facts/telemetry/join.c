/* Runs the sources over the GPUs from the most exact to the least, then gives each one state. */
#include "facts/telemetry/join.h"

#include "base/order.h"

size_t host_count_listed(const struct host *host)
{
    size_t count = 0;
    for (size_t i = 0; i < host->cards.count; i++)
        count += host->cards.items[i]->listed;
    return count;
}

void host_fill(struct telemetry *telemetry, struct host *host, int64_t count,
               const struct card *pattern)
{
    for (int64_t i = (int64_t)host_count_listed(host); i < count; i++) {
        struct card *card = telemetry_new_card(telemetry, host, pattern->vendor);
        if (!card)
            return;
        *card = *pattern;
        card->host = host;
        card->listed = true;
    }
}

void host_doubt_free_cards(struct host *host, const char *why)
{
    for (size_t i = 0; i < host->cards.count; i++) {
        struct card *card = host->cards.items[i];
        if (!card->allocated && !card->exporter_owners) {
            card->owners_known = false;
            card->note = card->note ? card->note : why;
        }
    }
}

void host_report_fault(struct telemetry *telemetry, const struct host *host, const char *fault)
{
    struct node *node = facts_node(telemetry->facts, text_of(host->name));
    if (node) {
        node->answered = true;
        VECTOR_PUSH(telemetry->arena, &node->gpu_faults, fault);
    }
}

bool card_is_identified(const struct card *card)
{
    return card->uuid || card->index.known;
}

bool card_has_holder(const struct card *card, const struct workload *workload)
{
    for (size_t i = 0; i < card->holdings.count; i++)
        if (card->holdings.items[i].workload == workload)
            return true;
    return false;
}

void card_hold(struct telemetry *telemetry, struct card *card, struct workload *workload,
               double share)
{
    if (!workload || card_has_holder(card, workload))
        return;
    const struct holding holding = {
        .workload = workload, .share = share, .utilization = card->utilization};
    VECTOR_PUSH(telemetry->arena, &card->holdings, holding);
    card->allocated = workload->placed = true;
}

void card_split_equally(struct card *card)
{
    for (size_t i = 0; i < card->holdings.count; i++)
        card->holdings.items[i].share = 1 / (double)card->holdings.count;
    if (card->holdings.count > 1 && card->mode <= MODE_EXCLUSIVE)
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

static enum card_state state_of(const struct card *card)
{
    if (card->fault)
        return CARD_FAULT;
    if (card->owners_known && !card->allocated)
        return CARD_UNALLOCATED;
    if (!card->utilization.known)
        return CARD_UNKNOWN;
    return card->utilization.value < IDLE_PERCENT ? CARD_IDLE : CARD_RUNNING;
}

static void conclude_card(struct card *card, const struct node_mapping *mapping)
{
    for (size_t i = 0; i < card->holdings.count; i++)
        if (card->holdings.items[i].workload->is_reservation)
            card->mode = MODE_FRACTIONAL;
    holdings_sort(&card->holdings);
    if (mapping && mapping->interconnect)
        card->interconnect = mapping->interconnect;
    card->state = state_of(card);
}

/* GPUs with no index keep the order in which they came. */
static void sort_cards(struct host *host)
{
    struct card **cards = host->cards.items;
    for (size_t i = 1; i < host->cards.count; i++) {
        struct card *card = cards[i];
        size_t at = i;
        for (; at > 0 && card->index.known &&
               (!cards[at - 1]->index.known || cards[at - 1]->index.value > card->index.value);
             at--)
            cards[at] = cards[at - 1];
        cards[at] = card;
    }
}

static int compare_hosts(const void *left, const void *right)
{
    const struct host *a = *(const struct host *const *)left;
    const struct host *b = *(const struct host *const *)right;
    const int by_cluster = string_compare_natural(a->cluster, b->cluster);
    return by_cluster ? by_cluster : string_compare_natural(a->name, b->name);
}

void telemetry_join(struct telemetry *telemetry)
{
    if (telemetry->joined)
        return;
    telemetry->joined = true;
    join_exporters(telemetry);
    join_node_tools(telemetry);
    join_kubernetes(telemetry);
    join_slurm(telemetry);
    join_processes(telemetry);
    for (size_t i = 0; i < telemetry->hosts.count; i++) {
        struct host *host = telemetry->hosts.items[i];
        const struct node_mapping *mapping =
            map_get(&telemetry->node_mappings, text_of(host->name));
        if (mapping && mapping->pool)
            host->pool = mapping->pool;
        sort_cards(host);
        for (size_t j = 0; j < host->cards.count; j++)
            conclude_card(host->cards.items[j], mapping);
    }
    VECTOR_SORT(&telemetry->hosts, compare_hosts);
}
