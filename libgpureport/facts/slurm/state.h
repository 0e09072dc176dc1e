/* A Slurm node's state, in any of its spellings, and the status that users see for it. */
#ifndef FACTS_SLURM_STATE_H
#define FACTS_SLURM_STATE_H

#include <stdint.h>

#include "base/buffer.h"

enum slurm_base {
    SLURM_BASE_UNKNOWN,
    SLURM_BASE_IDLE,
    SLURM_BASE_MIXED,
    SLURM_BASE_ALLOCATED,
    SLURM_BASE_DOWN,
    SLURM_BASE_ERROR,
    SLURM_BASE_FUTURE
};

struct slurm_state {
    enum slurm_base base;
    uint32_t flags;
};

enum slurm_status {
    SLURM_IDLE,
    SLURM_RUNNING,
    SLURM_BUSY,
    SLURM_OFFLINE,
    SLURM_RESERVED,
    SLURM_STATUS_COUNT
};

/* Reads "MIXED+DRAIN", or sinfo's "drng" and "idle*". Flags that we do not know are ignored. */
bool slurm_state_parse(struct text text, struct slurm_state *state);
/* As scontrol spells it. */
void slurm_state_write(struct buffer *out, struct slurm_state state);
/* sinfo's one-word states do not show that a node with jobs is reserved: takes that from `old`. */
void slurm_state_keep_reservation(struct slurm_state *state, struct slurm_state old);
/* `exhausted`: the node has no CPU or no memory left. */
enum slurm_status slurm_state_status(struct slurm_state state, bool exhausted);
/* Whether it was taken out of service, with a reason: drained, failing or down. */
bool slurm_state_is_drained(struct slurm_state state);
/* Whether jobs hold some of the node, whatever its flags. */
bool slurm_state_is_allocated(struct slurm_state state);
/* Whether Slurm holds new jobs back whatever is free: it is completing or powering down. */
bool slurm_state_defers_jobs(struct slurm_state state);
/* Whether the node is known to have no job, not even one that is ending. */
bool slurm_state_is_empty(struct slurm_state state);

/* "Idle", "Running", "Busy", "Offline" or "Reserved". */
const char *slurm_status_name(enum slurm_status status);

#endif
