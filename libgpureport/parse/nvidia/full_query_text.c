/* `nvidia-smi -q`: whole, with -d, or the sections that `grep -A` cuts out of it. */
#include "parse/nvidia/full_query.h"

/* With no line to name their GPU, the first of a kind is GPU 0's. */
static const char *const excerpts[] = {"Fabric", "Remapped Rows", "Retired Pages"};

#define INTERRUPTION_LINES_MAX 16

/* A GPU's outermost lines. */
struct outline {
    size_t indent, count;
    uint64_t last_key; /* its hash */
};

struct log {
    struct outline outline, outline_before;
    struct full_query query;
    size_t gpu_indent;
    uint16_t excerpts_seen[COUNT_OF(excerpts)];
    bool in_head, in_excerpt;
    uint8_t interrupted; /* by so many other lines: between a GPU's, or after the last */
};

static void end_log(struct parse *parse)
{
    struct log *log = parse_find_state(parse, &nvidia_text_parser);

    /* Every GPU ends with the same section. */
    if (log && !log->in_excerpt && log->outline.count < log->outline_before.count &&
        log->outline.last_key != log->outline_before.last_key)
        tool_note_garbled(parse, "nvidia-smi -q is cut short in its last GPU");
    /* A marker or another tool may have come since it was stated. */
    if (log && log->interrupted && log->query.draft)
        log->query.draft->observed.count = 0;
    if (log)
        full_query_end_gpu(parse, &log->query);
    parse_release(parse, &nvidia_text_parser);
    parse_drop_state(parse, &nvidia_text_parser);
}

/* NULL fails the context. */
static struct log *begin_log(struct parse *parse)
{
    end_log(parse);
    struct log *log = parse_state(parse, &nvidia_text_parser, sizeof *log);
    if (!log)
        return NULL;
    log->query = (struct full_query){.tool = &nvidia_text_parser, .spelling = IN_TEXT};
    tool_begin_listing(parse, &nvidia_text_parser);
    parse_hold(parse, &nvidia_text_parser);
    return log;
}

static void resume(struct parse *parse, struct log *log)
{
    log->interrupted = 0;
    parse_hold(parse, &nvidia_text_parser);
}

static struct log *begin_gpu(struct parse *parse, struct log *log, const struct line *line,
                             struct text bus_id)
{
    if (!log && !(log = begin_log(parse)))
        return NULL;
    full_query_begin_gpu(parse, &log->query, bus_id);
    log->outline_before = log->outline;
    log->outline = (struct outline){0};
    log->gpu_indent = tree_indent(line);
    log->in_head = log->in_excerpt = false;
    resume(parse, log);
    return log;
}

static bool begin_excerpt(struct parse *parse, struct log *log, const struct line *line)
{
    size_t kind = 0;

    while (kind < COUNT_OF(excerpts) && !text_is(line->text, excerpts[kind]))
        kind++;
    if (kind == COUNT_OF(excerpts))
        return false;
    if ((log = begin_gpu(parse, log, line, TEXT(""))) && log->query.draft) {
        log->in_excerpt = true;
        log->query.draft->index = reading_of(log->excerpts_seen[kind]++);
        tree_read(&log->query.tree, line);
    }
    return true;
}

/* After an interruption only a key that we know shows that the GPU goes on. */
static bool read_gpu_line(struct parse *parse, struct log *log, const struct line *line)
{
    if (!log->query.draft || tree_indent(line) <= log->gpu_indent)
        return false;
    const struct branch branch = tree_read(&log->query.tree, line);
    if (log->interrupted &&
        !(text_has(line->text, " : ") && full_query_knows(&log->query, branch.path)))
        return false;
    if (log->interrupted)
        resume(parse, log);
    if (!log->outline.count || tree_indent(line) <= log->outline.indent)
        log->outline =
            (struct outline){tree_indent(line), log->outline.count + 1, text_hash(branch.path)};
    full_query_read_value(parse, &log->query, branch);
    return true;
}

static bool read_head_line(struct parse *parse, struct log *log, const struct line *line)
{
    struct branch branch;

    return log->in_head && text_split_key(line->text, &branch.path, &branch.value) &&
           full_query_read_head(parse, &log->query, branch);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct log *log = parse_find_state(parse, &nvidia_text_parser);
    struct text bus_id = line->text;

    if (!line->text.size)
        return log != NULL;
    if (log && log->interrupted &&
        (log->interrupted > INTERRUPTION_LINES_MAX ||
         !tool_is_listing(parse, &nvidia_text_parser))) {
        end_log(parse);
        log = NULL;
    }
    if (text_starts(line->text, "=") && text_has(line->text, "=NVSMI LOG=")) {
        if ((log = begin_log(parse)))
            log->in_head = true;
        return true;
    }
    if (text_skip(&bus_id, "GPU ") && text_ends(bus_id, ".0") && pci_slot_of(bus_id)) {
        begin_gpu(parse, log, line, bus_id);
        return true;
    }
    if ((!log || log->in_excerpt) && begin_excerpt(parse, log, line))
        return true;
    if (!log)
        return false;
    if (read_gpu_line(parse, log, line) || read_head_line(parse, log, line) ||
        (log->in_excerpt && text_is(line->text, "--")))
        return true;
    if (log->interrupted++ == 0)
        full_query_state_gpu(parse, &log->query);
    parse_release(parse, &nvidia_text_parser);
    return false;
}

const struct parser nvidia_text_parser = {
    .openers = OPENERS(
        STARTS("==============NVSMI LOG", "==============NVSMI LOG==============", .telling = true),
        STARTS("GPU 0000", "GPU 00000000:17:00.0"), STARTS("Fabric", "Fabric"),
        STARTS("Remapped Rows", "Remapped Rows"), STARTS("Retired Pages", "Retired Pages")),
    .exclusive = true,
    .line = read_line,
    .end = end_log,
};
