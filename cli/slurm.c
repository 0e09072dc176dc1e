/* The cluster and topology commands, which ask Slurm themselves when they are given no input. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "cli.h"

#define DEFAULT_TIMEOUT_S 30
#define MAX_TIMEOUT_S 86400

struct query {
    const char *name; /* for messages */
    const char *const *argv;
};

static const struct query nodes_query = {
    "scontrol -d show node", (const char *const[]){"scontrol", "-d", "show", "node", NULL}};
static const struct query topology_query = {
    "scontrol show topology", (const char *const[]){"scontrol", "show", "topology", NULL}};
static const struct query jobs_query = {
    "squeue", (const char *const[]){"squeue", "-a", "-o", "%i|%T|%u|%P|%D|%C|%b|%N|%j", NULL}};

/* Users set these for their own eyes; here they would silently drop jobs or cut host lists. */
static const char *const filtering_variables[] = {
    "SLURM_TOPO_LEN", "SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES",  "SQUEUE_PARTITION",
    "SQUEUE_QOS",     "SQUEUE_STATES",  "SQUEUE_USERS",    "SQUEUE_FORMAT", "SQUEUE_FORMAT2",
};

/* The command starts at the first read, so a bad option is reported before Slurm is asked. */
struct answer {
    const struct query *query;
    int timeout_s;
    struct child child;
    bool started, ended;
    int error;
};

static ptrdiff_t read_answer(void *user, void *buffer, size_t size)
{
    struct answer *answer = user;
    if (!answer->started) {
        answer->error = child_start(&answer->child, answer->query->argv, answer->timeout_s);
        if (answer->error)
            return answer->error;
        answer->started = true;
    }
    const ptrdiff_t count = child_read(&answer->child, buffer, size);
    answer->ended = count == 0;
    answer->error = count < 0 ? (int)count : 0;
    return count;
}

static enum exit_status ask(gpureport *report, const struct query *query, int timeout_s)
{
    struct answer answer = {.query = query, .timeout_s = timeout_s};
    const int error = gpureport_read_stream(report, query->name, read_answer, &answer);
    const int code = answer.started ? child_finish(&answer.child) : 0;
    const char *complaint = answer.child.error_text;
    if (answer.error == -ENOENT)
        return cli_fail(EXIT_TROUBLE,
                        "Slurm's %s is not on PATH; run this where Slurm is installed, or name a "
                        "file with its output (- for a pipe)",
                        query->argv[0]);
    if (answer.error == -ETIMEDOUT)
        return cli_fail(EXIT_TROUBLE,
                        "Slurm did not answer '%s' within %d s; try 'scontrol ping', or raise "
                        "--slurm-timeout",
                        query->name, timeout_s);
    if (answer.ended && code)
        return cli_fail(EXIT_TROUBLE, "Slurm did not answer '%s' (exit %d): %.*s", query->name,
                        code, (int)strcspn(complaint, "\n"), complaint);
    return error ? cli_fail_report(report, error) : EXIT_DONE;
}

static enum exit_status read_timeout(const struct invocation *invocation, int *timeout_s)
{
    const char *given = cli_flag(invocation, "slurm-timeout");
    char *end = NULL;
    const long seconds = given ? strtol(given, &end, 10) : DEFAULT_TIMEOUT_S;
    if (given && (*end || seconds < 1 || seconds > MAX_TIMEOUT_S))
        return cli_fail(EXIT_USAGE, "--slurm-timeout: '%s' is not a number of seconds from 1 to %d",
                        given, MAX_TIMEOUT_S);
    *timeout_s = (int)seconds;
    return EXIT_DONE;
}

static enum exit_status run(const struct invocation *invocation, const struct query *const *queries)
{
    int timeout_s = 0;
    enum exit_status status = read_timeout(invocation, &timeout_s);
    if (status != EXIT_DONE)
        return status;
    if (invocation->operand_count || cli_flag(invocation, "db"))
        return cli_run_report(invocation);

    for (size_t i = 0; i < sizeof filtering_variables / sizeof *filtering_variables; i++)
        unsetenv(filtering_variables[i]);
    gpureport *report = NULL;
    status = cli_open(invocation, &report);
    for (; status == EXIT_DONE && *queries; queries++)
        status = ask(report, *queries, timeout_s);
    if (status == EXIT_DONE)
        status = cli_finish(invocation, report);
    gpureport_free(report);
    return status;
}

static enum exit_status run_cluster(const struct invocation *invocation)
{
    return run(invocation, (const struct query *const[]){&nodes_query, NULL});
}

static enum exit_status run_topology(const struct invocation *invocation)
{
    return run(invocation,
               (const struct query *const[]){&nodes_query, &topology_query, &jobs_query, NULL});
}

const struct flag_group cluster_flags = {
    "Slurm nodes",
    (const struct flag[]){
        {"partition", "NAME,...", "cluster.partition", "Only nodes in these partitions", 0},
        {"gpu-type", "TYPE,...", "cluster.gpu-type", "Only nodes with these GPUs (CPU: none)", 0},
        {"status", "STATUS,...", "cluster.status",
         "Only nodes that are idle, running, busy, offline or reserved", 0},

        {"gpus", "[TYPE:]N", "cluster.gpus", "Only nodes where a job can get N GPUs now", 0},
        {"cpus", "N", "cluster.cpus", "Only nodes where a job can get N CPUs now", 0},
        {"mem", "SIZE", "cluster.mem",
         "Only nodes where a job can get this memory now, such as 128G", 0},
        {0},
    },
};

const struct flag_group topology_flags = {
    "Slurm blocks",
    (const struct flag[]){
        {"segment", "N", "topology.segment", "The segment size to show (default 1)", 0},
        {"job-nodes", "N", "topology.job-nodes", "List the segment sizes that start N nodes now",
         0},
        {"partition", "NAME,...", "topology.partition", "Only nodes in these partitions", 0},
        {0},
    },
};

static const struct flag_group asking_flags = {
    "With no input",
    (const struct flag[]){
        {"slurm-timeout", "SECONDS", NULL, "Time limit for each Slurm command (default 30)", 0},
        {0},
    },
};

const struct command cluster_command = {
    .name = "cluster",
    .operands = "[INPUT...]",
    .summary = "Show what is free on a Slurm cluster; with no input, ask Slurm",
    .examples = "gpureport cluster\n"
                "gpureport cluster --gpus A100:2 --cpus 16 --mem 128G\n"
                "ssh login1 scontrol -d show node | gpureport cluster -\n",
    .groups =
        (const struct flag_group *const[]){&cluster_flags, &asking_flags, &output_flags,
                                           &input_flags, &log_table_flags, &policy_flags, NULL},
    .section = "cluster",
    .run = run_cluster,
};

const struct command topology_command = {
    .name = "topology",
    .operands = "[INPUT...]",
    .summary = "Show where a job fits on Slurm's NVLink blocks; with no input, ask Slurm",
    .examples = "gpureport topology --segment 4\n"
                "gpureport topology --job-nodes 32\n"
                "gpureport topology nodes.txt topology.conf jobs.txt\n",
    .groups =
        (const struct flag_group *const[]){&topology_flags, &asking_flags, &output_flags,
                                           &input_flags, &log_table_flags, &policy_flags, NULL},
    .section = "topology",
    .run = run_topology,
};
