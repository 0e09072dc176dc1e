#include "facts/identity.h"

#include <stdlib.h>
#include <strings.h>

#include "base/hostlist.h"
#include "facts/absorb.h"
#include "facts/coverage.h"
#include "facts/each_node.h"
#include "facts/fetch.h"
#include "facts/probe.h"
#include "facts/slurm.h"

#define UUID_BYTES_MIN 20 /* a shorter one has been scrubbed */
/* Nobody replaces all of a node's GPUs so fast. */
#define SECONDS_TO_REPLACE_GPUS 3600

enum name_form { FORM_FILE, FORM_ADDRESS, FORM_FULL, FORM_SHORT };

struct merger {
    struct facts *facts;
    struct arena scratch;
};

/* The first of its listings that has UUIDs, or NULL. Virtual machines can repeat one. */
static const device_vector *identified_gpus(const struct node *node)
{
    for (enum vendor vendor = 0; node->probing && vendor < VENDOR_COUNT; vendor++) {
        const device_vector *gpus = probing_listed(node->probing, vendor);
        const char *first = gpus ? gpus->items[0]->uuid : NULL;
        if (first && strlen(first) >= UUID_BYTES_MIN &&
            (gpus->count == 1 || gpus->items[1]->uuid != first))
            return gpus;
    }
    return NULL;
}

enum gpu_overlap { OVERLAP_UNKNOWN, OVERLAP_NONE, OVERLAP_SOME, OVERLAP_MOST };

/* A GPU or two can move from one machine to another. */
static enum gpu_overlap overlap_of(const struct node *a, const struct node *b)
{
    const device_vector *own = identified_gpus(a), *other = identified_gpus(b);
    size_t shared = 0;

    if (!own || !other)
        return OVERLAP_UNKNOWN;
    for (size_t i = 0; i < own->count; i++)
        for (size_t j = 0; own->items[i]->uuid && j < other->count; j++)
            shared += own->items[i]->uuid == other->items[j]->uuid;
    if (shared * 2 > (own->count < other->count ? own->count : other->count))
        return OVERLAP_MOST;
    return shared ? OVERLAP_SOME : OVERLAP_NONE;
}

static bool are_apart(uint32_t a_s, uint32_t b_s, int64_t seconds)
{
    return a_s && b_s && llabs((int64_t)a_s - b_s) > seconds;
}

static struct text without_mark(const char *name)
{
    const struct text whole = text_of(name);
    const size_t mark = text_find(whole, HOMONYM_MARK);
    int64_t number;

    return number_parse_int(text_from(text_from(whole, mark), 1), &number) ? text_head(whole, mark)
                                                                           : whole;
}

/* Many machines are called "ubuntu" or "localhost", and few "gpu01". */
static bool may_be_homonyms(const char *name, uint32_t a_s, uint32_t b_s)
{
    return strcspn(name, "0123456789") >= without_mark(name).size ||
           !are_apart(a_s, b_s, SECONDS_TO_REPLACE_GPUS);
}

void identity_rename(struct facts *facts, struct text file_name, struct text name)
{
    struct node *node = facts_find_node(facts, file_name);

    if (node)
        node->true_name = context_intern(facts->context, name);
}

struct node *identity_of_run(struct facts *facts, struct node *node, uint32_t time_s)
{
    struct node *first = facts_find_node(facts, without_mark(node->name));
    struct buffer name = {.arena = &facts->context->arena};

    if (!first || !node->whole_collection.line || !identified_gpus(node) ||
        !may_be_homonyms(node->name, node->collected_s, time_s))
        return node;
    /* A node that is collected every few minutes must not cost memory each time. */
    if (first->homonyms == 1 && node != first && overlap_of(first, node) > OVERLAP_NONE)
        return node;
    do
        buffer_format(&name, "%s" HOMONYM_MARK "%u", first->name, ++first->homonyms + 1);
    while (facts_find_node(facts, buffer_text(&name)));
    struct node *next = facts_node(facts, buffer_text(&name));
    buffer_release(&name);
    if (!next || !probing_of(facts, next))
        return NULL;

    next->collection = node->collection;
    next->last_marker = node->last_marker;
    next->is_labelled = node->is_labelled;
    next->collecting = next->answered = next->probed = next->probing->in_block = true;
    node->collection = node->whole_collection;
    node->collecting = node->probing->in_block = false;
    return next;
}

static struct node *find_machine(const struct merger *merger, struct text name)
{
    struct node *node = map_get(&merger->facts->nodes_by_name, name);
    return node && node->is_unseen ? node : node_survivor(node);
}

/* Samples and owners point at a node of the inventory, so that is the one to keep. */
static struct node *unite(struct merger *merger, struct node *named, struct node *other)
{
    const bool keeps_other = other->in_inventory && !named->in_inventory;
    struct node *kept = keeps_other ? other : named;

    if (named != other)
        node_absorb(merger->facts, kept, keeps_other ? named : other);
    kept->name = named->name;
    return kept;
}

static void give_name(struct merger *merger, struct node *node, struct text name)
{
    struct node *named = find_machine(merger, name);
    struct map_entry *entry =
        named ? NULL : map_add(&merger->facts->context->arena, &merger->facts->nodes_by_name, name);

    if (named) {
        unite(merger, named, node);
    } else if (entry) {
        entry->value = node;
        node->name = entry->key.data;
    }
}

/* Those that stay apart from the first may still be one another, which their UUIDs show later. */
static void merge_homonym(struct merger *merger, struct node *node)
{
    const struct text base = without_mark(node->name);
    struct node *first = find_machine(merger, base);

    if (!first) /* the mark is part of the user's name for it */
        return;
    if (overlap_of(first, node) != OVERLAP_NONE ||
        !may_be_homonyms(node->name, first->collected_s, node->collected_s))
        give_name(merger, node, base);
    else if (node->hostname && first->hostname && !string_equal(node->hostname, first->hostname))
        give_name(merger, node, text_of(node->hostname)); /* its output ran on from the first's */
}

static enum name_form form_of(const struct node *node)
{
    const struct text name = text_of(node->name), label = host_short_name(node->name);
    const bool is_address = text_has(name, ":") || (text_has(name, ".") && label.size == name.size);

    if (is_address)
        return FORM_ADDRESS;
    if (!node->is_labelled &&
        !(label.size && is_letter(label.data[0]) && is_digit(label.data[label.size - 1])))
        return FORM_FILE;
    return label.size < name.size ? FORM_FULL : FORM_SHORT;
}

/* gpu01, gpu01.example.org and gpu01-ib. */
static bool is_spelling_of(const char *name, const char *host)
{
    struct text own = host_short_name(name), other = host_short_name(host);

    own = text_head(own, without_mark(name).size);
    other = text_head(other, without_mark(host).size);
    const struct text rest = text_from(own, other.size);

    return own.size >= other.size && strncasecmp(own.data, other.data, other.size) == 0 &&
           (!rest.size || (rest.size > 1 && rest.data[0] == '-' && is_letter(rest.data[1])));
}

static bool are_spellings(const char *a, const char *b)
{
    return is_spelling_of(a, b) || is_spelling_of(b, a);
}

static bool is_slurms(const struct merger *merger, struct text name)
{
    return slurm_find_node(merger->facts->slurm, name) != NULL;
}

static unsigned merit_of_name(const struct merger *merger, const struct node *node)
{
    const bool is_own = node->hostname && is_spelling_of(node->hostname, node->name);

    return is_slurms(merger, text_of(node->name)) * 4U + is_own * 8U + form_of(node);
}

/* Cloned virtual machines and scrubbed logs have equal UUIDs, and boards move between sweeps. */
static bool is_same_machine(const struct node *a, const struct node *b)
{
    if (a->namesake || b->namesake || overlap_of(a, b) != OVERLAP_MOST)
        return false;
    if (are_spellings(a->name, b->name))
        return true;
    if (a->hostname && b->hostname)
        return are_spellings(a->hostname, b->hostname);
    return !are_apart(a->collected_s, b->collected_s, SECONDS_PER_RUN);
}

/* The label stays in the report, since the machine that it stands for was never seen. */
static void leave_unseen(struct merger *merger, struct node *machine, struct node *label)
{
    struct facts *facts = merger->facts;
    const struct observations *observed = &identified_gpus(label)->items[0]->observed;
    const struct origin origin = observed->count ? observed->items->origin : (struct origin){0};

    node_absorb(facts, machine, label);
    label->is_unseen = label->in_fleet = true;
    node_note_unread(
        facts, label,
        (struct unread){.area = AREA_GPUS,
                        .reason =
                            arena_printf(&facts->context->arena,
                                         "its name led to the same machine as %s", machine->name),
                        .remedy = "Check its DNS entry and the host list, then collect it again.",
                        .origin = origin});
}

typedef VECTOR(struct node *) node_vector;

/* A machine has one name in several spellings, and one address. Any other was meant for another. */
static void merge_machine(struct merger *merger, const node_vector *labels)
{
    struct node *machine = labels->items[0];

    for (size_t i = 1; i < labels->count; i++)
        if (merit_of_name(merger, labels->items[i]) > merit_of_name(merger, machine))
            machine = labels->items[i];
    bool has_address = form_of(machine) == FORM_ADDRESS, has_name = form_of(machine) > FORM_ADDRESS;
    for (size_t i = 0; i < labels->count; i++) {
        struct node *label = labels->items[i];
        const enum name_form form = form_of(label);
        if (label == machine || label->moved_to)
            continue;
        if (form == FORM_FILE || (form == FORM_ADDRESS ? !has_address : !has_name) ||
            are_spellings(label->name, machine->name))
            machine = unite(merger, machine, label);
        else
            leave_unseen(merger, machine, label);
        has_address |= form == FORM_ADDRESS;
        has_name |= form > FORM_ADDRESS;
    }
}

/* A machine is found by its first and its last UUID, as it may have lost either GPU since. */
static void merge_by_uuid(struct merger *merger)
{
    struct facts *facts = merger->facts;
    struct map firsts = {0}; /* the first node that has a UUID */
    struct map shared = {0}; /* that and the others of its machine, if there are any */

    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU);
        const device_vector *gpus = node->moved_to ? NULL : identified_gpus(node);
        for (size_t end = 0; gpus && end < 2; end++) {
            const char *uuid = gpus->items[end ? gpus->count - 1 : 0]->uuid;
            const struct text key = {(const char *)&uuid, sizeof uuid};
            struct map_entry *first = uuid ? map_add(&merger->scratch, &firsts, key) : NULL;
            if (first && !first->value)
                first->value = node;
            if (!first || first->value == node || !is_same_machine(first->value, node))
                continue;
            node_vector *labels = map_ensure(&merger->scratch, &shared, key, sizeof *labels);
            if (labels && !labels->count)
                VECTOR_PUSH(&merger->scratch, labels, first->value);
            if (labels)
                VECTOR_PUSH(&merger->scratch, labels, node);
            break;
        }
    }
    for (size_t i = 0; i < shared.entries.count && !context_status(facts->context); i++) {
        node_vector *labels = shared.entries.items[i].value;
        labels->items[0] = node_survivor(labels->items[0]);
        merge_machine(merger, labels);
    }
}

/* The name that Slurm or another input has for the node, if it is not the node's own; or empty. */
static struct text better_name(const struct merger *merger, const struct map *slurm_full_names,
                               const struct node *node)
{
    const struct text name = text_of(node->name), label = host_short_name(node->name);
    const struct text host = text_of(node->hostname);
    const struct slurm_node *in_full = map_get(slurm_full_names, name);

    if (is_slurms(merger, name) || without_mark(node->name).size < name.size)
        return (struct text){0};
    if (is_slurms(merger, label))
        return label;
    if (in_full)
        return text_of(in_full->name);
    if (host.size && is_slurms(merger, host))
        return host;
    if (host.size && is_slurms(merger, host_short_name(node->hostname)))
        return host_short_name(node->hostname);
    return label.size < name.size && find_machine(merger, label) ? label : (struct text){0};
}

struct claim {
    struct node *node;
    bool is_disputed; /* as by one name in two domains */
};

static bool can_unite(const struct node *named, const struct node *node)
{
    if (named->namesake || named->is_unseen || (named->in_inventory && node->in_inventory))
        return false;
    /* A host name alone does not join two labels that both answered. */
    return overlap_of(named, node) != OVERLAP_NONE &&
           (!named->probed || are_spellings(named->name, node->name));
}

static void merge_by_name(struct merger *merger)
{
    const struct slurm *slurm = merger->facts->slurm;
    const struct map *machines = &merger->facts->nodes_by_name;
    struct slurm_node ambiguous = {0};
    struct map slurm_full_names = {0}, claims = {0};

    for (size_t i = 0; slurm && machines->entries.count && i < slurm->nodes.count; i++) {
        const char *name = slurm->nodes.items[i]->name;
        struct map_entry *entry =
            text_is(host_short_name(name), name)
                ? NULL
                : map_add(&merger->scratch, &slurm_full_names, host_short_name(name));
        if (entry)
            entry->value = entry->value ? &ambiguous : slurm->nodes.items[i];
    }
    for (size_t i = 0; i < machines->entries.count; i++) {
        struct node *node = machines->entries.items[i].value;
        const struct text name = node->moved_to || node->namesake
                                     ? (struct text){0}
                                     : better_name(merger, &slurm_full_names, node);
        struct claim *claim =
            name.size ? map_ensure(&merger->scratch, &claims, name, sizeof *claim) : NULL;
        if (claim)
            *claim =
                (struct claim){node, claim->is_disputed || (claim->node && claim->node != node)};
    }
    for (size_t i = 0; i < claims.entries.count && !context_status(merger->facts->context); i++) {
        const struct text name = claims.entries.items[i].key;
        const struct claim *claim = claims.entries.items[i].value;
        struct node *node = node_survivor(claim->node), *named = find_machine(merger, name);
        if (named == node)
            node->name = context_intern(merger->facts->context, name);
        else if (!claim->is_disputed && (!named || can_unite(named, node)))
            give_name(merger, node, name);
    }
}

static void close_probe(struct facts *facts, struct node *node)
{
    if (node->probing)
        probing_next_probe(facts, node);
}

void identity_merge(struct facts *facts)
{
    struct merger merger = {.facts = facts, .scratch.parent = &facts->context->arena};

    facts_each_node(facts, close_probe);
    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = facts->nodes.items[i];
        if (node->true_name && !node->moved_to)
            give_name(&merger, node, text_of(node->true_name));
    }
    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = facts->nodes.items[i];
        if (!node->moved_to && !text_is(without_mark(node->name), node->name))
            merge_homonym(&merger, node);
    }
    merge_by_uuid(&merger);
    merge_by_name(&merger);
    if (!context_status(facts->context))
        facts_follow_moves(facts);
    arena_free(&merger.scratch);
}
