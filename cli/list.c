/* gpureport list: the sections, formats, rules and attributes that this build and its plugins know.
 */
#include <stdio.h>
#include <string.h>

#include "cli.h"

struct listing {
    const char *table;
    const char *short_column;                 /* beside the name; may be NULL */
    const char *detail_column, *detail_label; /* on a second line, where it is not empty */
};

static const struct listing listings[] = {
    {"sections", NULL, "options", "Options"},
    {"formats", "extension", NULL, NULL},
    {"rules", "severity", "advice", "Next"},
    {"attributes", "subject", NULL, NULL},
};

static const char *cell(gpureport *report, const struct listing *listing, size_t row,
                        const char *column)
{
    const char *text = column ? gpureport_fact_text(report, listing->table, row, column) : NULL;
    return text ? text : "";
}

static int column_width(gpureport *report, const struct listing *listing, size_t rows,
                        const char *column)
{
    size_t width = 0;
    for (size_t i = 0; i < rows; i++)
        if (strlen(cell(report, listing, i, column)) > width)
            width = strlen(cell(report, listing, i, column));
    return width ? (int)width + 2 : 0;
}

static enum exit_status print_listing(gpureport *report, const struct listing *listing)
{
    const ptrdiff_t rows = gpureport_fact_count(report, listing->table);
    if (rows < 0)
        return cli_fail_report(report, (int)rows);
    const int name_width = column_width(report, listing, (size_t)rows, "name");
    const int short_width = column_width(report, listing, (size_t)rows, listing->short_column);
    for (size_t i = 0; i < (size_t)rows; i++) {
        printf("%-*s%-*s%s\n", name_width, cell(report, listing, i, "name"), short_width,
               cell(report, listing, i, listing->short_column),
               cell(report, listing, i, "summary"));
        const char *detail = cell(report, listing, i, listing->detail_column);
        if (*detail)
            printf("%*s%s: %s\n", name_width + short_width, "", listing->detail_label, detail);
    }
    return EXIT_DONE;
}

static enum exit_status run_list(const struct invocation *invocation)
{
    for (size_t i = 0; invocation->operand_count == 1 && i < sizeof listings / sizeof listings[0];
         i++) {
        if (strcmp(invocation->operands[0], listings[i].table) != 0)
            continue;
        gpureport *report;
        enum exit_status status = cli_open(invocation, &report);
        if (status == EXIT_DONE)
            status = print_listing(report, &listings[i]);
        gpureport_free(report);
        return status;
    }
    return cli_fail(EXIT_USAGE, "list takes one of sections, formats, rules or attributes");
}

static const struct flag_group list_flags = {
    "Plugins",
    (const struct flag[]){{"plugin", "PATH", NULL, "List what this plugin adds too; repeatable", 0},
                          {0}},
};

const struct command list_command = {
    .name = "list",
    .operands = "sections|formats|rules|attributes",
    .summary = "Explain the sections, output formats, rules or attributes",
    .examples = "gpureport list rules\n"
                "gpureport list sections --plugin ./bmc.so\n",
    .groups = (const struct flag_group *const[]){&list_flags, NULL},
    .run = run_list,
};
