/* Where GPUs have been. */
#include "base/status.h"
#include "sections/history/history.h"

struct placement {
    const struct gpu_history *gpu;
    size_t stay;
};

typedef VECTOR(struct placement) placement_vector;

static const struct stay *stay_of(struct placement placement)
{
    return &placement.gpu->stays.items[placement.stay];
}

/* The latest of its earlier stays in which it failed in another node, or NULL. */
static const struct stay *failed_elsewhere(struct placement placement)
{
    for (size_t i = placement.stay; i--;) {
        const struct stay *stay = &placement.gpu->stays.items[i];
        const struct gpu_finding *worst = stay_worst_finding(stay);
        if (stay->node != stay_of(placement)->node && worst && worst->severity == GPUREPORT_FAIL)
            return stay;
    }
    return NULL;
}

static gpureport_block *make_stays(struct history_view *view, gpureport_block *out, const char *key,
                                   const void *rows, size_t count)
{
    const struct placement *placements = rows;
    gpureport_block *table = add_table(
        out, key, "Where GPUs have been",
        HEADINGS({"uuid", "UUID", "label"}, {"serial", "Serial", "label"}, {"node", "Node", "node"},
                 {"index", "GPU", "label"}, {"first", "First", "label"}, {"last", "Last", NULL},
                 {"present", "Still there", NULL}, {"rules", "Findings", NULL},
                 {.key = "failed_in"}));
    for (size_t i = 0; i < count; i++) {
        const struct gpu_history *gpu = placements[i].gpu;
        const struct stay *stay = stay_of(placements[i]), *failed = failed_elsewhere(placements[i]);
        string_vector rules = {0};
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "uuid", gpu->uuid);
        gpureport_put_text(row, "serial", gpu->serial);
        gpureport_put_text(row, "node", stay->node->name);
        gpureport_put_number(row, "index", reading_or_nan(stay->index));
        history_put_run(view, row, "first", stay->first);
        history_put_run(view, row, "last", stay->last);
        gpureport_put_bool(row, "present",
                           placements[i].stay + 1 == gpu->stays.count && !stay_has_ended(stay));
        for (size_t k = 0; k < stay->findings.count; k++)
            VECTOR_PUSH(view->arena, &rules, stay->findings.items[k].rule);
        gpureport_put_list(row, "rules", rules.items, rules.count);
        if (!failed)
            continue;
        gpureport_put_text(row, "failed_in", failed->node->name);
        gpureport_mark(row, GPUREPORT_WARN);
    }
    return table;
}

static void call_out(struct history_view *view, gpureport_block *out, struct placement placement)
{
    const struct gpu_history *gpu = placement.gpu;
    const struct stay *failed = failed_elsewhere(placement);
    struct buffer *text = &view->text;
    if (!failed)
        return;
    const struct gpu_finding *worst = stay_worst_finding(failed);
    buffer_format(text, "GPU %s failed in %s (%s, last on ", gpu->serial ? gpu->serial : gpu->uuid,
                  failed->node->name, worst->rule);
    history_write_run(text, view->history, worst->last);
    buffer_printf(text, ") and turned up in %s on ", stay_of(placement)->node->name);
    history_write_run(text, view->history, stay_of(placement)->first);
    buffer_add_byte(text, '.');
    gpureport_mark(gpureport_add_paragraph(out, buffer_string(text)), GPUREPORT_WARN);
}

static void add_findings(struct history_view *view, gpureport_block *out,
                         const placement_vector *placements, bool is_shown)
{
    gpureport_block *table = add_table(
        out, "gpu_findings", "Its findings",
        HEADINGS({"uuid", NULL, "label"}, {"serial", NULL, "label"}, {"node", "Node", "node"},
                 {"rule", "Rule", "label"}, {"severity", "Severity", NULL},
                 {"first", "First", "label"}, {"last", "Last", NULL}, {"runs", "Runs", NULL},
                 {"message", "Last seen as", NULL}));
    if (!is_shown)
        gpureport_hint(table, "view", "none");
    for (size_t i = 0; i < placements->count; i++) {
        const struct stay *stay = stay_of(placements->items[i]);
        for (size_t k = 0; k < stay->findings.count; k++) {
            const struct gpu_finding *finding = &stay->findings.items[k];
            gpureport_block *row = gpureport_add_row(table);
            gpureport_put_text(row, "uuid", placements->items[i].gpu->uuid);
            gpureport_put_text(row, "serial", placements->items[i].gpu->serial);
            gpureport_put_text(row, "node", stay->node->name);
            gpureport_put_text(row, "rule", finding->rule);
            gpureport_put_text(row, "severity", status_name(finding->severity));
            history_put_run(view, row, "first", finding->first);
            history_put_run(view, row, "last", finding->last);
            gpureport_put_number(row, "runs", finding->runs);
            gpureport_put_text(row, "message", finding->message);
        }
    }
}

static bool was_in_shown_node(const struct history_view *view, const struct gpu_history *gpu)
{
    for (size_t i = 0; i < gpu->stays.count; i++)
        if (history_shows(view, gpu->stays.items[i].node))
            return true;
    return false;
}

size_t history_add_stays(struct history_view *view, gpureport_block *out, const char *id)
{
    const struct history *history = view->history;
    placement_vector placements = {0};
    for (size_t i = 0; i < history->gpus.count; i++) {
        const struct gpu_history *gpu = history->gpus.items[i];
        if (id ? !gpu_history_is(gpu, text_trim(text_of(id)))
               : !gpu_history_has_changed(gpu) || !was_in_shown_node(view, gpu))
            continue;
        for (size_t k = 0; k < gpu->stays.count; k++)
            VECTOR_PUSH(view->arena, &placements, ((struct placement){gpu, k}));
        if (gpu->is_ambiguous)
            gpureport_add_paragraph(out, "Several nodes of one run report this id, as virtual "
                                         "machines can, so it cannot be traced.");
    }
    for (size_t i = 0; i < placements.count; i++)
        call_out(view, out, placements.items[i]);
    history_add_table(view, out, "gpus", make_stays, placements.items, placements.count);
    add_findings(view, out, &placements, id != NULL);
    return placements.count;
}
