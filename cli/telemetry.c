/* The inventory and utilization commands. */
#include "cli.h"

#define POOLS_FLAG                                                                                 \
    {                                                                                              \
        "pools", "CSV", "utilization.pools", "Each node's pool: node,pool[,cluster,interconnect]", \
            0                                                                                      \
    }

const struct flag_group inventory_flags = {
    "Inventory",
    (const struct flag[]){
        {"cluster", "NAME", "inventory.cluster", "Only this cluster's GPUs", 0},
        {"model", "TEXT", "inventory.model", "Only GPUs whose model has this in it", 0},
        {"state", "STATE", "inventory.state", "Only running, idle, unallocated, fault or unknown",
         0},
        {"mode", "MODE", "inventory.mode", "Only exclusive, shared, mig, fractional or partitioned",
         0},
        {"search", "TEXT", "inventory.search", "Only GPUs with this in node, UUID, job or project",
         0},
        {0},
    },
};

const struct flag_group utilization_flags = {
    "Utilization",
    (const struct flag[]){
        {"scope", "SCOPE", "utilization.scope", "By project (default), department, pool or user",
         0},
        {"compare", "previous", "utilization.compare", "Also the window before, by holder", 0},
        {"window", "LENGTH", "utilization.window", "Such as 1h, 24h, 7d (default) or 30d", 0},
        {"start", "TIME", "utilization.start", "The window's start, in place of --window", 0},
        {"end", "TIME", "utilization.end", "The window's end (default: the newest sample)", 0},
        {"cluster", "NAME", "utilization.cluster", "The cluster, if the input has several", 0},
        {"pool", "NAME", "utilization.pool", "Only GPUs in this pool", 0},
        {"department", "NAME", "utilization.department", "Only this department's projects", 0},
        {"holder", "NAME", "utilization.holder", "Only this one, even if it holds nothing now", 0},
        {"workloads", "A,B", "utilization.workloads", "Also the average and p95 of these", 0},
        {"limit", "N", "utilization.limit", "Check the N largest holders (default 10; 0: all)", 0},
        {"rank", "ORDER", "utilization.rank", "By idle (default) or efficiency", 0},
        {"idle-now", NULL, "utilization.idle-now", "List every holder's idle workloads", 0},
        {"idle-below", "PERCENT", "utilization.idle-below", "IDLE is below this (default 5)", 0},
        {"well-from", "PERCENT", "utilization.well-from", "WELL_UTILIZED from this (default 50)",
         0},
        {"departments", "CSV", "utilization.departments",
         "Each project's department: project,department", 0},
        POOLS_FLAG,
        {0},
    },
};

/* The report command has these among the utilization flags. */
static const struct flag_group context_flags = {
    "Context",
    (const struct flag[]){
        POOLS_FLAG,
        {"end", "TIME", "utilization.end", "With --prometheus: the GPUs as they were then", 0},
        {0},
    },
};

const struct command inventory_command = {
    .name = "inventory",
    .operands = "[INPUT...]",
    .summary = "List every GPU with its state and workloads",
    .examples = "curl -s gpu01:9400/metrics | gpureport inventory\n"
                "gpureport inventory --state idle --prometheus http://prometheus:9090\n"
                "gpureport inventory nodes.json pods.json metrics.prom -o inventory.html\n",
    .groups = (const struct flag_group *const[]){&inventory_flags, &context_flags,
                                                 &prometheus_flags, &output_flags, &input_flags,
                                                 &policy_flags, &log_table_flags, NULL},
    .section = "inventory",
    .run = cli_run_report,
};

const struct command utilization_command = {
    .name = "utilization",
    .operands = "[INPUT...]",
    .summary = "Show who holds GPUs without using them",
    .examples = "gpureport utilization --prometheus http://prometheus:9090\n"
                "gpureport utilization --window 24h runs.db\n"
                "gpureport utilization --scope department samples.csv\n",
    .groups =
        (const struct flag_group *const[]){&utilization_flags, &prometheus_flags, &output_flags,
                                           &input_flags, &policy_flags, &log_table_flags, NULL},
    .section = "utilization",
    .run = cli_run_report,
};
