/* Notes the lines that no parser took and that sound like a fault. */
#include "parse/parsers.h"

#define BEFORE "(?<![^ \t[(:=\"'*<|])"
#define AFTER "(?![^] \t):=\"'*>|,.;!])"
/* After one of these, 0 is no count. */
#define NUMBERED(end)                                                                              \
    "gpu" end "|cpu" end "|fan" end "|psu" end "|card" end "|port" end "|link" end "|slot" end     \
    "|dimm" end "|disk" end "|node" end "|device" end "|socket" end "|switch" end "|channel" end
/* "no fatal errors", "0 uncorrectable", "drm panic" */
#define NOT_DENIED                                                                                 \
    "(?:(?<!\\bno |\\bnot |\\bnon |\\bzero |\\bwithout |\\bor |\\bon |\\bdrm |\\blow memory |^0 |" \
    "[ (]0 |\\bno ecc |\\bno memory )|(?<=" NUMBERED(" 0 ") "))"
/* "fatal errors: 0", "Uncorrectable : N/A", "panic=30" on the kernel's command line */
#define NOT_NIL                                                                                    \
    "(?!(?:[\\w /()\"'-]{0,40}[:=|] *\"?|(?: +[a-z]+){0,3}(?<!" NUMBERED(                          \
        "") ") +)"                                                                                 \
            "(?:0+|0x0+|none|no|false|n/a|ok|off|disabled|pass(?:ed)?)"                            \
            "(?![\\w.:]| +(?!and\\b)[a-z]+\\b(?! *[:=]))|(?<=panic)=)"

#define GRAVE_WORDS                                                                                \
    "fatal|faulty|panic|panicked|uncorrectable|uncorrected|unrecoverable|corrupt(?:ed(?! or "      \
    "uncleanly)|ion)?|"                                                                            \
    "overheat(?:ed|ing)?|degraded|defective|malfunction|unhealthy|catastrophic|"                   \
    "(?:hardware|i/o|parity) (?:error|fault|failure)"
/* Every boot log has these. */
#define COMMON_WORDS                                                                               \
    "(?-i:(?:FATAL_)?ERROR|FAILED|FAILURE|FAULT|CRITICAL)|segmentation fault|"                     \
    "(?:uncorrect|fatal)\\w+(?= *[:=] *[1-9])|"                                                    \
    "(?:errors|faults|failures)(?= *[:=] *[1-9])|(?<!\\S)[1-9]\\d* (?:errors|faults|failures)"

#define SOUNDS(words) "(?i)" BEFORE NOT_DENIED "(?:" words ")" AFTER NOT_NIL
#define WORD(word) HOLDS(word, word, .starts_word = true)

/* These only let lines through the filter, in any case and with any ending. */
static const struct opener words[] = {
    WORD("fatal"),
    WORD("panic"),
    WORD("uncorrect"),
    WORD("unrecover"),
    WORD("corrupt"),
    WORD("overheat"),
    WORD("degraded"),
    WORD("defective"),
    WORD("malfunction"),
    WORD("unhealthy"),
    WORD("catastrophic"),
    WORD("error"),
    WORD("fault"),
    WORD("failed"),
    WORD("failure"),
    WORD("critical"),
    {0},
};

static const struct opener in_kernel_log[] = {STARTS("", "", .pattern = SOUNDS(GRAVE_WORDS)), {0}};
static const struct opener elsewhere[] = {
    STARTS("", "", .pattern = SOUNDS(GRAVE_WORDS "|" COMMON_WORDS)), {0}};

/* The first group is the message, without the stamp that makes each node's line its own. */
static const struct opener kernel_prefixes[] = {
    STARTS("", "",
           .pattern = "^(?:.{0,60}?\\bkernel: |kern *: *\\w+ *: |<\\d+>|\\d+,\\d+,\\d+,[^;]*;|"
                      "\\d{4}-\\S+,\\d{6}\\S* |(?=\\[[ +]*\\d+\\.\\d{6}|\\[\\w{3} \\w{3} [ \\d]\\d "
                      "))(?:\\[[ +\\w.:-]*\\d]:? )?(.*)"),
    {0}};

static bool note_line(struct parse *parse, const struct line *line)
{
    struct match match;

    if (!parse_match(parse, elsewhere, line->text, &match))
        return false;
    const bool is_kernels = parse_match(parse, kernel_prefixes, line->text, &match);
    const struct text message = is_kernels ? match.groups[1] : line->text;
    if (!is_kernels || parse_match(parse, in_kernel_log, message, &match))
        suspect_add(parse->facts, parse->node_name, message, parse->origin);
    return false;
}

const struct parser suspect_parser = {.openers = words, .gets_leftovers = true, .line = note_line};
