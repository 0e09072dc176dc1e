/* What changed since an older run. */
#include "facts/changes.h"
#include "base/hostlist.h"
#include "sections/cells.h"
#include "sections/finding_table.h"

/* The nodes that changed in the same way: a driver rollout is one line, not one per node. */
struct folded_change {
    const struct change *change;
    string_vector nodes;
};

static void put_change(gpureport_block *row, const struct change *change)
{
    gpureport_put_text(row, "what", change->what);
    gpureport_put_text(row, "old", change->old);
    gpureport_put_text(row, "new", change->new);
    gpureport_put_text(row, "subject", change->subject);
}

static gpureport_block *add_change_table(gpureport_block *out, const char *key)
{
    gpureport_block *table = gpureport_add_table(out, key, NULL);

    gpureport_add_column(table, "node", "Nodes");
    gpureport_hint(gpureport_add_column(table, "what", "Change"), "view", "key");
    gpureport_add_column(table, "old", "Old");
    gpureport_add_column(table, "new", "New");
    gpureport_add_column(table, "subject", "Subject");
    return table;
}

static void add_data(gpureport_block *out, const change_vector *changes)
{
    gpureport_block *table = add_change_table(out, "changes");

    gpureport_hint(table, "view", "none");
    for (size_t i = 0; i < changes->count; i++) {
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", changes->items[i].node);
        put_change(row, &changes->items[i]);
    }
}

static void add_folded_row(gpureport_block *table, struct buffer *line,
                           const struct folded_change *folded)
{
    const struct change *change = folded->change;
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_hosts(row, "node", folded->nodes.items, folded->nodes.count);
    put_change(row, change);
    buffer_format(line, "%-12s  ", change->what);
    hostlist_fold(line, folded->nodes.items, folded->nodes.count);
    if (change->old && change->new)
        buffer_printf(line, ": %s -> %s", change->old, change->new);
    if (change->subject)
        buffer_printf(line, " (%s)", change->subject);
    gpureport_add_line(row, buffer_string(line));
}

static void add_folded(struct arena *scratch, gpureport_block *out, const change_vector *changes)
{
    gpureport_block *table = add_change_table(out, NULL);
    struct buffer text = {.arena = scratch};
    struct map alike = {0};

    gpureport_hint(table, "view", "lines");
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        buffer_format(&text, "%s\n%s\n%s\n%s", change->what, change->subject ? change->subject : "",
                      change->old ? change->old : "", change->new ? change->new : "");
        struct folded_change *folded =
            map_ensure(scratch, &alike, buffer_text(&text), sizeof *folded);
        if (!folded)
            return;
        folded->change = change;
        VECTOR_PUSH(scratch, &folded->nodes, change->node);
    }
    for (size_t i = 0; i < alike.entries.count; i++)
        add_folded_row(table, &text, alike.entries.items[i].value);
}

static void add_run(struct buffer *line, gpureport_block *out, gpureport_block *table,
                    const char *side, const struct facts *facts)
{
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "run", side);
    gpureport_put_list(row, "inputs", facts->run.inputs.items, facts->run.inputs.count);
    gpureport_put_number(row, "session", reading_or_nan(facts->run.session_id));
    put_time(row, "collected_at", line, facts->run.collected_s);
    buffer_format(line, "The %s run: ", side);
    changes_write_run(line, facts);
    gpureport_block *paragraph = gpureport_add_paragraph(out, buffer_string(line));
    gpureport_hint(paragraph, "only", "plain");
    gpureport_hint(paragraph, "tight", "yes");
}

static void add_runs(struct arena *scratch, gpureport_block *out, const struct facts *older,
                     const struct facts *newer)
{
    gpureport_block *table = add_table(
        out, "runs", NULL,
        HEADINGS({.key = "run"}, {.key = "inputs"}, {.key = "session"}, {.key = "collected_at"}));
    struct buffer line = {.arena = scratch};

    gpureport_hint(table, "view", "none");
    if (older == newer)
        return;
    add_run(&line, out, table, "older", older);
    add_run(&line, out, table, "newer", newer);
}

static void add_comparison(struct arena *scratch, gpureport_block *out, const struct facts *older,
                           const struct facts *newer)
{
    const change_vector changes = changes_of_nodes(scratch, older, newer);
    const finding_vector found =
        changes_new_findings(scratch, &older->findings, &newer->recent, &newer->findings);
    const finding_vector doubts =
        changes_new_findings(scratch, &older->doubts, &newer->recent, &newer->doubts);
    const finding_vector recurring =
        changes_recurring_findings(scratch, &older->findings, &newer->recent, &newer->findings);
    const finding_vector resolved = changes_resolved_findings(scratch, older, newer);
    const char *headline = arena_printf(scratch, "%zu change%s, %zu new finding%s, %zu resolved.",
                                        changes.count, changes.count == 1 ? "" : "s", found.count,
                                        found.count == 1 ? "" : "s", resolved.count);

    if (older != newer)
        gpureport_mark(gpureport_add_paragraph(out, headline), (int)newer->verdict);
    add_coverage_line(scratch, out, newer);
    add_data(out, &changes);
    add_runs(scratch, out, older, newer);
    add_folded(scratch, out, &changes);
    finding_table_add(scratch, out, "new_findings", "New findings", &found, FINDINGS_OPEN);
    finding_table_add(scratch, out, "new_unknown", "No longer shown by the input", &doubts,
                      FINDINGS_OPEN);
    finding_table_add(scratch, out, "recurring_findings", "Back again, and not counted as new",
                      &recurring, FINDINGS_RECURRING);
    finding_table_add(scratch, out, "resolved_findings", "Resolved findings", &resolved,
                      FINDINGS_RESOLVED);
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    const struct facts *newer = section_facts(report), *older = section_older_facts(report);
    struct arena scratch = {.parent = &section_context(report)->arena};

    (void)state;
    (void)argument;
    if (older) {
        add_comparison(&scratch, out, older, newer);
    } else {
        const struct facts none = {0}; /* gives the tables, empty */
        gpureport_add_paragraph(out,
                                "There is no older run to compare with; see 'gpureport diff'.");
        add_comparison(&scratch, out, &none, &none);
    }
    arena_free(&scratch);
    return older ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section changes_section = {
    .size = sizeof(struct gpureport_section),
    .name = "changes",
    .title = "Changes",
    .summary = "Nodes, GPUs, versions and findings that differ from an older run",
    .options = (const char *const[]){"quiet-for", NULL},
    .order = 900,
    .emit = emit,
};
