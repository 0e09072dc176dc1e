/* `amd-smi monitor` as text: blanks separate its columns, and also a number from its unit. */
#include "parse/parsers.h"
#include "parse/probe/tool.h"

enum { MONITOR_COLUMNS_MAX = 48 };

/* Two sizes in one cell, "0.3/192.0 GB", both rounded. */
#define USED_OF_TOTAL COLUMN_AS(MEMORY_USED, PART)

static const struct field headings[] = {
    FIELD("GPU", INDEX),
    FIELD("XCP", PARTITION_ID),
    FIELD("POWER", POWER),
    FIELD("PWR_CAP", POWER_LIMIT),
    FIELD("GPU_TEMP", TEMPERATURE),
    FIELD("GPU_T", TEMPERATURE),
    FIELD("GFX_UTIL", UTILIZATION),
    FIELD("GFX%", UTILIZATION),
    FIELD("VRAM_USED", MEMORY_USED),
    FIELD("VRAM_TOTAL", VRAM),
    FIELD_AS("VRAM_USAGE", MEMORY_USED, PART),
    FIELD("SINGLE_ECC", ECC_CORRECTED),
    FIELD("DOUBLE_ECC", ECC_UNCORRECTED),
    {0},
};

#define HEADER                                                                                     \
    .pattern = "^(?:TIMESTAMP +)?GPU +(?:XCP "                                                     \
               "+)?(?:POWER|GPU_T|GFX|MEM%|MEM_UTIL|ENC|DEC|VRAM_|SINGLE_ECC)"

static const struct opener headers[] = {
    STARTS("GPU  ", "GPU  XCP  POWER   GPU_T   MEM_T", HEADER),
    STARTS("TIMESTAMP ", "TIMESTAMP  GPU  POWER", HEADER),
    {0},
};

static bool is_unit(struct text word)
{
    static const char *const units[] = {"W", "°C", "C", "%", "MHz", "MB", "GB", "Mb/s"};

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_is(word, units[i]))
            return true;
    return false;
}

static struct cells split_cells(struct text line, struct text items[MONITOR_COLUMNS_MAX])
{
    size_t count = 0;

    for (struct text word; count < MONITOR_COLUMNS_MAX && text_next_word(&line, &word);) {
        if (count && (is_unit(word) || text_ends(items[count - 1], "/")))
            items[count - 1].size = (size_t)(word.data - items[count - 1].data) + word.size;
        else
            items[count++] = word;
    }
    return (struct cells){.items = items, .count = count};
}

static void read_memory(struct parse *parse, struct device *gpu, struct text cell)
{
    struct text used, total;

    if (!text_split(cell, "/", &used, &total) || !quantity_of(used).known)
        return;
    gpu->guessed_mib = (float)mebibytes_of(text_trim(total), false).value;
    observe(&parse->context->arena, &gpu->observed,
            (struct observation){
                .number = round(quantity_of(used).value * (text_ends(total, "GB") ? 1024 : 1)),
                parse->origin,
                ATTR_MEMORY_USED});
}

static bool read_row(struct parse *parse, const struct columns *columns, const struct cells *row)
{
    const size_t partition = columns_find(columns, COLUMN(PARTITION_ID));
    struct device *gpu = tool_gpu_at(parse, &amd_monitor_parser, VENDOR_AMD,
                                     row->items[columns_find(columns, COLUMN(INDEX))]);
    if (!gpu)
        return false;

    /* Some releases give a card's partitions its own index. */
    const struct reading known = device_number(gpu, ATTR_PARTITION_ID);
    if (partition != TEXT_NOT_FOUND && known.known &&
        quantity_of(row->items[partition]).value > known.value) {
        gpu->mode = MODE_PARTITIONED;
        return true;
    }
    for (size_t i = 0; i < columns->count; i++) {
        if (column_equal(columns->items[i], USED_OF_TOTAL))
            read_memory(parse, gpu, row->items[i]);
        else
            observe_cell(parse, gpu, columns->items[i], row->items[i]);
    }
    return true;
}

static void end_table(struct parse *parse)
{
    parse_drop_state(parse, &amd_monitor_parser);
}

static bool monitor_line(struct parse *parse, const struct line *line)
{
    struct columns *columns = parse_find_state(parse, &amd_monitor_parser);
    struct text items[MONITOR_COLUMNS_MAX] = {0};
    const struct cells row = split_cells(line->text, items);
    struct match match;

    if (parse_match(parse, headers, line->text, &match)) {
        if ((columns = parse_state(parse, &amd_monitor_parser, sizeof *columns)))
            columns_read(columns, headings, &row);
        return true;
    }
    if (!columns || line->is_stderr)
        return false;
    if (row.count == columns->count && read_row(parse, columns, &row))
        return true;
    if (number_parse_int(row.items[0], &(int64_t){0}) && text_has(line->text, "  "))
        tool_note_garbled(parse, "a row of amd-smi's table could not be read");
    else
        end_table(parse);
    return false;
}

const struct parser amd_monitor_parser = {
    .openers = headers, .line = monitor_line, .end = end_table};
