/* A line that sounds like a fault, which nothing took and most nodes did not print. */
#include "rules/rule.h"

/* Among fewer nothing is unusual, and the coverage section lists the lines. */
enum { LEAST_NODES = 3 };
/* A crash prints many, and the first ones tell of its cause. */
enum { MOST_QUOTES_OF_A_NODE = 3 };

void rule_unusual_output(struct inspection *inspection)
{
    struct facts *facts = inspection->rules->facts;
    size_t nodes = 0;

    for (size_t i = 0; i < facts->nodes.count; i++)
        nodes += facts->nodes.items[i]->answered;
    facts->suspects.were_compared = nodes >= LEAST_NODES;
    unsigned *quotes = facts->suspects.were_compared
                           ? arena_array(inspection->scratch, facts->nodes.count, sizeof *quotes)
                           : NULL;

    for (size_t i = 0; quotes && i < facts->suspects.lines.count; i++) {
        const struct suspect *line = &facts->suspects.lines.items[i];
        const struct node *node = facts_find_node(facts, text_of(line->node));
        if (!node || *line->printers * 2 >= nodes || quotes[node->rank] == MOST_QUOTES_OF_A_NODE)
            continue;
        quotes[node->rank] += !policy_find_ignore(&inspection->rules->policy, inspection->rule,
                                                  node->name, line->text);
        inspection_raise(inspection, (struct alert){.severity = GPUREPORT_WARN,
                                                    .node = node->name,
                                                    .summary = line->text,
                                                    .quoted = true,
                                                    FROM(NULL, line->origin)});
    }
}
