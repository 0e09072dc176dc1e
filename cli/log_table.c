/* The commands that keep a log table: ingest, sessions and prune. */
#include <errno.h>
#include <gpureport/log_table.h>
#include <gpureport/section.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "overwrite.h"

/* clang-format off */
#define DATABASE_FLAGS \
    {"db", "DB", NULL, "The log table: an SQLite file or a postgresql:// URI", 0}, \
    {"schema", "NAME", "schema", "The PostgreSQL schema that holds the tables", 0}, \
    {"sessions-table", "NAME", "sessions-table", "In place of 'sessions'", 0}, \
    {"logs-table", "NAME", "logs-table", "In place of 'logs'", 0}, \
    {"results-table", "NAME", "results-table", "In place of 'node_results'", 0}, \
    {"connect-timeout", "SECONDS", "connect-timeout", "To reach the server (default 10)", 0}, \
    {"statement-timeout", "SECONDS", "statement-timeout", "For each query (default none)", 0}

#define SELECTION_FLAGS \
    {"session", "ID", "session", "This session: an id, latest or previous", 0}, \
    {"run", "NAME", "run", "The session that was ingested as this run", 0}, \
    {"workflow-name", "NAME", "workflow-name", "Only sessions of this workflow", 0}, \
    {"at", "TIME", "at", "Only sessions started by then: a time, or an age such as 7d", 0}

#define ENGINE_FLAGS \
    {"allow-running", NULL, "allow-running", "Let a session that is still RUNNING be ok", 0}, \
    {"h2-jar", "JAR", NULL, "H2's jar, to read the engine's .mv.db file", 0}
/* clang-format on */

const struct flag_group log_table_flags = {
    "Log table", (const struct flag[]){SELECTION_FLAGS, ENGINE_FLAGS, DATABASE_FLAGS, {0}}};

static const struct flag_group database_flags = {"Database",
                                                 (const struct flag[]){DATABASE_FLAGS, {0}}};

static const struct flag_group selection_flags = {"Sessions",
                                                  (const struct flag[]){SELECTION_FLAGS, {0}}};

static const struct flag_group ingest_flags = {
    "Session",
    (const struct flag[]){
        {"run", "NAME", "ingest.run", "Join the run of this name, or start it", 0},
        {"started", "TIME", "ingest.started", "Its start (default: the log's, or now)", 0},
        {"workflow-name", "NAME", "ingest.workflow-name", "Its workflow (default: the log's)", 0},
        {"workflow", "FILE", "workflow", "Or take that from the workflow's YAML", 0},
        {0},
    }};

static const struct flag_group ingested_table_flags = {
    "An input that is a log table",
    (const struct flag[]){
        {"session", "ID", "session", "The session to take: an id, latest or previous", 0},
        ENGINE_FLAGS,
        {0},
    }};

static const struct flag_group prune_flags = {
    "What to remove",
    (const struct flag[]){
        {"older-than", "AGE", "prune.older-than", "Started before: an age such as 90d, or a time",
         0},
        {"keep", "N", "prune.keep", "All but the newest N", 0},
        {"allow-running", NULL, "allow-running", "Even sessions that are RUNNING", 0},
        {"dry-run", NULL, "prune.dry-run", "List them, and remove nothing", 'n'},
        {0},
    }};

static enum exit_status check_database(const struct invocation *invocation, const char *database)
{
    if (!database)
        return cli_fail(EXIT_USAGE, "%s needs --db DB, an SQLite file or a postgresql:// URI",
                        invocation->command->name);
    if (h2_is_database(database))
        return cli_fail(EXIT_TROUBLE,
                        "%s is an H2 file, which can only be an input: report on it, or ingest it "
                        "with another --db",
                        database);
    return EXIT_DONE;
}

static enum exit_status print_stored(const struct invocation *invocation, int64_t session,
                                     uint64_t rows)
{
    if (rows)
        printf("Stored %" PRIu64 " row%s in session %" PRId64 ".\n", rows, rows == 1 ? "" : "s",
               session);
    else
        printf("Already stored in session %" PRId64 "%s.\n", session,
               cli_flag(invocation, "run")
                   ? ""
                   : "; if this is another run with the same output, give it --run or --started");
    if (fflush(stdout) != 0)
        return cli_fail(EXIT_TROUBLE, "session %" PRId64 " is stored, but stdout failed: %s",
                        session, strerror(errno));
    return EXIT_DONE;
}

static enum exit_status ingest(const struct invocation *invocation, gpureport *report,
                               const char *database)
{
    const char *folder = getenv("TMPDIR");
    int error = 0;
    if (folder && *folder && !gpureport_get(report, "ingest.temp-dir"))
        error = gpureport_set(report, "ingest.temp-dir", folder);
    if (!error)
        error = gpureport_ingest_begin(report, database);
    if (error)
        return cli_fail_report(report, error);
    const enum exit_status status = cli_read_all(invocation, report);
    if (status != EXIT_DONE)
        return status;

    int64_t session = 0;
    uint64_t rows = 0;
    error = gpureport_ingest_commit(report, &session, &rows);
    if (error)
        return cli_fail_report(report, error);
    cli_print_warnings(report);
    return print_stored(invocation, session, rows);
}

static enum exit_status run_ingest(const struct invocation *invocation)
{
    const char *database = cli_flag(invocation, "db");
    gpureport *report = NULL;
    enum exit_status status = check_database(invocation, database);
    if (status == EXIT_DONE && !strstr(database, "://"))
        status = overwrite_check(invocation, database);
    if (status == EXIT_DONE)
        status = cli_open(invocation, &report);
    if (status == EXIT_DONE)
        status = ingest(invocation, report, database);
    gpureport_free(report);
    return status;
}

static enum exit_status run_listing(const struct invocation *invocation,
                                    int (*list)(gpureport *, const char *))
{
    const char *database = cli_flag(invocation, "db");
    if (invocation->operand_count > (database ? 0 : 1))
        return cli_fail(EXIT_USAGE, "%s takes one database, as --db DB", invocation->command->name);
    if (invocation->operand_count)
        database = invocation->operands[0];
    gpureport *report = NULL;
    enum exit_status status = check_database(invocation, database);
    if (status == EXIT_DONE)
        status = cli_open(invocation, &report);
    if (status == EXIT_DONE) {
        const int error = list(report, database);
        status = error ? cli_fail_report(report, error) : cli_finish(invocation, report);
    }
    gpureport_free(report);
    return status;
}

static enum exit_status run_sessions(const struct invocation *invocation)
{
    return run_listing(invocation, gpureport_list_sessions);
}

static enum exit_status run_prune(const struct invocation *invocation)
{
    return run_listing(invocation, gpureport_prune);
}

const struct command ingest_command = {
    .name = "ingest",
    .operands = "--db DB [INPUT...]",
    .summary = "Store a run in a log table, all or nothing",
    .examples = "gpureport ingest --db runs.db clush.log\n"
                "gpureport collect | gpureport ingest --db postgresql://db/logs --run 2026-01-30\n",
    .groups = (const struct flag_group *const[]){&database_flags, &ingest_flags, &input_flags,
                                                 &ingested_table_flags, &prometheus_flags, NULL},
    .run = run_ingest,
};

const struct command sessions_command = {
    .name = "sessions",
    .operands = "--db DB",
    .summary = "List the runs in a log table",
    .examples = "gpureport sessions --db runs.db\n"
                "gpureport sessions --db postgresql://db/logs --workflow-name health -f json\n",
    .groups =
        (const struct flag_group *const[]){&database_flags, &selection_flags, &output_flags, NULL},
    .run = run_sessions,
};

const struct command prune_command = {
    .name = "prune",
    .operands = "--db DB",
    .summary = "Remove old runs from a log table",
    .examples = "gpureport prune --db runs.db --older-than 90d --keep 10 --dry-run\n",
    .groups = (const struct flag_group *const[]){&database_flags, &prune_flags, &selection_flags,
                                                 &output_flags, NULL},
    .run = run_prune,
};
