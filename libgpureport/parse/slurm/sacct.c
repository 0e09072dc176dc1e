/* `sacct -P -o JobID,Account,Partition,State,Start,End,NodeList,AllocTRES`: who had GPUs when. */
#include <inttypes.h>

#include "base/hostlist.h"
#include "facts/telemetry.h"
#include "parse/table.h"

enum heading { ID, NUMBER, CLUSTER, ACCOUNT, USER, PARTITION, STATE, START, END, NODES, TRES };

static const char *const column_names[] = {
    [ID] = "JobID|JobIDRaw", [NUMBER] = "JobIDRaw", [CLUSTER] = "Cluster",
    [ACCOUNT] = "Account",   [USER] = "User",       [PARTITION] = "Partition",
    [STATE] = "State",       [START] = "Start",     [END] = "End",
    [NODES] = "NodeList",    [TRES] = "AllocTRES",  NULL};

/* gres/gpu=7,gres/gpu:a100=7 are the same GPUs: the untyped count, or else the sum of the typed. */
static int64_t count_gpus(struct text tres)
{
    struct text item, name, value;
    int64_t typed = 0, count;
    while (text_next(&tres, ',', &item)) {
        if (!text_split(item, "=", &name, &value) || !number_parse_int(value, &count) ||
            count < 0 || count > LIMIT_GPUS)
            continue;
        if (text_is(name, "gres/gpu"))
            return count;
        if (text_starts(name, "gres/gpu:"))
            typed += count;
    }
    return typed;
}

static void read_job(struct parse *parse, const struct table *table, int64_t gpus)
{
    struct telemetry *telemetry = parse->facts->telemetry;
    struct context *context = parse->context;
    struct text states = table_cell(table, STATE), state = {0};
    text_next_word(&states, &state); /* "CANCELLED by 5002" */
    struct accounted_job job = {
        .place = parse->place,
        .cluster = table_string(context, table, CLUSTER),
        .id = table_string(context, table, ID),
        .number = table_string(context, table, NUMBER),
        .account = table_string(context, table, ACCOUNT),
        .user = table_string(context, table, USER),
        .partition = table_string(context, table, PARTITION),
        .state = state.size ? context_intern(context, state) : NULL,
        .gpus = gpus,
        .start_s = table_time(table, START),
        .end_s = table_time(table, END),
        /* A suspended job keeps its GPUs. */
        .running = state.size ? text_is(state, "RUNNING") || text_is(state, "SUSPENDED")
                              : text_is(table_cell(table, END), "Unknown"),
    };
    if (job.running)
        job.end_s = TIME_OPEN;
    const char *wrong = hostlist_expand(telemetry->arena, table_cell(table, NODES), &job.nodes);
    if (table_has(table, START) && !job.start_s)
        wrong = "its Start is no time such as 2026-10-08T12:00:00; unset SLURM_TIME_FORMAT";
    telemetry->job_node_count += job.nodes.count;
    if (telemetry->job_node_count > LIMIT_JOB_NODES)
        context_fail_at(context, -E2BIG, parse->place,
                        "the jobs are past the limit of %d nodes in all; ask sacct for less time",
                        LIMIT_JOB_NODES);
    if (wrong || !job.id) {
        context_warn(context, parse->place, "the job is skipped: %s",
                     wrong ? wrong : "it has no id");
        return;
    }
    /* A requeued job has a row for each run. Where exports overlap, a run's end is the news. */
    const char *key = buffer_format(&telemetry->key, "%s %s %" PRIu32,
                                    job.cluster ? job.cluster : "", job.id, job.start_s);
    struct accounted_job *kept =
        map_ensure(telemetry->arena, &telemetry->accounted_jobs, text_of(key), sizeof *kept);
    if (kept && !(job.running && kept->start_s && !kept->running))
        *kept = job;
}

static bool read_header(struct parse *parse, struct text line)
{
    struct table header;
    const bool is_header = table_read_header(&header, &parse->context->arena, line, column_names) &&
                           table_has(&header, ID) && table_has(&header, NODES) &&
                           table_has(&header, TRES);
    if (is_header && table_start(parse, &sacct_parser, sizeof header, &header))
        parse_hold(parse, &sacct_parser);
    csv_release(&header.csv);
    return is_header;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    if ((text_has(line->text, "TRES") || text_has(line->text, "tres")) &&
        read_header(parse, line->text))
        return true;
    struct table *table = parse_find_state(parse, &sacct_parser);
    if (!table || !csv_split(&table->csv, line->text))
        return false;
    const struct text id = table_cell(table, ID);
    if (!id.size || !is_digit(id.data[0]))
        return false;
    if (table_row_width(table) != table->width) {
        context_warn(parse->context, parse->place,
                     "the row has %zu of sacct's %zu columns; skipped", table_row_width(table),
                     table->width);
        return true;
    }
    /* A step, such as 8801.batch, repeats its job's allocation. */
    const int64_t gpus = count_gpus(table_cell(table, TRES));
    if (gpus && !text_has(id, ".") && !text_starts(table_cell(table, NODES), "None"))
        read_job(parse, table, gpus);
    return true;
}

static void end_output(struct parse *parse)
{
    table_end(parse, &sacct_parser);
}

/* Rows can start with anything, and come because the parser holds the node. */
const struct parser sacct_parser = {
    .openers = OPENERS(HOLDS("cTRES", "JobID|NodeList|AllocTRES|Start|End")),
    .line = read_line,
    .end = end_output};
