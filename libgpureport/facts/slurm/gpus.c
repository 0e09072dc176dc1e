/* Works out a Slurm node's GPUs, and how many are in use, from whatever the command printed. */
#include "base/limits.h"
#include "facts/slurm.h"

/* GPUs in use that the input does not put down to one of the node's types. */
struct remainder {
    double count;
    bool uncountable;
};

static struct slurm_gpus *find_type(const struct slurm_node *node, struct text type)
{
    for (size_t i = 0; i < node->gpus.count; i++) {
        const char *name = node->gpus.items[i].type;
        if (name ? text_is_nocase(type, name) : type.size == 0)
            return &node->gpus.items[i];
    }
    return NULL;
}

/* Slurm repeats a type for each socket that has some. */
static bool read_types(struct context *context, struct slurm_node *node, bool *has_shares)
{
    struct text list = text_of(node->gres);
    struct gres entry;
    enum gres_result result = GRES_END;
    int64_t total = 0;
    while ((result = gres_next(&list, &entry)) == GRES_FOUND) {
        *has_shares |= entry.shared;
        if (entry.shared || entry.count == 0)
            continue;
        total += entry.count;
        if (total > LIMIT_GPUS_PER_NODE)
            return false;
        struct slurm_gpus *gpus = find_type(node, entry.type);
        if (gpus) {
            gpus->count += entry.count;
            continue;
        }
        const char *type = entry.type.size ? context_intern(context, entry.type) : NULL;
        VECTOR_PUSH(&context->arena, &node->gpus,
                    ((struct slurm_gpus){.type = type, .count = entry.count}));
    }
    return result == GRES_END;
}

static void set_all_used(struct slurm_node *node, struct reading used)
{
    for (size_t i = 0; i < node->gpus.count; i++)
        node->gpus.items[i].used = used;
}

/* A GPU that holds a shard cannot be given to a job whole, though GresUsed counts it as free. */
static void count_entry(struct arena *arena, struct slurm_node *node, const struct gres *entry,
                        struct remainder *remainder)
{
    struct slurm_gpus *gpus =
        node->gpus.count == 1 ? node->gpus.items : find_type(node, entry->type);
    gres_index_vector spare = {0};
    gres_index_vector *indexes = gpus ? &gpus->used_indexes : &spare;
    const size_t before = indexes->count;
    const bool listed = gres_indexes(arena, entry, indexes);
    const double count = entry->shared ? (double)(indexes->count - before) : (double)entry->count;
    remainder->uncountable |= entry->shared && !listed;
    if (gpus)
        gpus->used.value += count;
    else
        remainder->count += count;
    VECTOR_RELEASE(arena, &spare);
}

/* Each of these two returns false if the node's record does not say. */
static bool count_from_gres(struct arena *arena, struct slurm_node *node,
                            struct remainder *remainder)
{
    struct text list = text_of(node->gres_used);
    struct gres entry;
    enum gres_result result = GRES_END;
    bool names_gpus = false;
    set_all_used(node, reading_of(0));
    while ((result = gres_next(&list, &entry)) == GRES_FOUND) {
        names_gpus |= !entry.shared;
        count_entry(arena, node, &entry, remainder);
    }
    remainder->uncountable |= result == GRES_INVALID;
    return names_gpus;
}

static bool count_from_tres(struct slurm_node *node, struct remainder *remainder)
{
    if (!node->tres_used || !tres_gpus(text_of(node->tres)).known)
        return false;
    struct text type;
    int64_t count = 0;
    bool total_tracked = false;
    set_all_used(node, (struct reading){0});
    for (struct text list = text_of(node->tres); tres_next_gpus(&list, &type, &count);) {
        struct slurm_gpus *gpus = type.size ? find_type(node, type) : NULL;
        total_tracked |= type.size == 0;
        if (gpus)
            gpus->used = reading_of(0);
    }
    double untyped = tres_gpus(text_of(node->tres_used)).value;
    for (struct text list = text_of(node->tres_used); tres_next_gpus(&list, &type, &count);) {
        struct slurm_gpus *gpus = type.size ? find_type(node, type) : NULL;
        if (gpus) {
            gpus->used = reading_of((double)count);
            untyped -= (double)count;
        }
    }
    *remainder = (struct remainder){.count = untyped > 0 ? untyped : 0};
    if (!total_tracked && remainder->count == 0)
        return true;

    /* What the typed entries leave of the total belongs to the types that are not tracked. */
    struct slurm_gpus *untracked = node->gpus.count == 1 ? node->gpus.items : NULL;
    size_t untracked_count = 0;
    for (size_t i = 0; i < node->gpus.count; i++) {
        if (!node->gpus.items[i].used.known) {
            untracked = &node->gpus.items[i];
            untracked->used = reading_of(0);
            untracked_count++;
        }
    }
    if (untracked && untracked_count <= 1) {
        untracked->used.value += remainder->count;
        remainder->count = 0;
    }
    return true;
}

static bool names_shares(const char *tres)
{
    return text_has(text_of(tres), "gres/shard") || text_has(text_of(tres), "gres/mps");
}

/* TRES counts shares, not the GPUs that hold them, so it helps only where it shows none in use. */
static bool may_hold_shares(const struct slurm_node *node)
{
    return !names_shares(node->tres) || names_shares(node->tres_used);
}

static struct reading count_free(struct slurm_node *node, struct remainder remainder)
{
    struct reading left = {-remainder.count, !remainder.uncountable};
    for (size_t i = 0; i < node->gpus.count; i++) {
        struct slurm_gpus *gpus = &node->gpus.items[i];
        gpus->used.value = fmin(gpus->used.value, (double)gpus->count);
        left.value += (double)gpus->count - gpus->used.value;
        left.known &= gpus->used.known;
    }
    /* GPUs in use of no known type leave every type in doubt, unless they fill the node. */
    const bool is_full = left.known && left.value <= 0;
    for (size_t i = 0; (remainder.uncountable || remainder.count > 0) && i < node->gpus.count; i++)
        node->gpus.items[i].used =
            is_full ? reading_of((double)node->gpus.items[i].count) : (struct reading){0};
    return left.known ? reading_of(fmax(left.value, 0)) : (struct reading){0};
}

void slurm_derive_gpus(struct context *context, struct slurm_node *node, bool has_no_job)
{
    bool has_shares = false;
    if (!node->gres)
        return;
    if (!read_types(context, node, &has_shares)) {
        context_warn(context, node->place,
                     "the GPUs of Slurm node %s are unknown: cannot read '%s'", node->name,
                     node->gres);
        node->gres = NULL;
        node->gpus.count = 0;
        return;
    }

    struct remainder remainder = {0};
    if (node->gpus.count && !count_from_gres(&context->arena, node, &remainder) &&
        ((has_shares && may_hold_shares(node)) || !count_from_tres(node, &remainder))) {
        remainder = (struct remainder){.uncountable = !has_no_job};
        set_all_used(node, reading_of(0));
    }
    node->free_gpus = count_free(node, remainder);
}
