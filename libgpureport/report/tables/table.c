#include "report/tables/table.h"

#include "base/hostlist.h"

void fact_add(struct fact_view *view, const void *it, const void *owner)
{
    VECTOR_PUSH(&view->report->context.arena, &view->items, ((struct fact_item){it, owner}));
}

static void keep(struct fact_view *view, bool known, struct fact_value value)
{
    value.kind = known ? value.kind : FACT_UNKNOWN;
    VECTOR_PUSH(&view->report->context.arena, &view->values, value);
}

void fact_text(struct fact_view *view, const char *column, const char *text)
{
    keep(view, text, (struct fact_value){column, FACT_TEXT, .text = text});
}

void fact_number(struct fact_view *view, const char *column, double number)
{
    keep(view, isfinite(number), (struct fact_value){column, FACT_NUMBER, .number = number});
}

void fact_time(struct fact_view *view, const char *column, uint32_t time_s)
{
    keep(view, time_s, (struct fact_value){column, FACT_TIME, .time_s = time_s});
}

void fact_list(struct fact_view *view, const char *column, const string_vector *items, bool hosts)
{
    struct buffer joined = {.arena = &view->report->context.arena};
    if (hosts)
        hostlist_fold(&joined, items->items, items->count);
    for (size_t i = 0; !hosts && i < items->count; i++)
        buffer_printf(&joined, "%s%s", i ? ", " : "", items->items[i]);
    fact_text(view, column, context_intern(&view->report->context, buffer_text(&joined)));
    buffer_release(&joined);
}

void fact_observation(struct fact_view *view, const char *column,
                      const struct observation *observation)
{
    if (facts_attribute(view->facts, observation->attribute)->type == TYPE_TEXT)
        fact_text(view, column, observation->text);
    else
        fact_number(view, column, observation->number);
}

void fact_attributes(struct fact_view *view, const struct observations *observed)
{
    for (uint32_t i = 0; i < observed->count; i++)
        fact_observation(view, facts_attribute(view->facts, observed->items[i].attribute)->key,
                         &observed->items[i]);
}

void fact_subject(struct fact_view *view, const struct device *device)
{
    keep(view, device, (struct fact_value){"subject", FACT_SUBJECT, .subject = device});
}

void fact_origin(struct fact_view *view, struct origin origin)
{
    fact_time(view, "time", origin.time_s);
    fact_text(view, "source", facts_source(view->facts, origin));
    if (origin.line)
        fact_number(view, "line", origin.line);
}
