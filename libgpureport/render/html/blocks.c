/* Walks a group, and gives each block the view that its hints ask for. */
#include "render/html/html.h"

enum { MOST_SHORT_BARS = 12 };

static void write_block(struct page *page, const struct part *parent, const struct part *block);

void html_fields(struct page *page, const struct part *group, const struct part *omitted)
{
    for (size_t i = 0; i < group->columns.count; i++) {
        const struct part *field = group->columns.items[i];
        if (!html_is_shown(field) || field == omitted)
            continue;
        html_put(page, "<div data-key=\"%s\"><dt>%s</dt><dd>", field->key, field->title);
        html_cell(page, field, &field->value);
        if (part_hint_is(field, "view", "meter"))
            html_meter(page, &field->value, TONE_GOOD);
        html_put(page, "</dd>");
        if (part_hint(field, "note"))
            html_put(page, "<dd class=\"count\">%s</dd>", part_hint(field, "note"));
        html_put(page, "</div>\n");
    }
}

static void write_field_list(struct page *page, const struct part *group)
{
    bool any = false;

    for (size_t i = 0; i < group->columns.count; i++)
        any |= html_is_shown(group->columns.items[i]);
    if (!any)
        return;
    html_put(page, "<dl class=\"%s\">\n",
             part_hint_is(group, "view", "cards") ? "cards" : "fields");
    html_fields(page, group, NULL);
    html_put(page, "</dl>\n");
}

static void write_paragraph(struct page *page, const struct part *paragraph)
{
    const enum gpureport_status status = paragraph->block.status;
    const char *text = html_paragraph_text(page, paragraph);

    if (part_hint_is(paragraph, "view", "pre"))
        html_put(page, "<pre>\n%s</pre>\n", text);
    else if (status)
        html_put(page, "<p class=\"note %s\"><b class=\"spoken\">%s: </b>%s</p>\n",
                 html_status_class(status), html_status_word(status), text);
    else
        html_put(page, "<p>%s</p>\n", text);
}

static const struct part *find_table(const struct part *group, const char *key)
{
    for (size_t i = 0; key && i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (child->block.kind == BLOCK_TABLE && string_equal(child->key, key))
            return child;
    }
    return NULL;
}

/* Such a table is drawn by the explorer that names it. */
static bool is_details_table(const struct part *group, const struct part *table)
{
    if (!table->key || !part_hint_is(table, "only", "page"))
        return false;
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if ((part_hint_is(child, "details", table->key) && part_column(table, "row") >= 0) ||
            part_hint_is(child, "unlisted", table->key))
            return true;
    }
    return false;
}

static void write_rows(struct page *page, const struct part *table, const row_vector *rows,
                       double bar_scale)
{
    if (!rows || rows->count == 0)
        html_put(page, "<p class=\"empty\">None</p>\n");
    else if (part_hint_is(table, "view", "bars"))
        html_bars(page, table, rows, bar_scale);
    else if (part_hint_is(table, "view", "tiles"))
        html_tiles(page, table, rows);
    else
        html_table(page, table, rows);
}

static void write_choice(struct page *page, const struct part *table, const char *value,
                         const row_vector *rows, double bar_scale)
{
    html_put(page, "<div data-value=\"%s\"><p class=\"choice\">%s: %s</p>\n", value,
             part_hint(page->selector, "selector"), value);
    write_rows(page, table, rows, bar_scale);
    html_put(page, "</div>\n");
}

/* Draws the table once for each value. Without the script, the others are in a <details>. */
static void write_choices(struct page *page, const struct part *table, const row_vector *rows)
{
    const struct map choices = html_group_rows(page, rows, "select");
    const double bar_scale = html_bar_scale(table);
    const char *selected = part_hint(page->selector, "selected");

    if (!selected)
        selected = html_cell_text(page, html_hinted_cell(table->rows.items[0], "select"));
    selected = arena_printf(page->arena, "%s", selected);
    html_put(page, "<div class=\"choices\">");
    write_choice(page, table, selected, map_get(&choices, text_of(selected)), bar_scale);
    html_put(page, "<details><summary>Other values</summary>\n");
    for (size_t i = 0; i < choices.entries.count; i++) {
        const struct map_entry *choice = &choices.entries.items[i];
        if (!text_is(choice->key, selected))
            write_choice(page, table, choice->key.data, choice->value, bar_scale);
    }
    html_put(page, "</details></div>\n");
}

/* Of a table with choices, the rows of its first one. */
static size_t count_drawn(struct page *page, const row_vector *rows, bool has_choices)
{
    const struct map choices =
        has_choices ? html_group_rows(page, rows, "select") : (struct map){0};
    const row_vector *drawn = choices.entries.count ? choices.entries.items[0].value : rows;
    return drawn->count;
}

static void write_table(struct page *page, const struct part *parent, const struct part *table)
{
    if (is_details_table(parent, table))
        return;
    row_vector rows = html_all_rows(page, table);
    const bool has_choices = page->selector && part_hint(table, "select");
    const bool is_explorer = part_hint_is(table, "view", "explorer");
    const char *chart =
        count_drawn(page, &rows, has_choices) > MOST_SHORT_BARS ? "chart tall" : "chart";

    html_put(page, "<div class=\"%s\">", part_hint_is(table, "view", "bars") ? chart : "table");
    html_heading(page, is_explorer ? NULL : table->title);
    if (is_explorer && rows.count)
        html_explorer(page, &rows, find_table(parent, part_hint(table, "details")),
                      find_table(parent, part_hint(table, "unlisted")));
    else if (has_choices)
        write_choices(page, table, &rows);
    else
        write_rows(page, table, &rows, html_bar_scale(table));
    html_put(page, "</div>\n");
    VECTOR_RELEASE(page->arena, &rows);
}

static bool has_content(const struct part *group)
{
    for (size_t i = 0; i < group->columns.count; i++) {
        if (html_is_shown(group->columns.items[i]))
            return true;
    }
    for (size_t i = 0; i < group->children.count; i++) {
        if (html_is_shown(group->children.items[i]))
            return true;
    }
    return false;
}

void html_group_content(struct page *page, const struct part *group)
{
    const struct part *outer_selector = page->selector;
    const char *selector = part_hint(group, "selector");

    html_put(page, "<div class=\"blocks\"");
    if (selector) {
        page->selector = group;
        html_put(page, " data-widget=\"selector\" data-name=\"%s\" data-title=\"%s\"",
                 html_unique_name(page, &page->widget_names, page->section_anchor), selector);
    }
    html_put(page, ">\n");
    if (!has_content(group))
        html_put(page, "<p class=\"absent\">Nothing to report.</p>\n");
    write_field_list(page, group);
    for (size_t i = 0; i < group->children.count; i++)
        write_block(page, group, group->children.items[i]);
    html_put(page, "</div>\n");
    page->selector = outer_selector;
}

static void write_group(struct page *page, const struct part *group)
{
    const int outer_level = page->heading_level;

    if (!has_content(group))
        return;
    html_put(page, "<div class=\"group\">");
    html_heading(page, group->title);
    if (group->title)
        page->heading_level++;
    html_group_content(page, group);
    page->heading_level = outer_level;
    html_put(page, "</div>\n");
}

static void write_block(struct page *page, const struct part *parent, const struct part *block)
{
    if (!html_is_shown(block))
        return;
    if (block->block.kind == BLOCK_PARAGRAPH)
        write_paragraph(page, block);
    else if (block->block.kind == BLOCK_TABLE)
        write_table(page, parent, block);
    else
        write_group(page, block);
    output_drain(page->output);
}
