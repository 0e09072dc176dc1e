/* CSV: a section's table, or several stacked under the union of their columns. */
#include "base/hostlist.h"
#include "base/number.h"
#include "base/options.h"
#include "render/render.h"
#include "render/safe_text.h"

/* A table, or a group whose fields make one row. */
struct sheet {
    const struct part *part;
    const char *section;
};

struct csv {
    struct output *output;
    VECTOR(struct sheet) sheets;
    string_vector header;
    struct buffer value, field;
};

static bool has_data_columns(const struct part *part)
{
    for (size_t i = 0; i < part->columns.count; i++)
        if (part_is_data(part->columns.items[i]))
            return true;
    return false;
}

static const struct part *find_table(const struct part *group, bool only_primary)
{
    for (size_t i = 0; i < group->children.count; i++) {
        const struct part *child = group->children.items[i];
        if (!part_is_data(child))
            continue;
        if (child->block.kind == BLOCK_GROUP)
            child = find_table(child, only_primary);
        if (child && has_data_columns(child) &&
            (!only_primary || part_hint_is(child, "primary", "yes")))
            return child;
    }
    return NULL;
}

static void choose_main_tables(struct csv *csv, const struct document *document)
{
    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = document->sections.items[i].group;
        const struct part *table = find_table(group, true);
        if (!table)
            table = find_table(group, false);
        const struct sheet sheet = {table ? table : group, group->key};
        if (has_data_columns(sheet.part))
            VECTOR_PUSH(csv->output->scratch, &csv->sheets, sheet);
    }
}

/* Lists every "SECTION.TABLE" below `part` in `offers`, and takes those that `name` ends. */
static void choose_named(struct csv *csv, const struct sheet *at, const char *path,
                         const char *name, struct buffer *offers)
{
    struct text above = {path, strlen(path)};

    if (has_data_columns(at->part)) {
        buffer_printf(offers, "%s%s", offers->size ? ", " : "", path);
        if (text_chop(&above, name) && (above.size == 0 || text_ends(above, ".")))
            VECTOR_PUSH(csv->output->scratch, &csv->sheets, *at);
    }
    for (size_t i = 0; i < at->part->children.count; i++) {
        const struct sheet child = {at->part->children.items[i], at->section};
        if (part_is_data(child.part))
            choose_named(csv, &child,
                         arena_printf(csv->output->scratch, "%s.%s", path, child.part->key), name,
                         offers);
    }
}

static void choose_sheets(struct csv *csv, const struct document *document)
{
    const char *name = option_text(document->context, "csv.table");
    struct buffer offers = {.arena = csv->output->scratch};

    if (!name) {
        choose_main_tables(csv, document);
        return;
    }
    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = document->sections.items[i].group;
        choose_named(csv, &(struct sheet){group, group->key}, group->key, name, &offers);
    }
    if (csv->sheets.count != 1 && !context_status(document->context))
        context_fail(document->context, -EINVAL, "csv.table: %s '%s'; this report has %s",
                     csv->sheets.count ? "several tables are named" : "there is no table", name,
                     offers.size ? buffer_string(&offers) : "none");
}

static bool may_run_as_formula(struct text text)
{
    static const char *const starts[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};

    if (text.size && text.data[0] != ' ' && is_blank(text.data[0]))
        return true;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(text_trim_start(text), starts[i]))
            return true;
    return false;
}

/* Quotes also keep a line from starting with "::", and a ';' locale from splitting the cell. */
static void write_text(struct csv *csv, struct text text)
{
    struct buffer *out = &csv->output->buffer;

    buffer_clear(&csv->field);
    if (may_run_as_formula(text))
        buffer_add_byte(&csv->field, '\'');
    safe_text_write(&csv->field, text);
    const char *field = buffer_string(&csv->field);
    if (!strpbrk(field, ",\"';") && !strstr(field, "::") && *field != ' ') {
        buffer_add_string(out, field);
        return;
    }
    buffer_add_byte(out, '"');
    for (; *field; field++)
        buffer_repeat(out, *field, *field == '"' ? 2 : 1);
    buffer_add_byte(out, '"');
}

static void write_items(struct buffer *out, const struct cell *cell)
{
    for (uint32_t i = 0; i < cell->count; i++) {
        buffer_add_string(out, i ? "," : NULL);
        if (cell->kind == CELL_LIST)
            buffer_add_string(out, cell->items[i]);
        else if (!isnan(cell->series[i]))
            number_write(out, cell->series[i]);
    }
}

static void write_cell(struct csv *csv, const struct cell *cell)
{
    buffer_clear(&csv->value);
    switch (cell->kind) {
    case CELL_UNKNOWN:
        return;
    case CELL_NUMBER:
        number_write(&csv->output->buffer, cell->number);
        return;
    case CELL_BOOL:
        buffer_add_string(&csv->value, cell->flag ? "true" : "false");
        break;
    case CELL_TEXT:
        buffer_add_string(&csv->value, cell->text);
        break;
    case CELL_HOSTS:
        hostlist_fold(&csv->value, cell->items, cell->count);
        break;
    case CELL_LIST:
    case CELL_SERIES:
        write_items(&csv->value, cell);
        break;
    }
    write_text(csv, buffer_text(&csv->value));
}

static bool is_stacked(const struct csv *csv)
{
    return csv->sheets.count > 1;
}

static void write_header(struct csv *csv)
{
    struct buffer *out = &csv->output->buffer;
    struct map seen = {0};

    for (size_t i = 0; i < csv->sheets.count; i++) {
        const struct part *part = csv->sheets.items[i].part;
        for (size_t j = 0; j < part->columns.count; j++)
            if (part_is_data(part->columns.items[j]))
                map_ensure(csv->output->scratch, &seen, text_of(part->columns.items[j]->key), 1);
    }
    if (is_stacked(csv))
        buffer_add_string(out, map_get(&seen, TEXT("section")) ? "gpureport_section," : "section,");
    for (size_t i = 0; i < seen.entries.count; i++) {
        VECTOR_PUSH(csv->output->scratch, &csv->header, seen.entries.items[i].key.data);
        buffer_add_string(out, i ? "," : NULL);
        write_text(csv, seen.entries.items[i].key);
    }
    buffer_add_byte(out, '\n');
}

/* A NULL row stands for a group's fields. */
static void write_row(struct csv *csv, const struct sheet *sheet, const ptrdiff_t *columns,
                      const struct row *row)
{
    struct buffer *out = &csv->output->buffer;
    const size_t start = out->size;

    if (is_stacked(csv))
        write_text(csv, text_of(sheet->section));
    for (size_t i = 0; i < csv->header.count; i++) {
        const ptrdiff_t at = columns[i];
        buffer_add_string(out, i || is_stacked(csv) ? "," : NULL);
        if (at >= 0)
            write_cell(csv,
                       row ? row_cell(row, (size_t)at) : &sheet->part->columns.items[at]->value);
    }
    buffer_add_string(out, out->size == start ? "\"\"\n" : "\n"); /* readers skip an empty line */
    output_drain(csv->output);
}

static void write_sheet(struct csv *csv, const struct sheet *sheet)
{
    const struct part *part = sheet->part;
    ptrdiff_t *columns = arena_array(csv->output->scratch, csv->header.count, sizeof *columns);

    if (!columns)
        return;
    for (size_t i = 0; i < csv->header.count; i++) {
        const ptrdiff_t at = part_column(part, csv->header.items[i]);
        columns[i] = at >= 0 && part_is_data(part->columns.items[at]) ? at : -1;
    }
    if (part->block.kind == BLOCK_GROUP)
        write_row(csv, sheet, columns, NULL);
    for (size_t i = 0; i < part->rows.count; i++)
        write_row(csv, sheet, columns, part->rows.items[i]);
}

static void render_csv(const struct document *document, struct output *output)
{
    struct csv csv = {output, .value.arena = output->scratch, .field.arena = output->scratch};

    choose_sheets(&csv, document);
    if (context_status(document->context) || csv.sheets.count == 0)
        return;
    write_header(&csv);
    for (size_t i = 0; i < csv.sheets.count; i++)
        write_sheet(&csv, &csv.sheets.items[i]);
}

const struct renderer csv_renderer = {
    .name = "csv",
    .summary = "A section's table, for a spreadsheet",
    .extension = ".csv",
    .options = (const char *const[]){"table", NULL},
    .render = render_csv,
};
