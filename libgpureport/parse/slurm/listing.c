/* Works out the columns of a table from sinfo or squeue, and cuts its rows into cells. */
#include "parse/slurm/listing.h"

#define MAX_COLUMNS 64

struct layout {
    const struct listing_kind *kind;
    char separator; /* ' ' for any run of blanks */
    bool guessed;   /* from the shape of a row, so rows must fit it exactly */
    size_t count;
    uint8_t roles[MAX_COLUMNS];
    uint64_t last_start; /* start_of() the last row that was read */
};

/* squeue's comes first, as its header can have all that sinfo's needs. */
static const struct listing_kind *const kinds[] = {&squeue_listing, &sinfo_listing};

/* squeue's "(Nodes required for job are DOWN)" is one word. */
static bool next_word(struct text *rest, struct text *word)
{
    if (!text_next_word(rest, word))
        return false;
    if (text_starts(*word, "(") && !text_ends(*word, ")") && text_ends(*rest, ")")) {
        word->size += rest->size;
        *rest = text_from(*rest, rest->size);
    }
    return true;
}

static bool next_cell(struct text *rest, char separator, struct text *cell)
{
    if (separator == ' ')
        return next_word(rest, cell);
    if (!text_next(rest, separator, cell))
        return false;
    *cell = text_trim(*cell);
    return true;
}

static size_t count_cells(struct text line, char separator)
{
    size_t count = 0;
    for (struct text cell; next_cell(&line, separator, &cell);)
        count++;
    return count;
}

/* `spelling` picks which of a column's names to compare. */
enum spelling { BY_HEADER, BY_FIELD, BY_LETTER };

static bool is_spelled(const struct listing_column *column, enum spelling spelling,
                       struct text name)
{
    if (spelling == BY_LETTER)
        return name.size && column->letter && name.data[0] == column->letter;
    if (spelling == BY_FIELD)
        return column->field && text_is_nocase(name, column->field);
    return text_is(name, column->header);
}

static bool has_role(const struct layout *layout, uint32_t roles)
{
    for (size_t i = 0; i < layout->count; i++)
        if ((roles >> layout->roles[i]) & 1)
            return true;
    return false;
}

/* A header that stands twice, as STATE can, is the next column with that header. */
static void add_column(struct layout *layout, enum spelling spelling, struct text name)
{
    const struct listing_kind *kind = layout->kind;
    uint8_t role = 0;
    for (size_t i = 0; i < kind->column_count && role == 0; i++)
        if (is_spelled(&kind->columns[i], spelling, name) &&
            !has_role(layout, UINT32_C(1) << kind->columns[i].role))
            role = kind->columns[i].role;
    if (layout->count < MAX_COLUMNS)
        layout->roles[layout->count++] = role;
}

static bool is_usable(const struct layout *layout)
{
    return has_role(layout, layout->kind->needs[0]) && has_role(layout, layout->kind->needs[1]);
}

static char separator_of(struct text text, char otherwise)
{
    for (const char *separator = "|;\t"; *separator; separator++)
        if (text_find_byte(text, *separator) != TEXT_NOT_FOUND)
            return *separator;
    return otherwise;
}

/* "NodeList:|,Partition:|,Reason:" */
static void add_fields(struct layout *layout, struct text format)
{
    layout->separator = separator_of(format, '|');
    for (struct text field; text_next(&format, ',', &field);)
        add_column(layout, BY_FIELD, text_head(field, text_find_byte(field, ':')));
}

/* "%i|%.10T|%j" */
static void add_letters(struct layout *layout, struct text format)
{
    layout->separator = separator_of(format, ' ');
    for (struct text cell; next_cell(&format, layout->separator, &cell);) {
        cell = text_from(cell, text_find_byte(cell, '%'));
        if (text_has(text_from(cell, 1), "%"))
            cell.size = 0; /* two values in one cell are neither */
        while (cell.size && !is_letter(cell.data[0]))
            cell = text_from(cell, 1);
        add_column(layout, BY_LETTER, cell);
    }
}

/* Takes a word off a shell command, without any quotes around it or its value. */
static struct text take_argument(struct text *rest)
{
    *rest = text_trim_start(*rest);
    if (text_starts(*rest, "'") || text_starts(*rest, "\"")) {
        const struct text inside = text_from(*rest, 1);
        return text_head(inside, text_find_byte(inside, rest->data[0]));
    }
    return text_head(*rest, text_find_byte(*rest, ' '));
}

static bool layout_from_command(struct layout *layout, struct text command)
{
    struct text rest = text_from(command, text_find(command, layout->kind->program));
    for (struct text word; text_next_word(&rest, &word);) {
        struct text value = text_from(command, (size_t)(word.data - command.data));
        const bool fields = text_skip(&value, "--Format") || text_skip(&value, "-O");
        bool letters = !fields && (text_skip(&value, "--format") || text_skip(&value, "-o"));
        const bool bundled = text_starts(word, "-") && !text_starts(word, "--") && !fields &&
                             !letters && (text_ends(word, "o") || text_ends(word, "O"));
        if (bundled) { /* -Nho */
            letters = text_ends(word, "o");
            value = rest;
        } else if (!fields && !letters) {
            continue;
        }
        text_skip(&value, "=");
        if (letters)
            add_letters(layout, take_argument(&value));
        else
            add_fields(layout, take_argument(&value));
        break;
    }
    return is_usable(layout);
}

static bool layout_from_header(struct layout *layout, struct text line)
{
    layout->separator = separator_of(line, ' ');
    for (struct text name;
         layout->count < MAX_COLUMNS && next_cell(&line, layout->separator, &name);)
        add_column(layout, BY_HEADER, name);
    return is_usable(layout);
}

/* Cells past the layout's count belong to the free text, wherever its column is. */
static bool read_row(struct parse *parse, const struct layout *layout, struct text line)
{
    const struct listing_kind *kind = layout->kind;
    size_t count = count_cells(line, layout->separator);
    if (count > layout->count && line.data[line.size - 1] == layout->separator) {
        line.size--; /* the format ends in a separator too */
        count--;
    }
    size_t surplus = count > layout->count ? count - layout->count : 0;
    struct text cells[LISTING_MAX_ROLES] = {0}, cell;
    for (size_t i = 0; i < layout->count && next_cell(&line, layout->separator, &cell); i++) {
        struct text last = cell;
        while (layout->roles[i] == kind->free_text && surplus &&
               next_cell(&line, layout->separator, &last))
            surplus--;
        cell.size = (size_t)(last.data - cell.data) + last.size;
        cells[layout->roles[i]] = cell.data ? cell : TEXT("");
    }
    return count >= layout->count && surplus == 0 && kind->read_row(parse, cells, layout->guessed);
}

static void close_listing(struct parse *parse)
{
    parse_release(parse, &slurm_header_parser);
    parse_drop_state(parse, &slurm_header_parser);
}

static void open_listing(struct parse *parse, const struct layout *layout)
{
    struct layout *state = parse_state(parse, &slurm_header_parser, sizeof *state);
    if (!state)
        return;
    *state = *layout;
    parse_hold(parse, &slurm_header_parser);
}

static bool read_header(struct parse *parse, struct text line)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct layout layout = {.kind = kinds[i]};
        if (!layout_from_header(&layout, line))
            continue;
        if (kinds[i] == &sinfo_listing && layout.separator == ' ' &&
            sinfo_refuse_padded_header(parse, line)) {
            close_listing(parse);
            return true;
        }
        struct slurm *slurm = slurm_facts(parse->facts);
        if (slurm && kinds[i] == &squeue_listing)
            slurm->jobs_listed = true;
        open_listing(parse, &layout);
        return true;
    }
    return false;
}

/* What rows that follow one another usually share: their first cell, but for its digits. */
static uint64_t start_of(struct text line, char separator)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < line.size && line.data[i] != separator; i++)
        hash = is_digit(line.data[i]) ? hash : hash * 131 + (unsigned char)line.data[i];
    return hash;
}

static bool try_layout(struct parse *parse, const struct layout *layout, struct text line)
{
    if (!read_row(parse, layout, line))
        return false;
    struct layout opened = *layout;
    opened.last_start = start_of(line, layout->separator);
    open_listing(parse, &opened);
    return true;
}

static bool read_guessed_row(struct parse *parse, struct text line)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i]->resembles(line))
            continue;
        for (const char *const *format = kinds[i]->formats; *format; format++) {
            struct layout layout = {.kind = kinds[i], .guessed = true};
            add_fields(&layout, text_of(*format));
            if (try_layout(parse, &layout, line))
                return true;
        }
        if (!parse_find_state(parse, &slurm_header_parser) && kinds[i]->refusal)
            slurm_refuse(parse->facts, parse->place, kinds[i]->refusal);
    }
    return false;
}

static bool read_first_row(struct parse *parse, struct text line)
{
    const struct text command = parse_command(parse);
    bool described = false;
    for (size_t i = 0; command.size && i < COUNT_OF(kinds); i++) {
        struct layout layout = {.kind = kinds[i]};
        if (!layout_from_command(&layout, command))
            continue;
        if (try_layout(parse, &layout, line))
            return true;
        described = true;
    }
    return !described && text_find_byte(line, '|') != TEXT_NOT_FOUND &&
           read_guessed_row(parse, line);
}

static bool may_be_header(struct text line)
{
    return line.size > 2 && line.data[1] >= 'A' && line.data[1] <= 'Z' &&
           (text_has(line, "NODELIST") || text_has(line, "HOSTNAMES"));
}

/* Holds the node from a listing's header or first row to the first line that is not part of it. */
static bool read_listing_line(struct parse *parse, const struct line *line)
{
    if (may_be_header(line->text) && read_header(parse, line->text))
        return true;
    struct layout *layout = parse_find_state(parse, &slurm_header_parser);
    if (!layout || line->text.size == 0 || line->is_stderr)
        return false;
    const uint64_t start = start_of(line->text, layout->separator);
    if (read_row(parse, layout, line->text)) {
        layout->last_start = start;
        return true;
    }
    if (read_first_row(parse, line->text))
        return true;
    const size_t count = count_cells(line->text, layout->separator);
    const bool is_cut = count > 1 && count < layout->count && start == layout->last_start;
    if (layout->kind->resembles(line->text) ||
        (layout->separator != ' ' && (is_cut || count == layout->count) &&
         line->text.data[0] != '|')) {
        struct text first = {0}, rest = line->text;
        next_cell(&rest, layout->separator, &first);
        slurm_lose(parse->facts, parse->place, "row", first, "it does not fit the rows before it");
        return true;
    }
    /* Between blanks an empty cell leaves no trace, as in a partition with no nodes. */
    if (count + 1 < layout->count)
        close_listing(parse);
    return false;
}

static bool read_headless_line(struct parse *parse, const struct line *line)
{
    return listing_starts_row(line->text) && read_first_row(parse, line->text);
}

const struct parser slurm_header_parser = {
    .openers = OPENERS(HOLDS("NODELIST", "NODELIST STATE CPUS(A/I/O/T)"),
                       HOLDS("HOSTNAMES", "HOSTNAMES|STATE|GRES")),
    .line = read_listing_line,
    .end = close_listing,
};

const struct parser slurm_row_parser = {
    .openers = OPENERS(HOLDS("|", "gpu01|idle|0/64/0/64|gpu:a40:4")),
    .may_open = listing_starts_row,
    .line = read_headless_line,
};
