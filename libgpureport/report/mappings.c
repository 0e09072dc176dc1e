/* Loads the files that give projects their departments, and nodes their pools. */
#include "base/hostlist.h"
#include "base/options.h"
#include "facts/telemetry.h"
#include "parse/table.h"
#include "report/report.h"
#include "source/source.h"

enum heading { KEY, VALUE, CLUSTER, INTERCONNECT };

struct mapping_file {
    const char *option, *header;
    const char *const *columns;
    void (*add)(struct telemetry *telemetry, const struct table *table, struct place place);
};

struct loader {
    struct telemetry *telemetry;
    const struct mapping_file *file;
    const char *path;
    struct table table;
    bool has_header;
};

static void add_department(struct telemetry *telemetry, const struct table *table,
                           struct place place)
{
    const struct text department = table_cell(table, VALUE);
    struct map_entry *entry =
        department.size ? map_add(telemetry->arena, &telemetry->departments, table_cell(table, KEY))
                        : NULL;
    if (entry && !entry->value)
        entry->value = arena_copy(telemetry->arena, department.data, department.size);
    else if (entry && !text_is(department, entry->value))
        context_warn(telemetry->facts->context, place, "%s is already in %s; skipped",
                     entry->key.data, (const char *)entry->value);
}

static void add_pool(struct telemetry *telemetry, const struct table *table, struct place place)
{
    struct context *context = telemetry->facts->context;
    const struct node_mapping row = {table_string(context, table, VALUE),
                                     table_string(context, table, CLUSTER),
                                     table_string(context, table, INTERCONNECT)};
    struct arena scratch = {.parent = telemetry->arena};
    string_vector nodes = {0};
    const char *wrong = hostlist_expand(&scratch, table_cell(table, KEY), &nodes);
    if (wrong)
        context_warn(context, place, "the row is skipped: %s", wrong);
    for (size_t i = 0; i < nodes.count; i++) {
        struct node_mapping *mapping = map_ensure(telemetry->arena, &telemetry->node_mappings,
                                                  text_of(nodes.items[i]), sizeof *mapping);
        if (mapping && mapping->pool && mapping->pool != row.pool)
            context_warn(context, place, "%s is already in %s; skipped", nodes.items[i],
                         mapping->pool);
        else if (mapping)
            *mapping = row;
    }
    arena_free(&scratch);
}

/* Lines above the header, such as a title, are passed over. */
static int take_line(struct loader *loader, const struct source_line *line)
{
    struct context *context = loader->telemetry->facts->context;
    struct table *table = &loader->table;
    const struct place place = {loader->path, line->number};
    if (!loader->has_header) {
        csv_release(&table->csv);
        loader->has_header =
            table_read_header(table, &context->arena, line->text, loader->file->columns) &&
            table_has(table, KEY) &&
            (table_has(table, VALUE) || table_has(table, CLUSTER) ||
             table_has(table, INTERCONNECT));
    } else if (!csv_split(&table->csv, line->text)) {
        context_warn(context, place, "skipped a row whose quotes do not pair up");
    } else if (table_cell(table, KEY).size && table->csv.fields.count > 1) {
        loader->file->add(loader->telemetry, table, place);
    } else if (!csv_is_empty(&table->csv)) {
        context_warn(context, place, "skipped a row that is not '%s'", loader->file->header);
    }
    return context_status(context);
}

static int take_lines(void *user, const struct source_line *lines, size_t count)
{
    int error = 0;
    for (size_t i = 0; i < count && !error; i++)
        error = take_line(user, &lines[i]);
    return error;
}

static void load(gpureport *report, const struct mapping_file *file)
{
    struct context *context = &report->context;
    struct loader loader = {.file = file,
                            .path = option_text(context, file->option),
                            .table.csv.bytes.arena = &context->arena};
    if (!loader.path || !(loader.telemetry = telemetry_of(&report->facts)))
        return;
    if (source_read_file(context, loader.path, take_lines, &loader) == 0 && !loader.has_header)
        context_fail(context, -EBADMSG, "%s needs the header '%s'", loader.path, file->header);
    csv_release(&loader.table.csv);
}

int report_load_mappings(gpureport *report)
{
    static const char *const department_columns[] = {"project|namespace|account|user", "department",
                                                     "", "", NULL};
    static const char *const pool_columns[] = {"node|nodes|hostname", "pool|node_pool", "cluster",
                                               "interconnect", NULL};
    static const struct mapping_file files[] = {
        {"utilization.departments", "project,department", department_columns, add_department},
        {"utilization.pools", "node,pool", pool_columns, add_pool},
    };
    for (size_t i = 0; i < COUNT_OF(files) && !context_status(&report->context); i++)
        load(report, &files[i]);
    return context_status(&report->context);
}
