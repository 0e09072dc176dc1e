/* Tries the policy's own patterns on each line of output. */
#include "rules/rule.h"

bool rules_watch_lines(const struct rules *rules)
{
    return rules->policy.site_rules.count > 0 || rules->policy.site_patterns.count > 0;
}

static void note_match(struct rules *rules, const struct site_rule *rule, const char *node,
                       struct text line, struct origin origin)
{
    struct buffer detail = {.arena = &rules->context->arena};

    buffer_add(&detail, text_trim(line));
    rows_add(rules, &(struct alert){.rule = rule->name,
                                    .advice = rule->advice,
                                    .severity = rule->severity,
                                    .node = node,
                                    .summary = rule->message,
                                    .detail = detail.size ? buffer_string(&detail) : NULL,
                                    FROM(NULL, origin)});
    buffer_release(&detail);
}

static void note_surrender(struct rules *rules, const struct site_rule *rule, const char *node,
                           struct place place)
{
    context_warn(rules->context, place, "the pattern of rule '%s' needs too many steps here",
                 rule->name);
    rows_add(rules, &(struct alert){.rule = rule->name,
                                    .advice = "Make the pattern backtrack less.",
                                    .severity = GPUREPORT_UNKNOWN,
                                    .node = node,
                                    .summary = "the pattern gave up on a line"});
}

/*
 * Whether the result is worth noting. A kernel log can repeat a message, with a new time, a million
 * times: a node keeps the first line that the policy ignores and the first that it does not.
 */
static bool is_news(struct rules *rules, const struct site_rule *rule, const char *node,
                    enum pattern_result result, struct text line)
{
    const char *message =
        buffer_format(&rules->message, "%s (%.*s)", rule->message, TEXT_ARGS(text_trim(line)));
    const void *const identity[] = {rule, node, result == PATTERN_MATCH ? rule : NULL,
                                    policy_find_ignore(&rules->policy, rule->name, node, message)};

    return rows_first_mention(rules, identity, COUNT_OF(identity));
}

void rules_watch_line(struct rules *rules, struct origin origin, struct text node, struct text line)
{
    for (size_t i = 0; i < rules->policy.site_rules.count; i++) {
        const struct site_rule *rule = &rules->policy.site_rules.items[i];
        const enum pattern_result result = pattern_search(rule->pattern, line);
        if (result == PATTERN_MISS)
            continue;
        suspect_clear(rules->facts, origin);
        const char *name = node.size ? context_intern(rules->context, node) : NULL;
        if (!is_news(rules, rule, name, result, line))
            continue;
        if (result == PATTERN_MATCH)
            note_match(rules, rule, name, line, origin);
        else
            note_surrender(rules, rule, name,
                           (struct place){facts_source(rules->facts, origin), origin.line});
    }
    site_patterns_read(rules, origin, node, line);
}
