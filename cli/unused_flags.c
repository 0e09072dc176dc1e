/* Warns of the flags that the library never hears of, where they can have no effect. */
#include <gpureport/section.h>
#include <stdio.h>
#include <string.h>

#include "output.h"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_h2_input(const struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->operand_count; i++)
        if (h2_is_database(invocation->operands[i]))
            return true;
    return cli_flag(invocation, "db") && h2_is_database(cli_flag(invocation, "db"));
}

/* The format that a flag is for, or NULL. */
static const char *format_of(const struct given_flag *given)
{
    static const char *const formats[] = {"text", "html", "markdown", "junit", "csv"};
    const char *key = strcmp(given->flag->name, "set") == 0 ? given->value : given->flag->key;

    for (size_t i = 0; key && i < sizeof formats / sizeof *formats; i++)
        if (starts_with(key, formats[i]) && key[strlen(formats[i])] == '.')
            return formats[i];
    const bool is_color = strcmp(given->flag->name, "color") == 0 && given->value;
    return is_color && strcmp(given->value, "always") == 0 ? "text" : NULL;
}

static const char *why_unused(const struct invocation *invocation, gpureport *report,
                              const struct given_flag *given)
{
    const char *name = given->flag->name, *format = format_of(given);

    if (strcmp(name, "long") == 0) /* every other format is long already */
        return NULL;
    if (format && !output_has_format(invocation, report, format))
        return "no output is in its format";
    if (starts_with(name, "prometheus-") && !cli_flag(invocation, "prometheus"))
        return "--prometheus is not given";
    if (strcmp(name, "h2-jar") == 0 && !has_h2_input(invocation))
        return "no input is an H2 database";
    if (strcmp(name, "slurm-timeout") == 0 && invocation->operand_count)
        return "with an input, Slurm is not asked";
    return NULL;
}

void cli_warn_of_unused_flags(const struct invocation *invocation, gpureport *report)
{
    for (size_t i = 0; i < invocation->flag_count; i++) {
        const struct given_flag *given = &invocation->flags[i];
        const char *why = why_unused(invocation, report, given);
        const int key_size =
            strcmp(given->flag->name, "set") == 0 ? (int)strcspn(given->value, "=") : 0;
        char message[160];
        if (!why)
            continue;
        snprintf(message, sizeof message, "--%s%s%.*s has no effect: %s", given->flag->name,
                 key_size ? " " : "", key_size, given->value, why);
        gpureport_warn(report, message);
    }
}
