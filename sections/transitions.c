/* transitions: the steps of one actor, or of the group and all of its nodes. */
#include <stdlib.h>

#include "sections/table.h"

struct steps {
    gpureport_block *table;
    struct joined line;
    bool of_everyone;
    const char *last_actor;
    double succeeded, failed;
};

static void add_step(struct steps *steps, const struct cursor *step, const char *actor)
{
    const char *time = cursor_text(step, "time"), *label = cursor_text(step, "label"),
               *note = cursor_text(step, "note"), *error = cursor_text(step, "error"),
               *node = cursor_text(step, "node");
    const bool ok = cursor_number(step, "ok") > 0;
    const char *ignored = !ok && cursor_number(step, "ignored") > 0 ? " (ignored)" : NULL;
    gpureport_block *row = gpureport_add_row(steps->table);
    gpureport_put_text(row, "actor", actor);
    gpureport_put_text(row, "host", node ? node : actor);
    gpureport_put_text(row, "time", time);
    gpureport_put_text(row, "label", label);
    gpureport_put_text(row, "note", note);
    gpureport_put_bool(row, "ok", ok);
    gpureport_put_text(row, "error", error);
    if (ok)
        gpureport_put_display(row, "error", "");
    gpureport_mark(row, ok ? GPUREPORT_OK : GPUREPORT_FAIL);
    if (steps->of_everyone && compare_text(actor, steps->last_actor) != 0) {
        gpureport_add_line(row, "");
        gpureport_add_line(row, JOIN(&steps->line, "  [", actor, "]"));
    }
    gpureport_add_line(row, JOIN(&steps->line, steps->of_everyone ? "  " : "", ok ? "o" : "x",
                                 BETWEEN(" [", time, "]"), BETWEEN(" ", label, ""),
                                 BETWEEN(" [", note, "]"), BETWEEN(" - ", error, ""), ignored));
    steps->last_actor = actor;
    ++*(ok ? &steps->succeeded : &steps->failed);
}

static gpureport_block *add_steps_table(gpureport_block *out)
{
    gpureport_block *table = gpureport_add_table(out, "transitions", NULL);

    add_folding_column(table, (struct heading){"actor", "Actor", "node"}, "drop");
    add_folding_column(table, (struct heading){"time", "Time", NULL}, "drop");
    add_columns(table, HEADINGS({"label", "Step", "label"}, {"note", "Note", NULL},
                                {"ok", "Succeeded", NULL}));
    add_folding_column(table, (struct heading){"error", "Cause", NULL}, "figures");
    gpureport_hint(gpureport_add_column(table, "host", NULL), "data", "no");
    gpureport_hint(table, "fold", "host");
    gpureport_hint(table, "view", "lines");
    gpureport_hint(table, "filter", "failures");
    return table;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state;
    struct steps steps = {
        .table = add_steps_table(out), .line = {.report = report}, .of_everyone = !argument};

    bool from_engine = false;
    for (struct cursor step = cursor_open(report, "transitions"); cursor_next(&step);) {
        const char *actor = cursor_text(&step, "actor"), *node = cursor_text(&step, "node");
        from_engine |= compare_text(actor, node) != 0;
        if (!argument || compare_text(actor, argument) == 0 || compare_text(node, argument) == 0)
            add_step(&steps, &step, actor);
    }
    if (argument || from_engine)
        gpureport_hint(out, "heading",
                       JOIN(&steps.line, "Transition History: ",
                            argument ? argument : "nodeGroup (with children)"));

    const double total = steps.succeeded + steps.failed;
    const struct word all = word_of_count(total), succeeded = word_of_count(steps.succeeded),
                      failed = word_of_count(steps.failed);
    gpureport_put_number(out, "succeeded", steps.succeeded);
    gpureport_put_number(out, "failed", steps.failed);
    if (total > 0)
        gpureport_add_paragraph(out, JOIN(&steps.line, "Summary: ", all.text,
                                          total > 1 ? " transitions, " : " transition, ",
                                          succeeded.text, " succeeded, ", failed.text, " failed"));
    free(steps.line.data);
    return total > 0 ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section transitions_section = {
    .size = sizeof(struct gpureport_section),
    .name = "transitions",
    .title = "Transition History",
    .summary = "Each workflow step or Ansible task; transitions:ACTOR for one actor",
    .order = 550,
    .flags = GPUREPORT_SECTION_TAKES_ARGUMENT,
    .emit = emit,
};
