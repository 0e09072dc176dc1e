/* The engine's H2 file, which only H2 can read: its own tool exports the rows, and we read those.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <gpureport/section.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "child.h"
#include "cli.h"

#define H2_MAGIC "H:2,"
#define H2_SUFFIX ".mv.db"
#define READ_ONLY ";IFEXISTS=TRUE;ACCESS_MODE_DATA=r"
#define PATH_BYTES (PATH_MAX + 64)
#define GAP_LABEL                                                                                  \
    "gpureport:event" /* of a row that holds an event, as gpureport-formats(5) describes */

struct h2_export {
    const char *path, *jar;
    char file[PATH_MAX];   /* the database's real path */
    char folder[PATH_MAX]; /* private, and removed afterwards */
    char cause[512];       /* of the last attempt's failure */
    bool takes_all;        /* sessions, for a history */
    bool has_several;      /* sessions */
};

bool h2_is_database(const char *path)
{
    struct stat status;
    char start[sizeof H2_MAGIC - 1];
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_h2 = read(file, start, sizeof start) == sizeof start &&
                       memcmp(start, H2_MAGIC, sizeof start) == 0;
    close(file);
    return is_h2;
}

static bool string_is(const char *string, const char *wanted)
{
    return string && strcmp(string, wanted) == 0;
}

static const char *in_folder(const struct h2_export *job, const char *name, char path[PATH_BYTES])
{
    (void)snprintf(path, PATH_BYTES, "%s/%s", job->folder, name);
    return path;
}

/* The length of the path as a JDBC URL gives it, without the suffix. */
static int stem_size(const char *path)
{
    const size_t size = strlen(path);
    const size_t suffix = strlen(H2_SUFFIX);
    return (int)(size > suffix && strcmp(path + size - suffix, H2_SUFFIX) == 0 ? size - suffix
                                                                               : size);
}

static enum exit_status explain_export(const struct h2_export *job, const char *lack)
{
    char url[4 * PATH_MAX];
    char *out = url;
    for (int i = 0; i < stem_size(job->file); i++)
        out = job->file[i] == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, &job->file[i], 1);
    *out = '\0';
    return cli_fail(EXIT_TROUBLE,
                    "%s is an H2 database, which needs %s; or export it, and report on logs.csv: "
                    "java -cp h2.jar org.h2.tools.Shell -url 'jdbc:h2:%s" READ_ONLY "' -user '' "
                    "-password '' -sql \"CALL CSVWRITE('logs.csv', 'SELECT * FROM logs ORDER BY "
                    "id', 'charset=UTF-8')\"",
                    job->path, lack, url);
}

/* Only what the report is of is exported. Sessions are ordered as in a log table. */
static void write_session_test(FILE *script, const struct h2_export *job, const char *session)
{
    const bool is_id = session && *session && !session[strspn(session, "0123456789")];
    if (job->takes_all)
        fputs("IS NOT NULL", script);
    else if (is_id)
        fprintf(script, "= %s", session);
    else
        fprintf(script,
                "= (SELECT id FROM sessions ORDER BY coalesce(started_at, max(started_at) OVER "
                "(ORDER BY id)) DESC NULLS LAST, id DESC LIMIT 1 OFFSET %d)",
                string_is(session, "previous"));
}

static void start_csvwrite(FILE *script, const struct h2_export *job, const char *name)
{
    fputs("CALL CSVWRITE('", script);
    for (const char *c = job->folder; *c; c++)
        fprintf(script, *c == '\'' ? "%c'" : "%c", *c);
    fprintf(script, "/%s', $$", name);
}

/* A session that did not complete gets the row by which an ingest would record such a gap. */
static bool write_script(const struct h2_export *job, const gpureport *report)
{
    char path[PATH_BYTES];
    const char *session = gpureport_get(report, "session");
    FILE *script = fopen(in_folder(job, "export.sql", path), "we");
    if (!script)
        return false;
    start_csvwrite(script, job, "state.csv");
    fputs("SELECT (SELECT max(id) FROM logs) + id, id, NULL, 'cli', '" GAP_LABEL "', NULL, 'WARN', "
          "'gap' || CHAR(9) || 'text=session ' || id || CASE status WHEN 'RUNNING' THEN ' is still "
          "RUNNING, so it may lack nodes or steps; report again when it has ended, or pass "
          "--allow-running' ELSE ' ended as ' || status || ', so it may lack nodes or steps; run "
          "it again' END, NULL, NULL FROM sessions WHERE status <> 'COMPLETED' AND ",
          script);
    fputs(string_is(gpureport_get(report, "allow-running"), "yes") ? "status <> 'RUNNING' AND id "
                                                                   : "id ",
          script);
    write_session_test(script, job, session);
    fputs(" ORDER BY id$$, 'charset=UTF-8 writeColumnHeader=false');\n", script);

    /* A row of node_results says what the group's logger does, and is exported as its row. */
    start_csvwrite(script, job, "failures.csv");
    fputs("SELECT (SELECT max(id) FROM logs) + (SELECT max(id) FROM sessions) + id, session_id, "
          "NULL, 'nodeGroup', 'log-WARNING', NULL, "
          "'WARN', 'Failed on ' || node_id || ': ' || coalesce(reason, ''), NULL, NULL FROM "
          "node_results "
          "WHERE status = 'FAILED' AND session_id ",
          script);
    write_session_test(script, job, session);
    fputs(" ORDER BY id$$, 'charset=UTF-8 writeColumnHeader=false');\n", script);

    /* The CSV's reader sees the option too, so the previous session needs one to come before. */
    start_csvwrite(script, job, "later.csv");
    fputs("SELECT (SELECT max(id) FROM logs) + (SELECT coalesce(max(id), 0) FROM node_results) + "
          "max(id) + 1, max(id) + 1, NULL, 'cli', NULL, NULL, "
          "'INFO', 'a later session', NULL, NULL FROM sessions HAVING count(*) > 1$$, "
          "'charset=UTF-8 writeColumnHeader=false');\n",
          script);

    start_csvwrite(script, job, "logs.csv");
    fputs("SELECT id, session_id, timestamp, node_id, label, action_name, level, message, "
          "exit_code, duration_ms FROM logs WHERE session_id ",
          script);
    write_session_test(script, job, session);
    fputs(" ORDER BY id$$, 'charset=UTF-8');\n", script);
    const bool failed = ferror(script);
    return fclose(script) == 0 && !failed;
}

/* Returns 0, a negative errno if Java did not run to its end, or else Java's exit status. */
static int run_script(struct h2_export *job, const char *file, const char *settings)
{
    char url[2 * PATH_BYTES];
    char script[PATH_BYTES];
    (void)snprintf(url, sizeof url, "jdbc:h2:%.*s%s", stem_size(file), file, settings);
    const char *const argv[] = {"java",
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                job->jar,
                                "org.h2.tools.RunScript",
                                "-url",
                                url,
                                "-user",
                                "",
                                "-password",
                                "",
                                "-script",
                                in_folder(job, "export.sql", script),
                                NULL};
    struct child child;
    ptrdiff_t size = child_start(&child, argv, 0);
    if (size < 0)
        return (int)size;
    char ignored[512];
    do
        size = child_read(&child, ignored, sizeof ignored);
    while (size > 0);
    const int status = child_finish(&child);

    const char *cause = child.error_text;
    const char *exception = strstr(cause, "Exception: ");
    cause = exception ? exception + strlen("Exception: ") : cause;
    (void)snprintf(job->cause, sizeof job->cause, "%.*s", (int)strcspn(cause, "\n"), cause);
    return size < 0 ? (int)size : status;
}

static int append_file(const char *from, const char *to)
{
    const int in = open(from, O_RDONLY | O_CLOEXEC);
    const int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    ssize_t size = out < 0 ? -1 : lseek(out, 0, SEEK_END) < 0 ? -1 : 1;
    while (size > 0 && !cli_interrupted())
        size = sendfile(out, in, NULL, (size_t)1 << 24);
    const int error = size < 0 ? -errno : size > 0 ? -EINTR : 0;
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return error;
}

static bool is_held(const char *path)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool held = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return held;
}

/*
 * An idle file is opened read-only. One that the engine holds is exported by the engine's own
 * server; AUTO_SERVER would write to an idle one. Where neither can work, such as after a crash
 * that left a lock file, or when the engine's user cannot write to our folder, a copy is read.
 */
static int run_export(struct h2_export *job)
{
    char path[PATH_BYTES];
    const int stem = stem_size(job->file);
    (void)snprintf(path, sizeof path, "%.*s.lock.db", stem, job->file);
    const bool has_lock_file = access(path, F_OK) == 0;
    const bool held = is_held(job->file);
    const bool fits_url = job->file[stem] && !strpbrk(job->file, ";\\");
    if (fits_url && !held && !has_lock_file)
        return run_script(job, job->file, READ_ONLY ";TRACE_LEVEL_FILE=0");
    if (fits_url && held && has_lock_file) {
        const int result = run_script(job, job->file, ";IFEXISTS=TRUE;AUTO_SERVER=TRUE");
        if (result <= 0)
            return result;
    }
    const int error = append_file(job->file, in_folder(job, "copy" H2_SUFFIX, path));
    return error ? error : run_script(job, path, ";IFEXISTS=TRUE");
}

static ptrdiff_t read_file(void *file, void *buffer, size_t size)
{
    const ssize_t got = read(*(const int *)file, buffer, size);
    return got < 0 ? -errno : got;
}

static enum exit_status fail_export(const struct h2_export *job, int number)
{
    return cli_fail(EXIT_TROUBLE, "cannot export %s to %s: %s", job->path, job->folder,
                    strerror(number));
}

static enum exit_status export_and_read(struct h2_export *job, gpureport *report)
{
    char logs[PATH_BYTES];
    char state[PATH_BYTES];
    char later[PATH_BYTES];
    const char *session = gpureport_get(report, "session");
    if (!write_script(job, report))
        return fail_export(job, errno);
    int result = run_export(job);
    if (result == -ENOENT)
        return explain_export(job, "Java on the PATH");
    if (result > 0)
        return cli_fail(EXIT_TROUBLE,
                        "H2 could not export %s: %s; check that --h2-jar is the jar of the "
                        "engine's own H2 version",
                        job->path, job->cause);
    if (result == 0)
        result = append_file(in_folder(job, "state.csv", state), in_folder(job, "logs.csv", logs));
    if (result == 0)
        result = append_file(in_folder(job, "failures.csv", state), logs);
    struct stat status;
    job->has_several = stat(in_folder(job, "later.csv", later), &status) == 0 && status.st_size;
    if (result == 0 && string_is(session, "previous"))
        result = append_file(later, logs);
    int file = result ? -1 : open(logs, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_export(job, result ? -result : errno);
    result = gpureport_read_stream(report, job->path, read_file, &file);
    close(file);
    return result ? cli_fail_report(report, result) : EXIT_DONE;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

enum exit_status h2_read(const struct invocation *invocation, gpureport *report, const char *path)
{
    static const char *const unusable[] = {"run", "workflow-name", "at"};
    struct h2_export job = {.path = path,
                            .jar = cli_flag(invocation, "h2-jar"),
                            .takes_all =
                                history_is_wanted(invocation) && !gpureport_get(report, "session")};
    for (size_t i = 0; i < sizeof unusable / sizeof *unusable; i++)
        if (gpureport_get(report, unusable[i]))
            return cli_fail(EXIT_USAGE, "--%s cannot pick a session of an H2 file; use --session",
                            unusable[i]);
    if (!realpath(path, job.file))
        return cli_fail(EXIT_TROUBLE, "cannot open %s: %s", path, strerror(errno));
    if (!job.jar)
        return explain_export(&job, "--h2-jar JAR, the engine's H2 jar");
    if (access(job.jar, R_OK) != 0)
        return cli_fail(EXIT_TROUBLE, "cannot read --h2-jar %s: %s; name the engine's H2 jar",
                        job.jar, strerror(errno));

    /* The engine's process may do the writing, and has another working directory. */
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(job.folder, sizeof job.folder, "%s/gpureport-XXXXXX",
                   temporary && temporary[0] == '/' ? temporary : "/tmp");
    if (!mkdtemp(job.folder))
        return fail_export(&job, errno);
    const enum exit_status status = export_and_read(&job, report);
    nftw(job.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    if (status == EXIT_DONE && job.has_several && invocation->command == &ingest_command &&
        !gpureport_get(report, "session"))
        cli_fail(EXIT_DONE, "warning: %s: took only its newest session; --session takes another",
                 path);
    return status;
}
