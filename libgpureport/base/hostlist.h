/* Host lists as Slurm and ClusterShell write them: gpu[001-480],r[1-2]n[1-2]-ib. */
#ifndef BASE_HOSTLIST_H
#define BASE_HOSTLIST_H

#include "base/buffer.h"
#include "base/vector.h"

/*
 * Appends the names, in order and with duplicates. Returns NULL, or what is wrong with the list,
 * in which case nothing is appended. A list of more than LIMIT_NODES names is wrong.
 */
const char *hostlist_expand(struct arena *arena, struct text list, string_vector *names);

/* Writes the set of names, sorted and folded so that expanding it gives the same set. */
void hostlist_fold(struct buffer *out, const char *const *names, size_t count);
/* The same, for a command: older releases of Slurm refuse anything after a name's last bracket. */
void hostlist_fold_for_slurm(struct buffer *out, const char *const *names, size_t count);

/* The name without its domain, which pdsh and Slurm drop. An address stays whole. */
struct text host_short_name(const char *name);

#endif
