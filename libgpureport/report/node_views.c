/* What a page says beside its sections: each node's dossier, what to do, and what was checked. */
#include "base/options.h"
#include "facts/coverage.h"
#include "facts/slurm.h"
#include "facts/telemetry.h"
#include "report/report.h"
#include "report/runs/runs.h"
#include "sections/history/history.h"
#include "sections/node/dossier.h"

/* Each costs about a kilobyte. Those of the nodes that need something are counted apart. */
enum { MOST_DOSSIERS = 20000 };

struct tour {
    gpureport *report;
    struct dossiers dossiers;
    struct node_histories histories;
    struct map seen;
    size_t dossier_counts[2]; /* by whether the node needs something */
    node_view_fn visit;
    void *user;
};

static const char *group_of(const struct facts *facts, const struct assessment *assessment)
{
    const struct scheduling *slurm = assessment->scheduling[SCHEDULER_SLURM];
    const struct slurm_block *block =
        slurm_block_of(facts->slurm, slurm ? slurm->name : assessment->name);

    if (block)
        return block->name;
    return assessment->node ? assessment->node->cluster : NULL;
}

static void add_history(struct tour *tour, const char *name, gpureport_block *out)
{
    const size_t unread = tour->report->runs->unrecalled;
    gpureport_block *group = node_histories_add(&tour->histories, name, out);

    if (unread)
        gpureport_add_paragraph(
            group ? group : out,
            buffer_format(
                &tour->dossiers.spare,
                "%zu earlier run%s left out. With --history the page has all that can be read.",
                unread, unread == 1 ? " is" : "s are"));
}

static void visit_node(struct tour *tour, const struct assessment *assessment, const char *name,
                       bool is_judged)
{
    struct context *context = &tour->report->context;
    struct context scratch = {.arena.parent = &context->arena};
    const bool is_odd = is_judged && assessment->status != GPUREPORT_OK;
    struct node_view view = {name, group_of(&tour->report->facts, assessment),
                             .status = is_judged ? assessment->status : 0};

    if (is_odd) {
        view.action = assessment->action ? action_name(assessment->action) : NULL;
        view.reason = assessment->complaints.count
                          ? assessment->complaints.items[0].symptom->message
                          : assessment->reason;
    }
    if (tour->dossier_counts[is_odd]++ < MOST_DOSSIERS) {
        struct part *group = document_new_group(&scratch, NULL, NULL);
        dossier_add(&tour->dossiers, assessment, (gpureport_block *)group);
        add_history(tour, assessment->name, (gpureport_block *)group);
        view.dossier = group;
    }
    if (context_status(&scratch))
        context_fail(context, scratch.error, "%s", scratch.message);
    else
        tour->visit(tour->user, &view);
    arena_free(&scratch.arena);
}

static bool is_new_name(struct tour *tour, const char *name)
{
    const struct facts *facts = &tour->report->facts;
    const size_t known = tour->seen.entries.count;

    if (!facts_assessment(facts, name) && nodelist_has(&facts->nodelist, name))
        map_add(tour->dossiers.scratch, &tour->seen, text_of(name));
    return tour->seen.entries.count > known;
}

/* Slurm's name for it may have a domain more or less, and opens the same dossier. */
static void visit_judged(struct tour *tour, const struct assessment *assessment)
{
    const struct scheduling *slurm = assessment->scheduling[SCHEDULER_SLURM];

    visit_node(tour, assessment, assessment->name, true);
    if (slurm && is_new_name(tour, slurm->name))
        visit_node(tour, assessment, slurm->name, false);
}

/* One that the run was not about, but a scheduler or an exporter names. */
static void visit_bystander(struct tour *tour, const char *name)
{
    struct assessment assessment;

    if (is_new_name(tour, name) && dossier_find_bystander(&tour->report->facts, name, &assessment))
        visit_node(tour, &assessment, name, false);
}

static void visit_nodes(gpureport *report, node_view_fn visit, void *user)
{
    const struct facts *facts = &report->facts;
    struct arena scratch = {.parent = &report->context.arena};
    struct tour tour = {report, dossiers_open(facts, &scratch),
                        node_histories_open(section_history(report), &scratch), .visit = visit,
                        .user = user};

    tour.dossiers.omits_data = true;
    for (size_t i = 0; i < facts->assessments.count; i++)
        visit_judged(&tour, &facts->assessments.items[i]);
    for (size_t i = 0; facts->slurm && i < facts->slurm->nodes.count; i++)
        visit_bystander(&tour, facts->slurm->nodes.items[i]->name);
    for (size_t i = 0; i < facts->telemetry->nodes.count; i++)
        visit_bystander(&tour, facts->telemetry->nodes.items[i]->name);
    arena_free(&scratch);
}

static void list_actions(struct document *document, const struct facts *facts)
{
    struct arena *arena = &document->context->arena;

    for (enum action action = ACTION_COUNT - 1; action > ACTION_NONE; action--) {
        struct action_list list = {.action = action_name(action)};
        for (size_t i = 0; i < facts->assessments.count; i++) {
            const struct assessment *assessment = &facts->assessments.items[i];
            if (assessment->action != action || assessment->status == GPUREPORT_OK)
                continue;
            VECTOR_PUSH(arena, &list.nodes, assessment->name);
            list.status = status_worst(list.status, assessment->status);
        }
        if (list.nodes.count)
            VECTOR_PUSH(arena, &document->actions, list);
    }
}

static void count_areas(struct document *document, const struct facts *facts)
{
    for (enum area area = 0; facts->nodes.count && area < AREA_COUNT; area++) {
        struct area_count count = {.area = area_names[area]};
        for (size_t i = 0; i < facts->nodes.count; i++) {
            const enum area_state state = node_area_state(facts->nodes.items[i], area);
            count.checked += state == AREA_IS_CHECKED;
            count.unread += state == AREA_IS_UNREAD;
        }
        VECTOR_PUSH(&document->context->arena, &document->areas, count);
    }
}

void report_offer_node_views(gpureport *report)
{
    /* One node's page goes into a ticket, where the rest of the fleet has no place. */
    if (report->document.visit_nodes || option_text(&report->context, "node.name"))
        return;
    report->document.visit_nodes = visit_nodes;
    report->document.report = report;
    facts_merge_deferred(&report->facts);
    runs_recall(report);
    list_actions(&report->document, &report->facts);
    count_areas(&report->document, &report->facts);
}
