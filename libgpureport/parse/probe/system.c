/* The kernel's release and the operating system, from `uname -a`, `uname -r` and os-release. */
#include "parse/parsers.h"

#define RELEASE "(\\d+\\.\\d+\\.\\S+)"
#define UNAME .pattern = "^(?:uname: )?Linux \\S+ " RELEASE " #", .meaning = {ATTR_KERNEL}

static const struct opener openers[] = {
    STARTS("Linux ", "Linux gpu01 6.8.0-45-generic #45-Ubuntu SMP x86_64 GNU/Linux", UNAME),
    STARTS("uname: Linux ", "uname: Linux gpu01 6.8.0-45-generic #45-Ubuntu SMP", UNAME),
    STARTS("PRETTY_NAME=", "PRETTY_NAME=\"Ubuntu 24.04.1 LTS\"",
           .pattern = "=[\"']?([^\"']{1,200})", .meaning = {ATTR_OS}),
    {0},
};

static const struct opener answers[] = {
    STARTS("0", "6.8.0-45-generic", .pattern = "^" RELEASE "$", .meaning = {ATTR_KERNEL}), {0}};

/* The line is not taken, since it alone does not make a report of an input. */
static bool read_line(struct parse *parse, const struct line *line)
{
    const bool is_asked = text_is(parse_command(parse), "uname -r");
    struct match match;
    struct node *node = parse_match(parse, is_asked ? answers : openers, line->text, &match)
                            ? parse_node(parse)
                            : NULL;

    if (node)
        observe(&parse->context->arena, &node->observed,
                (struct observation){.text = parse_intern(parse, match.groups[1]),
                                     parse->origin,
                                     (enum attribute_id)match.opener->meaning[0]});
    return false;
}

const struct parser system_parser = {.openers = openers, .line = read_line};
