/* A fleet's GPUs print the same few short cells, so each is read once. */
#ifndef PARSE_RECENT_CELLS_H
#define PARSE_RECENT_CELLS_H

#include "parse/value.h"

enum { RECENT_CELL_BYTES = 32, RECENT_CELL_BITS = 9 };

/* Zero is empty. */
struct recent_cells {
    struct recent_cell {
        char text[RECENT_CELL_BYTES];
        struct value value;
        uint32_t size_and_column;
        bool fits;
    } by_hash[1 << RECENT_CELL_BITS];
};

/* A row's cells, which are padded, with their columns and the room for their values. */
struct row_to_read {
    const struct text *cells;
    const struct column *columns;
    struct value *values;
    size_t count;
};

/* Returns how many do not fit. A new text is not yet interned, as the row may be noise. */
size_t recent_cells_read(struct recent_cells *recent, const struct context *context,
                         struct row_to_read row);
/* Interns the new texts of a row that has been read. */
void recent_cells_keep(struct recent_cells *recent, struct context *context,
                       struct row_to_read row);

#endif
