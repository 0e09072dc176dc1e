/* scontrol show job, with or without -d and -o. */
#include "parse/slurm/record.h"

enum key {
    NUMBER,
    ARRAY_JOB_ID,
    ARRAY_TASK_ID,
    HET_JOB_ID,
    HET_JOB_OFFSET,
    NAME,
    USER,
    ACCOUNT,
    STATE,
    START_TIME,
    PARTITION,
    NODE_LIST,
    TRES,
    ALLOC_TRES,
    NODES,
    GRES,
    GRES_IDX,
    /* A user's own text, which comes after everything that we keep. */
    COMMAND,
    WORK_DIR,
    SUBMIT_LINE,
    COMMENT,
    EXTRA,
    KEY_COUNT
};

static const struct text keys[KEY_COUNT] = {
    [NUMBER] = RECORD_KEY("JobId"),
    [ARRAY_JOB_ID] = RECORD_KEY("ArrayJobId"),
    [ARRAY_TASK_ID] = RECORD_KEY("ArrayTaskId"),
    [HET_JOB_ID] = RECORD_KEY("HetJobId"),
    [HET_JOB_OFFSET] = RECORD_KEY("HetJobOffset"),
    [NAME] = RECORD_KEY("JobName"),
    [USER] = RECORD_KEY("UserId"),
    [ACCOUNT] = RECORD_KEY("Account"),
    [STATE] = RECORD_KEY("JobState"),
    [START_TIME] = RECORD_KEY("StartTime"),
    [PARTITION] = RECORD_KEY("Partition"),
    [NODE_LIST] = RECORD_KEY("NodeList"),
    [TRES] = RECORD_KEY("TRES"),
    [ALLOC_TRES] = RECORD_KEY("AllocTRES"),
    [NODES] = RECORD_KEY("Nodes"),
    [GRES] = RECORD_KEY("GRES"),
    [GRES_IDX] = RECORD_KEY("GRES_IDX"),
    [COMMAND] = RECORD_KEY("Command"),
    [WORK_DIR] = RECORD_KEY("WorkDir"),
    [SUBMIT_LINE] = RECORD_KEY("SubmitLine"),
    [COMMENT] = RECORD_KEY("Comment"),
    [EXTRA] = RECORD_KEY("Extra"),

};

/* -d adds "Nodes=gh[100-101] CPU_IDs=0-63 Mem=1024000 GRES=gpu:8(IDX:0-7)", once or more. */
static void read_pairs(struct record *record, struct text line, bool is_first)
{
    struct text rest = line, value, nodes = {0};
    for (size_t key = 0; record_next_pair(record, &rest, &key, &value) && key < COMMAND;) {
        if (key == NAME) {
            rest = record_rest_of_line(line, value);
            value = text_head(rest, is_first ? text_find(rest, " UserId=") : rest.size);
            rest = text_from(rest, value.size);
        } else if (key == NODES) {
            nodes = value;
        } else if (nodes.size && (key == GRES || key == GRES_IDX)) {
            buffer_printf(&record->extra, "%.*s %.*s\n", TEXT_ARGS(nodes), TEXT_ARGS(value));
            nodes = (struct text){0};
        }
        record_keep(record, key, value);
    }
}

static void commit(struct parse *parse, struct record *record)
{
    const struct text user = record_value(record, USER);
    const struct text allocated = record_value(record, ALLOC_TRES);
    const struct job_id_parts parts = {
        .number = record_value(record, NUMBER),
        .array = record_value(record, ARRAY_JOB_ID),
        .array_tasks = record_value(record, ARRAY_TASK_ID),
        .leader = record_value(record, HET_JOB_ID),
        .offset = record_value(record, HET_JOB_OFFSET),
    };
    struct buffer id = {.arena = &parse->context->arena};
    const struct slurm_job_record job = {
        .place = record->place,
        .id = field_job_id(&id, &parts),
        .number = parts.number,
        .name = record_value(record, NAME),
        .state = record_value(record, STATE),
        .user = text_head(user, text_find_byte(user, '(')),
        .account = record_value(record, ACCOUNT),
        .partition = record_value(record, PARTITION),
        .node_list = record_value(record, NODE_LIST),
        .detail = record->extra.size ? buffer_text(&record->extra) : (struct text){0},
        .start_s = field_time(record_value(record, START_TIME)),
        .gpus = tres_gpus(allocated.data ? allocated : record_value(record, TRES)),
    };
    if (job.id.size)
        slurm_add_job(parse->facts, &job);
    buffer_release(&id);
}

static const struct record_kind job_record = {
    .parser = &scontrol_job_parser,
    .keys = keys,
    .key_count = KEY_COUNT,
    .proof = 1U << NAME,
    .last_needed = NODE_LIST,
    .noun = "job",
    .read_pairs = read_pairs,
    .commit = commit,
};

static bool read_line(struct parse *parse, const struct line *line)
{
    if (!text_is(line->text, "No jobs in the system"))
        return record_line(parse, line, &job_record);
    struct slurm *slurm = slurm_facts(parse->facts);
    if (slurm)
        slurm->jobs_listed = true;
    return true;
}

static void end_output(struct parse *parse)
{
    record_end(parse, &job_record);
}

const struct parser scontrol_job_parser = {
    .openers = OPENERS(STARTS("JobId=", "JobId=7 JobName=train"),
                       STARTS("No jobs", "No jobs in the system")),
    .line = read_line,
    .end = end_output,
};
