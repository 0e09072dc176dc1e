/* Chooses a look for each column of a table, from its hints and what it holds. */
#include "render/html/html.h"

/* Longer text wraps. A word may be as long as a UUID. */
enum { LONGEST_PHRASE = 32, LONGEST_WORD = 48 };

static const struct {
    const char *name;
    enum column_style style;
} views[] = {
    {"sparkline", COLUMN_SERIES}, {"histogram", COLUMN_SERIES}, {"strip", COLUMN_STRIP},
    {"meter", COLUMN_METER},      {"place", COLUMN_PLACE},      {"quote", COLUMN_QUOTE},
};

/* Such as the port, in a table where no row is about one. */
static bool is_unused_label(const struct part *column, size_t index, const row_vector *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct cell *cell = row_cell(rows->items[i], index);
        if (cell->kind != CELL_UNKNOWN || cell->display)
            return false;
    }
    return part_hint_is(column, "role", "label");
}

static bool is_prose(const struct cell *cell)
{
    const char *text = cell->display;

    if (!text && cell->kind == CELL_TEXT)
        text = cell->text;
    if (text)
        return strlen(text) > (strchr(text, ' ') ? LONGEST_PHRASE : LONGEST_WORD);
    return (cell->kind == CELL_LIST || cell->kind == CELL_HOSTS) && cell->count > 2;
}

static enum column_style choose_style(const struct part *column, size_t index,
                                      const row_vector *rows)
{
    bool has_numbers = false;
    bool has_prose = false;

    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (part_hint_is(column, "view", views[i].name))
            return views[i].style;
    }
    if (part_hint_is(column, "align", "right"))
        return COLUMN_NUMBER;
    for (size_t i = 0; i < rows->count && !has_prose; i++) {
        const struct cell *cell = row_cell(rows->items[i], index);
        has_numbers |= cell->kind == CELL_NUMBER;
        has_prose = is_prose(cell);
    }
    if (has_prose)
        return COLUMN_PROSE;
    if (has_numbers && !part_hint_is(column, "align", "left"))
        return COLUMN_NUMBER;
    return html_names_a_state(column) ? COLUMN_BADGE : COLUMN_TEXT;
}

struct layout html_layout(struct page *page, const struct part *table, const row_vector *rows)
{
    struct layout layout = {0};
    bool has_badge = false;

    for (size_t i = 0; i < table->columns.count; i++) {
        struct column column = {.part = table->columns.items[i], .index = i};
        if (!html_is_shown(column.part) || is_unused_label(column.part, i, rows))
            continue;
        column.style = choose_style(column.part, i, rows);
        if (column.style == COLUMN_BADGE && has_badge)
            column.style = COLUMN_TEXT;
        has_badge |= column.style == COLUMN_BADGE;
        layout.has_prose |= column.style == COLUMN_PROSE || column.style == COLUMN_QUOTE;
        layout.has_series |= column.style == COLUMN_SERIES || column.style == COLUMN_STRIP;
        layout.has_strips |= column.style == COLUMN_STRIP;
        VECTOR_PUSH(page->arena, &layout.columns, column);
    }
    for (size_t i = 0; i < rows->count && !has_badge; i++)
        layout.needs_marks |= rows->items[i]->block.status != 0;
    return layout;
}

const char *html_column_class(enum column_style style)
{
    static const char *const classes[] = {
        [COLUMN_TEXT] = "text",   [COLUMN_NUMBER] = "number", [COLUMN_PROSE] = "prose",
        [COLUMN_BADGE] = "state", [COLUMN_SERIES] = "trend",  [COLUMN_STRIP] = "strip",
        [COLUMN_METER] = "meter", [COLUMN_PLACE] = "place",   [COLUMN_QUOTE] = "quote",
    };
    return classes[style];
}
