/* Holds a report at its first line: says so on stderr, and waits for the end of stdin. */
#include <gpureport/section.h>
#include <stdio.h>

static int feed(gpureport *report, void *state, const struct gpureport_record *line)
{
    (void)report, (void)state, (void)line;
    if (!feof(stdin) && fputs("paused\n", stderr) != EOF)
        while (getchar() != EOF)
            continue;
    return 0;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)report, (void)state, (void)argument, (void)out;
    return GPUREPORT_NO_DATA;
}

int gpureport_plugin_v1(gpureport *report)
{
    static const struct gpureport_section section = {
        .size = sizeof section, .name = "pause", .title = "Pause", .feed = feed, .emit = emit};
    return gpureport_add_section(report, &section, NULL);
}
