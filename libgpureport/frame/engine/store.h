/* The line that opens a row in the store's text log, which a torn console log ends in too. */
#ifndef FRAME_ENGINE_STORE_H
#define FRAME_ENGINE_STORE_H

#include "frame/frame.h"

struct row_heading {
    struct text time, level, source, rest;
};

/* Splits "2026-01-30T10:00:00+09:00 INFO node-a rest". */
bool engine_parse_heading(struct text line, struct row_heading *heading);
/* Takes one of the table's four levels, and the blanks after it, off the front. */
bool engine_take_level(struct text *line, struct text *level);
/* frame_yields() for a line that opens no row. */
bool engine_yields(struct frame_input *input, const struct source_line *line, bool in_direct_row);
/* How surely lines are the engine's, if one has this heading and the others gave `best`. */
enum frame_match engine_match_heading(const struct row_heading *heading, enum frame_match best);

#endif
