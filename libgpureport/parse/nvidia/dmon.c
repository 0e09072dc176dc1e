/* `nvidia-smi dmon`: a header of words, then a row for each GPU every second. The last one stands.
 */
#include "parse/probe/tool.h"

#define COLUMNS_KEPT 64

/* Its ECC counts are those of the card's whole life, which are no fault. */
static const struct field fields[] = {
    FIELD("gpu", INDEX),         FIELD("pwr", POWER),
    FIELD("gtemp", TEMPERATURE), FIELD("temp", TEMPERATURE),
    FIELD("sm", UTILIZATION),    FIELD("fb", MEMORY_USED),
    FIELD_AS("pid", NONE, PID),  {0},
};

struct header {
    struct column columns[COLUMNS_KEPT];
    size_t count, index_at;
};

static void end_rows(struct parse *parse)
{
    parse_release(parse, &nvidia_dmon_parser);
    parse_drop_state(parse, &nvidia_dmon_parser);
}

/* False for pmon's, whose rows are processes. */
static bool read_header(struct text words, struct header *header)
{
    size_t kept = 0;

    *header = (struct header){.index_at = COLUMNS_KEPT};
    for (struct text word; header->count < COLUMNS_KEPT && text_next_word(&words, &word);) {
        const struct column column = field_named(fields, word);
        if (column.form == AS_PID)
            return false;
        if (column.attribute == ATTR_INDEX)
            header->index_at = header->count;
        kept += column_is_kept(column);
        header->columns[header->count++] = column;
    }
    return header->index_at < header->count && kept > 1;
}

static bool read_row(struct parse *parse, const struct header *header, struct text words)
{
    struct text cells[COLUMNS_KEPT];
    size_t count = 0;

    for (; count < header->count && text_next_word(&words, &cells[count]); count++)
        if (!is_digit(cells[count].data[0]) && !text_is(cells[count], "-"))
            return false;
    struct device *gpu =
        count == header->count && !text_trim(words).size
            ? tool_gpu_at(parse, &nvidia_dmon_parser, VENDOR_NVIDIA, cells[header->index_at])
            : NULL;
    for (size_t i = 0; gpu && i < count; i++)
        observe_cell(parse, gpu, header->columns[i], cells[i]);
    return gpu != NULL;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct header header, *known = parse_find_state(parse, &nvidia_dmon_parser);
    struct text words = line->text;

    if (text_skip(&words, "#") && read_header(words, &header)) {
        if ((known = parse_state(parse, &nvidia_dmon_parser, sizeof *known))) {
            *known = header;
            tool_begin_listing(parse, &nvidia_dmon_parser);
            parse_hold(parse, &nvidia_dmon_parser);
        }
        return true;
    }
    if (!known || line->is_stderr)
        return false;
    const bool is_units = text_starts(line->text, "#") && text_has(line->text, " Idx ");
    if (is_units || read_row(parse, known, line->text))
        return true;
    end_rows(parse);
    return false;
}

const struct parser nvidia_dmon_parser = {
    .openers = OPENERS(STARTS("# gpu ", "# gpu    pwr  gtemp  mtemp     sm"),
                       STARTS("#Date ", "#Date       Time        gpu    pwr"),
                       STARTS("#Time ", "#Time        gpu    pwr")),
    .exclusive = true,
    .line = read_line,
    .end = end_rows,
};
