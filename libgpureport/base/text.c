#include "base/text.h"

#include "base/order.h"
#include "base/scan.h"

/*
 * Compares in full only where the first and last bytes are both in place. `ignored` is the bit that
 * tells the cases apart, or 0.
 */
ALWAYS_INLINE size_t find(struct text text, struct text needle, signed char ignored)
{
    if (!needle.size || needle.size > text.size)
        return TEXT_NOT_FOUND;
    const size_t starts = text.size - needle.size + 1, last = needle.size - 1;
    const signed char head = (signed char)(needle.data[0] | ignored),
                      tail = (signed char)(needle.data[last] | ignored);

    for (size_t next = 0; next < starts; next += sizeof(lane)) {
        const bool is_short = starts < sizeof(lane);
        const size_t from = is_short ? 0 : lane_start(next, starts);
        uint64_t likely = is_short
                              ? mask_of_first(starts)
                              : lane_mask(((lane_at(text.data + from) | ignored) == head) &
                                          ((lane_at(text.data + from + last) | ignored) == tail));
        while (likely) {
            const size_t at = from + mask_take(&likely);
            if ((text.data[at] | ignored) == (char)head &&
                (ignored ? text_starts_nocase(text_from(text, at), needle.data)
                         : memcmp(text.data + at, needle.data, needle.size) == 0))
                return at;
        }
    }
    return TEXT_NOT_FOUND;
}

size_t text_find_text(struct text text, struct text needle)
{
    /* Most texts that fill no lane lack the first byte. */
    if (text.size < needle.size + sizeof(lane) && needle.size &&
        text_find_byte(text, needle.data[0]) == TEXT_NOT_FOUND)
        return TEXT_NOT_FOUND;
    return find(text, needle, 0);
}

size_t text_find_last(struct text text, char byte)
{
    const char *found = text.size ? memrchr(text.data, byte, text.size) : NULL;
    return found ? (size_t)(found - text.data) : TEXT_NOT_FOUND;
}

bool text_starts_nocase(struct text text, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == text.size ||
            (text.data[i] != prefix[i] && to_lower(text.data[i]) != to_lower(prefix[i])))
            return false;
    return true;
}

bool text_is_nocase(struct text text, const char *string)
{
    return text_starts_nocase(text, string) && text.size == strlen(string);
}

bool text_has_nocase(struct text text, const char *needle)
{
    return *needle ? find(text, text_of(needle), 'a' - 'A') != TEXT_NOT_FOUND : text.size > 0;
}

bool text_split_key(struct text line, struct text *key, struct text *value)
{
    if (!text_split(line, ":", key, value))
        return false;
    *key = text_trim(*key);
    *value = text_trim(*value);
    return true;
}

bool text_next(struct text *rest, char separator, struct text *field)
{
    if (!rest->data)
        return false;
    const size_t at = text_find_byte(*rest, separator);
    *field = text_head(*rest, at);
    *rest = at == TEXT_NOT_FOUND ? (struct text){0} : text_from(*rest, at + 1);
    return true;
}

bool text_next_word(struct text *rest, struct text *word)
{
    const struct text text = text_trim_start(*rest);
    size_t size = 0;
    while (size < text.size && !is_blank(text.data[size]))
        size++;
    *word = text_head(text, size);
    *rest = text_from(text, size);
    return size > 0;
}

static int compare_bytes(struct text a, struct text b)
{
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : ORDER(a.size, b.size);
}

/* Takes a run of digits off the text and returns it without its leading zeros. */
static struct text take_digits(struct text *text)
{
    while (text->size && text->data[0] == '0')
        *text = text_from(*text, 1);
    size_t size = 0;
    while (size < text->size && is_digit(text->data[size]))
        size++;
    const struct text digits = text_head(*text, size);
    *text = text_from(*text, size);
    return digits;
}

int text_compare_natural(struct text a, struct text b)
{
    /* Names in a fleet share long prefixes: skip to the number in which they first differ. */
    size_t same = 0;
    while (same < a.size && same < b.size && a.data[same] == b.data[same])
        same++;
    while (same && is_digit(a.data[same - 1]))
        same--;

    struct text x = text_from(a, same), y = text_from(b, same);
    while (x.size && y.size) {
        int order;
        if (is_digit(x.data[0]) && is_digit(y.data[0])) {
            const struct text m = take_digits(&x), n = take_digits(&y);
            order = m.size == n.size ? compare_bytes(m, n) : ORDER(m.size, n.size);
        } else {
            order = (unsigned char)x.data[0] - (unsigned char)y.data[0];
            x = text_from(x, 1);
            y = text_from(y, 1);
        }
        if (order)
            return order;
    }
    return x.size || y.size ? ORDER(x.size, y.size) : compare_bytes(a, b);
}

int string_compare_natural(const char *a, const char *b)
{
    if (a == b || !a || !b)
        return (a != NULL) - (b != NULL);
    /* Names mostly differ within a number that has as many digits in both. */
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    size_t end = at;
    while (is_digit(a[end]) && is_digit(b[end]))
        end++;
    if (end > at && !is_digit(a[end]) && !is_digit(b[end]))
        return ORDER(a[at], b[at]);
    return text_compare_natural(text_of(a), text_of(b));
}
