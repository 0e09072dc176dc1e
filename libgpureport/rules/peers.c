/* Lets the nodes of each model vote on their GPU count and versions. */
#include "rules/peers.h"

#include "facts/counts.h"
#include "facts/fetch.h"
#include "rules/policy/version.h"

struct tally {
    size_t votes;
    size_t gpus, vendor_gpus; /* in a vote on the count */
};

struct survey {
    struct arena *arena;
    struct map models;
    struct buffer key;
};

static struct peers *peers_of(struct survey *survey, const struct device *gpu)
{
    const struct text name = gpu_model(gpu);
    /* AMD's tools give several cards one generic name, or none. */
    const char *arch = gpu->vendor == VENDOR_AMD ? device_text(gpu, ATTR_ARCH) : NULL;
    if (!name.size && !arch)
        return NULL;
    buffer_clear(&survey->key);
    buffer_add_byte(&survey->key, (char)gpu->vendor);
    buffer_add(&survey->key, name);
    buffer_add_string(&survey->key, arch);
    return map_ensure(survey->arena, &survey->models, buffer_text(&survey->key),
                      sizeof(struct peers));
}

static void list_models(struct survey *survey, const struct node *node,
                        const struct expectation *expected, node_models *models)
{
    for (size_t i = 0; i < node->summary.kinds.count; i++) {
        const struct device *gpu = node->summary.kinds.items[i].gpu;
        struct peers *peers = peers_of(survey, gpu);
        if (!peers)
            continue;
        if (peers->last_node != node) {
            struct node_model *added = VECTOR_ADD(survey->arena, models);
            if (!added)
                return;
            *added = (struct node_model){.gpu = gpu, .peers = peers};
            if (!expected->gpus.known)
                added->vendor_gpus = (size_t)node_gpu_count(node, gpu->vendor).value;
            peers->last_node = node;
            peers->last_model = models->count - 1;
        }
        struct node_model *model = &models->items[peers->last_model];
        model->gpus += model->vendor_gpus ? node->summary.kinds.items[i].count : 0;
    }
}

static struct tally *vote(struct survey *survey, struct map *poll, struct text choice)
{
    struct tally *tally = map_ensure(survey->arena, poll, choice, sizeof *tally);
    if (tally)
        tally->votes++;
    return tally;
}

static void cast_votes(struct survey *survey, const struct node_model *model,
                       const struct expectation *expected)
{
    const struct drift *drift;
    for (size_t i = 0; (drift = drift_at(i)); i++) {
        const struct observation *setting = drift_observed(drift, model->gpu);
        if (setting && !drift_ranges(drift, expected)->count)
            vote(survey, &model->peers->votes[drift->attribute], setting_of(setting));
    }
    const struct text choice = {(const char *)&model->gpus, sizeof model->gpus};
    struct tally *tally = model->gpus ? vote(survey, &model->peers->counts, choice) : NULL;
    if (tally && (tally->votes == 1 || model->vendor_gpus < tally->vendor_gpus)) {
        tally->gpus = model->gpus;
        tally->vendor_gpus = model->vendor_gpus;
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

static void count_votes(struct peers *peers)
{
    const struct map_entry *winner = winner_of(&peers->counts);
    if (winner) {
        const struct tally *tally = winner->value;
        peers->gpus = tally->gpus;
        peers->vendor_gpus = tally->vendor_gpus;
    }
    for (size_t id = 0; id < ATTR_COUNT; id++) {
        winner = winner_of(&peers->votes[id]);
        peers->usual[id] = winner ? winner->key.data : NULL;
    }
}

size_t peers_with_count(const struct peers *peers, size_t gpus)
{
    const struct tally *tally =
        map_get(&peers->counts, (struct text){(const char *)&gpus, sizeof gpus});
    return tally ? tally->votes : 0;
}

bool peers_is_large_group(size_t count, size_t all)
{
    return (count >= 3 && count * 5 >= all) || (count >= 10 && count * 10 >= all);
}

const node_models *peers_survey(struct arena *arena, const struct facts *facts,
                                const struct policy *policy)
{
    struct survey survey = {.arena = arena, .key = {.arena = arena}};
    node_models *models = arena_array(arena, facts->nodes.count + 1, sizeof *models);
    for (size_t i = 0; models && i < facts->nodes.count; i++) {
        const struct node *node = FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU);
        const struct expectation expected = policy_expectation(policy, node->name);
        list_models(&survey, node, &expected, &models[i]);
        for (size_t j = 0; j < models[i].count; j++)
            cast_votes(&survey, &models[i].items[j], &expected);
    }
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < survey.models.entries.count; i++)
        count_votes(survey.models.entries.items[i].value);
    return models;
}
