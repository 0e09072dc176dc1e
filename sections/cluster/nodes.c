/* The node table, as columns and as the fixed lines of the text report. */
#include "base/unicode.h"
#include "sections/cluster/cluster.h"

#define REASON_LABEL " OFFLINE REASON: "
/* A longer reason pushes out the status on its own line, and does not widen all the others. */
#define MAX_ALIGNED_REASON 48

enum column { NODE, TYPE, PARTITION, CPU, MEMORY, GPU, STATUS, COLUMN_COUNT };

struct cells {
    const char *text[COLUMN_COUNT];
    const char *reason; /* set for an offline node */
    size_t width[COLUMN_COUNT];
};

/* NODE is aligned left and TYPE right, so they can share their room: its width is of both. */
struct widths {
    size_t of[COLUMN_COUNT];
};

static const struct widths least_widths = {{0, 22, 18, 10, 10, 10, 15}};

static size_t width_of(const char *text)
{
    return unicode_width(text_of(text));
}

static size_t reason_room(const struct widths *widths)
{
    return widths->of[PARTITION] + widths->of[CPU] + widths->of[MEMORY] + widths->of[GPU] -
           strlen(REASON_LABEL) + 1;
}

/* Measures the cells, and makes room for them. */
static void widen(struct widths *widths, struct cells *cells)
{
    for (size_t column = NODE; column < COLUMN_COUNT; column++)
        cells->width[column] = width_of(cells->text[column]);
    for (size_t column = TYPE; column < COLUMN_COUNT; column++) {
        size_t needed = cells->width[column] + 2;
        if (column == TYPE)
            needed += cells->width[NODE];
        if (needed > widths->of[column] && (!cells->reason || column == TYPE))
            widths->of[column] = needed;
    }
    const size_t reason = width_of(cells->reason);
    if (reason > reason_room(widths) && reason <= MAX_ALIGNED_REASON)
        widths->of[PARTITION] += reason - reason_room(widths);
}

static void write_right(struct buffer *out, const char *text, size_t used, size_t width)
{
    buffer_repeat(out, ' ', width > used ? width - used : 0);
    buffer_add_string(out, text);
}

static void add_line(gpureport_block *row, struct buffer *line, const struct widths *widths,
                     const struct cells *cells)
{
    buffer_clear(line);
    buffer_add_string(line, cells->text[NODE]);
    write_right(line, cells->text[TYPE], cells->width[TYPE], widths->of[TYPE] - cells->width[NODE]);
    if (cells->reason) {
        buffer_add_string(line, REASON_LABEL);
        write_right(line, cells->reason, width_of(cells->reason), reason_room(widths));
    }
    for (size_t column = cells->reason ? STATUS : PARTITION; column < COLUMN_COUNT; column++)
        write_right(line, cells->text[column], cells->width[column], widths->of[column]);
    line->size = text_trim_end(buffer_text(line)).size;
    gpureport_add_line(row, buffer_string(line));
}

static struct reading free_gb(const struct slurm_node *node)
{
    return (struct reading){floor(node->free_mb.value / 1024), node->free_mb.known};
}

static const char *keep(struct buffer *text, const char *if_empty)
{
    return text->size ? arena_copy(text->arena, text->data, text->size) : if_empty;
}

static const char *amount_text(struct buffer *text, struct reading amount)
{
    buffer_clear(text);
    if (amount.known)
        number_write(text, amount.value);
    return keep(text, "?");
}

static const char *type_text(struct buffer *text, const struct slurm_node *node)
{
    buffer_clear(text);
    for (size_t i = 0; i < node->gpus.count; i++) {
        buffer_add_string(text, i ? "," : "");
        buffer_add_string(text, cluster_type_name(&node->gpus.items[i]));
    }
    return keep(text, node->gres ? "CPU" : "?");
}

static const char *partition_text(struct buffer *text, const struct slurm_node *node)
{
    buffer_clear(text);
    for (size_t i = 0; i < node->partitions.count; i++) {
        buffer_add_string(text, i ? "," : "");
        buffer_add_string(text, node->partitions.items[i]);
    }
    return keep(text, "-");
}

/* A maintenance reservation gives no reason, so the state has to do. */
static const char *reason_text(struct buffer *text, const struct slurm_node *node)
{
    if (node->status != SLURM_OFFLINE || node->reason)
        return node->reason;
    buffer_clear(text);
    slurm_state_write(text, node->state);
    return keep(text, "");
}

static struct cells cells_of(struct buffer *text, const struct slurm_node *node)
{
    struct cells cells = {
        .text = {[NODE] = node->name, [STATUS] = slurm_status_name(node->status)}};
    cells.text[TYPE] = type_text(text, node);
    cells.text[PARTITION] = partition_text(text, node);
    cells.text[CPU] = amount_text(text, node->free_cpus);
    cells.text[MEMORY] = amount_text(text, free_gb(node));
    cells.text[GPU] = amount_text(text, node->free_gpus);
    cells.reason = node->status == SLURM_OFFLINE ? reason_text(text, node) : NULL;
    return cells;
}

static gpureport_block *add_table(gpureport_block *out)
{
    gpureport_block *table = gpureport_add_table(out, "nodes", NULL);
    gpureport_hint(table, "view", "lines");
    gpureport_hint(table, "primary", "yes");
    gpureport_hint(table, "tones", SLURM_STATUS_TONES);
    gpureport_hint(gpureport_add_column(table, "name", "Node"), "role", "node");
    gpureport_hint(gpureport_add_column(table, "type", "Type"), "role", "label");
    gpureport_add_column(table, "partitions", "Partition");
    gpureport_hint(gpureport_add_column(table, "status", "Status"), "role", "label");
    gpureport_add_column(table, "free_cpus", "Free CPUs");
    gpureport_add_column(table, "free_gb", "Free GB");
    gpureport_add_column(table, "free_gpus", "Free GPUs");
    gpureport_hint(gpureport_add_column(table, "reason", "Offline reason"), "fold", "keep");
    gpureport_hint(gpureport_add_column(table, "takes_jobs", NULL), "data", "no");
    gpureport_hint(table, "usable", "takes_jobs");
    gpureport_hint(table, "fits", "free_gpus");
    gpureport_hint(table, "fold", "name");
    return table;
}

static void put_node(gpureport_block *row, const struct slurm_node *node, const struct cells *cells)
{
    gpureport_put_text(row, "name", node->name);
    gpureport_put_text(row, "type", node->gres ? cells->text[TYPE] : NULL);
    gpureport_put_list(row, "partitions", node->partitions.items, node->partitions.count);
    gpureport_put_text(row, "status", cells->text[STATUS]);
    gpureport_put_number(row, "free_cpus", reading_or_nan(node->free_cpus));
    gpureport_put_number(row, "free_gb", reading_or_nan(free_gb(node)));
    gpureport_put_number(row, "free_gpus", reading_or_nan(node->free_gpus));
    gpureport_put_text(row, "reason", node->reason);
    if (!node->reason)
        gpureport_put_display(row, "reason", cells->reason ? cells->reason : "");
}

void cluster_add_nodes(gpureport_block *out, struct arena *scratch, const node_vector *nodes,
                       const struct cluster_filter *filter)
{
    struct cluster_filter least_job = *filter;
    least_job.job_cpus = 1;
    gpureport_block *table = add_table(out);
    struct cells *cells = nodes->count ? arena_array(scratch, nodes->count, sizeof *cells) : NULL;
    struct buffer text = {.arena = scratch};
    struct widths widths = least_widths;
    struct cells heading = {
        .text = {"NODE", "TYPE", "PARTITION", "CPU", "Mem (GB)", "GPU", "STATUS"}};
    struct cells subheading = {.text = {"", "", "", "(Free)", "(Free)", "(Free)", ""}};
    if (!cells)
        return;
    widen(&widths, &heading);
    widen(&widths, &subheading);
    for (size_t i = 0; i < nodes->count; i++) {
        cells[i] = cells_of(&text, nodes->items[i]);
        widen(&widths, &cells[i]);
    }
    for (size_t i = 0; i < nodes->count; i++) {
        gpureport_block *row = gpureport_add_row(table);
        put_node(row, nodes->items[i], &cells[i]);
        gpureport_put_bool(row, "takes_jobs",
                           cluster_filter_match(&least_job, nodes->items[i]) != MATCH_NO);
        if (i == 0) {
            add_line(row, &text, &widths, &heading);
            add_line(row, &text, &widths, &subheading);
        }
        add_line(row, &text, &widths, &cells[i]);
    }
}
