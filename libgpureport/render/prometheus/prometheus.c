/* Prometheus' text format, for node_exporter's textfile collector. Every metric is a gauge. */
#include "base/number.h"
#include "render/plain.h"
#include "render/prometheus/metric_name.h"
#include "render/render.h"
#include "render/safe_text.h"

#define STATUS_SCALE "0 ok, 1 unknown, 2 warn, 3 fail"

struct exposition {
    struct output *output;
    const char *prefix;  /* of the verdict's families */
    struct map families; /* of size_t: how often each name was asked for */
    struct buffer labels, value, escaped;

    /* The family that is being written. Its heading waits for a first sample. */
    struct arena family_arena;
    struct buffer name, help;
    struct map label_sets; /* of size_t */
};

/* A table's column that identifies its rows. */
struct label {
    size_t column;
    const char *name;
};

typedef VECTOR(struct label) label_vector;

static size_t count_use(struct arena *arena, struct map *uses, struct text key)
{
    size_t *count = map_ensure(arena, uses, key, sizeof *count);
    return count ? ++*count : 1;
}

/* Makes a name distinct from the earlier ones in `uses`. */
static void make_distinct(struct arena *arena, struct map *uses, struct buffer *name)
{
    for (size_t use; !arena->failed && (use = count_use(arena, uses, buffer_text(name))) > 1;)
        buffer_printf(name, "_%zu", use);
}

static void write_escaped(struct exposition *page, struct buffer *out, struct text text,
                          const char *special)
{
    buffer_clear(&page->escaped);
    safe_text_write(&page->escaped, text);
    for (const char *at = buffer_string(&page->escaped); *at; at++) {
        if (strchr(special, *at))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *at);
    }
}

/* Starts the family whose name and help are in the buffers. */
static void begin_family(struct exposition *page)
{
    make_distinct(page->output->scratch, &page->families, &page->name);
    arena_free(&page->family_arena);
    page->family_arena.parent = page->output->scratch;
    page->label_sets = (struct map){0};
}

static void begin_fixed_family(struct exposition *page, const char *name, const char *help)
{
    buffer_format(&page->name, "%s_%s", page->prefix, name);
    buffer_format(&page->help, "%s", help);
    begin_family(page);
}

/* An empty label is no label to Prometheus. */
static void add_label(struct exposition *page, const char *name, struct text value)
{
    if (value.size == 0)
        return;
    buffer_add_string(&page->labels, page->labels.size ? "," : NULL);
    buffer_add_string(&page->labels, name);
    buffer_add(&page->labels, TEXT("=\""));
    write_escaped(page, &page->labels, value, "\\\"");
    buffer_add_byte(&page->labels, '"');
}

/* Takes the labels added since the last sample. One repeated set would void the whole file. */
static void write_sample(struct exposition *page, double value)
{
    struct buffer *out = &page->output->buffer;
    const char *name = buffer_string(&page->name);

    if (page->label_sets.entries.count == 0) {
        buffer_printf(out, "# HELP %s ", name);
        write_escaped(page, out, buffer_text(&page->help), "\\");
        buffer_printf(out, "\n# TYPE %s gauge\n", name);
    }
    const size_t use =
        count_use(&page->family_arena, &page->label_sets, buffer_text(&page->labels));
    if (use > 1)
        buffer_printf(&page->labels, "%srepeat=\"%zu\"", page->labels.size ? "," : "", use);
    buffer_add_string(out, name);
    if (page->labels.size)
        buffer_printf(out, "{%s}", buffer_string(&page->labels));
    buffer_add_byte(out, ' ');
    number_write(out, value);
    buffer_add_byte(out, '\n');
    buffer_clear(&page->labels);
    output_drain(page->output);
}

static double level_of(enum gpureport_status status)
{
    return (status ? status : GPUREPORT_UNKNOWN) - GPUREPORT_OK;
}

/* Findings of one rule on one GPU can differ in their words alone. */
static void write_finding(struct exposition *page, const struct subject *subject,
                          const struct subject_note *note, const char *label, const char *device)
{
    add_label(page, "node", text_of(subject->name));
    add_label(page, "rule", text_of(note->rule));
    add_label(page, "severity", text_of(status_name(note->status)));
    add_label(page, label, text_of(device));
    add_label(page, "action", text_of(note->action));
    if (map_get(&page->label_sets, buffer_text(&page->labels)))
        buffer_clear(&page->labels);
    else
        write_sample(page, 1);
}

static void write_findings(struct exposition *page, const struct subject *subject)
{
    for (size_t i = 0; i < subject->notes.count; i++) {
        const struct subject_note *note = subject->notes.items[i];
        for (size_t j = 0; j < note->gpus.count; j++)
            write_finding(page, subject, note, "gpu", note->gpus.items[j]);
        for (size_t j = 0; j < note->ports.count; j++)
            write_finding(page, subject, note, "port", note->ports.items[j]);
        if (!note->gpus.count && !note->ports.count)
            write_finding(page, subject, note, "gpu", NULL);
    }
}

static void write_subjects(struct exposition *page, const struct document *document)
{
    size_t with_status[GPUREPORT_FAIL + 1] = {0};

    begin_fixed_family(page, "node_status", "A node's status: " STATUS_SCALE ".");
    for (size_t i = 0; i < document->subjects.count; i++) {
        const struct subject *subject = &document->subjects.items[i];
        add_label(page, "node", text_of(subject->name));
        write_sample(page, level_of(subject->status));
        with_status[subject->status]++;
    }
    begin_fixed_family(page, "nodes", "Nodes by status.");
    for (enum gpureport_status status = GPUREPORT_OK; status <= GPUREPORT_FAIL; status++) {
        add_label(page, "status", text_of(status_name(status)));
        write_sample(page, (double)with_status[status]);
    }
    begin_fixed_family(page, "node_finding",
                       "1 for each rule that has fired on a node or its GPU.");
    for (size_t i = 0; i < document->subjects.count; i++)
        write_findings(page, &document->subjects.items[i]);
    begin_fixed_family(page, "node_action", "1 for the one action that a node needs, if any.");
    for (size_t i = 0; i < document->subjects.count; i++) {
        const struct subject *subject = &document->subjects.items[i];
        if (string_equal(subject->action, "none"))
            continue;
        add_label(page, "node", text_of(subject->name));
        add_label(page, "action", text_of(subject->action));
        write_sample(page, 1);
    }
}

/* As values: a time in a label would start a new series, and a new alert, with every sweep. */
static void write_times(struct exposition *page, const struct document *document)
{
    begin_fixed_family(page, "collected_timestamp_seconds", "The earliest time of collection.");
    if (document->collected_s)
        write_sample(page, document->collected_s);
    begin_fixed_family(page, "node_collected_timestamp_seconds", "When a node was probed.");
    for (size_t i = 0; i < document->subjects.count; i++) {
        const struct subject *subject = &document->subjects.items[i];
        if (!subject->collected_s)
            continue;
        add_label(page, "node", text_of(subject->name));
        write_sample(page, subject->collected_s);
    }
}

/* False for a cell that is no figure, or is unknown: a missing sample is never a zero. */
static bool figure_of(const struct cell *cell, double factor, double *figure)
{
    if (cell->kind != CELL_NUMBER && cell->kind != CELL_BOOL)
        return false;
    *figure = cell->kind == CELL_BOOL ? cell->flag : cell->number * factor;
    return isfinite(*figure);
}

/* Where a part is: as a metric's prefix, and as a path in the JSON report. */
struct location {
    const char *prefix, *path;
};

static double begin_column_family(struct exposition *page, struct location at,
                                  const struct part *column)
{
    buffer_format(&page->name, "%s", at.prefix);
    const double factor = metric_name_add(&page->name, column->key);
    buffer_format(&page->help, "%s.%s of the JSON report%s.", at.path, column->key,
                  factor == 1 ? "" : ", in base units");
    begin_family(page);
    return factor;
}

static label_vector find_labels(struct exposition *page, const struct part *table)
{
    struct arena *arena = page->output->scratch;
    label_vector labels = {0};
    struct map names = {0};

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct part *column = table->columns.items[i];
        struct buffer name = {.arena = arena};
        if (!part_hint(column, "role"))
            continue;
        metric_name_write_label(&name, part_hint_is(column, "role", "node") ? "node" : column->key);
        make_distinct(arena, &names, &name);
        VECTOR_PUSH(arena, &labels, ((struct label){i, buffer_string(&name)}));
    }
    return labels;
}

/* A row about a set of hosts is a sample for each, so that a series outlives the set. */
static void write_row(struct exposition *page, const label_vector *labels, const struct row *row,
                      double figure)
{
    const struct cell *hosts = NULL;

    for (size_t i = 0; i < labels->count && !hosts; i++)
        if (row_cell(row, labels->items[i].column)->kind == CELL_HOSTS)
            hosts = row_cell(row, labels->items[i].column);
    for (uint32_t host = 0; host < (hosts ? hosts->count : 1); host++) {
        for (size_t i = 0; i < labels->count; i++) {
            struct cell cell = *row_cell(row, labels->items[i].column);
            cell.display = NULL;
            buffer_clear(&page->value);
            if (hosts && hosts == row_cell(row, labels->items[i].column))
                buffer_add_string(&page->value, hosts->items[host]);
            else if (cell.kind != CELL_UNKNOWN)
                cell_write_display(&page->value, &cell);
            add_label(page, labels->items[i].name, buffer_text(&page->value));
        }
        write_sample(page, figure);
    }
}

static void write_part(struct exposition *page, const struct part *part, struct location at)
{
    const label_vector labels = find_labels(page, part);
    double figure = 0;

    for (size_t i = 0; i < part->columns.count; i++) {
        const struct part *column = part->columns.items[i];
        if (!part_is_data(column) || part_hint(column, "role"))
            continue;
        const double factor = begin_column_family(page, at, column);
        if (figure_of(&column->value, factor, &figure))
            write_sample(page, figure);
        for (size_t j = 0; labels.count && j < part->rows.count; j++)
            if (figure_of(row_cell(part->rows.items[j], i), factor, &figure))
                write_row(page, &labels, part->rows.items[j], figure);
    }
    for (size_t i = 0; i < part->children.count; i++) {
        const struct part *child = part->children.items[i];
        struct buffer prefix = {.arena = page->output->scratch};
        if (!part_is_data(child))
            continue;
        buffer_add_string(&prefix, at.prefix);
        if (!string_equal(child->key, part->key))
            metric_name_add_place(&prefix, child->key);
        write_part(page, child,
                   (struct location){buffer_string(&prefix),
                                     arena_printf(prefix.arena, "%s.%s", at.path, child->key)});
    }
}

static void render_prometheus(const struct document *document, struct output *output)
{
    const struct buffer empty = {.arena = output->scratch};
    /* An alert on the fleet's status must not be ended by a comparison that found nothing new. */
    const char *family_prefix =
        document_judges_only_news(document) ? "gpureport_diff" : "gpureport";
    struct exposition page = {output,           family_prefix, .labels = empty, .value = empty,
                              .escaped = empty, .name = empty, .help = empty};

    begin_fixed_family(&page, "status", "The verdict: " STATUS_SCALE ".");
    write_sample(&page, level_of(document->status));
    begin_fixed_family(&page, "complete", "0 when something unread could hide a fault.");
    write_sample(&page, document->complete);
    if (document->coverage)
        buffer_printf(&output->buffer, "# %s\n", document->coverage);
    begin_fixed_family(&page, "notices", "Reasons why the report may not be the whole picture.");
    write_sample(&page, (double)document->notices.count);
    begin_fixed_family(&page, "warnings", "Warnings about the input, such as unreadable lines.");
    write_sample(&page, (double)warning_total(document->context));
    write_subjects(&page, document);
    write_times(&page, document);
    for (size_t i = 0; i < document->sections.count; i++) {
        const struct part *group = document->sections.items[i].group;
        struct buffer prefix = empty;
        buffer_add_string(&prefix, "gpureport");
        metric_name_add_place(&prefix, group->key);
        write_part(&page, group, (struct location){buffer_string(&prefix), group->key});
    }
    arena_free(&page.family_arena);
}

const struct renderer prometheus_renderer = {
    .name = "prometheus",
    .summary = "Gauges for node_exporter's textfile collector",
    .extension = ".prom",
    .render = render_prometheus,
};
