/* The "nodelist" option: the nodes that a report is narrowed to once the rules have seen them all.
 */
#ifndef FACTS_NODELIST_H
#define FACTS_NODELIST_H

#include "base/context.h"

struct facts;

/* Zero holds every node. */
struct nodelist {
    struct map names;
    struct map short_names; /* of those that have a domain */
};

/* A bad host list fails the context with -EINVAL. */
void nodelist_read(struct context *context, const char *key, struct nodelist *list);
/* A name with a domain and the same name without one are one host. */
bool nodelist_has(const struct nodelist *list, const char *name);

/* Drops the nodes that are not on the facts' list, with all that is said of them. */
void facts_narrow(struct facts *facts);

#endif
