/* What a document says above its sections: which run it is, its gaps, and each node's standing. */
#include "base/options.h"
#include "report/report.h"
#include "sections/cells.h"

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

static int compare_subjects(const void *left, const void *right)
{
    const struct subject *a = left, *b = right;
    return string_compare_natural(a->name, b->name);
}

/* The facts' nodes come first. `places` maps each other name to its index, plus one. */
static struct subject *find_subject(gpureport *report, struct arena *scratch, struct map *places,
                                    const char *name)
{
    struct document *document = &report->document;
    const struct node *node = facts_find_node(&report->facts, text_of(name));
    if (node && node->rank < document->subjects.count)
        return &document->subjects.items[node->rank];
    size_t *place = map_ensure(scratch, places, text_of(name), sizeof *place);
    if (!place || *place)
        return place ? &document->subjects.items[*place - 1] : NULL;
    struct subject *subject = VECTOR_ADD(&document->context->arena, &document->subjects);
    if (subject) {
        subject->name = name;
        *place = document->subjects.count;
    }
    return subject;
}

static void add_notes(gpureport *report, struct arena *scratch, struct map *places,
                      const struct finding *finding)
{
    struct arena *arena = &report->context.arena;
    for (size_t i = 0; i < finding->symptoms.count; i++) {
        const struct symptom *symptom = &finding->symptoms.items[i];
        struct subject *subject =
            symptom->node ? find_subject(report, scratch, places, symptom->node) : NULL;
        struct subject_note *note = subject ? ARENA_NEW(arena, struct subject_note) : NULL;
        if (!note)
            continue;
        *note = (struct subject_note){finding->rule, symptom->message, finding->advice,
                                      finding->severity};
        VECTOR_PUSH(arena, &subject->notes, note);
        /* A node that left no trace is known only by its findings. */
        if (!facts_find_node(&report->facts, text_of(symptom->node)))
            subject->status = status_worst(subject->status, finding->severity);
    }
}

static void describe_subjects(gpureport *report)
{
    const struct facts *facts = &report->facts;
    struct arena scratch = {.parent = &report->context.arena};
    struct map places = {0};
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        const struct subject subject = {.name = node->name,
                                        .status = node->status ? node->status : GPUREPORT_UNKNOWN};
        VECTOR_PUSH(&report->context.arena, &report->document.subjects, subject);
    }
    for (size_t i = 0; i < facts->findings.count; i++)
        add_notes(report, &scratch, &places, &facts->findings.items[i]);
    for (size_t i = 0; i < facts->doubts.count; i++)
        add_notes(report, &scratch, &places, &facts->doubts.items[i]);
    if (places.entries.count)
        VECTOR_SORT(&report->document.subjects, compare_subjects);
    arena_free(&scratch);
}

void report_describe_run(gpureport *report)
{
    struct context *context = &report->context;
    struct document *document = &report->document;
    const char *title = option_text(context, "title");
    document->title = title ? title : "Workflow report";
    document->status = report->facts.verdict;
    document->complete = report->facts.complete;
    document->notices = report->facts.run.gaps;
    describe_run(document, &report->facts.run);
    if (report->older) /* only what is new was judged */
        gpureport_hint((gpureport_block *)document->run, "verdict", "new");
    describe_subjects(report);
    if (context->warnings_dropped) {
        const struct warning rest = {.message = arena_printf(&context->arena,
                                                             "%zu more warnings are not shown",
                                                             context->warnings_dropped)};
        VECTOR_PUSH(&context->arena, &context->warnings, rest);
    }
}
