/* What NVIDIA's Xid codes mean for the health of a GPU. */
#ifndef FACTS_XID_H
#define FACTS_XID_H

#include "facts/event.h"

enum { XID_FALLEN_OFF_THE_BUS = 79, XID_RECOVERY_ACTION = 154 };

/* `words` follow the code in the kernel's line, and may be empty. Code 0 is an exporter's "none".
 */
struct diagnosis xid_diagnose(int32_t code, struct text words);

static inline enum gpureport_status xid_severity(int32_t code)
{
    return xid_diagnose(code, (struct text){0}).severity;
}

#endif
