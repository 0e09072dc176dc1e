/* Which parts the formats without pictures show, and how they word a warning. */
#include "render/plain.h"

#include <inttypes.h>
#include <math.h>

bool part_is_plain(const struct part *part)
{
    return part_is_shown(part) && !part_hint_is(part, "only", "page");
}

bool part_has_plain_column(const struct part *part)
{
    for (size_t i = 0; i < part->columns.count; i++)
        if (part_is_plain(part->columns.items[i]))
            return true;
    return false;
}

bool part_has_plain_content(const struct part *part)
{
    if (!part_is_plain(part))
        return false;
    if (part->block.kind == BLOCK_PARAGRAPH)
        return true;
    if (part->block.kind == BLOCK_TABLE)
        return part->rows.count > 0;
    for (size_t i = 0; i < part->children.count; i++)
        if (part_has_plain_content(part->children.items[i]))
            return true;
    return part_has_plain_column(part);
}

void cell_write_plain(struct buffer *out, const struct row *row, size_t column)
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest = COUNT_OF(bars) - 1;
    const struct cell *cell = row_cell(row, column);
    double largest = 0;

    if (cell->kind != CELL_SERIES ||
        !part_hint_is(row->table->columns.items[column], "view", "histogram")) {
        cell_write_display(out, cell);
        return;
    }
    for (uint32_t i = 0; i < cell->count; i++)
        largest = fmax(largest, cell->series[i]);
    for (uint32_t i = 0; i < cell->count; i++) {
        const double share = cell->series[i] / largest; /* a single straggler must show */
        buffer_add_string(out, bars[share > 0 ? (size_t)ceil(share * (double)tallest) : 0]);
    }
}

bool section_is_plain(const struct document_section *section)
{
    return section->is_named || part_has_plain_content(section->group);
}

bool document_judges_only_news(const struct document *document)
{
    return document->run && part_hint_is(document->run, "verdict", "new");
}

size_t warning_total(const struct context *context)
{
    /* Where some were dropped, the last in the list only says so. */
    return context->warnings.count + context->warnings_dropped - (context->warnings_dropped > 0);
}

void warning_write(struct buffer *out, const struct warning *warning)
{
    buffer_add_string(out, warning->place.source);
    if (warning->place.source && warning->place.line)
        buffer_printf(out, ":%" PRIu64, warning->place.line);
    buffer_add_string(out, warning->place.source ? ": " : NULL);
    buffer_add_string(out, warning->message);
}
