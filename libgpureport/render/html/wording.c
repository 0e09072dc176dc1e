/* Spells keys and figures one way throughout the page. */
#include "base/number.h"
#include "render/html/html.h"

enum { UNGROUPED_DIGITS = 3, MOST_DIGITS = 15 };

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
    static const char *const spellings[] = {"OK",      "GPU",  "GPUs", "ECC",  "MIG",  "VBIOS",
                                            "UUID",    "OS",   "SRAM", "CUDA", "VRAM", "NVLink",
                                            "NVLinks", "PCIe", "Xid",  "SXid", "NIC",  NULL};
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

/* A number before one of these is a count, and no id or year. */
static bool starts_with_counted_noun(struct text text)
{
    static const char *const nouns[] = {
        "nodes", "GPUs",     "CPUs",   "findings", "changes", "transitions", "checks",    "lines",
        "runs",  "of",       "ok",     "warn",     "fail",    "unknown",     "succeeded", "failed",
        "new",   "resolved", "NVIDIA", "AMD",      "Intel",   "times",       "MiB",       NULL};
    return text_skip(&text, " ") &&
           find_word(nouns, text_head(text, count_leading(text, is_letter)));
}

void html_write_sentence(struct buffer *out, struct text text)
{
    for (bool starts_word = true; text.size;) {
        const struct text digits = text_head(text, count_leading(text, is_digit));
        const size_t size = digits.size ? digits.size : 1;
        double count = 0;
        if (starts_word && size > UNGROUPED_DIGITS && size <= MOST_DIGITS &&
            digits.data[0] != '0' && starts_with_counted_noun(text_from(text, size)) &&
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
