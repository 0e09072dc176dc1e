/* --help. The shell completions read it, so its layout is theirs too. */
#include <string.h>

#include "arguments.h"

enum { HELP_COLUMN = 30, HELP_WIDTH = 100 };

static const char exit_statuses[] =
    "\nExit status: 0 done, 1 --fail-on reached, 2 wrong usage, 3 unreadable input or output.\n";

/* Writes the words from HELP_COLUMN on, wrapped; `column` is where the line stands now. */
static void print_wrapped(FILE *out, int column, const char *text)
{
    if (column > HELP_COLUMN - 2)
        column = fprintf(out, "\n") - 1;
    while (*text) {
        const int size = (int)strcspn(text, " ");
        if (column + 1 + size > HELP_WIDTH)
            column = fprintf(out, "\n") - 1;
        column += fprintf(out, "%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", size,
                          text);
        text += (size_t)size + strspn(text + size, " ");
    }
    fputc('\n', out);
}

static void print_flag(FILE *out, const struct flag *flag)
{
    int column = flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "%6s", "");
    column += fprintf(out, "--%s%s%s", flag->name, flag->argument ? " " : "",
                      flag->argument ? flag->argument : "");
    print_wrapped(out, column, flag->help);
}

static void print_group(FILE *out, const struct flag_group *group)
{
    fprintf(out, "\n%s:\n", group->title);
    for (const struct flag *flag = group->flags; flag->name; flag++)
        print_flag(out, flag);
}

static void print_examples(FILE *out, const char *examples)
{
    fputs("\nExamples:\n", out);
    while (*examples) {
        examples += strspn(examples, " ");
        const size_t size = strcspn(examples, "\n");
        fprintf(out, "  %.*s\n", (int)size, examples);
        examples += size + (examples[size] == '\n');
    }
}

static void print_head(FILE *out, const struct command *command)
{
    const bool is_default = command == &report_command;
    fprintf(out, "Usage: gpureport %s [OPTIONS]%s%s\n", is_default ? "[report]" : command->name,
            command->operands && *command->operands ? " " : "",
            command->operands ? command->operands : "");
    if (is_default)
        fputs("       gpureport COMMAND [OPTIONS] ...\n", out);
    fprintf(out, "\n%s.\n", command->summary);
    print_examples(out, command->examples);
}

void help_print(FILE *out, const struct command *command)
{
    const struct flag_group *group;

    print_head(out, command);
    for (size_t i = 0; (group = command_group(command, i)); i++)
        print_group(out, group);
    fputs(exit_statuses, out);
}

static bool is_common(const struct flag *flag)
{
    static const char *const names[] = {"format",       "output", "fail-on", "sections", "workflow",
                                        "long",         "plugin", "set",     "nodelist", "policy",
                                        "expect-nodes", "db",     "session", "help",     "version",
                                        "prometheus",   "node",   "require"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(flag->name, names[i]) == 0)
            return true;
    return false;
}

void help_print_overview(FILE *out)
{
    const struct flag_group *group;

    print_head(out, &report_command);
    fputs("\nCommands, each with its own --help:\n", out);
    for (size_t i = 0; i < command_count; i++)
        fprintf(out, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nCommon options; 'gpureport report --help' has them all:\n", out);
    for (size_t i = 0; (group = command_group(&report_command, i)); i++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            if (is_common(flag))
                print_flag(out, flag);
    fputs(exit_statuses, out);
}
