/*
 * What Slurm says of its nodes, jobs and blocks. These nodes are not the fleet's: one login node
 * can describe them all. Strings are interned, and NULL if unknown.
 */
#ifndef FACTS_SLURM_H
#define FACTS_SLURM_H

#include "facts/facts.h"
#include "facts/slurm/gres.h"
#include "facts/slurm/state.h"

/* A node's GPUs of one type. */
struct slurm_gpus {
    const char *type; /* NULL when untyped */
    int64_t count;
    struct reading used;            /* whole, or holding a share */
    gres_index_vector used_indexes; /* fewer than `used` where Slurm does not say which */
};

struct slurm_node {
    const char *name;
    struct place place;
    struct slurm_state state;
    const char *reason;
    string_vector partitions; /* in natural order after slurm_merge() */
    struct reading cpus, effective_cpus, allocated_cpus;
    struct reading memory_mb, system_memory_mb, allocated_mb;
    const char *gres, *gres_used, *tres, *tres_used; /* as printed; "" for none */

    /* slurm_merge() makes the rest. */
    enum slurm_status status;
    VECTOR(struct slurm_gpus) gpus; /* in Slurm's order; unknown if `gres` is */
    struct reading usable_cpus, free_cpus, free_mb, free_gpus;
};

/* GPUs of one type that a job holds on each of some nodes. */
struct slurm_grant {
    string_vector nodes;
    const char *type;          /* NULL when untyped */
    int64_t count;             /* per node; of shares if `shared` */
    bool shared;               /* shards or MPS: other jobs may be on the same GPUs */
    gres_index_vector indexes; /* empty where Slurm does not say */
};

struct slurm_job {
    const char *id;     /* as squeue prints it: "8801", "15_1", "710+0" */
    const char *number; /* Slurm's own JobId, which differs from `id` in arrays; may be unknown */
    const char *name, *state, *user, *account, *partition;
    struct reading start_s; /* since 1970; a time printed with no zone is taken as UTC */
    struct reading gpus;    /* on all its nodes, from its allocated TRES */
    const char *node_list;
    const char *detail; /* lines of "HOSTLIST GRES" */
    struct place place;

    /* slurm_merge() makes the rest, for running jobs only. */
    bool running;
    string_vector nodes;
    VECTOR(struct slurm_grant) grants;
    bool detailed; /* the input lists its grants, so none means that it holds no GPU */
};

/* A base block of a block topology, such as an NVLink rack. */
struct slurm_block {
    const char *name;
    const char *node_list;
    struct place place;
    size_t position; /* in the configuration, whose neighbours form the larger blocks */

    /* slurm_merge() makes the rest. */
    size_t index;        /* in the `blocks` of struct slurm */
    string_vector nodes; /* in natural order; a node is in one block at most */
    bool unreadable;     /* its nodes are unknown */
};

struct slurm {
    /* In natural order after slurm_merge(). */
    VECTOR(struct slurm_node *) nodes;
    VECTOR(struct slurm_job *) jobs;
    VECTOR(struct slurm_block *) blocks;

    int64_t block_size;    /* the planning size of a base block; 0 if unknown */
    uint32_t block_levels; /* bit n: 2^n base blocks are planned as a larger one */
    int release;           /* the newest that a node runs, as 2511; 0 if unknown */
    bool has_tree;         /* the input describes switches */
    bool jobs_listed;      /* the input has a listing of jobs, even an empty one */

    const char *refusal; /* why a listing of nodes was not read, and what to run instead */
    struct place refusal_place;

    struct map nodes_by_name, jobs_by_id, blocks_by_name, blocks_by_node;
    size_t names_expanded;
};

/* What one command says of a node. Unknown readings and texts with NULL data were not printed. */
struct slurm_node_record {
    struct place place;
    struct slurm_state state;
    struct text reason, partitions; /* the partitions are joined by commas */
    struct reading cpus, effective_cpus, allocated_cpus;
    struct reading memory_mb, system_memory_mb, allocated_mb;
    struct text gres, gres_used, tres, tres_used, version;
    bool brief_state;     /* one of sinfo's words, which can hide a flag */
    bool some_partitions; /* sinfo has a row for each */
};

/* What one command says of a job, in the same way. Only `id` is required. */
struct slurm_job_record {
    struct place place;
    struct text id, number, name, state, user, account, partition, node_list, detail;
    struct reading start_s, gpus;
};

/* The facts' Slurm part, added if it is new. NULL fails the context. */
struct slurm *slurm_facts(struct facts *facts);

/* A later record replaces what it repeats, and keeps what it leaves out if that can still hold. */
void slurm_add_node(struct facts *facts, struct text name, const struct slurm_node_record *record);
void slurm_add_job(struct facts *facts, const struct slurm_job_record *record);
/* Without a `position`, it follows the blocks that are known. */
void slurm_add_block(struct facts *facts, struct place place, struct text name,
                     struct text node_list, struct reading position);
/* One of the configuration's block sizes, after the base size. */
void slurm_add_block_size(struct slurm *slurm, struct reading size);

/*
 * Turns down a listing of nodes, with a string literal that says what to run instead. That is an
 * error where the input holds nothing else, and a warning otherwise.
 */
void slurm_refuse(struct facts *facts, struct place place, const char *refusal);
/* Warns that a node, job or block is missing from the figures, so the verdict cannot be ok. */
void slurm_lose(struct facts *facts, struct place place, const char *kind, struct text name,
                const char *why);

/* For slurm_merge(): fills in the node's `gpus` and `free_gpus`. */
void slurm_derive_gpus(struct context *context, struct slurm_node *node, bool has_no_job);

/* These accept a NULL `slurm`. A job is found by its `id` or its `number`. */
const struct slurm_node *slurm_find_node(const struct slurm *slurm, struct text name);
const struct slurm_job *slurm_find_job(const struct slurm *slurm, struct text id);
/* Whether the node is in any of the partitions, which are joined by commas and in any case. */
bool slurm_node_is_in(const struct slurm_node *node, const char *partitions);
/* The block that holds the node, or NULL. */
const struct slurm_block *slurm_block_of(const struct slurm *slurm, const char *node);

#endif
