/* When a node's fault began, and what a later run must show to end it. */
#include "base/status.h"
#include "facts/coverage.h"
#include "facts/faults.h"
#include "history/history.h"
#include "rules/rules.h"

enum proof_kind {
    PROOF_ANSWER,
    PROOF_AREA,
    PROOF_ATTRIBUTE,
    PROOF_CHECK,
    PROOF_MEASUREMENT,
    PROOF_TEST
};

/* Something that a run must hold of the node, or else it could not have shown the fault. */
struct proof {
    enum proof_kind kind;
    enum area area;
    const char *name; /* of the attribute, check, measurement or test */
    /* Where the GPU is that must show the attribute, if that is known. */
    uint64_t pci_slot;
    struct reading index;
    size_t nodes; /* so many in all, for a rule that compares them */
    bool in_workflow;
    const char *workflow;
};

/* These compare a node with its peers, and can with so many nodes. */
static const char *const comparing_rules[] = {"gpu-missing",  "driver-drift",   "toolkit-drift",
                                              "config-drift", "unusual-output", "port-down",
                                              "outlier"};
enum { ENOUGH_PEERS = 5 };

/* An event that some run has shown. */
struct past_event {
    struct episode *episode;
};

static size_t nodes_needed(const struct facts *run, const char *rule)
{
    const size_t count = run->nodes_by_name.entries.count;
    for (size_t i = 0; i < COUNT_OF(comparing_rules); i++)
        if (string_equal(rule, comparing_rules[i]))
            return count < ENOUGH_PEERS ? count : ENOUGH_PEERS;
    return 0;
}

/* Such a rule judges whatever the workflow's own commands print. */
static bool is_of_workflow(const char *rule)
{
    const struct rule_description *known;
    for (size_t i = 0; (known = rules_describe(i)); i++)
        if (string_equal(rule, known->name))
            return string_equal(rule, "step-failed") || string_equal(rule, "unusual-output");
    return true;
}

static void need(struct history *history, struct episode *episode, struct proof proof)
{
    proof.name = history_keep(history, proof.name);
    for (size_t i = 0; i < episode->proofs.count; i++) {
        const struct proof *known = &episode->proofs.items[i];
        if (known->kind == proof.kind && known->area == proof.area && known->name == proof.name &&
            known->workflow == proof.workflow && known->pci_slot == proof.pci_slot &&
            known->index.value == proof.index.value)
            return;
    }
    VECTOR_PUSH(&history->context->arena, &episode->proofs, proof);
}

/* A symptom, and the episode that it goes into. */
struct case_file {
    struct history *history;
    const struct facts *run;
    const struct node *node;
    struct episode *episode;
    struct proof proof;
    bool is_specific; /* something narrower than the area has been asked for */
};

static void need_named(struct case_file *file, enum proof_kind kind, const char *name)
{
    struct proof proof = file->proof;
    proof.kind = kind;
    proof.name = name;
    proof.in_workflow = kind == PROOF_CHECK && string_equal(name, file->node->name);
    need(file->history, file->episode, proof);
    file->is_specific = true;
}

static void need_attributes(struct case_file *file, const struct observations *observed,
                            struct origin origin)
{
    for (uint32_t i = 0; i < observed->count; i++) {
        const struct observation *at = &observed->items[i];
        const struct attribute *attribute = facts_attribute(file->run, at->attribute);
        if (origin_is_same_line(at->origin, origin) && attribute->area == file->proof.area &&
            (attribute->traits & (AGREED | COMPARED) || fault_of(at)))
            need_named(file, PROOF_ATTRIBUTE, attribute->key);
    }
}

/* Asks for what was read on the evidence's line. */
static void need_line(struct case_file *file, struct origin origin)
{
    const struct facts *run = file->run;
    const struct node *node = file->node;
    for (size_t i = 0; i < node->measurements.count; i++) {
        if (origin_is_same_line(node->measurements.items[i]->origin, origin)) {
            need_named(file, PROOF_MEASUREMENT, node->measurements.items[i]->name);
            return;
        }
    }
    for (size_t i = facts_first_check(run, node);
         i < run->checks.count && run->checks.items[i].node == node; i++)
        if (origin_is_same_line(run->checks.items[i].origin, origin))
            need_named(file, PROOF_CHECK, run->checks.items[i].name);
    need_attributes(file, &node->observed, origin);
    const struct device *device;
    for (size_t cursor = 0; (device = node_next_device(node, &cursor));) {
        struct case_file of_device = *file;
        of_device.proof.pci_slot = device->pci_slot;
        of_device.proof.index = device->index;
        need_attributes(&of_device, &device->observed, origin);
        file->is_specific |= of_device.is_specific;
    }
}

static void need_proofs(struct case_file *file, const struct symptom *symptom)
{
    const char *rule = file->episode->rule;
    file->proof = (struct proof){
        .kind = PROOF_AREA,
        .area = symptom->area,
        .nodes = nodes_needed(file->run, rule),
        .in_workflow = is_of_workflow(rule),
        .workflow = file->history->runs.items[history_newest(file->history)].sweep->workflow};
    if (file->node && string_equal(rule, "test-failed") && test_tool_of(symptom->summary))
        need_named(file, PROOF_TEST, test_tool_of(symptom->summary));
    for (size_t i = 0; file->node && i < symptom->evidence_count; i++)
        need_line(file, symptom->evidence[i].origin);
    if (file->proof.in_workflow || string_equal(rule, "unreachable"))
        file->proof.kind = PROOF_ANSWER;
    if (file->is_specific)
        return;
    need(file->history, file->episode, file->proof);
    /* Where a plugin's or the site's values are gone too, its tool has not run. */
    if (file->proof.in_workflow && file->node && node_shows_declared(file->run, file->node))
        need(file->history, file->episode, (struct proof){PROOF_AREA, .area = AREA_CHECKS});
}

static bool may_be_meant(const struct proof *proof, const struct device *device)
{
    if (proof->pci_slot && device->pci_slot)
        return proof->pci_slot == device->pci_slot;
    return !proof->index.known || !device->index.known || proof->index.value == device->index.value;
}

static bool shows_attribute(const struct facts *run, const struct node *node,
                            const struct proof *proof)
{
    const enum attribute_id id = facts_find_attribute(run, text_of(proof->name));
    const struct device *device;
    for (size_t cursor = 0; (device = node_next_device(node, &cursor));)
        if (may_be_meant(proof, device) && observed_at(&device->observed, id))
            return true;
    return observed_at(&node->observed, id);
}

static bool shows_measurement(const struct node *node, const char *name)
{
    for (size_t i = 0; i < node->measurements.count; i++)
        if (string_equal(node->measurements.items[i]->name, name))
            return true;
    return false;
}

static bool is_given(const struct proof *proof, const struct facts *run, const struct node *node,
                     const char *workflow)
{
    if (run->nodes_by_name.entries.count < proof->nodes ||
        (proof->in_workflow && proof->workflow != workflow))
        return false;
    switch (proof->kind) {
    case PROOF_ANSWER:
        return node->answered && !(node->problem.severity && node->problem.kind != PROBLEM_PROBE);
    case PROOF_AREA:
        return node_area_state(node, proof->area) == AREA_IS_CHECKED ||
               (proof->area == AREA_GPUS && node->probed && node->status == GPUREPORT_OK);
    case PROOF_ATTRIBUTE:
        return !node_unread(node, proof->area) && shows_attribute(run, node, proof);
    case PROOF_CHECK:
        return facts_ran_check(run, node, proof->name);
    case PROOF_TEST:
        return facts_ran_test(run, node, proof->name);
    case PROOF_MEASUREMENT:
        return shows_measurement(node, proof->name);
    }
    return false;
}

void history_take_proofs(struct history *history, const struct facts *run, const struct node *node,
                         struct node_history *past)
{
    const char *workflow = history->runs.items[history_newest(history)].sweep->workflow;
    for (size_t i = 0; i < past->episodes.count; i++) {
        struct episode *episode = past->episodes.items[i];
        VECTOR_KEEP(&episode->proofs, at,
                    !is_given(&episode->proofs.items[at], run, node, workflow));
    }
}

void history_close_episodes(struct history *history, const struct facts *run)
{
    for (size_t i = 0; i < run->nodes.count; i++) {
        const struct node_history *past = history_find_node(history, run->nodes.items[i]->name);
        for (size_t k = 0; k < past->episodes.count; k++) {
            struct episode *episode = past->episodes.items[k];
            if (!episode->is_open || episode->proofs.count)
                continue;
            episode->is_open = false;
            episode->cleared = history_newest(history);
            VECTOR_RELEASE(&history->context->arena, &episode->proofs);
        }
    }
}

static struct episode *latest_episode(const struct node_history *node, const char *rule)
{
    for (size_t i = node ? node->episodes.count : 0; i--;)
        if (string_equal(node->episodes.items[i]->rule, rule))
            return node->episodes.items[i];
    return NULL;
}

static struct topic *find_topic(const struct episode *episode, const struct symptom *symptom)
{
    const uint64_t hash = text_hash(text_of(symptom->topic));
    for (size_t i = 0; i < episode->topics.count; i++)
        if (episode->topics.items[i].hash == hash)
            return &episode->topics.items[i];
    return NULL;
}

void history_date_findings(const struct history *history, finding_vector *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        for (size_t k = 0; k < finding->symptoms.count; k++) {
            struct symptom *symptom = &finding->symptoms.items[k];
            const struct episode *episode =
                latest_episode(history_find_node(history, symptom->node), finding->rule);
            if (!episode || !episode->is_open)
                continue;
            const struct topic *topic = find_topic(episode, symptom);
            const uint32_t first = topic ? topic->first : episode->first;
            symptom->age = first == history_newest(history) ? AGE_NEW : AGE_OLD;
            symptom->since_s = history->runs.items[first].time_s;
        }
    }
}

struct episode *history_open_episode(struct history *history, struct node_history *node,
                                     const char *rule, uint32_t run)
{
    struct arena *arena = &history->context->arena;
    struct episode *episode = latest_episode(node, rule);
    if (!episode || !episode->is_open) {
        if (!(episode = ARENA_NEW(arena, struct episode)))
            return NULL;
        *episode =
            (struct episode){node, history_keep(history, rule), .first = run, .is_open = true};
        VECTOR_PUSH(arena, &node->episodes, episode);
    }
    if (!episode->runs || episode->last != run) {
        episode->runs++;
        episode->last_severity = 0;
    }
    episode->last = run;
    return episode;
}

/* The event that the symptom tells of, added if no run has had it; or NULL. */
static struct past_event *event_of(struct history *history, const struct node *node,
                                   const struct symptom *symptom, bool *has_stamp)
{
    for (size_t i = 0; node && i < node->events.count; i++) {
        const struct event *event = node->events.items[i];
        if (!origin_is_same_line(event->origin, symptom->evidence->origin))
            continue;
        const uint64_t fingerprint = event_fingerprint(event);
        *has_stamp = fingerprint != 0;
        buffer_format(&history->key, "%s\n%s\n%llx", node->name, symptom->message,
                      (unsigned long long)fingerprint);
        return map_ensure(&history->context->arena, &history->events, buffer_text(&history->key),
                          sizeof(struct past_event));
    }
    return NULL;
}

void history_add_symptom(struct history *history, const struct facts *run,
                         const struct finding *finding, const struct symptom *symptom)
{
    struct node_history *past = history_node(history, symptom->node);
    struct case_file file = {history, run, .node = facts_find_node(run, text_of(symptom->node))};
    bool has_stamp = false;
    struct past_event *event = event_of(history, file.node, symptom, &has_stamp);
    /* A kernel line that one sweep missed has not happened again when the next one has it. */
    if (has_stamp && event && event->episode &&
        event->episode == latest_episode(past, finding->rule))
        event->episode->is_open = true;

    struct episode *episode = file.episode =
        history_open_episode(history, past, finding->rule, history_newest(history));
    if (!episode)
        return;
    if (event && !(has_stamp ? event->episode != NULL : event->episode == episode)) {
        event->episode = episode;
        episode->events++;
    }
    /* Findings come worst first. */
    if (!episode->last_severity) {
        episode->last_severity = finding->severity;
        episode->severity = status_worst(episode->severity, finding->severity);
        history_reword(history, &episode->message, symptom->message);
    }
    if (!find_topic(episode, symptom))
        VECTOR_PUSH(&history->context->arena, &episode->topics,
                    ((struct topic){text_hash(text_of(symptom->topic)), episode->last}));
    need_proofs(&file, symptom);
}
