/* Lines of plain text that are safe on a terminal and in a CI job's log. */
#ifndef RENDER_TEXT_TERMINAL_H
#define RENDER_TEXT_TERMINAL_H

#include "render/render.h"

enum ink { INK_PLAIN, INK_BOLD, INK_GREEN, INK_YELLOW, INK_RED };

struct terminal {
    struct output *output;
    struct buffer line; /* the one being put together, not yet escaped */
    struct buffer cell; /* scratch */
    bool colour;

    /* Only where the report is folded: the section, and the table and row being written. */
    const struct part *section, *table;
    const struct row *row;
    struct map host_counts; /* of size_t, by the host lists that were folded here */
};

/* Warnings and failures stand out; a row that is fine needs no colour. */
enum ink ink_of(const struct gpureport_block *block);

/* Writes one line, without blanks at its end. */
void terminal_write(struct terminal *terminal, struct text line, enum ink ink);
/* Writes and clears `line`. */
void terminal_end_line(struct terminal *terminal, enum ink ink);
/* The cell as people see it, valid until the next call. */
struct text terminal_cell(struct terminal *terminal, const struct cell *cell);

/* Draws a table that has rows, in the view that it asks for. */
void terminal_write_table(struct terminal *terminal, const struct part *table);

/* Folding. */

/* The table with the rows that differ only in their node made one, if it is hinted so. */
const struct part *fold_table(struct terminal *terminal, const struct part *table);
/* Whether the row must stay in sight, however long its table is. */
bool fold_keeps_row(const struct row *row);
/* Appends the line with each very long host list cut, and the command that prints it whole. */
void fold_host_lists(struct terminal *terminal, struct buffer *out, struct text line,
                     bool needs_attention);

#endif
