#include "arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 128, FIRST_LONG_ONLY = 256 };

const struct flag_group general_flags = {
    "General",
    (const struct flag[]){
        {.name = "help", .letter = 'h', .help = "Show this help"},
        {.name = "version", .letter = 'V', .help = "Show the version"},
        {0},
    },
};

/* A command's flags as getopt_long() wants them, each name once. */
struct syntax {
    struct option options[MOST_FLAGS + 1];
    char letters[2 * MOST_FLAGS + 2];
    size_t count;
};

const struct flag_group *command_group(const struct command *command, size_t index)
{
    size_t count = 0;
    while (command->groups && command->groups[count])
        count++;
    return index < count ? command->groups[index] : index == count ? &general_flags : NULL;
}

static void add_option(struct syntax *syntax, const struct flag *flag)
{
    for (size_t i = 0; i < syntax->count; i++)
        if (strcmp(syntax->options[i].name, flag->name) == 0)
            return;
    if (syntax->count == MOST_FLAGS)
        abort();
    const int code = flag->letter ? flag->letter : FIRST_LONG_ONLY + (int)syntax->count;
    syntax->options[syntax->count++] =
        (struct option){flag->name, flag->argument != NULL, NULL, code};
    char *end = strchr(syntax->letters, '\0');
    end[0] = flag->letter;
    end[1] = flag->letter && flag->argument ? ':' : '\0';
}

static const struct option *find_option(const struct syntax *syntax, int code)
{
    for (size_t i = 0; i < syntax->count; i++)
        if (syntax->options[i].val == code)
            return &syntax->options[i];
    return NULL;
}

static bool note_flag(struct invocation *invocation, const char *name, const char *value)
{
    const struct flag_group *group;
    for (size_t i = 0; (group = command_group(invocation->command, i)); i++)
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            if (strcmp(flag->name, name) != 0)
                continue;
            struct given_flag *flags =
                realloc(invocation->flags, (invocation->flag_count + 1) * sizeof *flags);
            if (!flags)
                return false;
            invocation->flags = flags;
            flags[invocation->flag_count++] = (struct given_flag){flag, value};
        }
    return true;
}

/* The last value of a flag wins. For these that would quietly check or show less than was asked. */
static bool is_given_twice(const struct invocation *invocation, const char *name)
{
    static const char *const once[] = {"sections", "policy", "expect-nodes",
                                       "require",  "db",     "prometheus"};
    for (size_t i = 0; i < sizeof once / sizeof once[0]; i++)
        if (strcmp(name, once[i]) == 0)
            return cli_flag(invocation, name);
    return false;
}

/* An abbreviation would stop working as soon as a release adds a flag that starts the same. */
static bool is_spelled_out(const char *word, const char *name)
{
    return strncmp(word, "--", 2) != 0 || strcspn(word + 2, "=") == strlen(name);
}

static enum exit_status refuse(const struct invocation *invocation, const char *word,
                               const char *why)
{
    const bool is_default = invocation->command == &report_command;
    /* What follows the name may be a URI with a password. */
    return cli_fail(EXIT_USAGE, "%.*s %s; see 'gpureport %s%s--help'", (int)strcspn(word, "=: "),
                    word, why, is_default ? "" : invocation->command->name, is_default ? "" : " ");
}

enum exit_status arguments_parse(struct invocation *invocation, int argc, char **argv)
{
    struct syntax syntax = {.letters = ":"};
    const struct flag_group *group;
    for (size_t i = 0; (group = command_group(invocation->command, i)); i++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            add_option(&syntax, flag);

    for (;;) {
        int long_index = -1;
        const int code = getopt_long(argc, argv, syntax.letters, syntax.options, &long_index);
        if (code == -1)
            break;
        const struct option *option = find_option(&syntax, code);
        const char *word = argv[optind - (option && optarg && optarg == argv[optind - 1] ? 2 : 1)];
        if (code == ':')
            return refuse(invocation, word, "needs a value");
        if (!option && optopt && !find_option(&syntax, optopt))
            return refuse(invocation, (const char[]){'-', (char)optopt, '\0'}, "is no option here");
        if (!option || (long_index >= 0 && !is_spelled_out(word, option->name)))
            return refuse(invocation, word,
                          !option && optopt ? "takes no value" : "is no option here");
        if (is_given_twice(invocation, option->name))
            return refuse(invocation, word, "can be given only once");
        if (!note_flag(invocation, option->name, option->has_arg ? optarg : "yes"))
            return cli_fail(EXIT_TROUBLE, "out of memory");
    }
    invocation->operands = argv + optind;
    invocation->operand_count = (size_t)(argc - optind);
    return EXIT_DONE;
}

const struct flag *arguments_flag_of_key(const char *pair)
{
    const size_t size = strcspn(pair, "=");
    const struct flag_group *group;
    for (size_t i = 0; i < command_count; i++)
        for (size_t k = 0; (group = command_group(commands[i], k)); k++)
            for (const struct flag *flag = group->flags; flag->name; flag++)
                if (flag->key && strlen(flag->key) == size && strncmp(flag->key, pair, size) == 0)
                    return flag;
    return NULL;
}

bool arguments_is_for_plugin(const struct invocation *invocation, const struct given_flag *given)
{
    const char *pair = given->value;
    return strcmp(given->flag->name, "set") == 0 && cli_flag(invocation, "plugin") &&
           pair[strcspn(pair, ".=:")] == '.' && strchr(pair, '=') && !arguments_flag_of_key(pair);
}

const char *cli_flag(const struct invocation *invocation, const char *name)
{
    for (size_t i = invocation->flag_count; i--;)
        if (strcmp(invocation->flags[i].flag->name, name) == 0)
            return invocation->flags[i].value;
    return NULL;
}
