/* nvidia-smi's CSV after a spreadsheet has saved it: puts each row back as it was printed. */
#include "parse/gpu/nvidia_csv.h"
#include "parse/gpu/parsers.h"

#define NO_BREAK_SPACE "\xC2\xA0"

static void restore_row(struct buffer *out, struct text row, char separator)
{
    while (row.size) {
        const char c = row.data[0];
        if (text_skip(&row, NO_BREAK_SPACE)) {
            buffer_add_byte(out, ' ');
            continue;
        }
        if (c == separator)
            buffer_add_string(out, ", ");
        else
            buffer_add_byte(out, (char)(c == ',' ? '.' : c)); /* a decimal comma */
        row = text_from(row, 1);
    }
}

bool nvidia_read_sheet_row(struct parse *parse, const struct line *line, char separator)
{
    struct buffer row = {.arena = &parse->context->arena};
    restore_row(&row, line->text, separator);
    const bool taken = nvidia_csv_read(parse, text_trim(buffer_text(&row)));
    buffer_release(&row);
    return taken;
}

/* Only a header or a row that starts with its name is looked for; the rest follow while held. */
static bool read_sheet(struct parse *parse, const struct line *line, const struct parser *self,
                       char separator)
{
    if (text_find_byte(line->text, separator) == TEXT_NOT_FOUND) {
        if (line->text.size)
            parse_release(parse, self);
        return false;
    }
    if (!nvidia_read_sheet_row(parse, line, separator))
        return false;
    parse_hold(parse, self);
    return true;
}

static bool semicolon_line(struct parse *parse, const struct line *line)
{
    return read_sheet(parse, line, &nvidia_semicolon_parser, ';');
}

static bool tab_line(struct parse *parse, const struct line *line)
{
    return read_sheet(parse, line, &nvidia_tab_parser, '\t');
}

#define FIRST_BYTES "\"0ACDGIMNPQRTUcdgimnptu"

const struct parser nvidia_semicolon_parser = {
    .first_bytes = FIRST_BYTES, .needs = MARK_SEMICOLON, .line = semicolon_line};
const struct parser nvidia_tab_parser = {
    .first_bytes = FIRST_BYTES, .needs = MARK_TAB, .line = tab_line};
