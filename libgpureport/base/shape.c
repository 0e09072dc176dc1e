#include "base/shape.h"

static bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c);
}

/* Takes a word, which may be an address, a path or a version, or else one byte. */
static struct text next_token(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size &&
           (is_word_byte(rest->data[size]) ||
            (size > 0 && size + 1 < rest->size && strchr(".-_:/", rest->data[size]) &&
             is_word_byte(rest->data[size + 1]))))
        size++;
    const struct text token = text_head(*rest, size ? size : 1);
    *rest = text_from(*rest, token.size);
    return token;
}

static bool has_digit(struct text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_digit(text.data[i]))
            return true;
    return false;
}

void shape_write(struct buffer *out, struct text text, const char *node)
{
    for (struct text rest = text; rest.size;) {
        const struct text token = next_token(&rest);
        const bool varies = has_digit(token) || text_equal(token, text_of(node));
        buffer_add(out, varies ? TEXT("0") : token); /* no fixed word can be mistaken for it */
    }
}

void shape_keep_common_words(struct buffer *common, struct buffer *spare, struct text other)
{
    buffer_clear(spare);
    for (struct text rest = buffer_text(common); rest.size;) {
        const struct text token = next_token(&rest);
        buffer_add(spare, text_equal(token, next_token(&other)) ? token : TEXT("*"));
    }
    buffer_clear(common);
    buffer_add(common, buffer_text(spare));
}
