/* Finds which of a few telling bytes a line holds, all in one pass. */
#ifndef PARSE_MARKS_H
#define PARSE_MARKS_H

#include "frame/event.h"

/* Each is usual in some tool's rows, and rare in the noise that starts as they do. */
enum mark {
    MARK_COMMA = 0x01,
    MARK_SEMICOLON = 0x02,
    MARK_TAB = 0x04,
    MARK_BAR_OR_BRACE = 0x08, /* '|' or '{' */
    MARK_DIGIT = 0x10,
    MARK_UNDERSCORE = 0x20,
    MARK_CAPITAL_V = 0x40,
    MARK_ANY_J = 0x80
};

/* Writes each line's set of enum mark. */
typedef void (*marks_fn)(const struct source_line *lines, size_t count, uint8_t *marks);

void marks_bytewise(const struct source_line *lines, size_t count, uint8_t *marks);
/* The fastest function that this processor can run. All give the same answers. */
marks_fn marks_fastest(void);

#endif
