/* Raises the rows of the table of faults, and the events that their catalogs call serious. */
#include "facts/faults.h"
#include "facts/xid.h"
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
    const struct fault *found[ATTR_COUNT] = {0};
    for (const struct node *node = inspection->node; node; node = node->namesake) {
        for (size_t i = 0; i < node->all_gpus.count; i++) {
            const struct observations *observed = &node->all_gpus.items[i]->observed;
            for (const struct observation *at = observed->items;
                 at != observed->items + observed->count; at++)
                if (at->attribute < ATTR_COUNT && !found[at->attribute])
                    found[at->attribute] = fault_of(at);
        }
    }
    for (enum attribute_id id = ATTR_NONE; id < ATTR_COUNT; id++)
        if (found[id])
            raise_fault(inspection, found[id], attributes[id].area);
}

static void raise_xid(struct inspection *inspection, const struct event *xid)
{
    const enum gpureport_status severity = xid_severity(xid->code);
    const char *meaning = xid_meaning(xid->code);
    if (severity != GPUREPORT_OK)
        inspection_raise(
            inspection,
            (struct alert){
                "xid", severity,
                .summary = buffer_format(&inspection->summary, "Xid %d%s%s", (int)xid->code,
                                         meaning ? ": " : "", meaning ? meaning : ""),
                .detail = xid->device_id,
                .advice = severity == GPUREPORT_FAIL
                              ? "Drain the node and reset the GPU; replace it on a repeat."
                              : NULL,
                FROM(xid->device, xid->origin)});
}

void inspect_events(struct inspection *inspection)
{
    for (size_t i = 0; i < inspection->node->events.count; i++) {
        const struct event *event = inspection->node->events.items[i];
        if (event->kind == EVENT_XID)
            raise_xid(inspection, event);
        else
            inspection_raise(inspection,
                             (struct alert){"gpu-fault", GPUREPORT_FAIL, .summary = event->text,
                                            .quoted = true, FROM(event->device, event->origin)});
    }
}
