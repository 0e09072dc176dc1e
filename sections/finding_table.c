/* Lays findings out as columns, and as a few lines each for a terminal. */
#include "sections/finding_table.h"

#include "base/hostlist.h"
#include "base/status.h"
#include "base/timestamp.h"
#include "sections/cells.h"

#define INDENT "      "
/* Up to this many nodes, evidence that the row's message leaves out is listed node by node. */
#define EVIDENCE_LINES 3
/* Up to this many, a row names its nodes even if the row above has just done so. */
#define REPEATED_NODES 10

static const char *label_of(const struct finding *finding, enum finding_table_kind kind)
{
    if (kind != FINDINGS_OPEN)
        return kind == FINDINGS_RESOLVED ? "OK" : "-";
    if (finding->severity == GPUREPORT_UNKNOWN)
        return "?";
    return finding->severity == GPUREPORT_FAIL ? "FAIL" : "WARN";
}

static bool evidence_is_listed(const struct finding *finding)
{
    for (size_t i = 0; finding->symptoms.count <= EVIDENCE_LINES && i < finding->symptoms.count;
         i++)
        if (!string_equal(finding->symptoms.items[i].message, finding->message))
            return true;
    return false;
}

/* A node for which the row is secondary needs more, but only for its other findings. */
static enum action action_of(const struct finding *finding)
{
    enum action weakest = ACTION_REPLACE;

    for (size_t i = 0; i < finding->symptoms.count; i++)
        if (finding->symptoms.items[i].action < weakest)
            weakest = finding->symptoms.items[i].action;
    return weakest;
}

static void add_node_lines(gpureport_block *row, struct buffer *line,
                           const finding_vector *findings, size_t index)
{
    const struct finding *finding = &findings->items[index];
    /* One fault often shows under several rules in a row, as a driver and its toolkit do. */
    const bool repeats = index && finding_has_nodes_of(finding, finding - 1);

    if (evidence_is_listed(finding)) {
        for (size_t i = 0; i < finding->symptoms.count; i++) {
            const struct symptom *symptom = &finding->symptoms.items[i];
            const bool only_detail =
                symptom->detail && string_equal(symptom->summary, finding->message);
            gpureport_add_line(
                row, buffer_format(line, INDENT "%s: %s", symptom->node ? symptom->node : "the run",
                                   only_detail ? symptom->detail : symptom->message));
        }
    } else if (repeats && finding->nodes.count > REPEATED_NODES) {
        gpureport_add_line(row,
                           buffer_format(line, INDENT "The same %zu nodes", finding->nodes.count));
    } else if (finding->nodes.count && !(repeats && finding->is_secondary)) {
        buffer_format(line, INDENT "%zu node%s: ", finding->nodes.count,
                      finding->nodes.count == 1 ? "" : "s");
        hostlist_fold(line, finding->nodes.items, finding->nodes.count);
        gpureport_add_line(row, buffer_string(line));
    }
}

/* Rows that follow each other with the same next step say it once, after the last. */
static bool ends_its_advice(const finding_vector *findings, size_t index)
{
    const char *advice = findings->items[index].advice;

    return advice && (index + 1 == findings->count ||
                      !string_equal(advice, findings->items[index + 1].advice));
}

static bool has_ages(const finding_vector *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        for (size_t k = 0; k < findings->items[i].symptoms.count; k++)
            if (findings->items[i].symptoms.items[k].age)
                return true;
    return false;
}

/* "Since 2026-09-21; new on gpu[07-08]" */
static void put_age(gpureport_block *row, struct buffer *line, const struct finding *finding)
{
    const struct symptom *oldest = NULL;
    string_vector fresh = {0};
    for (size_t i = 0; i < finding->symptoms.count; i++) {
        const struct symptom *symptom = &finding->symptoms.items[i];
        if (symptom->age == AGE_NEW &&
            (!fresh.count || fresh.items[fresh.count - 1] != symptom->node))
            VECTOR_PUSH(line->arena, &fresh, symptom->node);
        if (symptom->age &&
            (!oldest || symptom->age > oldest->age || symptom->since_s < oldest->since_s))
            oldest = symptom;
    }
    if (!oldest)
        return;
    put_time(row, "since", line, oldest->since_s);
    gpureport_put_hosts(row, "new_nodes", fresh.items, fresh.count);
    buffer_format(line, INDENT "%s", oldest->age == AGE_NEW ? "New" : "Since ");
    if (oldest->age == AGE_OLD && oldest->since_s)
        timestamp_write_utc(line, oldest->since_s * MICROSECONDS_PER_SECOND);
    else if (oldest->age == AGE_OLD)
        buffer_add_string(line, "an earlier run");
    if (oldest->age == AGE_OLD && fresh.count) {
        buffer_add_string(line, "; new on ");
        hostlist_fold(line, fresh.items, fresh.count);
    }
    gpureport_add_line(row, buffer_string(line));
    gpureport_put_display(row, "since", buffer_string(line) + strspn(buffer_string(line), " "));
}

static void add_row(gpureport_block *table, struct buffer *line, const finding_vector *findings,
                    size_t index, enum finding_table_kind kind)
{
    const struct finding *finding = &findings->items[index];
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "severity", status_name(finding->severity));
    gpureport_put_text(row, "rule", finding->rule);
    gpureport_put_hosts(row, "nodes", finding->nodes.items, finding->nodes.count);
    gpureport_put_text(row, "message", finding->message);
    if (kind == FINDINGS_OPEN || kind == FINDINGS_DATA)
        gpureport_put_text(row, "action", action_name(action_of(finding)));
    if (kind == FINDINGS_DATA) {
        gpureport_put_text(row, "advice", finding->advice);
        put_age(row, line, finding);
        return;
    }
    gpureport_add_line(
        row, buffer_format(line, "%s%-4s  %s: %s", finding->is_secondary ? INDENT "Also " : "",
                           label_of(finding, kind), finding->rule, finding->message));
    add_node_lines(row, line, findings, index);
    put_age(row, line, finding);
    if (kind == FINDINGS_IGNORED) {
        gpureport_put_text(row, "reason", finding->ignore_reason);
        gpureport_put_text(row, "expires", finding->ignore_expires);
        gpureport_add_line(row, buffer_format(line, INDENT "Ignored through %s: %s",
                                              finding->ignore_expires, finding->ignore_reason));
        return;
    }
    gpureport_put_text(row, "advice", finding->advice);
    if (kind != FINDINGS_RECURRING)
        gpureport_mark(row, (int)(kind == FINDINGS_OPEN ? finding->severity : GPUREPORT_OK));
    if (kind == FINDINGS_OPEN && ends_its_advice(findings, index))
        gpureport_add_line(row, buffer_format(line, INDENT "Next: %s", finding->advice));
}

void finding_table_add(struct arena *scratch, gpureport_block *group, const char *key,
                       const char *title, const finding_vector *findings,
                       enum finding_table_kind kind)
{
    struct buffer line = {.arena = scratch};

    /* Text shows a table of lines without its title. */
    if (title && findings->count)
        gpureport_add_paragraph(group, buffer_format(&line, "%s:", title));
    gpureport_block *table = gpureport_add_table(group, key, NULL);
    gpureport_hint(table, "tight", title ? "yes" : "no");
    gpureport_hint(table, "view", kind == FINDINGS_DATA ? "none" : "lines");
    if (kind == FINDINGS_OPEN)
        gpureport_hint(table, "command", "nodes --rule {rule}");
    gpureport_add_column(table, "rule", "Rule");
    gpureport_add_column(table, "severity", "Severity");
    gpureport_add_column(table, "nodes", "Nodes");
    gpureport_add_column(table, "message", "Evidence");
    if (has_ages(findings))
        add_columns(table, HEADINGS({"since", "Age", NULL}, {.key = "new_nodes"}));
    if (kind == FINDINGS_IGNORED) {
        gpureport_add_column(table, "reason", "Reason");
        gpureport_add_column(table, "expires", "Expires");
    } else {
        gpureport_add_column(table, "advice", kind == FINDINGS_OPEN ? "Next step" : NULL);
    }
    if (kind == FINDINGS_OPEN || kind == FINDINGS_DATA)
        gpureport_add_column(table, "action", kind == FINDINGS_OPEN ? "Action" : NULL);
    for (size_t i = 0; i < findings->count; i++)
        add_row(table, &line, findings, i, kind);
    buffer_release(&line);
}
