/* Version ranges as a policy writes them: "550", "CUDA 12.4", ">=535.104, <560". */
#ifndef RULES_POLICY_VERSION_H
#define RULES_POLICY_VERSION_H

#include "base/text.h"

enum { BELOW = 1, SAME = 2, ABOVE = 4 };

/* Takes ">=" or the like off a term, and trims it. Returns which of the three it accepts. */
unsigned range_take_sign(struct text *term);

bool version_range_is_valid(struct text range);
/* Only the numbers that both give are compared, so "550" holds 550.54.15 and ">550" does not. */
bool version_range_holds(struct text range, struct text version);

/* The part of a toolkit's version that every source reports alike: "CUDA 12.4", "ROCm 6.1.2". */
struct text version_of_toolkit(struct text toolkit);

#endif
