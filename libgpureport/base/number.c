#include "base/number.h"

#include <locale.h>
#include <stdlib.h>

#define LARGEST_EXACT_INTEGER 9007199254740992.0

static const double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

static size_t skip_digits(struct text text, size_t at)
{
    while (at < text.size && is_digit(text.data[at]))
        at++;
    return at;
}

static size_t skip_sign(struct text text, size_t at)
{
    return at < text.size && (text.data[at] == '-' || text.data[at] == '+') ? at + 1 : at;
}

bool number_take_int(struct text *text, int64_t *value)
{
    const size_t start = skip_sign(*text, 0);
    int64_t magnitude = 0;
    size_t end = start;

    for (; end < text->size && is_digit(text->data[end]); end++)
        if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
            __builtin_add_overflow(magnitude, text->data[end] - '0', &magnitude))
            return false;
    if (end == start)
        return false;
    *value = text->data[0] == '-' ? -magnitude : magnitude;
    *text = (struct text){text->data + end, text->size - end};
    return true;
}

bool number_parse_int(struct text text, int64_t *value)
{
    int64_t read;
    if (!number_take_int(&text, &read) || text.size)
        return false;
    *value = read;
    return true;
}

bool number_parse_hex(struct text text, uint64_t *value)
{
    if (!text_skip(&text, "0x"))
        text_skip(&text, "0X");
    uint64_t read = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_hex_digit(text.data[i]) || read >> 60)
            return false;
        read = read << 4 | hex_digit_value(text.data[i]);
    }
    if (text.size)
        *value = read;
    return text.size > 0;
}

/* Appends the digits at `at` to those so far, of which only the first 15 are sure to fit. */
static size_t read_digits(struct text text, size_t at, uint64_t *digits)
{
    for (; at < text.size && is_digit(text.data[at]); at++)
        *digits = *digits * 10 + (uint64_t)(text.data[at] - '0');
    return at;
}

NOT_INLINE static double convert_long(struct text number)
{
    char copy[400];
    const locale_t plain = number.size < sizeof copy ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return (double)NAN;
    memcpy(copy, number.data, number.size);
    copy[number.size] = '\0';
    const double value = strtod_l(copy, NULL, plain);
    freelocale(plain);
    return value;
}

bool number_take(struct text *text, double *value)
{
    uint64_t mantissa = 0;
    const size_t start = skip_sign(*text, 0), point = read_digits(*text, start, &mantissa);
    const bool has_point = point < text->size && text->data[point] == '.';
    const size_t decimals = has_point ? read_digits(*text, point + 1, &mantissa) - point - 1 : 0;
    const size_t digits = point - start + decimals;
    if (!digits)
        return false;

    const size_t mantissa_end = decimals ? point + 1 + decimals : point;
    size_t end = mantissa_end;
    if (end < text->size && to_lower(text->data[end]) == 'e') {
        const size_t exponent = skip_sign(*text, end + 1);
        if (skip_digits(*text, exponent) > exponent)
            end = skip_digits(*text, exponent);
    }
    /* With at most 15 digits both operands are exact, so the one division rounds correctly. */
    const int64_t whole = (int64_t)(text->data[0] == '-' ? 0 - mantissa : mantissa);
    const double read = end == mantissa_end && digits <= 15
                            ? (double)whole / powers_of_ten[decimals]
                            : convert_long(text_head(*text, end));
    if (!isfinite(read))
        return false;
    *value = read;
    *text = (struct text){text->data + end, text->size - end};
    return true;
}

bool number_parse(struct text text, double *value)
{
    double read;
    if (!number_take(&text, &read) || text.size)
        return false;
    *value = read;
    return true;
}

static void write_integer(struct buffer *out, int64_t value)
{
    char digits[24];
    size_t at = sizeof digits;
    int64_t rest = llabs(value);
    do {
        digits[--at] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0)
        digits[--at] = '-';
    buffer_add(out, (struct text){digits + at, sizeof digits - at});
}

void number_write(struct buffer *out, double value)
{
    if (value == floor(value) && fabs(value) <= LARGEST_EXACT_INTEGER) {
        write_integer(out, (int64_t)value);
        return;
    }
    const size_t start = out->size;
    for (int precision = 15; precision <= 17; precision++) {
        out->size = start;
        buffer_printf(out, "%.*g", precision, value);
        double read;
        if (number_parse(text_from(buffer_text(out), start), &read) && read == value)
            return;
    }
}

double number_round(double value, int decimals)
{
    const double scale = pow(10, decimals);
    return fabs(value) > LARGEST_EXACT_INTEGER ? value : floor(value * scale + 0.5 + 1e-9) / scale;
}

void number_write_grouped(struct buffer *out, double value, int decimals)
{
    const double rounded = number_round(value, decimals);
    if (rounded < 0)
        buffer_add_byte(out, '-');
    const size_t start = out->size;
    buffer_printf(out, "%.*f", decimals, fabs(rounded));
    for (size_t at = skip_digits(buffer_text(out), start); at > start + 3;) {
        if (!buffer_reserve(out, 1))
            return;
        at -= 3;
        memmove(out->data + at + 1, out->data + at, out->size++ - at);
        out->data[at] = ',';
    }
}
