#include "sections/cells.h"

#include "base/timestamp.h"
#include "facts/coverage.h"

void put_observation(gpureport_block *row, const char *key, const struct facts *facts,
                     const struct observation *observation)
{
    const enum value_type type = facts_attribute(facts, observation->attribute)->type;
    if (type == TYPE_NUMBER)
        gpureport_put_number(row, key, observation->number);
    else if (type == TYPE_FLAG)
        gpureport_put_bool(row, key, observation->number > 0);
    else
        gpureport_put_text(row, key, observation->text);
}

void put_time(gpureport_block *row, const char *key, struct buffer *spare, uint32_t time_s)
{
    if (!time_s)
        return;
    buffer_clear(spare);
    timestamp_write_utc(spare, time_s * MICROSECONDS_PER_SECOND);
    gpureport_put_text(row, key, buffer_string(spare));
}

void put_subject(gpureport_block *row, struct buffer *spare, const struct device *device)
{
    if (!device)
        return;
    buffer_clear(spare);
    device_write_subject(spare, device);
    gpureport_put_text(row, "subject", buffer_string(spare));
}

void put_origin(gpureport_block *row, struct buffer *spare, const struct facts *facts,
                struct origin origin)
{
    put_time(row, "time", spare, origin.time_s);
    gpureport_put_text(row, "source", facts_source(facts, origin));
    if (origin.line)
        gpureport_put_number(row, "line", origin.line);
}

static void add_text_line(gpureport_block *out, const char *text)
{
    gpureport_block *paragraph = gpureport_add_paragraph(out, text);

    gpureport_hint(paragraph, "only", "text");
    gpureport_hint(paragraph, "tight", "yes");
}

void add_coverage_line(struct arena *scratch, gpureport_block *out, const struct facts *facts)
{
    const char *summary = coverage_summary(scratch, facts);

    if (summary)
        add_text_line(out, summary);
}

void add_time_line(struct arena *scratch, gpureport_block *out, const struct facts *facts)
{
    struct buffer line = {.arena = scratch};

    if (!facts->run.collected_s)
        return;
    buffer_add_string(&line, "Collected: ");
    timestamp_write_utc(&line, facts->run.collected_s * MICROSECONDS_PER_SECOND);
    add_text_line(out, buffer_string(&line));
}
