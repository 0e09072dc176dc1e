/* A section that walks the runs: it lists when each was and how many findings it had. */
#include <errno.h>
#include <gpureport/section.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEN_BYTES = 1024 };

static int start(gpureport *report, void *user, void **state)
{
    (void)report, (void)user;
    return (*state = calloc(1, SEEN_BYTES)) ? 0 : -ENOMEM;
}

static int feed(gpureport *report, void *state, const struct gpureport_record *line)
{
    (void)state;
    const struct gpureport_finding finding = {sizeof finding, GPUREPORT_WARN, "fan",
                                              line->node,     line->message,  NULL};
    return strcmp(line->message, "fan stopped") == 0 ? gpureport_raise(report, &finding) : 0;
}

static int visit(gpureport *report, void *state, gpureport *run)
{
    (void)report;
    char *end = strchr(state, '\0');
    (void)snprintf(end, SEEN_BYTES - (size_t)(end - (char *)state), "%s=%td ",
                   gpureport_fact_text(run, "run", 0, "time"),
                   gpureport_fact_count(run, "findings"));
    return 0;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)report, (void)argument;
    gpureport_put_text(out, "seen", state);
    return 0;
}

int gpureport_plugin_v1(gpureport *report)
{
    static const struct gpureport_section section = {.size = sizeof section,
                                                     .name = "seen",
                                                     .title = "Seen",
                                                     .start = start,
                                                     .feed = feed,
                                                     .emit = emit,
                                                     .finish = free,
                                                     .visit = visit};
    return gpureport_add_section(report, &section, NULL);
}
