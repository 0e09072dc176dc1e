/* `gpureport collect`: prints the collector script, or runs it on this machine. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

static enum exit_status print_script(const char *script)
{
    if (fputs(script, stdout) == EOF || fflush(stdout) == EOF)
        return cli_fail(EXIT_TROUBLE, "cannot write the script: %s", strerror(errno));
    return EXIT_DONE;
}

/* The shell takes this process's place, so that signals and the exit status are its own. */
static enum exit_status run_script(const char *script)
{
    (void)signal(SIGPIPE, SIG_DFL); /* an ignored signal would stay so */
    execl("/bin/sh", "sh", "-c", script, (const char *)NULL);
    return cli_fail(EXIT_TROUBLE, "cannot run /bin/sh: %s", strerror(errno));
}

static enum exit_status run_collect(const struct invocation *invocation)
{
    const char *script = gpureport_collector_script();
    if (invocation->operand_count)
        return cli_fail(EXIT_USAGE, "collect runs on this machine only; to reach another, give "
                                    "\"$(gpureport collect --script)\" to ssh, clush or pdsh");
    return cli_flag(invocation, "script") ? print_script(script) : run_script(script);
}

static const struct flag_group collect_flags = {
    "Collector",
    (const struct flag[]){
        {.name = "script", .help = "Print the script, to run it on other nodes"},
        {0},
    },
};

const struct command collect_command = {
    .name = "collect",
    .operands = "",
    .summary = "Print what this node's GPU tools know, for gpureport to read",
    .examples = "gpureport collect | gpureport\n"
                "clush -a \"$(gpureport collect --script)\" 2>&1 | gpureport\n",
    .groups = (const struct flag_group *const[]){&collect_flags, NULL},
    .run = run_collect,
};
