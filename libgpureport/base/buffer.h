/* Growing strings. Appending cannot fail visibly: the arena remembers that it did. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>

#include "base/arena.h"
#include "base/text.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Start one as {.arena = arena}. */
struct buffer {
    struct arena *arena;
    char *data;
    size_t size, capacity;
};

/* Makes room for `more` bytes and a NUL after the present ones. */
bool buffer_reserve(struct buffer *buffer, size_t more);

static inline void buffer_add(struct buffer *buffer, struct text text)
{
    if (text.size == 0 ||
        (buffer->capacity - buffer->size <= text.size && !buffer_reserve(buffer, text.size)))
        return;
    memcpy(buffer->data + buffer->size, text.data, text.size);
    buffer->size += text.size;
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    buffer_add(buffer, (struct text){&byte, 1});
}

/* Adds the text, and leaves the content padded; see base/scan.h. False if memory ran out. */
bool buffer_add_padded(struct buffer *buffer, struct text text);

/* NULL adds nothing. */
static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, text_of(string));
}

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->data, buffer->size};
}

static inline void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count);
/* Always in the "C" locale, so this is the only way to print a double. */
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* The content with a NUL after it, valid until the buffer changes. Never NULL. */
const char *buffer_string(struct buffer *buffer);
/* Replaces the content, and returns buffer_string(). */
const char *buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Gives the memory back early; the buffer stays usable. */
void buffer_release(struct buffer *buffer);

/* A formatted string that lives as long as the arena; "" when memory ran out. */
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
