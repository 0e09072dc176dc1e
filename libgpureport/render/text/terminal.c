#include "render/text/terminal.h"

#include "render/safe_text.h"

enum ink ink_of(const struct gpureport_block *block)
{
    if (block->status == GPUREPORT_OK)
        return block->kind == BLOCK_ROW ? INK_PLAIN : INK_GREEN;
    return block->status == GPUREPORT_FAIL ? INK_RED : block->status ? INK_YELLOW : INK_PLAIN;
}

void terminal_write(struct terminal *terminal, struct text line, enum ink ink)
{
    static const char *const codes[] = {[INK_BOLD] = "\033[1m",
                                        [INK_GREEN] = "\033[32m",
                                        [INK_YELLOW] = "\033[33m",
                                        [INK_RED] = "\033[31m"};
    struct buffer *out = &terminal->output->buffer;
    line = text_trim_end(line);
    const char *code = terminal->colour && line.size ? codes[ink] : NULL;
    buffer_add_string(out, code);
    if (terminal->section) {
        buffer_clear(&terminal->cell);
        fold_host_lists(terminal, &terminal->cell, line, ink == INK_RED || ink == INK_YELLOW);
        line = buffer_text(&terminal->cell);
    }
    safe_text_write_line(out, line);
    buffer_add_string(out, code ? "\033[0m\n" : "\n");
    output_drain(terminal->output);
}

void terminal_end_line(struct terminal *terminal, enum ink ink)
{
    terminal_write(terminal, buffer_text(&terminal->line), ink);
    buffer_clear(&terminal->line);
}

struct text terminal_cell(struct terminal *terminal, const struct cell *cell)
{
    buffer_clear(&terminal->cell);
    cell_write_display(&terminal->cell, cell);
    return buffer_text(&terminal->cell);
}
