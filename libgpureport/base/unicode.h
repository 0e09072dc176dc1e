/* UTF-8 that may be broken, as logs hold it. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include <stdint.h>

#include "base/buffer.h"

#define UNICODE_REPLACEMENT 0xFFFD

/* Takes one character off a non-empty text. A byte that starts none is UNICODE_REPLACEMENT. */
uint32_t unicode_next(struct text *text);
void unicode_write(struct buffer *out, uint32_t code_point);
/* False for controls, line separators, direction overrides and what XML forbids. */
bool unicode_is_printable(uint32_t code_point);
/* Valid UTF-8 on one line: tabs and line ends become blanks, other unprintables U+FFFD. */
void unicode_write_printable(struct buffer *out, struct text text);
/* The text with blanks for the no-break spaces that pasting leaves. It may lie in `room`. */
struct text unicode_with_plain_spaces(struct buffer *room, struct text text);
/* The terminal columns that unicode_write_printable()'s result takes. */
size_t unicode_width(struct text text);

#endif
