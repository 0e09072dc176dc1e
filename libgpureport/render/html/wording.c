/* Spells keys and figures one way throughout the page. */
#include "base/number.h"
#include "render/html/html.h"

enum { UNGROUPED_DIGITS = 3, MOST_DIGITS = 9 };

/* The one of `words`, which end at NULL, that equals `word` in any case; or NULL. */
static const char *find_word(const char *const *words, struct text word)
{
    while (*words && !text_is_nocase(word, *words))
        words++;
    return *words;
}

static size_t count_leading(struct text text, bool (*matches)(char))
{
    size_t size = 0;
    while (size < text.size && matches(text.data[size]))
        size++;
    return size;
}

static bool is_in_key(char byte)
{
    return is_letter(byte) || byte == '_' || byte == '-';
}

void html_write_key(struct buffer *out, struct text text)
{
    static const char *const spellings[] = {
        "OK", "GPU",  "GPUs", "ECC",    "MIG",     "VBIOS", "UUID", "OS",   "SRAM", "HW",
        "SW", "CUDA", "VRAM", "NVLink", "NVLinks", "PCIe",  "Xid",  "SXid", "NIC",  NULL};
    static const char *const units[] = {"_w", "_c", "_mib", "_gbps", "_mhz"}; /* values have them */
    struct text key = text_head(text, count_leading(text, is_in_key));
    const struct text rest = text_from(text, key.size);

    for (enum gpureport_status status = GPUREPORT_OK; status <= GPUREPORT_FAIL; status++) {
        if (text_is(text, status_name(status))) {
            buffer_add_string(out, html_status_word(status));
            return;
        }
    }
    if (rest.size && rest.data[0] != ',') {
        buffer_add(out, text);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(units); i++)
        text_chop(&key, units[i]);
    for (bool first = true; key.size; first = false) {
        const struct text word = text_head(key, count_leading(key, is_letter));
        const char *spelling = find_word(spellings, word);
        buffer_add_string(out, first ? "" : " ");
        buffer_add_string(out, spelling);
        for (size_t i = 0; !spelling && i < word.size; i++)
            buffer_add_byte(out, (char)(to_lower(word.data[i]) - (first && !i ? 'a' - 'A' : 0)));
        key = text_from(key, word.size + 1);
    }
    buffer_add(out, rest);
}

/* A number before a plural is a count. So is that of "2 fail, 9 ok", but not of "job 4711 failed".
 */
static bool is_counted(struct text before, struct text after)
{
    static const char *const plurals[] = {"nodes",   "GPUs",        "CPUs",   "findings",
                                          "changes", "transitions", "checks", "lines",
                                          "runs",    "times",       "MiB",    NULL};
    const bool starts_clause = !before.size || text_chop(&before, ", ") ||
                               text_chop(&before, ": ") || text_chop(&before, ". ");

    if (!text_skip(&after, " "))
        return false;
    if (text_starts(after, "of ") && after.size > 3 && is_digit(after.data[3]))
        return true;
    const struct text word = text_head(after, count_leading(after, is_letter));
    return find_word(plurals, word) || (starts_clause && word.size);
}

/* As "3 of " does, so that a count follows. */
static bool ends_with_part(struct text text)
{
    return text_chop(&text, " of ") && text.size && is_digit(text.data[text.size - 1]);
}

void html_write_sentence(struct buffer *out, struct text text)
{
    const struct text all = text;

    for (bool starts_word = true; text.size;) {
        const struct text digits = text_head(text, count_leading(text, is_digit));
        const size_t size = digits.size ? digits.size : 1;
        const struct text before = text_head(all, all.size - text.size);
        double count = 0;
        if (starts_word && size > UNGROUPED_DIGITS && size <= MOST_DIGITS &&
            digits.data[0] != '0' &&
            (ends_with_part(before) || is_counted(before, text_from(text, size))) &&
            number_parse(digits, &count))
            number_write_grouped(out, count, 0);
        else
            buffer_add(out, text_head(text, size));
        starts_word = text.data[0] == ' ' || text.data[0] == '(';
        text = text_from(text, size);
    }
}

void html_write_number(struct buffer *out, double number)
{
    const double rounded = number_round(number, 2);
    int decimals = 0;

    while (decimals < 2 && number_round(rounded, decimals) != rounded)
        decimals++;
    if (fabs(number) < 1000 || fabs(number) >= 1e15)
        cell_write_display(out, &(struct cell){.kind = CELL_NUMBER, .number = number});
    else
        number_write_grouped(out, rounded, decimals);
}

bool html_is_identifier(const struct part *column)
{
    static const char *const keys[] = {"session", "line", "pid", "id", "code", "serial", NULL};
    return part_hint(column, "role") || find_word(keys, text_of(column->key));
}
