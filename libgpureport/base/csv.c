/* Splits CSV records, and reads the names and numbers in them. */
#include "base/csv.h"

#include "base/limits.h"
#include "base/scan.h"

#define NULL_FIELD TEXT_NOT_FOUND

static bool add_field(struct csv *csv, size_t start, size_t size)
{
    csv->starts.count = csv->fields.count;
    if (!VECTOR_HAS_ROOM(csv->bytes.arena, &csv->fields) ||
        !VECTOR_HAS_ROOM(csv->bytes.arena, &csv->starts))
        return false;
    csv->starts.items[csv->fields.count] = start;
    csv->fields.items[csv->fields.count++].size = size;
    return true;
}

/* Reads on in a quoted field, undoubling quotes in place. Returns whether it closed. */
static bool read_quoted(struct csv *csv)
{
    char *const bytes = csv->bytes.data;
    const size_t end = csv->bytes.size;
    size_t from = csv->read_at;
    size_t to = csv->write_at;
    bool closed = false;

    while (!closed && from < end) {
        const char *quote = memchr(bytes + from, '"', end - from);
        const size_t stop = quote ? (size_t)(quote - bytes) : end;
        if (to != from)
            memmove(bytes + to, bytes + from, stop - from);
        to += stop - from;
        from = quote ? stop + 1 : end;
        if (quote && from < end && bytes[from] == '"')
            bytes[to++] = bytes[from++];
        else
            closed = quote != NULL;
    }
    csv->read_at = from;
    csv->write_at = to;
    return closed;
}

static size_t skip_spaces(const struct csv *csv, size_t at)
{
    while (at < csv->bytes.size && csv->bytes.data[at] == ' ')
        at++;
    return at;
}

/* Adds a plain field whole, or only the start of a quoted one. */
static bool open_field(struct csv *csv)
{
    const size_t start = csv->read_at;
    const size_t first = skip_spaces(csv, start);
    if (first < csv->bytes.size && csv->bytes.data[first] == '"') {
        csv->in_quotes = true;
        csv->read_at = csv->write_at = first + 1;
        return add_field(csv, first + 1, 0);
    }
    const struct text rest = text_from(buffer_text(&csv->bytes), start);
    const size_t size = text_head(rest, text_find_byte(rest, csv->separator)).size;
    csv->read_at += size;
    return add_field(csv, size ? start : NULL_FIELD, size);
}

static enum csv_result read_fields(struct csv *csv)
{
    for (;; csv->read_at++) {
        if (!csv->in_quotes && !open_field(csv))
            return CSV_NO_MEMORY;
        if (csv->in_quotes) {
            if (!read_quoted(csv))
                return CSV_MORE;
            const size_t last = csv->fields.count - 1;
            csv->fields.items[last].size = csv->write_at - csv->starts.items[last];
            csv->in_quotes = false;
            csv->read_at = skip_spaces(csv, csv->read_at);
        }
        if (csv->read_at == csv->bytes.size)
            return CSV_RECORD;
        if (csv->bytes.data[csv->read_at] != csv->separator)
            return CSV_GARBLED;
        if (csv->fields.count == CSV_MAX_FIELDS)
            return CSV_TOO_LONG;
    }
}

/* With no quote in it, a record is what stands between its separators. */
static enum csv_result split_plain(struct csv *csv, struct text line)
{
    if (!buffer_add_padded(&csv->bytes, line))
        return CSV_NO_MEMORY;
    buffer_add_byte(&csv->bytes, csv->separator);

    const char *start = csv->bytes.data, *const last = start + line.size;
    size_t count = 0;
    for (const char *from = start; from <= last; from += SCAN_BYTES) {
        uint64_t ends = scan_for(from, csv->separator) & mask_of_first((size_t)(last - from) + 1);
        while (ends) {
            const char *const end = from + mask_take(&ends);
            if (count == CSV_MAX_FIELDS)
                return CSV_TOO_LONG;
            if (count == csv->fields.capacity && !VECTOR_GROW(csv->bytes.arena, &csv->fields))
                return CSV_NO_MEMORY;
            csv->fields.items[count++] =
                (struct text){end > start ? start : NULL, (size_t)(end - start)};
            start = end + 1;
        }
    }
    csv->fields.count = count;
    return CSV_RECORD;
}

static enum csv_result add_line(struct csv *csv, struct text line, bool continues)
{
    if (csv->bytes.size + line.size > LIMIT_RECORD_BYTES)
        return CSV_TOO_LONG;
    csv->has_quotes |= text_find_byte(line, '"') != TEXT_NOT_FOUND;
    if (!csv->pending && !continues && !csv->has_quotes)
        return split_plain(csv, line);
    if (!buffer_add_padded(&csv->bytes, line))
        return CSV_NO_MEMORY;
    if (continues)
        return CSV_MORE;
    const enum csv_result result = read_fields(csv);
    if (result == CSV_MORE)
        buffer_add_byte(&csv->bytes, '\n');
    for (size_t i = 0; result == CSV_RECORD && i < csv->fields.count; i++) {
        const size_t start = csv->starts.items[i];
        csv->fields.items[i].data = start == NULL_FIELD ? NULL : csv->bytes.data + start;
    }
    return result;
}

enum csv_result csv_add_line(struct csv *csv, struct text line, bool continues)
{
    if (!csv->pending)
        csv_reset(csv);
    const enum csv_result result = add_line(csv, line, continues);
    csv->pending = result == CSV_MORE;
    if (result != CSV_RECORD && result != CSV_MORE)
        csv_reset(csv);
    return result;
}

bool csv_split(struct csv *csv, struct text line)
{
    csv_reset(csv);
    if (csv_add_line(csv, line, false) == CSV_RECORD)
        return true;
    csv_reset(csv);
    return false;
}

void csv_reset(struct csv *csv)
{
    buffer_clear(&csv->bytes);
    csv->fields.count = csv->read_at = 0;
    csv->pending = csv->in_quotes = csv->has_quotes = false;
}

void csv_release(struct csv *csv)
{
    csv_reset(csv);
    VECTOR_RELEASE(csv->bytes.arena, &csv->fields);
    VECTOR_RELEASE(csv->bytes.arena, &csv->starts);
    buffer_release(&csv->bytes);
}

bool csv_is_empty(const struct csv *csv)
{
    for (size_t i = 0; i < csv->fields.count; i++)
        if (text_trim(csv->fields.items[i]).size)
            return false;
    return true;
}

char csv_detect_separator(struct text header)
{
    static const char candidates[] = {',', ';', '\t', '|'};
    size_t counts[COUNT_OF(candidates)] = {0};
    bool quoted = false;
    for (size_t i = 0; i < header.size; i++) {
        quoted ^= header.data[i] == '"';
        for (size_t k = 0; k < COUNT_OF(candidates); k++)
            counts[k] += !quoted && header.data[i] == candidates[k];
    }
    size_t best = 0;
    for (size_t k = 1; k < COUNT_OF(candidates); k++)
        if (counts[k] > counts[best])
            best = k;
    return candidates[best];
}

bool csv_separator_hint(struct text line, char *separator)
{
    text_skip(&line, "\"");
    if (line.size < 5 || !text_starts_nocase(line, "sep=") || is_letter(line.data[4]))
        return false;
    *separator = line.data[4];
    return true;
}

/* Takes the next letter or digit off a name, in lower case; 0 after the last. */
static char next_name_byte(struct text *name)
{
    while (name->size) {
        const char byte = name->data[0];
        *name = text_from(*name, 1);
        if (is_letter(byte) || is_digit(byte))
            return to_lower(byte);
    }
    return 0;
}

bool csv_name_is(struct text field, const char *name)
{
    struct text wanted = text_of(name);
    for (;;) {
        const char byte = next_name_byte(&field);
        if (byte != next_name_byte(&wanted))
            return false;
        if (!byte)
            return true;
    }
}

size_t csv_find_column(const struct csv *csv, const char *name)
{
    for (size_t i = 0; i < csv->fields.count; i++)
        if (csv_name_is(csv->fields.items[i], name))
            return i;
    return TEXT_NOT_FOUND;
}

static bool starts_with_three_digits(struct text text)
{
    return text.size >= 3 && is_digit(text.data[0]) && is_digit(text.data[1]) &&
           is_digit(text.data[2]) && (text.size == 3 || !is_digit(text.data[3]));
}

/* The position of the decimal mark: the last point or comma, unless it is one of several. */
static size_t find_decimal_mark(struct text number)
{
    size_t mark = number.size;
    while (mark && number.data[mark - 1] != '.' && number.data[mark - 1] != ',')
        mark--;
    if (!mark || text_find_byte(number, number.data[mark - 1]) != mark - 1)
        return TEXT_NOT_FOUND;
    return mark - 1;
}

static bool skip_group_mark(struct text *rest)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_skip(rest, marks[i]))
            return true;
    return false;
}

/* Without its group marks, and with a point in place of the decimal mark at `mark`. */
static double parse_grouped(struct text field, size_t mark)
{
    char plain[64];
    size_t size = 0;
    double value = NAN;
    if (field.size > sizeof plain)
        return value;
    for (struct text rest = text_head(field, mark); rest.size; rest = text_from(rest, 1)) {
        if (size && skip_group_mark(&rest) && !starts_with_three_digits(rest))
            return value;
        plain[size++] = rest.data[0];
    }
    if (mark != TEXT_NOT_FOUND) {
        memcpy(plain + size, field.data + mark, field.size - mark);
        plain[size] = '.';
        size += field.size - mark;
    }
    number_parse((struct text){plain, size}, &value);
    return value;
}

static bool could_be_thousands(struct text field, size_t mark)
{
    int64_t thousands;
    return field.size == mark + 4 && starts_with_three_digits(text_from(field, mark + 1)) &&
           field.data[0] != '0' && number_parse_int(text_head(field, mark), &thousands) &&
           thousands != 0 && thousands > -1000 && thousands < 1000;
}

struct csv_number csv_parse_number(struct text field)
{
    field = text_trim(field);
    const size_t mark = find_decimal_mark(field);
    struct csv_number number = {.value = parse_grouped(field, mark)};
    if (isnan(number.value))
        return number;
    if (mark != TEXT_NOT_FOUND) {
        number.mark = field.data[mark] == '.' ? DECIMAL_POINT : DECIMAL_COMMA;
        number.ambiguous = could_be_thousands(field, mark);
    } else if (text_find_byte(field, '.') != TEXT_NOT_FOUND) {
        number.mark = DECIMAL_COMMA;
    } else if (text_find_byte(field, ',') != TEXT_NOT_FOUND) {
        number.mark = DECIMAL_POINT;
    }
    return number;
}
