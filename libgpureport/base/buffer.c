#include "base/buffer.h"

#include <locale.h>
#include <stdint.h>
#include <stdio.h>

#include "base/scan.h"

bool buffer_reserve(struct buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->size > more)
        return true;
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 128;
    if (capacity - buffer->size <= more)
        capacity = more < SIZE_MAX / 2 ? buffer->size + more + 1 : SIZE_MAX;
    char *data = arena_resize(buffer->arena, buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_add_padded(struct buffer *buffer, struct text text)
{
    if (!buffer_reserve(buffer, text.size + SCAN_BYTES))
        return false;
    buffer_add(buffer, text);
    return true;
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count)
{
    if (!buffer_reserve(buffer, count))
        return;
    memset(buffer->data + buffer->size, byte, count);
    buffer->size += count;
}

/* Appends the result and returns 0 if it fits; otherwise returns its length. */
PRINTF_LIKE(2, 0)
static size_t try_print(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    const size_t room = buffer->capacity - buffer->size;
    const int size = vsnprintf(buffer->data + buffer->size, room, format, copy);
    va_end(copy);
    if (size < 0)
        arena_fail(buffer->arena);
    else if ((size_t)size < room)
        buffer->size += (size_t)size;
    else
        return (size_t)size;
    return 0;
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    if (!buffer_reserve(buffer, 0))
        return;
    /* uselocale() concerns this thread alone, and is undone before anything else runs on it. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        arena_fail(buffer->arena);
        return;
    }
    const locale_t previous = uselocale(plain);
    const size_t needed = try_print(buffer, format, arguments);
    if (needed && buffer_reserve(buffer, needed))
        try_print(buffer, format, arguments);
    uselocale(previous);
    freelocale(plain);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_string(struct buffer *buffer)
{
    if (!buffer_reserve(buffer, 0))
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

const char *buffer_format(struct buffer *buffer, const char *format, ...)
{
    buffer_clear(buffer);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
    return buffer_string(buffer);
}

void buffer_release(struct buffer *buffer)
{
    arena_release(buffer->arena, buffer->data);
    *buffer = (struct buffer){.arena = buffer->arena};
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    const char *string = arena_copy(arena, buffer.data, buffer.size);
    buffer_release(&buffer);
    return string ? string : "";
}
