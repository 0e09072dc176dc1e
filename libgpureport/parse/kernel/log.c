/* Whether a node's kernel log is there at all: its ordinary lines, and the refusals to show it. */
#include "parse/kernel/log.h"

#include "parse/parsers.h"

#define REMEDY "Run as root, join the group adm or systemd-journal, or set kernel.dmesg_restrict=0."

enum { SHOWN, DENIED };

/* X.org's log has the same brackets, but three decimals. */
#define UPTIME .pattern = "^(?:<\\d+>)?\\[[ +]*\\d+\\.\\d{6}[] ]"
#define WEEKDAY(day)                                                                               \
    STARTS("[" day " ", "[" day " Mar  9 04:11:02 2026] x", .pattern = "^.{20} \\d{4}] ")
#define RECORD .pattern = "^\\d+,\\d+,\\d+,[-c+][^;]*;"

static const struct opener openers[] = {
    STARTS("[ ", "[  301.551902] x", UPTIME),
    STARTS("[00000", "[90211.104000] x", UPTIME),
    STARTS("<0>[", "<4>[  301.551902] x", UPTIME),
    WEEKDAY("Mon"),
    WEEKDAY("Tue"),
    WEEKDAY("Wed"),
    WEEKDAY("Thu"),
    WEEKDAY("Fri"),
    WEEKDAY("Sat"),
    WEEKDAY("Sun"),
    STARTS("0000-00-00T00:00:00,000000", "2026-03-09T04:11:02,118203+00:00 x"),
    STARTS("0,0", "4,3964,301551902,-;x", RECORD),
    STARTS("kern  :", "kern  :err   : x"),
    STARTS("kern: ", "kern: warning: [2026-03-09T04:11:02.118203114Z]: x"),
    STARTS("kernel: ", "kernel: x", .pattern = "^kernel: +\\D"),
    HOLDS(" kernel: ", "Mar  9 04:11:02 gpu01 kernel: x",
          .pattern = "\\d:\\d\\d\\S* \\S+ kernel: "),
    STARTS("NVRM: loading ", "NVRM: loading NVIDIA UNIX x86_64 Kernel Module"),

    STARTS("dmesg: ", "dmesg: read kernel buffer failed: Operation not permitted",
           .pattern = "not permitted|Permission denied", .meaning = {DENIED}),
    STARTS("cat: /dev/kmsg: ", "cat: /dev/kmsg: Operation not permitted",
           .pattern = "not permitted|Permission denied", .meaning = {DENIED}),
    STARTS("No journal files were opened", "No journal files were opened due to insufficient",
           .meaning = {DENIED}),
    {0},
};

struct unread kernel_log_denial(struct origin origin)
{
    return (struct unread){.area = AREA_KERNEL_LOG,
                           .reason = "the kernel log was denied",
                           .remedy = REMEDY,
                           .was_denied = true,
                           .origin = origin};
}

/* An ordinary line is not taken: it may tell of a fault that the catalog does not know. */
static bool read_line(struct parse *parse, const struct line *line)
{
    struct match match;
    struct node *node = parse_match(parse, openers, line->text, &match) ? parse_node(parse) : NULL;

    if (!node)
        return false;
    if (match.opener->meaning[0] == DENIED) {
        node_note_unread(parse->facts, node, kernel_log_denial(parse->origin));
        return true;
    }
    node_note_checked(node, AREA_KERNEL_LOG, parse->origin);
    parse->facts->recognised = true;
    return false;
}

const struct parser kernel_log_parser = {.openers = openers, .line = read_line};
