/* The verdict, and which nodes need attention. */
#include "base/status.h"
#include "sections/builtin.h"
#include "sections/cells.h"
#include "sections/finding_table.h"

struct node_counts {
    size_t all, with[GPUREPORT_FAIL + 1];
};

static struct node_counts count_nodes(struct arena *scratch, const struct facts *facts)
{
    const finding_vector *const lists[] = {&facts->findings, &facts->doubts};
    struct node_counts counts = {0};
    struct map counted = {0};

    /* Worst first, so a node counts where it is first named. One that left no trace is named. */
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const struct finding *finding = &lists[list]->items[i];
            const size_t before = counted.entries.count;
            for (size_t j = 0; j < finding->nodes.count; j++)
                map_ensure(scratch, &counted, text_of(finding->nodes.items[j]), 1);
            counts.with[finding->severity] += counted.entries.count - before;
        }
    }
    counts.all = counted.entries.count;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        if (!map_get(&counted, text_of(node->name))) {
            counts.with[node->status]++;
            counts.all++;
        }
    }
    return counts;
}

static const char *why_unknown(const struct facts *facts)
{
    if (facts->run.gaps.count)
        return "the log is not the whole run";
    return facts->doubts.count ? "the input does not show all that was expected"
                               : "the input holds no node's output";
}

static void add_headline(struct arena *scratch, gpureport_block *out, const struct facts *facts,
                         const struct node_counts *counts)
{
    static const char *const verdicts[] = {[GPUREPORT_OK] = "OK",
                                           [GPUREPORT_UNKNOWN] = "UNKNOWN",
                                           [GPUREPORT_WARN] = "WARN",
                                           [GPUREPORT_FAIL] = "FAIL"};
    const size_t found = facts->findings.count;
    struct buffer line = {.arena = scratch};
    const char *separator = ": ";

    buffer_printf(&line, "%s: ", verdicts[facts->verdict]);
    if (found)
        buffer_printf(&line, "%zu finding%s%s.", found, found == 1 ? "" : "s",
                      facts->complete ? "" : ", and the report is incomplete");
    else if (facts->verdict == GPUREPORT_OK)
        buffer_add_string(&line, "no findings.");
    else
        buffer_printf(&line, "no findings, but %s.", why_unknown(facts));
    if (counts->all)
        buffer_printf(&line, " %zu node%s", counts->all, counts->all == 1 ? "" : "s");
    for (enum gpureport_status status = GPUREPORT_FAIL; status >= GPUREPORT_OK; status--) {
        if (counts->with[status]) {
            buffer_printf(&line, "%s%zu %s", separator, counts->with[status], status_name(status));
            separator = ", ";
        }
    }
    buffer_add_string(&line, counts->all ? "." : NULL);
    gpureport_mark(gpureport_add_paragraph(out, buffer_string(&line)), (int)facts->verdict);
}

static void add_summary(gpureport_block *out, const struct node_counts *counts)
{
    gpureport_block *summary = gpureport_add_group(out, "summary", NULL);

    gpureport_hint(summary, "view", "none");
    gpureport_put_number(summary, "nodes", (double)counts->all);
    for (enum gpureport_status status = GPUREPORT_OK; status <= GPUREPORT_FAIL; status++)
        gpureport_put_number(summary, status_name(status), (double)counts->with[status]);
}

/* What each node showed, and where, since a row of the findings has only what they share. */
static void add_evidence(struct arena *scratch, gpureport_block *out, const struct facts *facts)
{
    gpureport_block *table =
        add_table(out, "evidence", NULL,
                  HEADINGS({.key = "node"}, {.key = "rule"}, {.key = "severity"},
                           {.key = "message"}, {.key = "subject"}, ORIGIN_HEADINGS));
    struct buffer spare = {.arena = scratch};
    gpureport_hint(table, "view", "none");
    for (size_t i = 0; i < facts->findings.count; i++) {
        const struct finding *finding = &facts->findings.items[i];
        for (size_t j = 0; j < finding->symptoms.count; j++) {
            const struct symptom *symptom = &finding->symptoms.items[j];
            for (size_t k = 0; k < symptom->evidence_count; k++) {
                gpureport_block *row = gpureport_add_row(table);
                gpureport_put_text(row, "node", symptom->node);
                gpureport_put_text(row, "rule", finding->rule);
                gpureport_put_text(row, "severity", status_name(finding->severity));
                gpureport_put_text(row, "message", symptom->message);
                put_subject(row, &spare, symptom->evidence[k].device);
                put_origin(row, &spare, facts, symptom->evidence[k].origin);
            }
        }
    }
}

/* An exporter's or Slurm's output says too little about health to head the report with "OK". */
static bool has_data(const struct facts *facts)
{
    if (facts->findings.count || facts->doubts.count || facts->ignored.count || facts->checks.count)
        return true;
    for (size_t i = 0; i < facts->nodes.count; i++)
        if (facts->nodes.items[i]->probed)
            return true;
    return false;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    const struct facts *facts = section_facts(report);
    struct arena scratch = {.parent = &section_context(report)->arena};
    const struct node_counts counts = count_nodes(&scratch, facts);

    (void)state;
    (void)argument;
    gpureport_mark(out, (int)facts->verdict);
    add_headline(&scratch, out, facts, &counts);
    add_summary(out, &counts);
    finding_table_add(&scratch, out, "findings", NULL, &facts->findings, FINDINGS_OPEN);
    finding_table_add(&scratch, out, "unknown", "Not shown by the input", &facts->doubts,
                      FINDINGS_OPEN);
    finding_table_add(&scratch, out, "ignored", "Ignored by the policy", &facts->ignored,
                      FINDINGS_IGNORED);
    add_evidence(&scratch, out, facts);
    arena_free(&scratch);
    return has_data(facts) ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section findings_section = {
    .size = sizeof(struct gpureport_section),
    .name = "findings",
    .title = "Findings",
    .summary = "The verdict, the nodes that need attention and what to do",
    .order = 200,
    .emit = emit,
};
