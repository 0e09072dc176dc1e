/* Borrowed runs of bytes. Nothing here allocates or consults the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Need not end in NUL, and may hold one. Zero is the empty text. */
struct text {
    const char *data;
    size_t size;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})
/* The arguments for "%.*s". */
#define TEXT_ARGS(text) (int)(text).size, ((text).data ? (text).data : "")
#define TEXT_NOT_FOUND ((size_t)-1)
/* For what a literal argument cuts to a compare or two, where gcc would call strlen and memcmp. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
/* Every line passes through a few functions. These keep the rest out of them. */
#define NOT_INLINE __attribute__((noinline))

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_hex_digit(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static inline unsigned hex_digit_value(char digit)
{
    return (unsigned)(digit & 0xF) + (is_digit(digit) ? 0 : 9);
}

static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* NULL gives the empty text. */
static inline struct text text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

/* The first `size` bytes, or all of a shorter text. */
static inline struct text text_head(struct text text, size_t size)
{
    return (struct text){text.data, size < text.size ? size : text.size};
}

/* What follows the first `offset` bytes; empty past the end. */
static inline struct text text_from(struct text text, size_t offset)
{
    if (offset > text.size)
        offset = text.size;
    return offset ? (struct text){text.data + offset, text.size - offset} : text;
}

ALWAYS_INLINE bool text_equal(struct text a, struct text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* text_equal() for names and keys, which are so short that a call would cost more than it does. */
static inline bool text_same_name(struct text a, struct text b)
{
    enum { WORD = 8, HALF = WORD / 2 };
    const size_t size = a.size;
    if (size != b.size)
        return false;
    if (size >= WORD && size <= (size_t)3 * WORD) {
        const size_t last = size - WORD;
        return memcmp(a.data + last, b.data + last, WORD) == 0 &&
               memcmp(a.data + last / 2, b.data + last / 2, WORD) == 0 &&
               memcmp(a.data, b.data, WORD) == 0;
    }
    if (size >= HALF && size < WORD)
        return memcmp(a.data + size - HALF, b.data + size - HALF, HALF) == 0 &&
               memcmp(a.data, b.data, HALF) == 0;
    return text_equal(a, b);
}

ALWAYS_INLINE bool text_is(struct text text, const char *string)
{
    return text_equal(text, (struct text){string, strlen(string)});
}

ALWAYS_INLINE bool text_starts(struct text text, const char *prefix)
{
    const size_t size = strlen(prefix);
    return text.size >= size && (size == 0 || memcmp(text.data, prefix, size) == 0);
}

ALWAYS_INLINE bool text_ends(struct text text, const char *suffix)
{
    const size_t size = strlen(suffix);
    return text.size >= size &&
           (size == 0 || memcmp(text.data + text.size - size, suffix, size) == 0);
}

/* Removes `prefix` if the text starts with it. */
ALWAYS_INLINE bool text_skip(struct text *text, const char *prefix)
{
    if (!text_starts(*text, prefix))
        return false;
    *text = text_from(*text, strlen(prefix));
    return true;
}

/* Removes `suffix` if the text ends with it. */
ALWAYS_INLINE bool text_chop(struct text *text, const char *suffix)
{
    if (!text_ends(*text, suffix))
        return false;
    text->size -= strlen(suffix);
    return true;
}

static inline size_t text_find_byte(struct text text, char byte)
{
    const char *found = text.size ? memchr(text.data, byte, text.size) : NULL;
    return found ? (size_t)(found - text.data) : TEXT_NOT_FOUND;
}

static inline struct text text_trim_start(struct text text)
{
    while (text.size && is_blank(text.data[0])) {
        text.data++;
        text.size--;
    }
    return text;
}

static inline struct text text_trim_end(struct text text)
{
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline struct text text_trim(struct text text)
{
    return text_trim_end(text_trim_start(text));
}

/* For a short needle that is not empty, for which this is several times faster than memmem(). */
size_t text_find_text(struct text text, struct text needle);

ALWAYS_INLINE size_t text_find(struct text text, const char *needle)
{
    return needle[0] && !needle[1] ? text_find_byte(text, needle[0])
                                   : text_find_text(text, text_of(needle));
}

size_t text_find_last(struct text text, char byte);

ALWAYS_INLINE bool text_has(struct text text, const char *needle)
{
    return text_find(text, needle) != TEXT_NOT_FOUND;
}

/* These three ignore ASCII case. */
bool text_is_nocase(struct text text, const char *string);
bool text_starts_nocase(struct text text, const char *prefix);
bool text_has_nocase(struct text text, const char *needle);

/* Splits at the first `separator`. Without one, returns false and leaves both halves alone. */
ALWAYS_INLINE bool text_split(struct text text, const char *separator, struct text *before,
                              struct text *after)
{
    const size_t at = text_find(text, separator);
    if (at == TEXT_NOT_FOUND)
        return false;
    *before = text_head(text, at);
    *after = text_from(text, at + strlen(separator));
    return true;
}

/* Splits "Key : value" at its first colon, and trims both halves. */
bool text_split_key(struct text line, struct text *key, struct text *value);
/* Takes the next field off `rest`: "a,,b" has three, and "a," two. Returns false after the last. */
bool text_next(struct text *rest, char separator, struct text *field);
/* Takes the next run of non-blanks off `rest`. */
bool text_next_word(struct text *rest, struct text *word);

/* Orders gpu2 before gpu10 and addresses by number. Only equal texts compare equal. */
int text_compare_natural(struct text a, struct text b);

/* For strings where NULL is unknown: two NULLs are equal, and NULL sorts first. */
static inline bool string_equal(const char *a, const char *b)
{
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

int string_compare_natural(const char *a, const char *b);

#endif
