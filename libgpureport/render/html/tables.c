/* Tables as plain markup, cut when long, with the whole of them beside it for the script. */
#include "render/html/html.h"

enum {
    MOST_ROWS = 500,   /* in the markup */
    MOST_UNPAGED = 25, /* the script pages a longer table */
    MOST_NARROW_COLUMNS = 3,
};

/* The columns of a stacked bar; `parts` holds the amounts of the row being drawn. */
struct stack {
    VECTOR(size_t) columns;
    VECTOR(struct bar_part) parts;
};

struct table_view {
    const struct part *table;
    struct layout layout;
    struct stack stack;
};

static bool is_always_zero(const struct part *table, size_t column)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        if (html_cell_amount(row_cell(table->rows.items[i], column)) != 0)
            return false;
    }
    return true;
}

static struct stack find_stack(struct page *page, const struct part *table)
{
    struct stack stack = {0};
    struct text keys = text_of(part_hint(table, "parts"));
    struct text key;

    if (!part_hint_is(table, "chart", "stacked"))
        return stack;
    while (text_next(&keys, ',', &key)) {
        const char *name = arena_printf(page->arena, "%.*s", TEXT_ARGS(key));
        const ptrdiff_t index = part_column(table, name);
        if (index < 0)
            continue;
        const struct part *column = table->columns.items[index];
        if (!column->title && is_always_zero(table, (size_t)index))
            continue;
        const char *legend = column->title ? column->title : part_hint(column, "legend");
        const struct bar_part part = {.name = legend ? legend : name,
                                      .tone = html_tone(text_of(part_hint(column, "tone")))};
        VECTOR_PUSH(page->arena, &stack.columns, (size_t)index);
        VECTOR_PUSH(page->arena, &stack.parts, part);
    }
    return stack.columns.count == stack.parts.count ? stack : (struct stack){0};
}

static bool has_pictures(const struct table_view *view)
{
    return view->layout.has_series || view->stack.parts.count > 0;
}

/* A phone shows each row of such a table as a list, so that nothing is off to the side. */
static bool is_wide(const struct table_view *view)
{
    return view->layout.has_prose || has_pictures(view) ||
           view->layout.columns.count + view->layout.needs_marks > MOST_NARROW_COLUMNS;
}

static void write_head(struct page *page, const struct table_view *view)
{
    html_put(page, "<thead><tr>");
    if (view->layout.needs_marks)
        html_put(page, "<th scope=\"col\">Status</th>");
    for (size_t i = 0; i < view->layout.columns.count; i++) {
        const struct column *column = &view->layout.columns.items[i];
        html_put(page, "<th scope=\"col\" class=\"%s\">%s", html_column_class(column->style),
                 column->part->title);
        html_series_axis(page, column->part);
        html_put(page, "</th>");
    }
    if (view->stack.parts.count) {
        html_put(page, "<th scope=\"col\" class=\"legend\">");
        for (size_t i = 0; i < view->stack.parts.count; i++) {
            const struct bar_part *part = &view->stack.parts.items[i];
            html_put(page, "<span class=\"%s\">%s</span> ", html_tone_class(part->tone),
                     part->name);
        }
        html_put(page, "</th>");
    }
    html_put(page, "</tr></thead>\n");
}

static void write_state(struct page *page, const struct column *column, const struct row *row)
{
    const struct cell *cell = row_cell(row, column->index);
    const enum tone tone = html_state_tone(row->table, html_cell_text(page, cell));
    const char *state = html_column_text(page, column->part, cell);

    if (row->block.status)
        html_badge(page, row->block.status, state);
    else
        html_put(page, "<span class=\"badge none %s\">%s</span>", html_tone_class(tone), state);
}

static void write_cell(struct page *page, const struct table_view *view,
                       const struct column *column, const struct row *row)
{
    const struct cell *cell = row_cell(row, column->index);

    html_put(page, "<td class=\"%s\"", html_column_class(column->style));
    if (is_wide(view))
        html_put(page, " data-title=\"%s\"", column->part->title);
    html_put(page, ">");
    if (column->style == COLUMN_SERIES) {
        html_series(page, column, row);
    } else if (column->style == COLUMN_STRIP) {
        html_strip(page, column->part, cell);
    } else if (column->style == COLUMN_METER) {
        html_put(page, "<span class=\"gauge\">");
        html_meter(page, cell, TONE_BUSY);
        html_cell(page, column->part, cell);
        html_put(page, "</span>");
    } else if (column->style == COLUMN_BADGE) {
        write_state(page, column, row);
    } else {
        html_cell(page, column->part, cell);
    }
    html_put(page, "</td>");
}

static void write_row(struct page *page, struct table_view *view, const struct row *row)
{
    const enum gpureport_status status = row->block.status;
    struct stack *stack = &view->stack;

    html_put(page, "<tr>");
    if (view->layout.needs_marks) {
        html_put(page, "<td class=\"state\">");
        if (status)
            html_badge(page, status, html_status_word(status));
        html_put(page, "</td>");
    }
    for (size_t i = 0; i < view->layout.columns.count; i++)
        write_cell(page, view, &view->layout.columns.items[i], row);
    if (stack->parts.count) {
        for (size_t i = 0; i < stack->parts.count; i++)
            stack->parts.items[i].amount = html_cell_amount(row_cell(row, stack->columns.items[i]));
        html_put(page, "<td class=\"stack\">");
        html_stacked_bar(page, stack->parts.items, stack->parts.count);
        html_put(page, "</td>");
    }
    html_put(page, "</tr>\n");
    output_drain(page->output);
}

/* The attributes keep the table readable where the stylesheet is blocked. */
static void write_markup(struct page *page, struct table_view *view, const row_vector *rows)
{
    html_put(page,
             "<div class=\"scroller\"><table class=\"rows%s%s%s\" rules=\"all\" border=\"1\" "
             "cellpadding=\"4\">\n",
             is_wide(view) ? " wide" : "", view->layout.has_strips ? " heat" : "",
             part_hint_is(view->table, "total", "last") ? " totalled" : "");
    write_head(page, view);
    html_put(page, "<tbody>\n");
    for (size_t i = 0; i < rows->count && i < MOST_ROWS; i++)
        write_row(page, view, rows->items[i]);
    html_put(page, "</tbody></table></div>\n");
    if (view->layout.has_strips)
        html_strip_legend(page);
}

/* A cut must not hide a failure, so the worst rows come first. */
static row_vector worst_rows(struct page *page, const row_vector *rows)
{
    row_vector kept = {0};

    for (enum gpureport_status status = GPUREPORT_FAIL; status >= GPUREPORT_OK; status--) {
        for (size_t i = 0; i < rows->count && kept.count < MOST_ROWS; i++) {
            if (status_worst(rows->items[i]->block.status, GPUREPORT_OK) == status)
                VECTOR_PUSH(page->arena, &kept, rows->items[i]);
        }
    }
    return kept;
}

/* What shows without the script, and in print. */
static void write_fallback(struct page *page, struct table_view *view, const row_vector *rows)
{
    html_put(page, "<div class=\"fallback\">");
    if (part_hint_is(view->table, "view", "explorer"))
        html_heading(page, view->table->title);
    if (rows->count <= MOST_ROWS) {
        write_markup(page, view, rows);
    } else {
        const row_vector kept = worst_rows(page, rows);
        html_put(page,
                 "<p class=\"cut\">This table is cut after %d of its %s rows, with failures and "
                 "warnings first. Open the file in a browser that runs its script to see them "
                 "all.</p>\n",
                 MOST_ROWS, html_count(page, rows->count));
        write_markup(page, view, &kept);
    }
    html_put(page, "</div>\n");
}

static void open_widget(struct page *page, const char *kind, const char *key)
{
    html_put(page, "<div data-widget=\"%s\" data-name=\"%s\">", kind,
             html_unique_name(page, &page->widget_names, key ? key : page->section_anchor));
}

void html_cut_picture(struct page *page, const struct part *table, const row_vector *rows,
                      size_t drawn)
{
    if (drawn >= rows->count)
        return;
    const struct layout layout = html_layout(page, table, rows);
    open_widget(page, "rest", table->key);
    html_put(page, "<p class=\"cut\">This picture is cut after %s of its %s rows.</p>\n",
             html_count(page, drawn), html_count(page, rows->count));
    html_table_data(page, &layout, rows);
    html_put(page, "</div>\n");
}

void html_table(struct page *page, const struct part *table, const row_vector *rows)
{
    struct table_view view = {table, html_layout(page, table, rows), find_stack(page, table)};
    const bool filters = part_hint_is(table, "filter", "failures");

    if (has_pictures(&view)) {
        write_markup(page, &view, rows);
        html_cut_picture(page, table, rows, MOST_ROWS);
    } else if (filters || part_hint(table, "fits") || rows->count > MOST_UNPAGED) {
        open_widget(page, filters ? "failures" : "table", table->key);
        write_fallback(page, &view, rows);
        html_table_data(page, &view.layout, rows);
        html_put(page, "</div>\n");
    } else {
        write_markup(page, &view, rows);
    }
}

void html_explorer(struct page *page, const row_vector *rows, const struct part *details,
                   const struct part *unlisted)
{
    const struct part *table = rows->items[0]->table;
    struct table_view view = {.table = table, .layout = html_layout(page, table, rows)};

    open_widget(page, "explorer", NULL);
    write_fallback(page, &view, rows);
    html_table_values(page, table);
    html_table_values(page, details);
    html_table_values(page, unlisted);
    html_put(page, "</div>\n");
}
