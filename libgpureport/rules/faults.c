/* Raises the rows of the table of faults. */
#include "facts/faults.h"
#include "rules/rule.h"

/* Cites the GPU if it has faults that are told as `wanted` is. */
static void cite_faults(struct inspection *inspection, const struct device *gpu,
                        const struct fault *wanted)
{
    struct buffer *reading = &inspection->summary;
    const struct observation *first = NULL;
    buffer_clear(reading);
    for (enum attribute_id id = ATTR_NONE; id < ATTR_COUNT; id++) {
        const struct observation *observation = observed_at(&gpu->observed, id);
        const struct fault *fault = observation ? fault_of(observation) : NULL;
        if (!fault || !string_equal(fault->summary, wanted->summary))
            continue;
        first = first ? first : observation;
        if (attributes[id].type == TYPE_FLAG && !fault->word)
            continue;
        buffer_add_string(reading, reading->size ? ", " : NULL);
        if (fault->word)
            buffer_add_string(reading, fault->word);
        else
            observation_write(reading, inspection->rules->facts, observation);
    }
    if (first)
        inspection_cite(inspection, gpu, first->origin, buffer_string(reading));
}

/* Machines of one name in several clusters are one node of the fleet. */
static void raise_fault(struct inspection *inspection, const struct fault *fault, enum area area)
{
    for (const struct node *node = inspection->node; node; node = node->namesake)
        for (size_t i = 0; i < node->all_gpus.count; i++)
            if (node->all_gpus.items[i]->listed)
                cite_faults(inspection, node->all_gpus.items[i], fault);
    inspection_raise_cited(
        inspection, (struct alert){fault->rule, fault->severity, .summary = fault->summary,
                                   .advice = fault->advice, .action = fault->action, .area = area});
}

void inspect_faults(struct inspection *inspection)
{
    if (!inspection->node->summary.has_faults && !inspection->node->namesake)
        return;
    const struct fault *found[ATTR_COUNT] = {0};
    for (const struct node *node = inspection->node; node; node = node->namesake) {
        for (size_t i = 0; i < node->all_gpus.count; i++) {
            const struct observations *observed = &node->all_gpus.items[i]->observed;
            for (uint32_t j = 0; j < observed->count; j++) {
                const struct observation *at = &observed->items[j];
                const struct fault *fault = fault_of(at);
                if (fault &&
                    (!found[at->attribute] || fault->action > found[at->attribute]->action))
                    found[at->attribute] = fault;
            }
        }
    }
    for (enum attribute_id id = ATTR_NONE; id < ATTR_COUNT; id++)
        if (found[id])
            raise_fault(inspection, found[id], attributes[id].area);
}
