/* Facts by name: a view of the model, or a table that a section has filled. */
#include "base/hostlist.h"
#include "base/timestamp.h"
#include "report/tables/table.h"

#define NO_ROW SIZE_MAX

/* At most one is set. */
struct source {
    struct fact_view *view;
    const struct part *part;
};

static struct fact_view *find_view(gpureport *report, const char *name)
{
    static const struct fact_table *const groups[] = {library_tables, run_tables, hardware_tables,
                                                      acceptance_tables};

    struct fact_view *views = report->fact_views.items;

    if (views && string_equal(views[report->last_view].table->name, name))
        return &views[report->last_view];
    for (size_t i = 0; views && i < report->fact_views.count; i++)
        if (string_equal(views[i].table->name, name))
            return &views[report->last_view = i];
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const struct fact_table *table = groups[i]; table->name; table++) {
            struct fact_view *view = string_equal(table->name, name)
                                         ? VECTOR_ADD(&report->context.arena, &report->fact_views)
                                         : NULL;
            if (view) {
                *view =
                    (struct fact_view){.table = table, .report = report, .facts = &report->facts};
                return view;
            }
        }
    return NULL;
}

/* "SECTION.TABLE", or "SECTION" for its first table, among the sections that were emitted. */
static const struct part *find_section_table(const gpureport *report, struct text name)
{
    for (size_t i = 0; report->step == STEP_BUILT && i < report->listed.count; i++) {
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

static struct source find_source(gpureport *report, const char *name)
{
    struct fact_view *view = report ? find_view(report, name) : NULL;
    return (struct source){view,
                           report && !view ? find_section_table(report, text_of(name)) : NULL};
}

/* NULL past the last. */
static const char *column_at(struct source source, size_t index)
{
    for (size_t i = 0; source.part && i < source.part->columns.count; i++)
        if (part_is_data(source.part->columns.items[i]) && index-- == 0)
            return source.part->columns.items[i]->key;
    if (!source.view)
        return NULL;
    const struct fact_table *table = source.view->table;
    for (const char *const *column = table->columns; *column; column++)
        if (index-- == 0)
            return *column;
    const struct facts *facts = source.view->facts;
    for (enum attribute_id id = ATTR_NONE + 1;
         table->has_attributes && id < facts_attribute_count(facts); id++)
        if (facts_attribute(facts, id)->subject == table->subject && index-- == 0)
            return facts_attribute(facts, id)->key;
    return NULL;
}

static bool has_column(struct source source, const char *wanted)
{
    const char *column;
    for (size_t i = 0; (column = column_at(source, i)); i++)
        if (string_equal(column, wanted))
            return true;
    return false;
}

/* Lists its rows again if they could have changed, as any option or plugin can make them. */
static void refresh(struct fact_view *view)
{
    gpureport *report = view->report;
    const size_t age = report->step + report->context.warnings.count + report->observations_stated;

    if (view->age == age && report->step != STEP_CONFIGURING)
        return;
    view->age = age;
    view->row = NO_ROW;
    view->items.count = 0;
    if (view->table->first_step == STEP_INSPECTING)
        facts_merge_deferred(&report->facts);
    view->table->list(view);
}

/* Enters the call, and returns whether the table can be read. */
static bool open_table(gpureport *report, const char *function, const char *name,
                       struct source *source)
{
    if (report_enter(report, function, STEP_CONFIGURING, STEP_BUILT))
        return false;
    *source = find_source(report, name);
    if (!source->view && !source->part)
        context_fail(&report->context, -EINVAL, "there are no facts named '%s'; see gpureport(3)",
                     name ? name : "");
    else if (source->view && report->step < source->view->table->first_step)
        context_fail(&report->context, -EINVAL, "%s() was called before gpureport_build()",
                     function);
    else if (source->view)
        refresh(source->view);
    return (source->view || source->part) && context_status(&report->context) == 0;
}

static size_t row_count(struct source source)
{
    return source.view ? source.view->items.count : source.part->rows.count;
}

/* NULL if the row does not have the column, as where an attribute is unknown. */
static const struct fact_value *view_value(struct fact_view *view, size_t row, const char *column)
{
    if (view->row != row) {
        view->row = row;
        view->values.count = 0;
        view->table->read(view, view->items.items[row]);
    }
    const struct fact_value *values = view->values.items;
    for (size_t i = 0; i < view->values.count; i++)
        if (values[i].column == column) /* the linker shares the built-in sections' strings */
            return &values[i];
    for (size_t i = 0; i < view->values.count; i++)
        if (values[i].column[0] == column[0] && strcmp(values[i].column, column) == 0)
            return &values[i];
    return NULL;
}

/* A list is joined with commas, and a host set folded. */
static bool part_value(const struct part *table, size_t row, const char *column,
                       struct fact_value *value)
{
    const ptrdiff_t index = part_column(table, column);
    if (index < 0 || !part_is_data(table->columns.items[index]))
        return false;
    struct cell cell = *row_cell(table->rows.items[row], (size_t)index);
    if (cell.kind == CELL_NUMBER || cell.kind == CELL_BOOL) {
        *value = (struct fact_value){.kind = FACT_NUMBER,
                                     .number = cell.kind == CELL_BOOL ? cell.flag : cell.number};
    } else if (cell.kind == CELL_TEXT) {
        *value = (struct fact_value){.text = cell.text};
    } else if (cell.kind != CELL_UNKNOWN) {
        struct buffer joined = {.arena = &table->context->arena};
        cell.display = NULL;
        cell_write_display(&joined, &cell);
        *value = (struct fact_value){.text = context_intern(table->context, buffer_text(&joined))};
        buffer_release(&joined);
    }
    return cell.kind != CELL_UNKNOWN;
}

enum wanted { WANTS_TEXT, WANTS_NUMBER, WANTS_EITHER };

/* Enters the call, and returns whether the cell is known. */
static bool open_cell(gpureport *report, const char *function, const char *name, size_t row,
                      const char *column, enum wanted wanted, struct fact_value *value)
{
    struct source source;
    if (!open_table(report, function, name, &source))
        return false;
    const bool is_inside = column && row < row_count(source);
    const struct fact_value *viewed =
        is_inside && source.view ? view_value(source.view, row, column) : NULL;
    if (viewed)
        *value = *viewed;
    const bool known =
        viewed ? viewed->kind != FACT_UNKNOWN
               : is_inside && source.part && part_value(source.part, row, column, value);
    if (known ? wanted == WANTS_EITHER || (value->kind == FACT_NUMBER) == (wanted == WANTS_NUMBER)
              : viewed || (is_inside && has_column(source, column)))
        return known;
    context_fail(&report->context, -EINVAL, "the facts '%s' have no %s column '%s' in row %zu",
                 name, wanted == WANTS_TEXT ? "text" : "number", column ? column : "", row);
    return false;
}

static const char *text_of_value(struct context *context, const struct fact_value *value)
{
    if (value->kind == FACT_TEXT)
        return value->text;
    struct buffer written = {.arena = &context->arena};
    if (value->kind == FACT_TIME)
        timestamp_write_utc(&written, value->time_s * MICROSECONDS_PER_SECOND);
    else
        device_write_subject(&written, value->subject);
    const char *text = context_intern(context, buffer_text(&written));
    buffer_release(&written);
    return text;
}

const char *gpureport_fact_column(gpureport *report, const char *table, size_t index)
{
    const char *column = report_enter(report, __func__, STEP_CONFIGURING, STEP_BUILT) == 0
                             ? column_at(find_source(report, table), index)
                             : NULL;
    return report_leave(report) == 0 ? column : NULL;
}

int gpureport_fact_exists(gpureport *report, const char *table, const char *column)
{
    bool exists = false;
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_BUILT) == 0) {
        const struct source source = find_source(report, table);
        exists = (source.view ? report->step >= source.view->table->first_step : !!source.part) &&
                 (!column || has_column(source, column));
    }
    return report_leave(report) == 0 && exists;
}

ptrdiff_t gpureport_fact_count(gpureport *report, const char *table)
{
    struct source source;
    const size_t count = open_table(report, __func__, table, &source) ? row_count(source) : 0;
    const int error = report_leave(report);
    return error ? error : (ptrdiff_t)count;
}

const char *gpureport_fact_text(gpureport *report, const char *table, size_t row,
                                const char *column)
{
    struct fact_value value = {0};
    const char *text = open_cell(report, __func__, table, row, column, WANTS_TEXT, &value)
                           ? text_of_value(&report->context, &value)
                           : NULL;
    return report_leave(report) == 0 ? text : NULL;
}

int gpureport_fact_number(gpureport *report, const char *table, size_t row, const char *column,
                          double *value)
{
    struct fact_value found = {0};
    const bool known = open_cell(report, __func__, table, row, column,
                                 value ? WANTS_NUMBER : WANTS_EITHER, &found) &&
                       found.kind == FACT_NUMBER;
    const int error = report_leave(report);
    if (error || !known)
        return error ? error : -ENODATA;
    if (value)
        *value = found.number;
    return 0;
}

const char *gpureport_fold_hosts(gpureport *report, const char *const *names, size_t count)
{
    const char *folded = NULL;
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_BUILT) == 0) {
        struct buffer list = {.arena = &report->context.arena};
        hostlist_fold(&list, names, names ? count : 0);
        folded = context_intern(&report->context, buffer_text(&list));
        buffer_release(&list);
    }
    return report_leave(report) == 0 ? folded : NULL;
}
