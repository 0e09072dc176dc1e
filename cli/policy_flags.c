/* The flags that say what the fleet should be. */
#include "cli.h"

static const struct flag flags[] = {
    {"expect-nodes", "HOSTLIST", "expect-nodes", "Fail if one of these nodes left no trace", 0},
    {"policy", "FILE", "policy", "Expected GPUs and versions, known problems, own rules", 0},
    {"nodelist", "HOSTLIST", "nodelist", "Only these nodes; their peers are still all nodes", 0},
    {"require", "AREA,...", "require", "A node whose log lacks these, such as ecc, is unknown", 0},
    {"optional", "AREA,...", "optional", "These may be unread or absent, such as kernel-log", 0},
    {"since", "TIME", "since", "Only events from then on: a time, or an age such as 24h", 0},
    {"until", "TIME", "until", "Only events up to then", 0},
    {0},
};

const struct flag_group policy_flags = {"What the fleet should be", flags};
