/* Raises the events that their catalogs, or the policy, call serious. */
#include <inttypes.h>

#include "rules/rule.h"

static const struct {
    const char *rule, *code_name;
} kinds[] = {
    [EVENT_XID] = {"xid", "Xid"},
    [EVENT_SXID] = {"sxid", "SXid"},
    [EVENT_KERNEL_ERROR] = {"kernel-error", NULL},
    [EVENT_UNHEALTHY] = {"gpu-fault", NULL},
};

/* For the other actions it is the rule's. */
static const char *const advice[ACTION_COUNT] = {
    [ACTION_RESET_GPU] = "Drain the node and reset the GPU; replace it on a repeat.",
    [ACTION_REBOOT] = "Drain the node and reboot it; have it serviced on a repeat.",
    [ACTION_REPLACE] = "Drain the node and have the GPU replaced.",
};

static const char *write_summary(struct buffer *out, const struct event *event)
{
    const char *meaning = event->diagnosis.meaning;

    if (!event->code)
        return meaning;
    return buffer_format(out, "%s %d%s%s", kinds[event->kind].code_name, (int)event->code,
                         meaning ? ": " : "", meaning ? meaning : "");
}

/* "GPU 2 [0000:3a:00], 5 times" */
static const char *write_detail(struct buffer *out, const struct event *event)
{
    buffer_clear(out);
    if (event->device)
        device_write_name(out, event->device);
    else
        buffer_add_string(out, event->device_id);
    if (event->count > 1 && event->kind != EVENT_UNHEALTHY)
        buffer_printf(out, "%s%" PRIu64 " times", out->size ? ", " : "", event->count);
    return out->size ? buffer_string(out) : NULL;
}

static void raise_event(struct inspection *inspection, const struct event *event)
{
    const char *rule = kinds[event->kind].rule;
    const enum gpureport_status set =
        policy_severity(&inspection->rules->policy, inspection->node->name,
                        buffer_format(&inspection->summary, "%s-%d", rule, (int)event->code));
    const enum gpureport_status severity = set ? set : event->diagnosis.severity;

    if (severity == GPUREPORT_OK)
        return;
    inspection_raise(inspection,
                     (struct alert){rule, severity, .severity_is_final = set != 0,
                                    .summary = write_summary(&inspection->summary, event),
                                    .detail = write_detail(&inspection->detail, event),
                                    .advice = advice[event->diagnosis.action],
                                    .action = event->diagnosis.action,
                                    .quoted = event->kind == EVENT_UNHEALTHY,
                                    .area = event->text ? AREA_KERNEL_LOG : AREA_GPUS,
                                    FROM(event->device, event->origin)});
}

void inspect_events(struct inspection *inspection)
{
    for (size_t i = 0; i < inspection->node->events.count; i++)
        raise_event(inspection, inspection->node->events.items[i]);
}
