/* `nvidia-smi --query-compute-apps=timestamp,gpu_uuid,pid,process_name,... --format=csv`. */
#include "facts/telemetry.h"
#include "parse/table.h"

/* The GPUs' readings come from another command, a little before or after this one. */
#define SLACK_S 30
/* The rows of one round are printed within this time. */
#define ROUND_S 1

enum heading { TIME, UUID, PID, NAME };

static const char *const column_names[] = {
    [TIME] = "timestamp", [UUID] = "gpu_uuid", [PID] = "pid", [NAME] = "process_name|name", NULL};

/* A process's latest stay on a GPU. */
struct stay {
    struct device *gpu;
    size_t tenancy;
    uint64_t round;
};

struct listing {
    struct table table;
    struct map stays; /* by GPU and process */
    uint64_t round;
    uint32_t round_s;  /* when it began */
    uint32_t period_s; /* the shortest time between two rounds; 0 until there are two */
    bool interrupted;  /* the last line was another command's, as the next may be */
};

static bool read_header(struct parse *parse, struct text line)
{
    struct table header;
    const bool is_header =
        table_read_header(&header, &parse->context->arena, line, column_names) &&
        table_has(&header, UUID) &&
        (table_has(&header, PID) || (table_has(&header, NAME) && text_has(line, "process_name")));
    struct listing *listing = parse_find_state(parse, &compute_apps_parser);
    if (is_header && !listing)
        listing = table_start(parse, &compute_apps_parser, sizeof *listing, &header);
    csv_release(&header.csv);
    if (!is_header || !listing)
        return false;
    /* A header alone is a round in which nothing ran. */
    header.csv = listing->table.csv;
    listing->table = header;
    listing->round++;
    listing->round_s = 0;
    listing->interrupted = false;
    parse_hold(parse, &compute_apps_parser);
    struct node *node = telemetry_node(parse->facts->telemetry, parse->node_name, TEXT(""));
    if (node)
        node->processes_listed = true;
    return true;
}

/* Names are not quoted, so a row with too many cells has commas in its name. */
static void rejoin_name(struct table *table, struct buffer *name)
{
    if (!table_has(table, NAME))
        return;
    const size_t at = table->columns[NAME], extra = table_row_width(table) - table->width;
    struct text *fields = table->csv.fields.items;
    for (size_t i = 0; i <= extra; i++) {
        buffer_repeat(name, ',', i > 0);
        buffer_add(name, fields[at + i]);
    }
    memmove(fields + at + 1, fields + at + 1 + extra, (table->width - at - 1) * sizeof *fields);
}

/* A round in which nothing runs prints nothing, and shows only as a longer pause. */
static void count_rounds(struct listing *listing, uint32_t time_s)
{
    if (listing->round_s && time_s >= listing->round_s && time_s <= listing->round_s + ROUND_S)
        return;
    if (listing->round_s && time_s > listing->round_s) {
        const uint32_t pause_s = time_s - listing->round_s, period_s = listing->period_s;
        listing->round += pause_s > (period_s ? period_s * 1.5 + ROUND_S : LOOKBACK_S) ? 2 : 1;
        if (!period_s || pause_s < period_s)
            listing->period_s = pause_s;
    }
    listing->round_s = time_s;
}

static void add_stay(struct telemetry *telemetry, struct listing *listing, struct device *gpu,
                     struct text name, uint32_t time_s, struct origin origin)
{
    struct workload *process =
        telemetry_workload(telemetry, WORKLOAD_PROCESS, gpu->node->cluster, name, TEXT(""));
    if (process)
        process->origin = origin;
    const uintptr_t key[] = {(uintptr_t)gpu, (uintptr_t)process};
    struct stay *stay = map_ensure(telemetry->arena, &listing->stays,
                                   (struct text){(const char *)key, sizeof key}, sizeof *stay);
    if (!stay || !process)
        return;
    if (!stay->gpu || stay->round + 1 < listing->round) {
        const struct tenancy tenancy = {process, time_s ? time_s - SLACK_S : TIME_OPEN, 0, false};
        struct gpu_use *use = gpu_use_of(telemetry->facts, gpu);
        VECTOR_PUSH(telemetry->arena, &use->tenancies, tenancy);
        if (telemetry->arena->failed)
            return;
        *stay = (struct stay){.gpu = gpu, .tenancy = gpu->use->tenancies.count - 1};
    }
    stay->round = listing->round;
    gpu->use->tenancies.items[stay->tenancy].until_s = time_s ? time_s + SLACK_S : TIME_OPEN;
}

static struct text find_uuid(const struct table *table)
{
    for (size_t i = 0; i < table->csv.fields.count; i++) {
        const struct text cell = text_trim(table->csv.fields.items[i]);
        if (text_starts(cell, "GPU-") && !text_has(cell, " "))
            return cell;
    }
    return TEXT("");
}

static void add_process(struct parse *parse, struct listing *listing, struct text uuid,
                        struct text name, uint32_t time_s)
{
    struct telemetry *telemetry = parse->facts->telemetry;
    struct node *node = telemetry_node(telemetry, parse->node_name, TEXT(""));
    struct device *gpu =
        node ? telemetry_gpu(telemetry, node, &(struct identity){.uuid = parse_intern(parse, uuid)},
                             (struct origin){0, parse->origin.source, parse->origin.line})
             : NULL;
    if (!gpu)
        return;
    if (time_s)
        count_rounds(listing, time_s);
    gpu->node->processes_listed = true;
    add_stay(telemetry, listing, gpu, name, time_s, parse->origin);
}

static bool fits_header(const struct table *table)
{
    int64_t pid;
    return text_starts(table_cell(table, UUID), "GPU-") &&
           (!table_has(table, PID) || number_parse_int(table_cell(table, PID), &pid));
}

static bool read_row(struct parse *parse, struct listing *listing, struct text line)
{
    struct table *table = &listing->table;
    if (!text_has(line, "GPU-") || !csv_split(&table->csv, line))
        return false;
    const struct text uuid = find_uuid(table);
    if (table_row_width(table) < table->width) {
        if (!listing->interrupted)
            context_warn(parse->context, parse->place, "the process's row is cut short; skipped");
        return !listing->interrupted;
    }
    struct buffer name = {.arena = &parse->context->arena};
    rejoin_name(table, &name);
    const struct text named = text_trim(buffer_text(&name));
    const bool fits = fits_header(table), is_garbled = !fits && uuid.size && !listing->interrupted;
    if (fits) {
        add_process(parse, listing, table_cell(table, UUID),
                    named.size ? named : table_cell(table, PID), table_time(table, TIME));
    } else if (is_garbled) {
        /* Something runs there, so the GPU must not pass for free. */
        context_warn(parse->context, parse->place, "the process's row does not fit its header");
        add_process(parse, listing, uuid, TEXT("(unnamed)"), listing->round_s);
    }
    buffer_release(&name);
    return fits || is_garbled;
}

static void end_output(struct parse *parse)
{
    const struct listing *listing = parse_find_state(parse, &compute_apps_parser);
    for (size_t i = 0; i < listing->stays.entries.count; i++) {
        const struct stay *stay = listing->stays.entries.items[i].value;
        if (stay && stay->gpu && stay->round == listing->round)
            stay->gpu->use->tenancies.items[stay->tenancy].current = true;
    }
    table_end(parse, &compute_apps_parser);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct listing *listing = parse_find_state(parse, &compute_apps_parser);
    if ((text_has(line->text, "_uuid") || text_has(line->text, "_UUID")) &&
        read_header(parse, line->raw))
        return true;
    const struct text asked =
        listing ? TEXT("") : table_header_of_command(parse, "--query-compute-apps=");
    if (asked.size && read_header(parse, asked))
        listing = parse_find_state(parse, &compute_apps_parser);
    if (!listing)
        return false;
    listing->interrupted = !read_row(parse, listing, line->raw);
    return !listing->interrupted;
}

const struct parser compute_apps_parser = {
    .openers = OPENERS(HOLDS("_uuid", "timestamp, gpu_uuid, pid, process_name")),
    .line = read_line,
    .end = end_output};
