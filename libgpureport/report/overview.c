/* What a document says above its sections: which run it is, its gaps, and each node's standing. */
#include "base/options.h"
#include "base/timestamp.h"
#include "facts/changes.h"
#include "facts/coverage.h"
#include "facts/slurm.h"
#include "facts/telemetry.h"
#include "report/report.h"
#include "sections/cells.h"

enum { MOST_UNFOLDED_NODES = 16 };

static void describe_run(struct document *document, const struct run *run)
{
    struct part *group = document_new_group(document->context, "run", "Run");
    gpureport_block *fields = (gpureport_block *)group;
    struct buffer spare = {.arena = &document->context->arena};
    gpureport_add_column(fields, "session", run->session_id.known ? "Session" : NULL);
    gpureport_put_number(fields, "session", reading_or_nan(run->session_id));
    gpureport_add_column(fields, "state", run->session_status ? "State" : NULL);
    gpureport_put_text(fields, "state", run->session_status);
    gpureport_add_column(fields, "started", run->started_at ? "Started" : NULL);
    gpureport_put_text(fields, "started", run->started_at);
    gpureport_add_column(fields, "collected_at", run->collected_s ? "Collected" : NULL);
    put_time(fields, "collected_at", &spare, run->collected_s);
    document->run = group;
}

/* Its inputs, and its session and time where it has them. */
static void name_run(struct document *document, const char *key, const char *title,
                     const gpureport *report)
{
    struct buffer name = {.arena = &document->context->arena};
    gpureport_block *fields = (gpureport_block *)document->run;

    changes_write_run(&name, &report->facts);
    gpureport_hint(gpureport_add_column(fields, key, title), "data", "no");
    gpureport_put_text(fields, key, buffer_string(&name));
}

static const char *label_of(struct context *context, struct buffer *spare,
                            const struct device *device)
{
    buffer_clear(spare);
    device_write_label(spare, device);
    return context_intern(context, buffer_text(spare));
}

static const struct subject_note *make_note(struct context *context, struct buffer *spare,
                                            const struct complaint *complaint, bool is_cause)
{
    const struct finding *finding = complaint->finding;
    const struct symptom *symptom = complaint->symptom;
    struct subject_note *note = ARENA_NEW(&context->arena, struct subject_note);

    if (!note)
        return NULL;
    *note = (struct subject_note){finding->rule,
                                  symptom->message,
                                  is_cause ? finding->advice : NULL,
                                  finding->severity,
                                  action_name(symptom->action),
                                  .is_consequence = complaint->is_consequence};
    for (size_t i = 0; i < symptom->evidence_count; i++) {
        const struct device *device = symptom->evidence[i].device;
        if (device)
            VECTOR_PUSH(&context->arena, (device->port ? &note->ports : &note->gpus),
                        label_of(context, spare, device));
    }
    return note;
}

static void describe_subjects(struct document *document, const struct facts *facts)
{
    struct arena *arena = &document->context->arena;
    struct buffer spare = {.arena = arena};

    for (size_t i = 0; i < facts->assessments.count; i++) {
        const struct assessment *node = &facts->assessments.items[i];
        struct subject subject = {node->name, node->status, action_name(node->action),
                                  .collected_s = node->node ? node_time(node->node) : 0};
        for (size_t j = 0; j < node->complaints.count; j++)
            VECTOR_PUSH(arena, &subject.notes,
                        make_note(document->context, &spare, &node->complaints.items[j], j == 0));
        VECTOR_PUSH(arena, &document->subjects, subject);
    }
}

/* The engine's own steps have an actor that is not the node itself. */
static bool is_of_a_workflow(const gpureport *report)
{
    const struct facts *facts = &report->facts;

    for (size_t i = 0; i < facts->actors.count; i++) {
        const struct actor *actor = facts->actors.items[i];
        if (!actor->node || !string_equal(actor->name, actor->node->name))
            return true;
    }
    return facts->run.workflow_name || facts->run.workflow_file ||
           option_text(&report->context, "workflow");
}

static bool may_fold(const gpureport *report)
{
    const struct facts *facts = &report->facts;

    return report->listed_by_default && !option_text(&report->context, "workflow") &&
           (facts->assessments.count > MOST_UNFOLDED_NODES ||
            facts->telemetry->nodes.count > MOST_UNFOLDED_NODES ||
            (facts->slurm && facts->slurm->nodes.count > MOST_UNFOLDED_NODES));
}

void report_describe_run(gpureport *report)
{
    struct context *context = &report->context;
    struct document *document = &report->document;
    const char *title = option_text(context, "title");
    document->title = title ? title : is_of_a_workflow(report) ? "Workflow report" : "GPU report";
    document->collected_s = report->facts.run.collected_s;
    document->may_fold = may_fold(report);
    document->status = report->facts.verdict;
    document->complete = report->facts.complete;
    document->coverage = coverage_summary(&context->arena, &report->facts);
    document->notices = report->facts.run.gaps;
    describe_run(document, &report->facts.run);
    if (report->older) { /* only what is new was judged */
        gpureport_hint((gpureport_block *)document->run, "verdict", "new");
        name_run(document, "older", "Older run", report->older);
        name_run(document, "newer", "Newer run", report);
    }
    describe_subjects(document, &report->facts);
    if (context->warnings_dropped) {
        const struct warning rest = {.message = arena_printf(&context->arena,
                                                             "%zu more warnings are not shown",
                                                             context->warnings_dropped)};
        VECTOR_PUSH(&context->arena, &context->warnings, rest);
    }
}
