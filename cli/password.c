#include "password.h"

#include <regex.h>
#include <string.h>

#include "arguments.h"

#define IN_SETTING "(password|passwd|[;?& ]pwd) *="
#define IN_URI ":/+[^ /:]*:[^ ]*@"
#define BEFORE_HOST "(^|[ =])[a-z][a-z0-9_.-]*:[^ ]+@[a-z0-9_.-]+[:/]"

bool password_is_in(const char *text)
{
    regex_t pattern;
    if (!strpbrk(text, "=@"))
        return false;
    if (regcomp(&pattern, IN_SETTING "|" IN_URI "|" BEFORE_HOST,
                REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return true;
    const int result = regexec(&pattern, text, 0, NULL, 0);
    regfree(&pattern);
    return result != REG_NOMATCH;
}

static bool takes_location(const struct invocation *invocation, const struct given_flag *given)
{
    const char *name = given->flag->name;
    return strcmp(name, "db") == 0 || strcmp(name, "prometheus") == 0 ||
           arguments_is_for_plugin(invocation, given);
}

enum exit_status password_check_flags(const struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->flag_count; i++) {
        const struct given_flag *given = &invocation->flags[i];
        if (!takes_location(invocation, given) && password_is_in(given->value))
            return cli_fail(EXIT_USAGE,
                            "--%s was given a location with a password; only an input, --db and "
                            "--prometheus take one",
                            given->flag->name);
    }
    return EXIT_DONE;
}
