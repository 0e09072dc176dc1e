/* What the sources of owners share: counting a node's GPUs, and giving them out. */
#ifndef FACTS_TELEMETRY_OWNERS_H
#define FACTS_TELEMETRY_OWNERS_H

#include "facts/telemetry.h"

size_t node_count_listed(const struct node *node);
/* Adds GPUs like `pattern`, whose observations they borrow, until the node has `count`. */
void node_fill(struct telemetry *telemetry, struct node *node, int64_t count,
               const struct device *pattern);
/* Some of the node's GPUs are held, and no source says which: none is known to be free. */
void node_doubt_free_cards(struct telemetry *telemetry, struct node *node, const char *why);

/* Each keeps what the card has, and accepts NULL. */
void card_note(struct telemetry *telemetry, struct device *card, const char *note);
void card_name(struct telemetry *telemetry, struct device *card, const char *model,
               struct origin origin);

/* Whether the card has an index or UUID, and is not just one of a count. */
bool card_is_identified(const struct device *card);
bool card_has_holder(const struct device *card, const struct workload *workload);
/* Adds an owner with a share of the card, once. */
void card_hold(struct telemetry *telemetry, struct device *card, struct workload *workload,
               double share);
/* Gives the card's holders equal shares, where no source says more. */
void card_split_equally(struct device *card);

#endif
