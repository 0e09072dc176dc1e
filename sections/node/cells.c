/* The cells that a dossier's tables have in common. */
#include <inttypes.h>

#include "sections/node/dossier.h"

gpureport_block *dossier_add_origin_columns(gpureport_block *table, bool shows_time)
{
    gpureport_add_column(table, "time", shows_time ? "Time" : NULL);
    gpureport_hint(gpureport_add_column(table, "source", "From"), "view", "place");
    return add_columns(table, HEADINGS({"line", NULL, "label"}));
}

void dossier_put_place(struct dossiers *dossiers, gpureport_block *row, struct place place)
{
    gpureport_put_text(row, "source", place.source);
    if (!place.source || !place.line)
        return;
    gpureport_put_number(row, "line", (double)place.line);
    gpureport_put_display(row, "source",
                          buffer_format(&dossiers->spare, "%s:%" PRIu64, place.source, place.line));
}

void dossier_put_origin(struct dossiers *dossiers, gpureport_block *row, struct origin origin)
{
    put_time(row, "time", &dossiers->spare, origin.time_s);
    dossier_put_place(dossiers, row,
                      (struct place){facts_source(dossiers->facts, origin), origin.line});
}

void dossier_put_subject(struct dossiers *dossiers, gpureport_block *row,
                         const struct device *device)
{
    if (!device)
        return;
    put_subject(row, &dossiers->spare, device);
    buffer_clear(&dossiers->spare);
    device_write_name(&dossiers->spare, device);
    gpureport_put_display(row, "subject", buffer_string(&dossiers->spare));
}
