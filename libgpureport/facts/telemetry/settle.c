/* After the last input: what the verdict needs from telemetry, and no more. */
#include "base/order.h"
#include "facts/telemetry/join.h"

static int compare_rows(const void *left, const void *right)
{
    const struct ledger_row *a = left, *b = right;
    if (a->time_s != b->time_s)
        return ORDER(a->time_s, b->time_s);
    if (a->runs_ago != b->runs_ago)
        return ORDER(a->runs_ago, b->runs_ago);
    const int by_source = string_compare_natural(a->place.source, b->place.source);
    return by_source ? by_source : ORDER(a->place.line, b->place.line);
}

static void settle_ledger(struct context *context, struct ledger *ledger)
{
    VECTOR_SORT(&ledger->rows, compare_rows);
    size_t kept = 0;
    for (size_t i = 0; i < ledger->rows.count; i++) {
        const struct ledger_row *row = &ledger->rows.items[i];
        if (!kept || row->time_s != ledger->rows.items[kept - 1].time_s)
            ledger->rows.items[kept++] = *row;
        else if (!row->runs_ago) /* stored exports may well overlap, and the later one counts */
            context_warn(context, row->place,
                         "%s already has a row for this time and pool; skipped", ledger->project);
    }
    ledger->rows.count = kept;
}

void telemetry_settle(struct facts *facts)
{
    struct telemetry *telemetry = telemetry_of(facts);
    if (!telemetry)
        return;
    for (size_t i = 0; i < telemetry->ledgers.entries.count; i++)
        if (telemetry->ledgers.entries.items[i].value)
            settle_ledger(facts->context, telemetry->ledgers.entries.items[i].value);
    if (telemetry->empty_reply && !telemetry->hosts.count && !telemetry->ledgers.entries.count &&
        !facts->nodes.count && !facts->slurm && !telemetry->kubernetes)
        context_fail(facts->context, -ENODATA,
                     "%s: Prometheus found no series of a GPU, so the data covers no time at all; "
                     "check the query and its times",
                     telemetry->empty_reply);
    /* Only exporters and Kubernetes know of faults that the nodes did not print themselves. */
    if (!telemetry->feeds.entries.count && !telemetry->kubernetes)
        return;
    telemetry_join(telemetry);
    for (size_t i = 0; i < telemetry->hosts.count; i++) {
        const struct host *host = telemetry->hosts.items[i];
        for (size_t j = 0; j < host->cards.count; j++)
            exporters_report_card(telemetry, host->cards.items[j]);
    }
}
