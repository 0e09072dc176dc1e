/* A table in plain text: aligned columns, its rows' own lines, a box or bars. */
#include <math.h>

#include "base/number.h"
#include "base/unicode.h"
#include "render/plain.h"
#include "render/text/terminal.h"

/* A wider cell, such as a long host list, overflows instead of pushing every row apart. */
enum { WIDEST_COLUMN = 60, NARROWEST_BOX_COLUMN = 10, LONGEST_BAR = 40 };
/* In a folded report, of the rows that need no attention. */
enum { MOST_QUIET_ROWS = 24, QUIET_ROWS_KEPT = 16 };

struct column {
    size_t index, width, cells_width;
    bool right;
};

struct layout {
    struct terminal *terminal;
    const struct part *table;
    VECTOR(struct column) columns;
};

static size_t widen(size_t width, struct text text)
{
    const size_t needed = unicode_width(text);
    return needed > width && needed <= WIDEST_COLUMN ? needed : width;
}

static struct text table_cell(struct terminal *terminal, const struct row *row, size_t column)
{
    buffer_clear(&terminal->cell);
    cell_write_plain(&terminal->cell, row, column);
    return buffer_text(&terminal->cell);
}

static struct column measure(struct terminal *terminal, const struct part *table, size_t index)
{
    const struct part *heading = table->columns.items[index];
    struct column column = {.index = index};
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct cell *cell = row_cell(table->rows.items[i], index);
        column.cells_width =
            widen(column.cells_width, table_cell(terminal, table->rows.items[i], index));
        column.right |= cell->kind == CELL_NUMBER;
    }
    column.width = widen(column.cells_width, text_of(heading->title));
    int64_t least;
    if (number_parse_int(text_of(part_hint(heading, "width")), &least) && least <= WIDEST_COLUMN &&
        least > (int64_t)column.width)
        column.width = (size_t)least;
    if (part_hint(heading, "align"))
        column.right = part_hint_is(heading, "align", "right");
    return column;
}

static struct layout lay_out(struct terminal *terminal, const struct part *table)
{
    struct layout layout = {.terminal = terminal, .table = table};
    for (size_t i = 0; i < table->columns.count; i++)
        if (part_is_plain(table->columns.items[i]))
            VECTOR_PUSH(terminal->output->scratch, &layout.columns, measure(terminal, table, i));
    return layout;
}

static void add_aligned(struct buffer *line, struct text text, const struct column *column)
{
    const size_t width = unicode_width(text);
    const size_t padding = width < column->width ? column->width - width : 0;
    buffer_repeat(line, ' ', column->right ? padding : 0);
    buffer_add(line, text);
    buffer_repeat(line, ' ', column->right ? 0 : padding);
}

/* A NULL row is the heading. */
static void write_row(const struct layout *layout, const struct row *row, const char *start,
                      const char *after_cell)
{
    struct terminal *terminal = layout->terminal;
    buffer_add_string(&terminal->line, start);
    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];
        add_aligned(&terminal->line,
                    row ? table_cell(terminal, row, column->index)
                        : text_of(layout->table->columns.items[column->index]->title),
                    column);
        buffer_add_string(&terminal->line, after_cell);
    }
    terminal->row = row;
    terminal_end_line(terminal, row ? ink_of(&row->block) : INK_BOLD);
}

static void write_columns(struct terminal *terminal, const struct part *table)
{
    const struct layout layout = lay_out(terminal, table);
    write_row(&layout, NULL, "", "  ");
    for (size_t i = 0; i < table->rows.count; i++)
        write_row(&layout, table->rows.items[i], "", "  ");
}

static void write_lines(struct terminal *terminal, const struct part *table)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        terminal->row = row;
        for (const struct row_line *line = row->lines; line; line = line->next)
            terminal_write(terminal, text_of(line->text), ink_of(&row->block));
    }
}

static void write_box_rule(const struct layout *layout, char edge)
{
    struct buffer *line = &layout->terminal->line;
    buffer_add(line, TEXT("  "));
    for (size_t i = 0; i < layout->columns.count; i++) {
        buffer_add_byte(line, (char)(i ? '+' : edge));
        buffer_repeat(line, '-', layout->columns.items[i].width + 2);
    }
    buffer_add_byte(line, edge);
    terminal_end_line(layout->terminal, INK_PLAIN);
}

static void write_total_rule(const struct layout *layout)
{
    struct buffer *line = &layout->terminal->line;
    buffer_add(line, TEXT("  | "));
    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];
        buffer_repeat(line, '-', column->cells_width);
        buffer_repeat(line, ' ', column->width - column->cells_width);
        buffer_add(line, TEXT(" | "));
    }
    terminal_end_line(layout->terminal, INK_PLAIN);
}

static void write_box(struct terminal *terminal, const struct part *table)
{
    const struct layout layout = lay_out(terminal, table);
    size_t box_width = 1;
    for (size_t i = 0; i < layout.columns.count; i++) {
        struct column *column = &layout.columns.items[i];
        if (column->cells_width < NARROWEST_BOX_COLUMN)
            column->cells_width = NARROWEST_BOX_COLUMN;
        if (column->width < column->cells_width)
            column->width = column->cells_width;
        column->right = part_hint_is(table->columns.items[column->index], "align", "right");
        box_width += column->width + 3;
    }
    if (table->title) {
        buffer_repeat(&terminal->line, ' ', 2 + box_width / 2);
        buffer_printf(&terminal->line, "%s:", table->title);
        terminal_end_line(terminal, INK_BOLD);
    }
    write_box_rule(&layout, '+');
    write_row(&layout, NULL, "  | ", " | ");
    write_box_rule(&layout, '|');
    for (size_t i = 0; i < table->rows.count; i++) {
        if (i + 1 == table->rows.count && part_hint_is(table, "total", "last"))
            write_total_rule(&layout);
        write_row(&layout, table->rows.items[i], "  | ", " | ");
    }
    write_box_rule(&layout, '+');
}

static double bar_value(const struct cell *cell)
{
    return cell->kind == CELL_NUMBER && cell->number > 0 ? cell->number : 0;
}

/* Writes the cell as a heading if it differs from the one before. */
static void write_series_heading(struct terminal *terminal, const struct cell *cell,
                                 struct buffer *previous)
{
    const struct text series = terminal_cell(terminal, cell);
    if (text_equal(series, buffer_text(previous)))
        return;
    buffer_clear(previous);
    buffer_add(previous, series);
    buffer_printf(&terminal->line, "  %s", buffer_string(previous));
    terminal_end_line(terminal, INK_PLAIN);
}

static void write_bars(struct terminal *terminal, const struct part *table)
{
    const ptrdiff_t label = part_column(table, part_hint(table, "label"));
    const ptrdiff_t value = part_column(table, part_hint(table, "value"));
    const ptrdiff_t series = part_column(table, part_hint(table, "series"));
    if (label < 0 || value < 0) {
        write_columns(terminal, table);
        return;
    }
    struct column labels = measure(terminal, table, (size_t)label);
    struct column values = measure(terminal, table, (size_t)value);
    labels.width = labels.cells_width;
    values.width = values.cells_width;
    /* Small counts get a mark each, so that equal counts look equal from one table to the next. */
    double largest = LONGEST_BAR;
    for (size_t i = 0; i < table->rows.count; i++)
        largest = fmax(largest, bar_value(row_cell(table->rows.items[i], (size_t)value)));

    struct buffer heading = {.arena = terminal->output->scratch};
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        if (series >= 0)
            write_series_heading(terminal, row_cell(row, (size_t)series), &heading);
        buffer_repeat(&terminal->line, ' ', series >= 0 ? 4 : 2);
        add_aligned(&terminal->line, terminal_cell(terminal, row_cell(row, (size_t)label)),
                    &labels);
        buffer_add(&terminal->line, TEXT("  "));
        add_aligned(&terminal->line, terminal_cell(terminal, row_cell(row, (size_t)value)),
                    &values);
        buffer_add_byte(&terminal->line, ' ');
        for (int marks =
                 (int)ceil(bar_value(row_cell(row, (size_t)value)) / largest * LONGEST_BAR - 1e-9);
             marks > 0; marks--)
            buffer_add(&terminal->line, TEXT("█"));
        terminal_end_line(terminal, ink_of(&row->block));
    }
}

static void write_in_view(struct terminal *terminal, const struct part *table)
{
    if (part_hint_is(table, "view", "lines")) {
        write_lines(terminal, table);
    } else if (part_hint_is(table, "view", "box")) {
        write_box(terminal, table);
    } else {
        if (table->title)
            terminal_write(terminal, text_of(table->title), INK_BOLD);
        (part_hint_is(table, "view", "bars") ? write_bars : write_columns)(terminal, table);
    }
}

/* Leaves out most of the rows that need no attention, if they are many, and returns how many. */
static size_t cut_quiet_rows(struct arena *arena, struct part *copy)
{
    const struct part whole = *copy;
    size_t quiet = 0;

    for (size_t i = 0; i < whole.rows.count; i++)
        quiet += !fold_keeps_row(whole.rows.items[i]);
    if (quiet <= MOST_QUIET_ROWS || part_hint_is(&whole, "view", "box"))
        return 0;
    memset(&copy->rows, 0, sizeof copy->rows);
    for (size_t i = 0, kept = 0; i < whole.rows.count; i++)
        if (fold_keeps_row(whole.rows.items[i]) || kept++ < QUIET_ROWS_KEPT)
            VECTOR_PUSH(arena, &copy->rows, whole.rows.items[i]);
    return quiet - QUIET_ROWS_KEPT;
}

void terminal_write_table(struct terminal *terminal, const struct part *table)
{
    struct part shown = terminal->section ? *fold_table(terminal, table) : *table;
    const size_t cut = terminal->section ? cut_quiet_rows(terminal->output->scratch, &shown) : 0;

    terminal->table = table;
    write_in_view(terminal, &shown);
    terminal->row = NULL;
    if (cut) {
        buffer_printf(&terminal->line, "... and %zu more rows: gpureport -s %s", cut,
                      terminal->section->key);
        terminal_end_line(terminal, INK_PLAIN);
    }
}
