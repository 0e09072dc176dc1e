/* Facts by name. A table is made when it is first asked for, and again once it is out of date. */
#include "report/fact_tables.h"

struct made_table {
    const struct part *table;
    size_t age;
};

/* Grows whenever any table could have changed. */
static size_t age_of(const gpureport *report)
{
    return report->context.warnings.count + report->sections.count +
           (report->step >= STEP_EMITTING);
}

static const struct part *make_table(gpureport *report, const struct fact_table *definition)
{
    struct context *context = &report->context;
    struct made_table *made =
        map_ensure(&context->arena, &report->fact_tables, text_of(definition->name), sizeof *made);
    if (!made || (made->table && made->age == age_of(report)))
        return made ? made->table : NULL;
    gpureport_block *table =
        gpureport_add_table((gpureport_block *)document_new_group(context, NULL, NULL), NULL, NULL);
    for (size_t i = 0; definition->columns[i]; i++)
        gpureport_add_column(table, definition->columns[i], NULL);
    if (context_status(context))
        return NULL;
    definition->fill(report, table);
    if (context_status(context))
        return NULL;
    *made = (struct made_table){(const struct part *)table, age_of(report)};
    return made->table;
}

/* "SECTION.TABLE", or "SECTION" for its first table, among the sections that were emitted. */
static const struct part *find_section_table(const gpureport *report, struct text name)
{
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct part *group = report->listed.items[i].group;
        struct text rest = name;
        if (!group || !text_skip(&rest, group->key) || (rest.size && !text_skip(&rest, ".")))
            continue;
        for (size_t k = 0; k < group->children.count; k++) {
            const struct part *child = group->children.items[k];
            if (child->block.kind == BLOCK_TABLE && part_is_data(child) &&
                (!rest.size || text_is(rest, child->key)))
                return child;
        }
    }
    return NULL;
}

/* Enters the call, and returns the table or NULL. */
static const struct part *open_table(gpureport *report, const char *function, const char *name)
{
    const struct fact_table *definition = fact_table_find(name);
    if (report_enter(report, function, definition ? definition->first_step : STEP_CONFIGURING,
                     STEP_BUILT))
        return NULL;
    if (definition)
        return make_table(report, definition);
    const struct part *table =
        report->step == STEP_BUILT ? find_section_table(report, text_of(name)) : NULL;
    if (!table)
        context_fail(&report->context, -EINVAL, "there are no facts named '%s'; see gpureport(3)",
                     name ? name : "");
    return table;
}

static bool is_number(const struct cell *cell)
{
    return cell->kind == CELL_NUMBER || cell->kind == CELL_BOOL;
}

/* Enters the call, and returns the cell if it is known. */
static const struct cell *open_cell(gpureport *report, const char *function, const char *name,
                                    size_t row, const char *column, bool as_number)
{
    const struct part *table = open_table(report, function, name);
    if (!table)
        return NULL;
    const ptrdiff_t index = part_column(table, column);
    const struct cell *cell =
        index >= 0 && row < table->rows.count && part_is_data(table->columns.items[index])
            ? row_cell(table->rows.items[row], (size_t)index)
            : NULL;
    if (cell && cell->kind == CELL_UNKNOWN)
        return NULL;
    if (cell && is_number(cell) == as_number)
        return cell;
    context_fail(&report->context, -EINVAL, "the facts '%s' have no %s column '%s' in row %zu",
                 name, as_number ? "number" : "text", column ? column : "", row);
    return NULL;
}

/* A list is joined with commas, and a host set folded. */
static const char *text_of_cell(gpureport *report, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT)
        return cell->text;
    struct cell value = *cell;
    value.display = NULL;
    struct buffer joined = {.arena = &report->context.arena};
    cell_write_display(&joined, &value);
    const char *text = context_intern(&report->context, buffer_text(&joined));
    buffer_release(&joined);
    return text;
}

ptrdiff_t gpureport_fact_count(gpureport *report, const char *table)
{
    const struct part *found = open_table(report, __func__, table);
    const int error = report_leave(report);
    return found && !error ? (ptrdiff_t)found->rows.count : error;
}

const char *gpureport_fact_text(gpureport *report, const char *table, size_t row,
                                const char *column)
{
    const struct cell *cell = open_cell(report, __func__, table, row, column, false);
    const char *text = cell ? text_of_cell(report, cell) : NULL;
    return report_leave(report) == 0 ? text : NULL;
}

int gpureport_fact_number(gpureport *report, const char *table, size_t row, const char *column,
                          double *value)
{
    const struct cell *cell = open_cell(report, __func__, table, row, column, true);
    const int error = report_leave(report);
    if (error || !cell)
        return error ? error : -ENODATA;
    if (value)
        *value = cell->kind == CELL_BOOL ? cell->flag : cell->number;
    return 0;
}
