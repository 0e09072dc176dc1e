/* scontrol show node, with or without -d and -o. */
#include "parse/slurm/record.h"

enum key {
    NAME,
    ARCH,
    CPU_ALLOC,
    CPU_EFCTV,
    CPU_TOT,
    GRES,
    GRES_USED,
    REAL_MEMORY,
    ALLOC_MEM,
    MEM_SPEC_LIMIT,
    STATE,
    PARTITIONS,
    CFG_TRES,
    ALLOC_TRES,
    REASON,
    VERSION,
    OS,
    COMMENT,
    EXTRA,
    KEY_COUNT
};

static const struct text keys[KEY_COUNT] = {
    [NAME] = RECORD_KEY("NodeName"),      [ARCH] = RECORD_KEY("Arch"),
    [CPU_ALLOC] = RECORD_KEY("CPUAlloc"), [CPU_EFCTV] = RECORD_KEY("CPUEfctv"),
    [CPU_TOT] = RECORD_KEY("CPUTot"),     [GRES] = RECORD_KEY("Gres"),
    [GRES_USED] = RECORD_KEY("GresUsed"), [REAL_MEMORY] = RECORD_KEY("RealMemory"),
    [ALLOC_MEM] = RECORD_KEY("AllocMem"), [MEM_SPEC_LIMIT] = RECORD_KEY("MemSpecLimit"),
    [STATE] = RECORD_KEY("State"),        [PARTITIONS] = RECORD_KEY("Partitions"),
    [CFG_TRES] = RECORD_KEY("CfgTRES"),   [ALLOC_TRES] = RECORD_KEY("AllocTRES"),
    [REASON] = RECORD_KEY("Reason"),      [OS] = RECORD_KEY("OS"),
    [COMMENT] = RECORD_KEY("Comment"),    [EXTRA] = RECORD_KEY("Extra"),
    [VERSION] = RECORD_KEY("Version"),
};

/* Takes a last "[user@time]" off the text. A time, unlike a domain, has a word of digits. */
static bool chop_stamp(struct text *text)
{
    const size_t open = text_ends(*text, "]") ? text_find_last(*text, '[') : TEXT_NOT_FOUND;
    const struct text stamp = text_from(*text, open);
    struct text rest = text_from(stamp, text_find_last(stamp, '@')), word;
    bool has_time = false;
    text_skip(&rest, "@");
    while (!has_time && text_next_word(&rest, &word))
        has_time = is_digit(word.data[0]);
    if (has_time)
        *text = text_trim_end(text_head(*text, open));
    return has_time;
}

static void add_reason_line(struct record *record, struct text line)
{
    if (record->extra.size == 0)
        buffer_add(&record->extra, record_value(record, REASON));
    buffer_add_byte(&record->extra, ' ');
    buffer_add(&record->extra, line);
}

/* Up to the first key that can follow a reason. */
static struct text before_next_key(struct text text)
{
    static const char *const later_keys[] = {
        " Comment=", " Extra=", " InstanceId=", " InstanceType=", " ReservationName="};
    for (size_t i = 0; i < COUNT_OF(later_keys); i++)
        text = text_head(text, text_find(text, later_keys[i]));
    return text;
}

/* After the stamp come keys, or first the reason's further lines with their indentation. */
static void read_reason_on_one_line(struct record *record, struct text text)
{
    for (struct text rest = text, word; text_split(rest, "] ", &word, &rest);) {
        struct text reason = {word.data, word.size + 1}, after = rest;
        const bool continues = text_starts(rest, "    ");
        if (!(continues || (text_next_word(&after, &word) && text_has(word, "="))) ||
            !chop_stamp(&reason))
            continue;
        record_keep(
            record, REASON,
            text_trim_end(text_head(text, (size_t)(reason.data - text.data) + reason.size)));
        for (rest = before_next_key(rest); continues && text_next_word(&rest, &word);)
            add_reason_line(record, word);
        return;
    }
    record_keep(record, REASON, chop_stamp(&text) ? text : before_next_key(text));
}

/* Nothing that we keep comes after the reason, comment or extra text, in a line or a record. */
static void read_pairs(struct record *record, struct text line, bool is_first)
{
    struct text rest = line, value;
    for (size_t key = 0; record_next_pair(record, &rest, &key, &value);) {
        if (key == COMMENT || key == EXTRA || (key == OS && !is_first))
            return;
        if (key == REASON && is_first) {
            read_reason_on_one_line(record, record_rest_of_line(line, value));
            return;
        }
        if (key == REASON) {
            value = record_rest_of_line(line, value);
            rest.size = 0;
            chop_stamp(&value);
        }
        record_keep(record, key, value);
    }
}

static bool read_more_reason(struct record *record, const struct line *line)
{
    if (!record_value(record, REASON).data)
        return false;
    add_reason_line(record, line->text);
    return true;
}

static void commit(struct parse *parse, struct record *record)
{
    const struct text name = record_value(record, NAME), state = record_value(record, STATE);
    struct slurm_node_record node = {
        .place = record->place,
        .reason = record->extra.size ? buffer_text(&record->extra) : record_value(record, REASON),
        .partitions = record_value(record, PARTITIONS),
        .cpus = field_amount(record_value(record, CPU_TOT)),
        .effective_cpus = field_amount(record_value(record, CPU_EFCTV)),
        .allocated_cpus = field_amount(record_value(record, CPU_ALLOC)),
        .memory_mb = field_amount(record_value(record, REAL_MEMORY)),
        .system_memory_mb = reading_of(field_amount(record_value(record, MEM_SPEC_LIMIT)).value),
        .allocated_mb = field_amount(record_value(record, ALLOC_MEM)),
        .gres = record_value(record, GRES),
        .gres_used = record_value(record, GRES_USED),
        .tres = record_value(record, CFG_TRES),
        .tres_used = record_value(record, ALLOC_TRES),
        .version = record_value(record, VERSION),
    };
    if (!node.reason.data)
        node.reason = TEXT("");
    field_node_state(parse, name, state, &node);
    slurm_add_node(parse->facts, name, &node);
}

static const struct record_kind node_record = {
    .parser = &scontrol_node_parser,
    .keys = keys,
    .key_count = KEY_COUNT,
    .proof = 1U << ARCH | 1U << CPU_ALLOC | 1U << CPU_TOT,
    .last_needed = STATE,
    .noun = "node",
    .read_pairs = read_pairs,
    .read_text = read_more_reason,
    .commit = commit,
};

static bool read_line(struct parse *parse, const struct line *line)
{
    return record_line(parse, line, &node_record);
}

static void end_output(struct parse *parse)
{
    record_end(parse, &node_record);
}

const struct parser scontrol_node_parser = {
    .openers = OPENERS(STARTS("NodeName=", "NodeName=gpu01 Arch=x86_64")),
    .exclusive = true, /* a reason may quote an Xid of another node */
    .line = read_line,
    .end = end_output,
};
