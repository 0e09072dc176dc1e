/* Finds the headers and rows of `nvidia-smi --format=csv`, and of hl-smi, which imitates it. */

#include "parse/nvidia/query.h"
#include "facts/coverage.h"
#include "parse/nvidia/names.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"

#define SEPARATORS ";\t,"

/* The areas that the columns are about, beside the GPUs themselves. */
static area_set health_areas(const struct columns *columns)
{
    area_set areas = 0;

    for (size_t i = 0; i < columns->count; i++)
        areas |= (area_set)(1U << attributes[columns->items[i].attribute].area);
    return areas & (area_set) ~(1U << AREA_GPUS);
}

static void note_unread(struct parse *parse, const struct query *query, const char *reason,
                        const char *remedy, struct origin origin)
{
    const area_set areas = 1U << AREA_GPUS | (query ? health_areas(&query->columns) : 0);
    struct node *node = parse_node(parse);

    for (enum area area = 0; node && area < AREA_COUNT; area++)
        if (areas & 1U << area)
            node_note_unread(parse->facts, node,
                             (struct unread){area, reason, remedy, origin, false});
}

static bool skip_garbled_at(struct parse *parse, struct place place)
{
    const struct query *query = parse_find_state(parse, &nvidia_query_parser);

    if (!query || query->is_about_gpus)
        note_unread(parse, query, "an nvidia-smi row is cut or garbled", REMEDY_FOR_CUTS,
                    facts_origin(parse->facts, place, parse->origin.time_s));
    context_warn(parse->context, place,
                 "skipped a cut or garbled nvidia-smi row of %.*s, so a GPU may be missing",
                 TEXT_ARGS(parse->node_name));
    return true;
}

static bool skip_garbled(struct parse *parse)
{
    return skip_garbled_at(parse, parse->place);
}

/* A narrower query would have had a row for every GPU. */
static void judge_short_rows(struct parse *parse, struct query *query)
{
    if (query->short_rows && query->short_rows % query->rows)
        skip_garbled_at(parse, query->short_place);
    else if (query->short_rows && tool_is_listing(parse, &nvidia_query_parser))
        tool_begin_listing(parse, &nvidia_query_parser);
    query->short_rows = 0;
}

/* A header that was wrapped fits no row, and a row that was cut to a stump is none. */
static void judge_row_count(struct parse *parse, const struct query *query)
{
    /* A lone heading may be a line of nvidia-smi's list of its fields. */
    if (query->guessed || query->is_commands || !query->is_about_gpus ||
        (query->columns.count == 1 && !query->rows))
        return;
    if (!query->rows)
        note_unread(parse, query, "no row fits nvidia-smi's header", REMEDY_FOR_CUTS,
                    query->origin);
    else if (query->rows < query->known_gpus && health_areas(&query->columns))
        note_unread(parse, query, "nvidia-smi's query has no row for some GPUs", REMEDY_FOR_CUTS,
                    query->origin);
    else if (query->has_odd_heading)
        note_unread(parse, query, "a heading is not one of nvidia-smi's",
                    "Keep the header as nvidia-smi prints it.", query->origin);
}

static void end_query(struct parse *parse)
{
    struct query *query = parse_find_state(parse, &nvidia_query_parser);

    if (query) {
        judge_short_rows(parse, query);
        judge_row_count(parse, query);
    }
    parse_release(parse, &nvidia_query_parser);
    parse_drop_state(parse, &nvidia_query_parser);
}

/* NULL fails the context. */
static struct query *begin_query(struct parse *parse, const struct columns *columns, char separator)
{
    const size_t size = offsetof(struct columns, items) + columns->count * sizeof *columns->items;

    end_query(parse);
    struct query *query = tool_probing(parse) ? parse_state(parse, &nvidia_query_parser,
                                                            offsetof(struct query, columns) + size)
                                              : NULL;
    if (!query)
        return NULL;
    const struct probe *probe = tool_probing(parse)->open[VENDOR_NVIDIA];
    query->known_gpus = probe ? probe->listed.count : 0;
    query->origin = parse->origin;
    query->separator = separator;
    memcpy(&query->columns, columns, size);
    query_study_columns(query);
    tool_begin_listing(parse, &nvidia_query_parser);
    parse_node(parse)->probed |= query->is_about_gpus && !query->is_only_usage;
    /* Another parser might take a lone cell. */
    if (columns->count == 1)
        parse_hold(parse, &nvidia_query_parser);
    return query;
}

static bool take_row(struct parse *parse, struct query *query, const struct cells *row,
                     struct text line)
{
    table_keep_values(parse, &query->columns, row);
    parse->row_reader = query;
    judge_short_rows(parse, query);
    query->rows++;
    line = text_head(line, sizeof query->last_row);
    memmove(query->last_row, line.data, line.size);
    query->last_size = line.size;
    query->last_separator = parse->csv.separator;
    query_read_row(parse, query, row);
    return true;
}

static bool is_believable(struct parse *parse, enum certainty certainty)
{
    return certainty == CERTAIN || (certainty != CERTAINLY_NOT && tool_in_block(parse));
}

static bool is_last_row(const struct query *query, struct text line)
{
    return line.size < sizeof query->last_row &&
           text_equal(line, (struct text){query->last_row, query->last_size});
}

/* Like GPUs print the same row, whose cells are still there unless another line was split. */
static bool take_row_again(struct parse *parse, struct query *query, struct text line)
{
    struct cells row = {parse->csv.fields.items, query->columns.count, .values = parse->values};

    if (parse->row_reader != query) {
        if (!table_split(parse, line, query->last_separator, &row))
            return false;
        row.count = query->columns.count;
        table_read_values(parse, &query->columns, &row);
    }
    return take_row(parse, query, &row, line);
}

static bool starts_last_row(const struct query *query, struct text line)
{
    return line.size < query->last_size && memcmp(query->last_row, line.data, line.size) == 0;
}

/* The last row again, but ending in the middle of a cell. */
static bool is_cut_short(const struct query *query, struct text line)
{
    return starts_last_row(query, line) && query->last_row[line.size] != query->separator;
}

/* The same, but ending with a cell. It says nothing new either way, so it is only counted. */
static bool take_short_row(struct parse *parse, struct query *query, struct text line)
{
    if (!starts_last_row(query, line) || is_cut_short(query, line))
        return false;
    if (query->short_rows++ == 0)
        query->short_place = parse->place;
    return true;
}

/* Another query would start again from 0. */
static bool has_next_index(const struct query *query, const struct cells *row)
{
    return query->columns.items[0].attribute == ATTR_INDEX && query->last_index.known &&
           gpu_index_of(row->items[0]).value == query->last_index.value + 1;
}

/* A shorter last cell may just be a smaller number, unless the unit has gone too. */
static bool lacks_its_unit(const struct query *query, struct text line)
{
    return is_cut_short(query, line) && query->last_size < sizeof query->last_row &&
           !is_digit(query->last_row[query->last_size - 1]);
}

/* Placeholders hide what a column is, so only columns that both rows show can disagree. */
static bool same_guess(const struct columns *a, const struct columns *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].attribute != b->items[i].attribute && a->items[i].attribute &&
            b->items[i].attribute)
            return false;
    return true;
}

/* Whether it starts or ends as the last row did. */
static bool resembles_last_row(const struct query *query, struct text line)
{
    const size_t size = 6;
    const struct text last = {query->last_row, query->last_size};
    return last.size >= size && line.size >= size &&
           (text_equal(text_head(line, size), text_head(last, size)) ||
            text_equal(text_from(line, line.size - size), text_from(last, last.size - size)));
}

/* Whether a line that looks like one of the query's rows is a damaged one, not another query's. */
static bool is_damaged(const struct query *query, const struct cells *row, struct text line,
                       enum certainty certainty, bool continues)
{
    if (!query->guessed && row->count == query->columns.count && row->count > 2 &&
        row->misfits == 1)
        return true;
    if (row->count < query->columns.count && has_next_index(query, row))
        return true;
    if (!resembles_last_row(query, line))
        return false;
    if (certainty == CERTAINLY_NOT ||
        (!query->guessed && columns_have(&query->columns, COLUMN_AS(NONE, TIME))))
        return true;
    /* A last column of readings may well have fewer digits in the next row. */
    if (continues)
        return column_is_kept(query->columns.items[row->count - 1]) && is_cut_short(query, line);
    return certainty == DOUBTFUL || is_cut_short(query, line);
}

/* A size that is too small to be taken for one shows that the others are no totals. */
static void update_guess(struct query *query, const struct columns *guess)
{
    const bool has_size =
        columns_have(guess, COLUMN(VRAM)) || columns_have(guess, COLUMN_AS(VRAM, FALLBACK));

    for (size_t i = 0; i < guess->count; i++) {
        struct column *column = &query->columns.items[i];
        *column = column->attribute == ATTR_VRAM && !has_size ? COLUMN_AS(VRAM, FALLBACK)
                                                              : guess->items[i];
    }
    query_study_columns(query);
}

static bool read_unheaded(struct parse *parse, struct query *query, struct cells *row,
                          struct text line, char separator)
{
    struct columns columns;
    const enum certainty certainty = nvidia_guess_columns(row, &columns);
    const bool continues = query && query->guessed && same_guess(&query->columns, &columns);

    if (query && is_damaged(query, row, line, certainty, continues))
        return skip_garbled(parse);
    if (continues ? certainty == CERTAINLY_NOT : !is_believable(parse, certainty))
        return nvidia_has_brand(line) && tool_in_block(parse) && skip_garbled(parse);
    if (continues) {
        update_guess(query, &columns);
    } else if ((query = begin_query(parse, &columns, separator))) {
        query->guessed = true;
        query->counts_from_zero = text_is(query_value(query, row, COLUMN(INDEX)), "0");
    }
    if (query)
        table_read_values(parse, &query->columns, row);
    return !query || take_row(parse, query, row, line);
}

static bool is_header(struct parse *parse, const struct cells *row, struct text line,
                      char separator, struct columns *columns)
{
    const enum certainty certainty = nvidia_recall_header(parse, row, line, separator, columns);

    /* "index, name, uuid" is nvidia-smi's by its spaces. */
    return is_believable(parse, certainty) ||
           (certainty == PLAUSIBLE && (separator != ',' || text_has(line, ", ")) &&
            !columns_have(columns, COLUMN(NONE)) && !columns_have(columns, COLUMN_AS(NONE, HOST)) &&
            columns_have(columns, COLUMN(NAME)));
}

static bool read_cells(struct parse *parse, struct query *query, struct text line, char separator)
{
    struct columns columns, asked;
    struct cells row;
    const bool is_asked = !query && nvidia_read_command(parse, &asked);

    if (!table_split(parse, line, separator, &row))
        return false;
    if (query && take_short_row(parse, query, line))
        return true;
    if (query && row.count == 1 && is_cut_short(query, line) &&
        line.data[line.size - 1] == separator)
        return skip_garbled(parse);
    if (is_header(parse, &row, line, separator, &columns)) {
        begin_query(parse, &columns, separator);
        return true;
    }
    if (nvidia_is_retyped_header(&row, &columns)) {
        if ((query = begin_query(parse, &columns, separator)))
            query->has_odd_heading = true;
        return true;
    }
    if (is_asked && (query = begin_query(parse, &asked, separator)))
        query->is_commands = true;
    if (query && !query->guessed) {
        /* A chassis with no serial number leaves its cell empty. */
        if (row.count + 1 == query->columns.count && line.data[line.size - 1] == separator &&
            !column_is_kept(query->columns.items[row.count]))
            row.count++;
        /* A process's name may hold commas. */
        if (!query->is_about_gpus && row.count >= query->columns.count)
            return true;
        if (row.count == query->columns.count) {
            table_read_values(parse, &query->columns, &row);
            if (!row.misfits && !lacks_its_unit(query, line))
                return take_row(parse, query, &row, line);
        }
    }
    return row.count > 1 && read_unheaded(parse, query, &row, line, separator);
}

/* A header promises a row, but after that a word or two may be the script's own "Done". */
static bool may_be_unknown_name(const struct query *query, struct text line)
{
    bool has_digit = false, has_small_letter = false;

    if (line.data[0] > 'Z' || text_find(line, " ") < text_find_last(line, ' ') ||
        text_has(line, "INFO"))
        return false;
    for (size_t i = 0; i < line.size; i++) {
        has_digit |= is_digit(line.data[i]);
        has_small_letter |= line.data[i] >= 'a' && line.data[i] <= 'z';
    }
    return !query->rows || is_last_row(query, line) || text_is(line, "Graphics Device") ||
           (has_digit && !has_small_letter);
}

/* One column has no shape to go by, so its rows end at the first line that is not plainly one. */
static bool is_lone_cell(const struct query *query, struct text line)
{
    const struct column column = query->columns.items[0];

    if (line.size == 0 || text_find_byte(line, ',') != TEXT_NOT_FOUND)
        return false;
    if (placeholder_of(line) != PLACEHOLDER_NONE)
        return true;
    if (column.attribute == ATTR_NAME)
        return nvidia_is_name(line) || (!query->guessed && may_be_unknown_name(query, line));
    if (column.attribute == ATTR_RECOVERY_ACTION)
        return text_is(line, "None") || text_is(line, "Reset") || text_is(line, "Reboot") ||
               text_starts(line, "Drain ");
    return (is_digit(line.data[0]) && !pci_slot_of(text_head(line, 7))) || nvidia_is_uuid(line) ||
           text_is(line, "Yes") || text_is(line, "No") || text_ends(line, "Active") ||
           text_ends(line, "abled");
}

static bool take_lone_cell(struct parse *parse, struct query *query, struct text line)
{
    const struct column column = query->columns.items[0];
    struct value value;

    if (!is_lone_cell(query, line))
        return false;
    value_read(column, line, &value);
    if (!value_fits(column, line, &value))
        return false;
    value_intern(parse->context, column, line, &value);
    return take_row(parse, query, &(struct cells){&line, 1, .values = &value}, line);
}

/* The header of a query of one field, the first row of a query of names alone, or a row's stump. */
static bool read_one_cell(struct parse *parse, struct query *query, struct text line)
{
    if (query && starts_last_row(query, line))
        return take_short_row(parse, query, line) || skip_garbled(parse);
    if (line.data[0] >= 'a')
        return column_is_kept(nvidia_column(line)) && read_cells(parse, query, line, ',');
    if (!nvidia_is_name(line) || !(nvidia_is_card(line) || tool_in_block(parse) ||
                                   text_has(parse_command(parse), "--query-gpu")))
        return false;
    if ((query = begin_query(parse, &(struct columns){1, {COLUMN(NAME)}}, ',')))
        query->guessed = true;
    return !query || take_lone_cell(parse, query, line);
}

static bool starts_as_a_row(struct text line)
{
    return line.size && (is_letter(line.data[0]) || is_digit(line.data[0]) || line.data[0] == '[' ||
                         line.data[0] == '"');
}

/* Where its first cell ends. TEXT_NOT_FOUND if it has only one, or that holds "key: value". */
static size_t find_first_separator(struct text line, char separator)
{
    const size_t end = text_find_byte(line, separator);
    const struct text first = text_head(line, end);

    return end == TEXT_NOT_FOUND || text_starts(text_from(first, text_find_byte(first, ':')), ": ")
               ? TEXT_NOT_FOUND
               : end;
}

static bool may_open(struct text line)
{
    bool may_be_row = !text_has(line, ","); /* of one cell */

    for (const char *separator = SEPARATORS; *separator && !may_be_row; separator++)
        may_be_row = find_first_separator(line, *separator) != TEXT_NOT_FOUND;
    return may_be_row && starts_as_a_row(line);
}

/* Rows have a space after each comma, unless a script or a spreadsheet took it out. */
static bool is_worth_splitting(struct parse *parse, const struct query *query, struct text line,
                               char separator)
{
    const size_t end = find_first_separator(line, separator);

    if (end == TEXT_NOT_FOUND)
        return false;
    return query || separator != ',' || text_starts(text_from(line, end), ", ") ||
           text_has(line, "memory.") || text_has(line, "utilization.") || text_has(line, "MiB") ||
           tool_in_block(parse);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    const struct text text = line->text;
    struct query *query = parse_find_state(parse, &nvidia_query_parser);

    if (query && query->columns.count == 1 && (line->is_stderr || text_starts(text, "Unable to ")))
        return false;
    /* A marker or another tool ends a query. */
    const bool is_open = query && tool_is_listing(parse, &nvidia_query_parser);
    if (is_open && query->columns.count == 1 && take_lone_cell(parse, query, text))
        return true;
    if (query && (!is_open || query->columns.count == 1)) {
        end_query(parse);
        query = NULL;
    }
    if (!starts_as_a_row(text))
        return false;

    if (query && is_last_row(query, text))
        return take_row_again(parse, query, text);
    for (const char *separator = SEPARATORS; line->has_opener && *separator; separator++) {
        if (is_worth_splitting(parse, query, text, *separator) &&
            read_cells(parse, query, text, *separator))
            return true;
        query = parse_find_state(parse, &nvidia_query_parser);
    }
    return text_find_byte(text, ',') == TEXT_NOT_FOUND && read_one_cell(parse, query, text);
}

#define ROW "0, NVIDIA A40, 46068 MiB, 550.54.15"
#define BRAND_OPENER(brand, model) STARTS(brand, brand model, .telling = true)

const struct parser nvidia_query_parser = {
    .openers = OPENERS(
        HOLDS(",", ROW), HOLDS(";", "name;memory.total"), HOLDS("\t", "name\tmemory.total"),
        HOLDS(" MiB, ", ROW, .telling = true), HOLDS(", NVIDIA ", ROW, .telling = true),
        HOLDS(", Tesla ", "0, Tesla T4", .telling = true),
        HOLDS("memory.total", "name, memory.total [MiB]", .telling = true),
        HOLDS("driver_version", "name, driver_version", .telling = true),
        STARTS("ecc.errors.", "ecc.errors.uncorrected.volatile.dram"), NVIDIA_BRANDS(BRAND_OPENER)),
    .headings = nvidia_fields,
    .may_open = may_open,
    .line = read_line,
    .end = end_query,
};
