/* Finds the headers and rows of `nvidia-smi --format=csv`, and of hl-smi, which imitates it. */
#include "parse/gpu/nvidia_csv.h"

#include "parse/gpu/nvidia_names.h"
#include "parse/gpu/nvidia_query.h"
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

static bool is_believable(struct parse *parse, enum certainty certainty)
{
    return certainty == CERTAIN || (certainty != CERTAINLY_NOT && probe_in_block(parse));
}

static bool starts_last_row(const struct query *query, struct text line)
{
    return line.size < query->last_size && memcmp(query->last_row, line.data, line.size) == 0;
}

/* The last row again, but ending in the middle of a cell. */
static bool is_cut_short(const struct query *query, struct text line)
{
    return starts_last_row(query, line) && query->last_row[line.size] != ',';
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
static bool has_next_index(const struct query *query, const struct nvidia_row *row)
{
    return query->columns.fields[0] == FIELD_INDEX && query->last_index.known &&
           gpu_index_of(row->cells[0]).value == query->last_index.value + 1;
}

/* A shorter last cell may just be a smaller number, unless the unit has gone too. */
static bool lacks_its_unit(const struct query *query, struct text line)
{
    return is_cut_short(query, line) && query->last_size < sizeof query->last_row &&
           !is_digit(query->last_row[query->last_size - 1]);
}

/* Placeholders hide what a column is, so only columns that both rows show can disagree. */
static bool same_guess(const struct nvidia_columns *a, const struct nvidia_columns *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->fields[i] != b->fields[i] && a->fields[i] && b->fields[i])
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
static bool is_damaged(const struct query *query, const struct nvidia_row *row, struct text line,
                       enum certainty certainty, bool continues)
{
    if (!query->guessed && nvidia_row_nearly_fits(row, &query->columns))
        return true;
    if (row->count < query->columns.count && has_next_index(query, row))
        return true;
    if (!resembles_last_row(query, line))
        return false;
    if (certainty == CERTAINLY_NOT ||
        (!query->guessed && nvidia_has_column(&query->columns, FIELD_TIMESTAMP)))
        return true;
    /* A last column of readings may well have fewer digits in the next row. */
    if (continues)
        return query->columns.fields[row->count - 1] != FIELD_OTHER && is_cut_short(query, line);
    return certainty == DOUBTFUL || is_cut_short(query, line);
}

static bool read_unheaded(struct parse *parse, struct query *query, const struct nvidia_row *row,
                          struct text line)
{
    struct nvidia_columns columns;
    const enum certainty certainty = nvidia_guess_columns(row, &columns);
    const bool continues = query && query->guessed && same_guess(&query->columns, &columns);
    if (query && is_damaged(query, row, line, certainty, continues))
        return query_skip_garbled(parse);
    if (continues ? certainty == CERTAINLY_NOT : !is_believable(parse, certainty))
        return nvidia_has_brand(line) && probe_in_block(parse) && query_skip_garbled(parse);

    if (continues) {
        /* A size that is too small to be taken for one shows that the others are no totals. */
        const size_t size = nvidia_column_of(&query->columns, FIELD_MEMORY_TOTAL);
        if (size != TEXT_NOT_FOUND && !nvidia_has_column(&columns, FIELD_MEMORY_TOTAL))
            columns.fields[size] = FIELD_MEMORY_TOTAL;
        query->columns.size_is_guessed = columns.size_is_guessed;
        memcpy(query->columns.fields, columns.fields, columns.count);
    } else if ((query = query_begin(parse, &columns))) {
        query->guessed = true;
        query->counts_from_zero = text_is(query_value(query, row, FIELD_INDEX), "0");
    }
    return !query || query_read_row(parse, query, row, line);
}

bool nvidia_csv_read(struct parse *parse, struct text line)
{
    struct nvidia_row row;
    struct nvidia_columns columns;
    struct query *query = query_find_open(parse);
    const bool repeats = query &&
                         text_equal(line, (struct text){query->last_row, query->last_size}) &&
                         line.size < sizeof query->last_row;
    if (repeats && query->has_model && !query->short_rows)
        return query_repeat_row(parse, query, line);
    if (!nvidia_split_row(line, &row))
        return false;
    if (repeats && row.count == query->columns.count)
        return query_read_row(parse, query, &row, line);
    if (query && take_short_row(parse, query, line))
        return true;
    if (query && row.count == 1 && is_cut_short(query, line) && text_ends(line, ","))
        return query_skip_garbled(parse);

    const enum certainty header = nvidia_read_header(&row, &columns);
    /* "index, name, uuid" is nvidia-smi's by its spaces. */
    if (is_believable(parse, header) ||
        (header == PLAUSIBLE && text_has(line, ", ") && nvidia_has_column(&columns, FIELD_NAME) &&
         !nvidia_has_column(&columns, FIELD_OTHER))) {
        query_begin(parse, &columns);
        return true;
    }

    if (!query && nvidia_read_command(parse_command(parse), &columns))
        query = query_begin(parse, &columns);
    if (query && !query->guessed) {
        /* A process's name may hold commas. */
        if (!nvidia_is_about_gpus(&query->columns) && row.count >= query->columns.count)
            return true;
        if (nvidia_row_fits(&row, &query->columns) && !lacks_its_unit(query, line))
            return query_read_row(parse, query, &row, line);
    }
    return row.count > 1 && read_unheaded(parse, query, &row, line);
}

/* One column has no shape to go by, so its rows end at the first line that is not plainly one. */
static bool is_lone_cell(const struct query *query, struct text line)
{
    if (line.size == 0 || text_find_byte(line, ',') != TEXT_NOT_FOUND)
        return false;
    if (placeholder_of(line) != PLACEHOLDER_NONE)
        return true;
    switch (query->columns.fields[0]) {
    case FIELD_NAME:
        return nvidia_is_name(line) ||
               (!query->guessed && line.data[0] <= 'Z' &&
                text_find(line, " ") >= text_find_last(line, ' ') && !text_has(line, "INFO"));
    case FIELD_REMAP_PENDING:
    case FIELD_REMAP_FAILED:
    case FIELD_RETIREMENT_PENDING:
    case FIELD_RESET_REQUIRED:
        return text_is(line, "Yes") || text_is(line, "No") || gpu_index_of(line).known;
    case FIELD_RECOVERY_ACTION:
        return text_is(line, "None") || text_is(line, "Reset") || text_is(line, "Reboot") ||
               text_starts(line, "Drain ");
    default:
        return (is_digit(line.data[0]) && !pci_slot_of(text_head(line, 7))) ||
               nvidia_is_uuid(line) || text_ends(line, "Active") || text_ends(line, "abled");
    }
}

/* Rows have a space after each comma, unless a script or a spreadsheet took it out. */
static bool is_worth_splitting(struct parse *parse, struct text line)
{
    const size_t comma = text_find_byte(line, ',');
    if (comma == TEXT_NOT_FOUND)
        return false;
    const struct text first = text_head(line, comma);
    if (text_starts(text_from(first, text_find_byte(first, ':')), ": "))
        return false;
    return text_starts(text_from(line, comma), ", ") || text_has(line, "memory.") ||
           text_has(line, "MiB") || probe_in_block(parse) || query_find_open(parse);
}

static bool csv_line(struct parse *parse, const struct line *line)
{
    const struct query *query = parse_find_state(parse, &nvidia_csv_parser);
    if (query && query->columns.count == 1) {
        struct query *open = query_find_open(parse);
        struct nvidia_row row;
        if (open && is_lone_cell(open, line->text) && nvidia_split_row(line->text, &row) &&
            nvidia_row_fits(&row, &open->columns))
            return query_read_row(parse, open, &row, line->text);
        if (line->is_stderr || text_starts(line->text, "Unable to "))
            return false;
        query_end(parse);
    }
    if (!is_worth_splitting(parse, line->text))
        return false;
    const bool has_no_break_space = text_find_byte(line->text, '\xC2') != TEXT_NOT_FOUND;
    return has_no_break_space ? nvidia_read_sheet_row(parse, line, ',')
                              : nvidia_csv_read(parse, line->text);
}

const struct parser nvidia_csv_parser = {
    .first_bytes = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz[\"",
    .needs = MARK_COMMA,
    .line = csv_line,
    .end = query_end,
};

/* The header of a query of one field, or the first row of a query of names alone. */
static bool lone_column_line(struct parse *parse, const struct line *line)
{
    const struct text text = line->text;
    if (text.data[0] <= 'Z') {
        static const struct nvidia_columns names = {.count = 1, .fields = {FIELD_NAME}};
        struct query *open = query_find_open(parse);
        if (open && starts_last_row(open, text))
            return take_short_row(parse, open, text) || query_skip_garbled(parse);
        if (!nvidia_is_name(text) || !(nvidia_is_card(text) || probe_in_block(parse) ||
                                       text_has(parse_command(parse), "--query-gpu")))
            return false;
        struct query *query = query_begin(parse, &names);
        if (query)
            query->guessed = true;
        return !query || csv_line(parse, line);
    }
    /* No heading has a space, except before its unit. */
    const size_t space = text_find_byte(text, ' ');
    return (space == TEXT_NOT_FOUND || text_starts(text_from(text, space), " [")) &&
           text_find_byte(text, ',') == TEXT_NOT_FOUND && nvidia_field(text) != FIELD_OTHER &&
           nvidia_csv_read(parse, text);
}

const struct parser nvidia_lone_column_parser = {
    .first_bytes = "AGHNQRTcdegmnprtu",
    .line = lone_column_line,
};
