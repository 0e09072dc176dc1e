#include "parse/table.h"

#include "base/unicode.h"
#include "facts/telemetry.h"

/* Most have one space before them, or none. */
static inline struct text trim_cell(struct text cell)
{
    if (cell.size > 1 && cell.data[0] == ' ')
        cell = (struct text){cell.data + 1, cell.size - 1};
    return cell.size && cell.data[0] > ' ' && cell.data[cell.size - 1] > ' ' ? cell
                                                                             : text_trim(cell);
}

bool table_split(struct parse *parse, struct text line, char separator, struct cells *row)
{
    struct csv *csv = &parse->csv;
    struct buffer plain = {.arena = &parse->context->arena};

    line = unicode_with_plain_spaces(&plain, line);
    csv->separator = separator;
    parse->row_reader = NULL;
    *row = (struct cells){0};
    if (csv_split(csv, line) && csv->fields.count <= COLUMNS_MAX)
        row->items = csv->fields.items;
    buffer_release(&plain);

    struct text *const cells = csv->fields.items;
    size_t count = row->items ? csv->fields.count : 0;
    for (size_t i = 0; i < count; i++)
        cells[i] = trim_cell(cells[i]);
    for (size_t i = 0; (separator != ',' || csv->has_quotes) && i < count; i++) {
        const size_t comma = text_find_byte(cells[i], ',');
        if (comma != TEXT_NOT_FOUND && is_digit(cells[i].data[0]))
            csv->bytes.data[(size_t)(cells[i].data - csv->bytes.data) + comma] = '.';
    }
    while (count && !cells[count - 1].size)
        count--;
    row->count = count;
    return row->count > 0;
}

bool columns_read(struct columns *columns, const struct field *fields, const struct cells *header)
{
    bool known = false;

    columns->count = header->count;
    for (size_t i = 0; i < header->count; i++) {
        columns->items[i] = field_named(fields, header->items[i]);
        known |= column_is_kept(columns->items[i]);
    }
    return known;
}

size_t columns_find(const struct columns *columns, struct column wanted)
{
    for (size_t i = 0; i < columns->count; i++)
        if (column_equal(columns->items[i], wanted))
            return i;
    return TEXT_NOT_FOUND;
}

void table_read_values(struct parse *parse, const struct columns *columns, struct cells *row)
{
    row->values = parse->values;
    row->misfits = recent_cells_read(
        &parse->recent_cells, parse->context,
        (struct row_to_read){row->items, columns->items, row->values, row->count});
    parse->row_reader = NULL;
}

void table_keep_values(struct parse *parse, const struct columns *columns, const struct cells *row)
{
    recent_cells_keep(&parse->recent_cells, parse->context,
                      (struct row_to_read){row->items, columns->items, row->values, row->count});
}

void table_observe_row(struct parse *parse, struct device *device, const struct columns *columns,
                       const struct cells *row)
{
    for (size_t i = 0; i < columns->count && i < row->count; i++)
        observe_cell(parse, device, columns->items[i], row->items[i]);
}

static bool is_named(struct text field, const char *spellings)
{
    struct text rest = text_of(spellings), spelling;
    field = text_head(field, text_find_byte(field, '['));
    while (text_next(&rest, '|', &spelling)) {
        char name[32] = {0};
        memcpy(name, spelling.data, text_head(spelling, sizeof name - 1).size);
        if (spelling.size && csv_name_is(field, name))
            return true;
    }
    return false;
}

size_t table_row_width(const struct table *table)
{
    size_t width = table->csv.fields.count;
    while (width > table->width && !text_trim(table->csv.fields.items[width - 1]).size)
        width--;
    return width;
}

bool table_read_header(struct table *table, struct arena *arena, struct text line,
                       const char *const *names)
{
    *table = (struct table){.csv = {.bytes.arena = arena, .separator = csv_detect_separator(line)}};
    const bool is_record = csv_split(&table->csv, line);
    table->width = is_record ? table_row_width(table) : 0;
    for (size_t column = 0; names[column]; column++) {
        table->columns[column] = TEXT_NOT_FOUND;
        for (size_t i = table->width; i-- > 0;)
            if (is_named(table->csv.fields.items[i], names[column]))
                table->columns[column] = i;
    }
    return is_record;
}

struct text table_header_of_command(const struct parse *parse, const char *option)
{
    struct text before, after, fields = {0};
    const struct text command = parse_command(parse);
    if (command.size && text_split(command, option, &before, &after))
        text_next_word(&after, &fields);
    return fields;
}

const char *table_string(struct context *context, const struct table *table, size_t column)
{
    const struct text cell = table_cell(table, column);
    return cell.size ? context_intern(context, cell) : NULL;
}

struct csv_number table_number(const struct table *table, size_t column)
{
    struct text cell = table_cell(table, column);
    if (!text_chop(&cell, "%"))
        text_chop(&cell, "MiB");
    cell = text_trim_end(cell);
    if (!text_chop(&cell, "\u00a0"))
        text_chop(&cell, "\u202f");
    return csv_parse_number(cell);
}

uint32_t table_time(const struct table *table, size_t column)
{
    return telemetry_parse_time(table_cell(table, column));
}

void *table_start(struct parse *parse, const struct parser *owner, size_t state_size,
                  const struct table *header)
{
    table_end(parse, owner);
    struct table *table = telemetry_of(parse->facts) ? parse_state(parse, owner, state_size) : NULL;
    if (table) {
        *table = *header;
        table->csv =
            (struct csv){.bytes.arena = &parse->context->arena, .separator = header->csv.separator};
    }
    return table;
}

void table_end(struct parse *parse, const struct parser *owner)
{
    struct table *table = parse_find_state(parse, owner);
    if (table) {
        csv_release(&table->csv);
        parse_drop_state(parse, owner);
        parse_release(parse, owner);
    }
}
