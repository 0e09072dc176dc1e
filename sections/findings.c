/* The verdict, and which nodes need attention. */
#include "base/hostlist.h"
#include "base/status.h"
#include "facts/coverage.h"
#include "sections/builtin.h"
#include "sections/cells.h"
#include "sections/finding_table.h"

struct node_counts {
    size_t all, with[GPUREPORT_FAIL + 1];
};

static struct node_counts count_nodes(const struct facts *facts)
{
    struct node_counts counts = {.all = facts->assessments.count};

    for (size_t i = 0; i < facts->assessments.count; i++)
        counts.with[facts->assessments.items[i].status]++;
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
                         const struct node_counts *counts, size_t found)
{
    static const char *const verdicts[] = {[GPUREPORT_OK] = "OK",
                                           [GPUREPORT_UNKNOWN] = "UNKNOWN",
                                           [GPUREPORT_WARN] = "WARN",
                                           [GPUREPORT_FAIL] = "FAIL"};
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

static void add_nodes_if(struct arena *scratch, gpureport_block *out, const struct facts *facts,
                         const char *title, bool (*is_meant)(const struct assessment *))
{
    struct buffer line = {.arena = scratch};
    string_vector names = {0};

    for (size_t i = 0; i < facts->assessments.count; i++)
        if (is_meant(&facts->assessments.items[i]))
            VECTOR_PUSH(scratch, &names, facts->assessments.items[i].name);
    buffer_printf(&line, "%s: ", title);
    hostlist_fold(&line, names.items, names.count);
    if (names.count)
        gpureport_add_paragraph(out, buffer_string(&line));
}

/* What a folded report ends with: each node under its one action. */
static void add_actions(struct arena *scratch, gpureport_block *footer, const struct facts *facts)
{
    gpureport_block *table = add_table(
        footer, NULL, NULL,
        HEADINGS({"action", "Action", NULL}, {"count", "Nodes", NULL}, {"nodes", "Hosts", NULL}));
    string_vector names[ACTION_COUNT] = {0};
    enum gpureport_status worst[ACTION_COUNT] = {0};

    gpureport_hint(table, "command", "nodes --action {action}");
    for (size_t i = 0; i < facts->assessments.count; i++) {
        const struct assessment *node = &facts->assessments.items[i];
        if (node->action != ACTION_NONE)
            VECTOR_PUSH(scratch, &names[node->action], node->name);
        worst[node->action] = status_worst(worst[node->action], node->status);
    }
    for (enum action action = ACTION_REPLACE; action > ACTION_NONE; action--) {
        gpureport_block *row = names[action].count ? gpureport_add_row(table) : NULL;
        gpureport_put_text(row, "action", action_name(action));
        gpureport_put_number(row, "count", (double)names[action].count);
        gpureport_put_hosts(row, "nodes", names[action].items, names[action].count);
        gpureport_mark(row, (int)worst[action]);
    }
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    const struct facts *facts = section_facts(report);
    struct arena scratch = {.parent = &section_context(report)->arena};
    const struct node_counts counts = count_nodes(facts);
    const finding_vector told = findings_for_people(&scratch, facts, &facts->findings);
    const finding_vector doubts = findings_for_people(&scratch, facts, &facts->doubts);

    (void)state;
    (void)argument;
    gpureport_mark(out, (int)facts->verdict);
    add_headline(&scratch, out, facts, &counts, told.count);
    add_coverage_line(&scratch, out, facts);
    add_time_line(&scratch, out, facts);
    add_summary(out, &counts);
    finding_table_add(&scratch, out, "findings", NULL, &facts->findings, FINDINGS_DATA);
    finding_table_add(&scratch, out, "unknown", NULL, &facts->doubts, FINDINGS_DATA);
    finding_table_add(&scratch, out, NULL, NULL, &told, FINDINGS_OPEN);
    finding_table_add(&scratch, out, NULL, "Not shown by the input", &doubts, FINDINGS_OPEN);
    finding_table_add(&scratch, out, "ignored", "Ignored by the policy", &facts->ignored,
                      FINDINGS_IGNORED);
    add_nodes_if(&scratch, out, facts, "Failing, yet taking jobs", assessment_fails_in_service);
    add_nodes_if(&scratch, out, facts, "Drained, yet looking healthy",
                 assessment_is_drained_but_healthy);
    add_evidence(&scratch, out, facts);

    gpureport_block *footer = gpureport_add_group(out, NULL, "Verdict");
    gpureport_hint(footer, "view", "footer");
    add_actions(&scratch, footer, facts);
    add_headline(&scratch, footer, facts, &counts, told.count);
    arena_free(&scratch);
    return facts_tell_of_health(facts) ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section findings_section = {
    .size = sizeof(struct gpureport_section),
    .name = "findings",
    .title = "Findings",
    .summary = "The verdict, the nodes that need attention and what to do",
    .order = 200,
    .emit = emit,
};
