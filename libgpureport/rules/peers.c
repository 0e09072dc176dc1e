/* Lets the nodes of each model vote on their GPU count and versions. */
#include "rules/peers.h"

#include "facts/census.h"
#include "rules/version.h"

struct tally {
    size_t votes;
    size_t gpus, vendor_gpus; /* in a vote on the count */
};

struct model {
    struct usual usual;
    struct map counts, versions[POLL_COUNT]; /* of struct tally */
    const struct node *last_node;
    size_t last_stock;
};

struct survey {
    struct arena *arena;
    struct map models;
    struct buffer key;
};

static struct model *model_of(struct survey *survey, const struct gpu *gpu)
{
    const struct text name = census_model(gpu);
    /* AMD's tools give several cards one generic name, or none. */
    const char *arch = gpu->vendor == VENDOR_AMD ? gpu->arch : NULL;

    if (!name.size && !arch)
        return NULL;
    buffer_clear(&survey->key);
    buffer_add_byte(&survey->key, (char)gpu->vendor);
    buffer_add(&survey->key, name);
    buffer_add_string(&survey->key, arch);
    return map_ensure(survey->arena, &survey->models, buffer_text(&survey->key),
                      sizeof(struct model));
}

static void note_versions(struct stock *stock, const struct gpu *gpu,
                          const struct expectation *expected)
{
    if (gpu->driver && !expected->drivers.count)
        stock->versions[POLL_DRIVER] = text_of(gpu->driver);
    if (gpu->toolkit && !expected->toolkits.count)
        stock->versions[gpu->toolkit_from_banner ? POLL_BANNER_TOOLKIT : POLL_TOOLKIT] =
            version_of_toolkit(text_of(gpu->toolkit));
}

static void list_stocks(struct survey *survey, const struct node *node,
                        const struct expectation *expected, stock_vector *stocks)
{
    const struct census census = census_of(node);
    struct model *model = NULL;

    for (size_t i = 0; i < node->gpus.count; i++) {
        const struct gpu *gpu = &node->gpus.items[i];
        const bool repeats = i && gpu_alike(gpu, gpu - 1);
        if (!repeats)
            model = model_of(survey, gpu);
        if (!model)
            continue;
        if (model->last_node != node) {
            struct stock *added = VECTOR_ADD(survey->arena, stocks);
            if (!added)
                return;
            *added = (struct stock){.gpu = gpu, .usual = &model->usual};
            model->last_node = node;
            model->last_stock = stocks->count - 1;
        }
        struct stock *stock = &stocks->items[model->last_stock];
        if (!repeats)
            note_versions(stock, gpu, expected);
        if (census.whole[gpu->vendor] && !expected->gpus.known) {
            stock->gpus++;
            stock->vendor_gpus = census.gpus[gpu->vendor];
        }
    }
}

static struct tally *vote(struct survey *survey, struct map *poll, struct text choice)
{
    struct tally *tally = map_ensure(survey->arena, poll, choice, sizeof *tally);
    if (tally)
        tally->votes++;
    return tally;
}

static void cast_votes(struct survey *survey, const struct stock *stock)
{
    struct model *model = model_of(survey, stock->gpu);

    if (!model)
        return;
    for (size_t poll = 0; poll < POLL_COUNT; poll++)
        if (stock->versions[poll].size)
            vote(survey, &model->versions[poll], stock->versions[poll]);
    if (stock->gpus == 0)
        return;
    const struct text choice = {(const char *)&stock->gpus, sizeof stock->gpus};
    struct tally *tally = vote(survey, &model->counts, choice);
    if (tally && (tally->votes == 1 || stock->vendor_gpus < tally->vendor_gpus)) {
        tally->gpus = stock->gpus;
        tally->vendor_gpus = stock->vendor_gpus;
    }
}

/* The choice with the most votes, or the largest machine among several. */
static const struct map_entry *leader_of(const struct map *poll)
{
    const struct map_entry *leader = NULL;
    struct tally best = {0};

    for (size_t i = 0; i < poll->entries.count; i++) {
        const struct tally *tally = poll->entries.items[i].value;
        if (tally->votes > best.votes || (tally->votes == best.votes && tally->gpus > best.gpus)) {
            leader = &poll->entries.items[i];
            best = *tally;
        }
    }
    return leader;
}

/* The choice of at least two nodes and half of the voters, with no tie; or NULL. */
static const struct map_entry *winner_of(const struct map *poll)
{
    const struct map_entry *leader = leader_of(poll);
    size_t against = 0;

    if (!leader)
        return NULL;
    const struct tally *best = leader->value;
    for (size_t i = 0; i < poll->entries.count; i++) {
        const struct tally *tally = poll->entries.items[i].value;
        const bool smaller_machine = tally->gpus && best->gpus % tally->gpus == 0;
        if (tally == best || smaller_machine)
            continue;
        if (tally->votes == best->votes)
            return NULL;
        against += tally->votes;
    }
    return best->votes >= 2 && best->votes >= against ? leader : NULL;
}

static void count_votes(struct model *model)
{
    const struct map_entry *winner = winner_of(&model->counts);

    if (winner) {
        const struct tally *tally = winner->value;
        model->usual.gpus = tally->gpus;
        model->usual.vendor_gpus = tally->vendor_gpus;
    }
    for (size_t poll = 0; poll < POLL_COUNT; poll++) {
        winner = winner_of(&model->versions[poll]);
        model->usual.versions[poll] = winner ? winner->key.data : NULL;
    }
}

const stock_vector *peers_survey(struct arena *arena, const struct facts *facts,
                                 const struct policy *policy)
{
    struct survey survey = {.arena = arena, .key = {.arena = arena}};
    stock_vector *stocks = arena_array(arena, facts->nodes.count + 1, sizeof *stocks);

    if (!stocks)
        return NULL;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        const struct expectation expected = policy_expectation(policy, node->name);
        list_stocks(&survey, node, &expected, &stocks[i]);
        for (size_t j = 0; j < stocks[i].count; j++)
            cast_votes(&survey, &stocks[i].items[j]);
    }
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < survey.models.entries.count; i++)
        count_votes(survey.models.entries.items[i].value);
    return stocks;
}
