/* What a policy may expect of a value: "Enabled", "96.00.*", ">=5.15", ">=450, <500 GB/s". */
#ifndef RULES_POLICY_RANGE_H
#define RULES_POLICY_RANGE_H

#include "facts/attribute.h"

/* Whether it is a range for values of this type. */
bool range_is_valid(struct text range, enum value_type type);
/* The unit that a range of numbers ends in; empty if it names none. */
struct text range_unit(struct text range);

/* A flag is the number 0 or 1. */
bool range_holds_number(struct text range, double value);
bool range_holds_text(struct text range, struct text value);

#endif
