/* The history command: each stored session is a run, and so is each file. */
#include <gpureport/section.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static const struct flag_group history_flags = {
    "History",
    (const struct flag[]){
        {"since", "TIME", "since", "Only runs from this time on, or of an age such as 30d", 0},
        {"until", "TIME", "until", "Only runs up to this time", 0},
        {"gpu", "SERIAL|UUID", "history.gpu", "Trace one GPU through nodes and slots", 0},
        {"limit", "N", "history.limit", "Rows of each table in text (default 20; 0: all)", 0},
        {0},
    },
};

bool history_is_wanted(const struct invocation *invocation)
{
    const char *sections = cli_flag(invocation, "sections");
    return invocation->command == &history_command || cli_flag(invocation, "history") ||
           (sections && strcmp(sections, "history") == 0);
}

static int by_file_name(const void *left, const void *right)
{
    return strcmp(basename(*(char *const *)left), basename(*(char *const *)right));
}

/* mon.txt and tue.txt are one machine's runs, but mon/gpu01.txt and tue/gpu01.txt name theirs. */
enum exit_status history_name_node(const struct invocation *invocation, gpureport *report)
{
    if (!history_is_wanted(invocation))
        return EXIT_DONE;
    if (cli_flag(invocation, "prometheus"))
        return cli_fail(EXIT_USAGE,
                        "a history is of logs or a log table; ingest --prometheus first");
    const size_t count = invocation->operand_count;
    char **paths = calloc(count + 1, sizeof *paths);
    if (!paths)
        return cli_fail(EXIT_TROUBLE, "out of memory");
    memcpy(paths, invocation->operands, count * sizeof *paths);
    qsort(paths, count, sizeof *paths, by_file_name);
    bool repeats = false;
    for (size_t i = 1; i < count; i++)
        repeats |= by_file_name(&paths[i - 1], &paths[i]) == 0;
    free(paths);
    const int error =
        repeats || gpureport_get(report, "node") ? 0 : gpureport_set(report, "node", "node");
    return error ? cli_fail_report(report, error) : EXIT_DONE;
}

const struct command history_command = {
    .name = "history",
    .operands = "DB | LOG...",
    .summary = "Show which nodes keep failing, since when, and where a GPU has been",
    .examples = "gpureport history --since 30d runs.db\n"
                "gpureport history -o history.html logs/*.log\n"
                "gpureport history --gpu 1654922001234 postgresql://logs.example/fleet\n",
    .groups = (const struct flag_group *const[]){&history_flags, &output_flags, &input_flags,
                                                 &policy_flags, &log_table_flags, NULL},
    .section = "history",
    .run = cli_run_report,
};
