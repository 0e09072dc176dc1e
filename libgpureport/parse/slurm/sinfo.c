/* sinfo's tables: which columns we use, and which forms lose too much to be read. */
#include "base/hostlist.h"
#include "parse/slurm/listing.h"

/* The width that -O gives a field with no ':' after it. */
#define PADDED_CELL 20

#define FORMAT                                                                                     \
    "NodeList:|,Partition:|,StateComplete:|,CPUsState:|,Memory:|,AllocMem:|,Gres:|,GresUsed:|,"    \
    "Reason:"
#define FORMAT_COLUMNS 9
#define REMEDY "use 'scontrol -d show node', or: sinfo -a -N -h -O '" FORMAT "'"
#define CUT_COLUMNS                                                                                \
    "sinfo cuts columns that have no delimiter, so names and counts may be truncated; " REMEDY

enum role {
    NODES = 1,
    HOSTS,
    PARTITION,
    FULL_STATE,
    BRIEF_STATE,
    CPU_STATES,
    CPUS,
    MEMORY,
    ALLOC_MEM,
    GRES,
    GRES_USED,
    REASON
};

static const struct listing_column columns[] = {
    {"NODELIST", "NodeList", 'N', NODES},
    {"HOSTNAMES", "NodeHost", 'n', HOSTS},
    {"PARTITION", "Partition", 'P', PARTITION},
    {"PARTITION", "PartitionName", 'R', PARTITION},
    {"STATECOMPLETE", "StateComplete", 0, FULL_STATE},
    {"STATE", "StateLong", 'T', BRIEF_STATE},
    {"STATE", "StateCompact", 't', BRIEF_STATE},
    {"CPUS(A/I/O/T)", "CPUsState", 'C', CPU_STATES},
    {"CPUS", "CPUs", 'c', CPUS},
    {"MEMORY", "Memory", 'm', MEMORY},
    {"ALLOCMEM", "AllocMem", 0, ALLOC_MEM},
    {"GRES", "Gres", 'G', GRES},
    {"GRES_USED", "GresUsed", 0, GRES_USED},
    {"REASON", "Reason", 'E', REASON},
};

static const char *const formats[] = {
    FORMAT,
    "NodeList,Partition,StateComplete,StateLong,CPUsState,Memory,AllocMem,Gres,GresUsed,Reason",
    NULL,
};

/* "8/0/24/32": allocated, idle, other and total. */
static bool parse_cpu_states(struct text text, struct reading *allocated, struct reading *total)
{
    struct reading parts[4] = {0};
    struct text part;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!text_next(&text, '/', &part) || !(parts[i] = field_amount(part)).known)
            return false;
    *allocated = parts[0];
    *total = parts[3];
    return !text_next(&text, '/', &part);
}

static bool is_cpu_states(struct text text)
{
    struct reading allocated, total;
    return text.size && is_digit(text.data[0]) && parse_cpu_states(text, &allocated, &total);
}

static bool is_state(struct text text)
{
    struct slurm_state state;
    return slurm_state_parse(text, &state);
}

/* A column's width can cut "gpu:nvidia_a100:8" to what would be read as one GPU. */
static bool is_whole_gres(struct text list, bool may_be_cut)
{
    struct gres entry;
    enum gres_result result = GRES_END;
    bool counted = true;
    if (text_ends(list, ","))
        return false;
    while ((result = gres_next(&list, &entry)) == GRES_FOUND)
        counted = entry.counted || list.size;
    return result == GRES_END && (counted || !may_be_cut);
}

/* A row of several nodes adds up their CPUs, and gives the allocated memory of just one. */
static bool add_nodes(struct parse *parse, struct text list, struct slurm_node_record *record,
                      struct reading cpus_each)
{
    struct arena scratch = {.parent = &parse->context->arena};
    string_vector names = {0};
    const char *fault = hostlist_expand(&scratch, list, &names);
    if (text_ends(list, ",") || (fault && !text_ends(list, "]")))
        context_fail_at(parse->context, -EBADMSG, parse->place, "%s", CUT_COLUMNS);
    else if (fault)
        slurm_lose(parse->facts, parse->place, "row", list, fault);
    if (names.count > 1) {
        record->cpus = cpus_each;
        record->allocated_cpus = record->allocated_mb = (struct reading){0};
    }
    for (size_t i = 0; i < names.count && !context_status(parse->context); i++)
        slurm_add_node(parse->facts, text_of(names.items[i]), record);
    arena_free(&scratch);
    return fault || names.count > 0;
}

static bool read_row(struct parse *parse, const struct text *cells, bool guessed)
{
    const struct reading cpus_each = field_amount(cells[CPUS]);
    struct slurm_node_record record = {
        .place = parse->place,
        .reason = cells[REASON],
        .partitions = cells[PARTITION],
        .cpus = cpus_each,
        .memory_mb = field_amount(cells[MEMORY]),
        .allocated_mb = field_amount(cells[ALLOC_MEM]),
        .gres = cells[GRES],
        .gres_used = cells[GRES_USED],
        .brief_state = !cells[FULL_STATE].data,
        .some_partitions = true,
    };
    const struct text nodes = cells[NODES].data ? cells[NODES] : cells[HOSTS];
    const struct text state = cells[record.brief_state ? BRIEF_STATE : FULL_STATE];
    if (nodes.size == 0 && text_is_nocase(state, "n/a"))
        return true; /* a partition with no nodes */
    /* The CPU states prove the row, whatever a later release may call its state. */
    const bool is_row =
        cells[CPU_STATES].data
            ? parse_cpu_states(cells[CPU_STATES], &record.allocated_cpus, &record.cpus)
            : is_state(state);
    if (!is_row || nodes.size == 0 ||
        (guessed && !(record.memory_mb.known && record.allocated_mb.known)) ||
        (guessed && !is_state(state) && is_state(record.partitions)))
        return false;
    field_node_state(parse, nodes, state, &record);
    if (record.state.base == SLURM_BASE_IDLE && record.allocated_cpus.value > 0)
        record.state.base = SLURM_BASE_MIXED; /* "completing" hides the base */
    if (!is_whole_gres(record.gres, !guessed) || !is_whole_gres(record.gres_used, !guessed)) {
        context_fail_at(parse->context, -EBADMSG, parse->place, "%s", CUT_COLUMNS);
        return true;
    }
    return add_nodes(parse, nodes, &record, cpus_each);
}

static bool looks_like_amount(struct text cell)
{
    return is_cpu_states(cell) || text_starts(cell, "gpu:") || text_starts(cell, "(null)");
}

static bool resembles(struct text line)
{
    bool has_amount = false, has_state = false;
    struct text cell;
    for (struct text rest = line; !has_amount && text_next(&rest, '|', &cell);)
        has_amount = looks_like_amount(text_trim(cell));
    size_t count = 0;
    for (struct text rest = line; has_amount && !has_state && text_next(&rest, '|', &cell); count++)
        has_state = is_state(text_trim(cell));
    return has_state || count >= FORMAT_COLUMNS;
}

const struct listing_kind sinfo_listing = {
    .program = "sinfo",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .formats = formats,
    .needs = {1U << NODES | 1U << HOSTS, 1U << FULL_STATE | 1U << BRIEF_STATE},
    .free_text = REASON,
    .refusal = "cannot tell which columns sinfo printed; leave out -h, or " REMEDY,
    .read_row = read_row,
    .resembles = resembles,
};

static struct text padded_cell(struct text line, size_t index)
{
    return text_trim_end(text_head(text_from(line, index * PADDED_CELL), PADDED_CELL));
}

/* Whether each of the first cells holds one word, at its start. */
static bool is_padded(struct text line, size_t cells)
{
    for (size_t i = 0; i < cells; i++) {
        const struct text cell = padded_cell(line, i);
        if (cell.size == 0 || text_find_byte(cell, ' ') != TEXT_NOT_FOUND ||
            text_find_byte(cell, '|') != TEXT_NOT_FOUND)
            return false;
    }
    return true;
}

bool sinfo_refuse_padded_header(struct parse *parse, struct text line)
{
    if (!is_padded(line, 2))
        return false;
    slurm_refuse(parse->facts, parse->place, CUT_COLUMNS);
    return true;
}

static bool refuse_padded_row(struct parse *parse, struct text line)
{
    bool has_amount = false, has_state = false;
    for (size_t i = 1; i * PADDED_CELL < line.size && i < LISTING_MAX_ROLES; i++) {
        const struct text cell = padded_cell(line, i);
        has_amount |= looks_like_amount(cell);
        has_state |= cell.size && cell.data[0] >= 'a' && is_state(cell);
    }
    if (has_amount && has_state)
        slurm_refuse(parse->facts, parse->place, CUT_COLUMNS);
    return has_amount && has_state;
}

static bool is_padded_row(struct text line)
{
    return line.size > (size_t)2 * PADDED_CELL && listing_starts_row(line) && is_padded(line, 3);
}

static bool read_padded_line(struct parse *parse, const struct line *line)
{
    return is_padded_row(line->text) && refuse_padded_row(parse, line->text);
}

const struct parser sinfo_padded_parser = {
    .openers = OPENERS(HOLDS("     ", "gpu01               idle                0/64/0/64"),
                       HOLDS("gpu:n", "research-gpu-ondemangpu:nvidia_a100-sxm4mixed")),
    .may_open = is_padded_row,
    .line = read_padded_line};
