/* Settings in which a few nodes differ from their peers, or a few GPUs from the rest of a node. */
#include "facts/settings.h"
#include "rules/rule.h"

/* The last setting in which a node was counted, had several values, and was found odd. */
struct voter {
    const struct setting *counted, *mixed, *odd;
};

/* A setting, without the subjects for which the policy gives its value. */
struct vote {
    struct inspection *inspection;
    const struct facts *facts;
    const struct setting *setting;
    const struct attribute *attribute;
    size_t voters;
    size_t *votes; /* by value */
    size_t leader; /* the index of the value with the most */
    struct voter *by_rank;
};

/* The observation with which the device, or else the node, takes part; or NULL. */
static const struct observation *ballot_of(const struct vote *vote, const struct node *node,
                                           const struct device *device)
{
    const struct setting *setting = vote->setting;
    const struct observation *observation =
        observed_at(device ? &device->observed : &node->observed, setting->attribute);

    if (!observation ||
        (device &&
         (device->port != setting->port || !observation_is_in_effect(device, observation))) ||
        (device && !device->port && gpu_peer_model(vote->facts, device) != setting->model) ||
        inspection_is_expected(vote->inspection, node, device, vote->attribute->key))
        return NULL;
    return observation;
}

/* How many of the node's subjects have the value, or with NULL any. */
static size_t count_ballots(const struct vote *vote, const struct node *node,
                            const struct observation *value)
{
    const struct device *device = NULL;
    size_t count = 0, cursor = 0;

    do {
        const struct observation *ballot = ballot_of(vote, node, device);
        count += ballot && (!value || observations_agree(vote->facts, ballot, value));
    } while ((device = node_next_device(node, &cursor)));
    return count;
}

static bool is_few(size_t count, size_t most, size_t all)
{
    return count && most >= 2 * count && !peers_is_large_group(count, all);
}

static void raise_odd(struct vote *vote, const struct node *node, const struct observation *value,
                      const char *others, const struct observation *usual)
{
    struct inspection *inspection = vote->inspection;
    struct buffer *summary = &inspection->summary;
    struct alert alert = {
        .severity = GPUREPORT_WARN, .topic = vote->attribute->key, .area = vote->attribute->area};
    const struct observation *own = ballot_of(vote, node, NULL);
    const struct device *device = NULL;

    for (size_t cursor = 0; (device = node_next_device(node, &cursor));) {
        const struct observation *ballot = ballot_of(vote, node, device);
        if (ballot && observations_agree(vote->facts, ballot, value))
            inspection_cite(inspection, device, ballot->origin, "");
    }
    buffer_format(summary, "%s ", vote->attribute->key);
    observation_write(summary, vote->facts, value);
    buffer_printf(summary, ", where %s have ", others);
    observation_write(summary, vote->facts, usual);
    alert.summary = buffer_string(summary);
    if (own)
        VECTOR_PUSH(inspection->scratch, &inspection->evidence,
                    ((struct evidence){NULL, own->origin}));
    if (inspection->evidence.count)
        vote->by_rank[node->rank].odd = vote->setting;
    inspection_raise_setting(inspection, node, alert);
}

static void count_votes(struct vote *vote)
{
    const struct setting *setting = vote->setting;
    const bool may_abstain = vote->inspection->rules->policy.expects_values;

    for (size_t i = 0; i < setting->values.count; i++) {
        const struct setting_value *value = setting->values.items[i];
        for (size_t j = 0; j < value->nodes.count; j++) {
            const struct node *node = value->nodes.items[j];
            if (may_abstain && !count_ballots(vote, node, &value->observation))
                continue;
            vote->votes[i]++;
            struct voter *voter = &vote->by_rank[node->rank];
            if (voter->counted == setting)
                voter->mixed = setting;
            vote->voters += voter->counted != setting;
            voter->counted = setting;
        }
        vote->leader = vote->votes[i] > vote->votes[vote->leader] ? i : vote->leader;
    }
}

static void compare_nodes(struct vote *vote)
{
    const struct setting *setting = vote->setting;
    const size_t most = vote->votes[vote->leader];
    size_t in_groups = 0;

    for (size_t i = 0; i < setting->values.count; i++)
        if (i == vote->leader || peers_is_large_group(vote->votes[i], vote->voters))
            in_groups += vote->votes[i];
    for (size_t i = 0; 2 * in_groups >= vote->voters && i < setting->values.count; i++) {
        const struct setting_value *value = setting->values.items[i];
        for (size_t j = 0; is_few(vote->votes[i], most, vote->voters) && j < value->nodes.count;
             j++)
            raise_odd(vote, value->nodes.items[j], &value->observation,
                      2 * most > vote->voters ? "most such nodes" : "many such nodes",
                      &setting->values.items[vote->leader]->observation);
    }
}

/* What more than half of the node's GPUs have, if only a few have `value`. */
static const struct observation *find_usual_gpu(const struct vote *vote, const struct node *node,
                                                const struct observation *value)
{
    const struct observation *candidate = NULL;
    const struct device *gpu = NULL;
    size_t lead = 0, all = 0;

    if (vote->by_rank[node->rank].mixed != vote->setting)
        return NULL;
    for (size_t cursor = 0; (gpu = node_next_device(node, &cursor));) {
        const struct observation *ballot = ballot_of(vote, node, gpu);
        if (!ballot)
            continue;
        candidate = lead ? candidate : ballot;
        lead = observations_agree(vote->facts, ballot, candidate) ? lead + 1 : lead - 1;
        all++;
    }
    const size_t most = count_ballots(vote, node, candidate);
    return 2 * most > all && is_few(count_ballots(vote, node, value), most, all) ? candidate : NULL;
}

/* Where many nodes have the same few GPUs apart, that is how they are built or meant to be. */
static void compare_gpus(struct vote *vote, const struct setting_value *value)
{
    size_t mixed = 0;

    for (size_t i = 0; i < value->nodes.count; i++)
        mixed += find_usual_gpu(vote, value->nodes.items[i], &value->observation) != NULL;
    for (size_t i = 0;
         mixed && !peers_is_large_group(mixed, vote->voters) && i < value->nodes.count; i++) {
        const struct node *node = value->nodes.items[i];
        const struct observation *usual = vote->by_rank[node->rank].odd == vote->setting
                                              ? NULL
                                              : find_usual_gpu(vote, node, &value->observation);
        if (usual)
            raise_odd(vote, node, &value->observation, "its other GPUs", usual);
    }
}

void rule_config_drift(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    struct arena scratch = {.parent = inspection->scratch};
    const setting_vector settings = settings_that_vary(&scratch, facts);
    struct voter *by_rank = arena_array(&scratch, facts->nodes.count + 1, sizeof *by_rank);

    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = settings.items[i];
        struct vote vote = {inspection,
                            facts,
                            setting,
                            facts_attribute(facts, setting->attribute),
                            .votes =
                                arena_array(&scratch, setting->values.count, sizeof *vote.votes),
                            .by_rank = by_rank};
        if (scratch.failed)
            break;
        count_votes(&vote);
        compare_nodes(&vote);
        for (size_t j = 0; vote.attribute->subject == SUBJECT_GPU && j < setting->values.count; j++)
            compare_gpus(&vote, setting->values.items[j]);
    }
    arena_free(&scratch);
}
