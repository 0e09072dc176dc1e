/* The diff command: one report for each run, the newer one compared with the older. */
#include <gpureport/section.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cli.h"

struct side {
    const char *input;
    const char *session; /* NULL for the input's default */
    const char *node;    /* for an input that names none; NULL for the file's name */
    gpureport *report;
};

static const struct flag_group diff_flags = {
    "Runs",
    (const struct flag[]){
        {"old", "ID", NULL,
         "The older session: an id or previous (default: the last of these nodes)", 0},
        {"new", "ID", NULL, "The newer session (default: latest)", 0},
        {"quiet-for", "LENGTH", "changes.quiet-for",
         "What a node had within this time, such as 7d, is not new", 0},
        {0},
    },
};

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Any other input has one run, and compared with itself would seem not to have changed. */
static bool is_log_file(const char *input)
{
    static const char sqlite_magic[] = "SQLite format 3";
    char start[sizeof sqlite_magic] = {0};
    struct stat status;

    if (stat(input, &status) != 0) /* a URI, or a mistake that reading will name */
        return strcmp(input, "-") == 0;
    if (!S_ISREG(status.st_mode))
        return true;
    FILE *file = fopen(input, "rbe");
    if (!file)
        return false;
    const bool is_sqlite =
        fread(start, sizeof start, 1, file) == 1 && memcmp(start, sqlite_magic, sizeof start) == 0;
    fclose(file);
    return !is_sqlite && !h2_is_database(input);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static enum exit_status choose_inputs(const struct invocation *invocation, struct side *old,
                                      struct side *new)
{
    const char *database = cli_flag(invocation, "db");
    const size_t count = invocation->operand_count;

    if (database ? count != 0 : count != 1 && count != 2)
        return cli_fail(EXIT_USAGE, "diff takes two inputs, OLD and NEW, or one database");
    old->input = database ? database : invocation->operands[0];
    new->input = database ? database : invocation->operands[count - 1];
    if (count != 2 && is_log_file(old->input))
        return cli_fail(EXIT_USAGE, "%s is no database, so diff needs both OLD and NEW",
                        old->input);
    if (strcmp(old->input, "-") == 0 && strcmp(new->input, "-") == 0)
        return cli_fail(EXIT_USAGE, "diff can read only one of its two runs from stdin");

    /* Named after their files, two outputs of one machine would be a node gone and a node new. */
    if (!cli_flag(invocation, "node") && !is_folder(old->input) && !is_folder(new->input) &&
        strcmp(file_name(old->input), file_name(new->input)) != 0)
        old->node = new->node = "node";
    return EXIT_DONE;
}

static enum exit_status choose_sessions(const struct invocation *invocation, struct side *old,
                                        struct side *new)
{
    old->session = cli_flag(invocation, "old");
    new->session = cli_flag(invocation, "new");
    if (cli_flag(invocation, "session") || cli_flag(invocation, "run"))
        return cli_fail(EXIT_USAGE, "diff picks its two sessions with --old and --new");
    if (invocation->operand_count == 2 || old->session)
        return EXIT_DONE;
    if (new->session && strcmp(new->session, "latest") != 0)
        return cli_fail(EXIT_USAGE, "--new needs --old too; 'gpureport sessions' lists the ids");
    old->session = "counterpart";
    return EXIT_DONE;
}

static enum exit_status read_side(const struct invocation *invocation, struct side *side)
{
    const enum exit_status status = cli_open(invocation, &side->report);
    int error = 0;

    if (status != EXIT_DONE)
        return status;
    if (side->session)
        error = gpureport_set(side->report, "session", side->session);
    if (!error && side->node && !gpureport_get(side->report, "node"))
        error = gpureport_set(side->report, "node", side->node);
    return error ? cli_fail_report(side->report, error)
                 : cli_read(invocation, side->report, side->input);
}

static enum exit_status compare(const struct invocation *invocation, struct side *old,
                                struct side *new)
{
    enum exit_status status = read_side(invocation, old);

    if (status != EXIT_DONE)
        return status;
    int error = gpureport_build(old->report);
    if (error)
        return cli_fail_report(old->report, error);
    status = read_side(invocation, new);
    if (status != EXIT_DONE)
        return status;
    error = gpureport_compare(new->report, old->report);
    return error ? cli_fail_report(new->report, error) : cli_finish(invocation, new->report);
}

static enum exit_status run_diff(const struct invocation *invocation)
{
    struct side old = {0}, new = {0};
    enum exit_status status = choose_inputs(invocation, &old, &new);

    if (status == EXIT_DONE)
        status = choose_sessions(invocation, &old, &new);
    if (status == EXIT_DONE)
        status = compare(invocation, &old, &new);
    gpureport_free(new.report);
    gpureport_free(old.report);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW | DB",
    .summary = "Show what changed between two runs; --fail-on applies to what is new",
    .examples = "gpureport diff monday.log tuesday.log\n"
                "gpureport diff --fail-on warn fleet.db\n"
                "gpureport diff --old 12 --new 19 postgresql://logs.example/fleet\n",
    .groups = (const struct flag_group *const[]){&diff_flags, &output_flags, &input_flags,
                                                 &policy_flags, &log_table_flags, NULL},
    .section = "changes",
    .run = run_diff,
};
