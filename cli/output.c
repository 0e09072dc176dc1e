#include "output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "console.h"
#include "output_file.h"
#include "overwrite.h"

const struct flag_group output_flags = {
    "Output",
    (const struct flag[]){
        {"format", "FORMAT", NULL, "text (default), json, markdown, html, junit, csv or prometheus",
         'f'},
        {"output", "FILE", NULL,
         "Write here, in the format of the extension; - is stdout; repeatable", 'o'},
        {"fail-on", "warn|fail", NULL,
         "Exit 1 when the status is that bad, or the report is incomplete", 0},
        {"color", "auto|always|never", NULL,
         "Colour in text; auto means on a terminal, unless NO_COLOR is set", 0},
        {"stylesheet", "NAME.css", "html.stylesheet",
         "Write the HTML page's styles to this file beside it, as Jenkins needs", 0},
        {0},
    },
};

struct destination {
    char *path;
    const char *format;
    struct output_file file;
};

struct plan {
    struct destination *destinations;
    size_t count;
};

static bool is_one_of(const char *value, const char *const *choices)
{
    while (*choices && strcmp(*choices, value) != 0)
        choices++;
    return *choices;
}

/* The format whose `column` has this value, or NULL. */
static const char *find_format(gpureport *report, const char *column, const char *value)
{
    const ptrdiff_t count = gpureport_fact_count(report, "formats");
    for (size_t i = 0; (ptrdiff_t)i < count; i++)
        if (strcasecmp(gpureport_fact_text(report, "formats", i, column), value) == 0)
            return gpureport_fact_text(report, "formats", i, "name");
    return NULL;
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The extension decides, unless --format is given for a single output. NULL if neither does. */
static const char *format_of(gpureport *report, const char *path, const char *chosen, bool alone)
{
    static const char *const synonyms[][2] = {
        {".log", ".txt"}, {".sh", ".txt"}, {".htm", ".html"}, {".markdown", ".md"}};
    const char *extension = strrchr(file_name(path), '.');
    if (!extension || (chosen && alone))
        return chosen ? chosen : "text";
    for (size_t i = 0; i < sizeof synonyms / sizeof synonyms[0]; i++)
        if (strcasecmp(extension, synonyms[i][0]) == 0)
            extension = synonyms[i][1];
    const char *format = find_format(report, "extension", extension);
    return format ? format : chosen;
}

/* The path is the start of `folder`, then `name`. */
static enum exit_status add_destination(struct plan *plan, const char *folder, size_t folder_size,
                                        const char *name, const char *format)
{
    struct destination *grown = realloc(plan->destinations, (plan->count + 1) * sizeof *grown);
    char *path;
    if (grown)
        plan->destinations = grown;
    if (!grown || asprintf(&path, "%.*s%s", (int)folder_size, folder, name) < 0)
        return cli_fail(EXIT_TROUBLE, "out of memory");
    plan->destinations[plan->count++] = (struct destination){.path = path, .format = format};
    return EXIT_DONE;
}

static enum exit_status add_output(struct plan *plan, const char *path, const char *format,
                                   const char *stylesheet)
{
    if (!format)
        return cli_fail(
            EXIT_USAGE,
            "the name %s gives no format; add --format, or see 'gpureport list formats'", path);
    const enum exit_status status = add_destination(plan, "", 0, path, format);
    if (status != EXIT_DONE || !stylesheet || strcmp(format, "html") != 0)
        return status;
    return add_destination(plan, path, (size_t)(file_name(path) - path), stylesheet, "css");
}

static enum exit_status make_plan(const struct invocation *invocation, gpureport *report,
                                  struct plan *plan)
{
    const char *asked = cli_flag(invocation, "format"),
               *stylesheet = cli_flag(invocation, "stylesheet");
    const char *chosen = asked ? find_format(report, "name", asked) : NULL;
    if (asked && !chosen)
        return cli_fail(EXIT_USAGE, "unknown format '%s'; see 'gpureport list formats'", asked);
    size_t outputs = 0;
    for (size_t i = 0; i < invocation->flag_count; i++)
        outputs += invocation->flags[i].flag->letter == 'o';
    enum exit_status status =
        outputs ? EXIT_DONE : add_output(plan, "-", chosen ? chosen : "text", stylesheet);
    for (size_t i = 0; i < invocation->flag_count && status == EXIT_DONE; i++) {
        const char *path = invocation->flags[i].value;
        if (invocation->flags[i].flag->letter == 'o')
            status =
                add_output(plan, path, format_of(report, path, chosen, outputs == 1), stylesheet);
    }
    return status;
}

static void release_plan(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        output_file_release(&plan->destinations[i].file);
        free(plan->destinations[i].path);
    }
    free(plan->destinations);
}

enum exit_status output_check(const struct invocation *invocation, gpureport *report)
{
    const char *gate = cli_flag(invocation, "fail-on"), *colour = cli_flag(invocation, "color");
    if (gate && !is_one_of(gate, (const char *const[]){"warn", "fail", NULL}))
        return cli_fail(EXIT_USAGE, "--fail-on takes warn or fail, not '%s'", gate);
    if (colour && !is_one_of(colour, (const char *const[]){"auto", "always", "never", NULL}))
        return cli_fail(EXIT_USAGE, "--color takes auto, always or never, not '%s'", colour);
    struct plan plan = {0};
    enum exit_status status = make_plan(invocation, report, &plan);
    for (size_t i = 0; i < plan.count && status == EXIT_DONE; i++)
        if (strcmp(plan.destinations[i].path, "-") != 0)
            status = overwrite_check(invocation, plan.destinations[i].path);
    release_plan(&plan);
    return status;
}

static bool wants_colour(const struct invocation *invocation, int descriptor)
{
    const char *choice = cli_flag(invocation, "color");
    if (choice && strcmp(choice, "auto") != 0)
        return strcmp(choice, "always") == 0;
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static enum exit_status fail_write(const struct destination *destination, int error)
{
    if (cli_interrupted())
        return cli_fail(EXIT_TROUBLE, "interrupted");
    return cli_fail(EXIT_TROUBLE, "cannot write %s: %s",
                    strcmp(destination->path, "-") == 0 ? "to stdout" : destination->path,
                    strerror(-error));
}

struct writing {
    struct output_file *file;
    int error;
};

static int write_bytes(void *user, const void *bytes, size_t size)
{
    struct writing *writing = user;
    return writing->error = output_file_write(writing->file, bytes, size);
}

static enum exit_status write_destination(const struct invocation *invocation, gpureport *report,
                                          struct destination *destination)
{
    struct writing writing = {&destination->file,
                              output_file_open(&destination->file, destination->path)};
    if (writing.error)
        return fail_write(destination, writing.error);
    int error = gpureport_set(report, "text.color",
                              wants_colour(invocation, writing.file->descriptor) ? "yes" : "no");
    if (!error)
        error = gpureport_render(report, destination->format, write_bytes, &writing);
    if (!error)
        writing.error = output_file_close(writing.file);
    if (writing.error)
        return fail_write(destination, writing.error);
    return error ? cli_fail_report(report, error) : EXIT_DONE;
}

/* A table has no room to say that the log is incomplete. */
static void print_notices(const struct plan *plan, gpureport *report)
{
    bool has_table = false;
    for (size_t i = 0; i < plan->count; i++)
        has_table |= strcmp(plan->destinations[i].format, "csv") == 0;
    const ptrdiff_t count = has_table ? gpureport_fact_count(report, "notices") : 0;
    for (size_t i = 0; (ptrdiff_t)i < count; i++)
        cli_fail(EXIT_DONE, "note: %s", gpureport_fact_text(report, "notices", i, "message"));
}

bool output_has_format(const struct invocation *invocation, gpureport *report, const char *format)
{
    struct plan plan = {0};
    bool found = false;

    make_plan(invocation, report, &plan);
    for (size_t i = 0; i < plan.count; i++)
        found = found || strcmp(plan.destinations[i].format, format) == 0;
    release_plan(&plan);
    return found;
}

enum exit_status output_write(const struct invocation *invocation, gpureport *report)
{
    struct plan plan = {0};
    enum exit_status status = make_plan(invocation, report, &plan);
    console_clear_progress();
    for (size_t i = 0; i < plan.count && status == EXIT_DONE; i++)
        status = write_destination(invocation, report, &plan.destinations[i]);
    for (size_t i = 0; i < plan.count && status == EXIT_DONE; i++) {
        const int error = output_file_commit(&plan.destinations[i].file);
        if (error)
            status = fail_write(&plan.destinations[i], error);
    }
    if (status == EXIT_DONE)
        print_notices(&plan, report);
    release_plan(&plan);
    return status;
}

enum exit_status output_gate(const struct invocation *invocation, gpureport *report)
{
    const char *gate = cli_flag(invocation, "fail-on");
    const int verdict = gpureport_verdict(report);
    if (!gate)
        return EXIT_DONE;
    if (verdict >= (strcmp(gate, "fail") == 0 ? GPUREPORT_FAIL : GPUREPORT_WARN))
        return cli_fail(EXIT_GATE, "the status is %s, which reaches --fail-on %s",
                        verdict == GPUREPORT_FAIL ? "fail" : "warn", gate);
    if (gpureport_complete(report) == 1)
        return EXIT_DONE;
    return cli_fail(EXIT_GATE,
                    "the status is %s and the report is incomplete, which reaches --fail-on %s",
                    verdict == GPUREPORT_WARN ? "warn" : "unknown", gate);
}
