/* The table of plain `nvidia-smi`: a banner, then two or three lines of three cells per GPU. */
#include "parse/gpu/nvidia_cell.h"
#include "parse/gpu/parsers.h"

#define CELLS 3
#define BANNER_START "| NVIDIA-SMI "

/* The GPU whose lines are being read. */
struct table_entry {
    struct gpu_identity identity;
    unsigned lines;
};

/* The word after `label`, or empty. */
static struct text word_after(struct text line, const char *label)
{
    struct text before, word = {0};
    if (text_split(line, label, &before, &line))
        text_next_word(&line, &word);
    return word;
}

/* Driver 610 renamed both. The version after "NVIDIA-SMI" is the tool's own. */
static void read_banner(struct parse *parse, struct text line)
{
    probe_begin_listing(parse, &nvidia_table_parser);
    probe_driver(parse, VENDOR_NVIDIA, word_after(line, "Driver Version:"));
    probe_driver(parse, VENDOR_NVIDIA, word_after(line, "KMD Version:"));
    probe_toolkit(parse, VENDOR_NVIDIA, REMARK_BANNER_TOOLKIT, word_after(line, "CUDA Version:"));
    probe_toolkit(parse, VENDOR_NVIDIA, REMARK_BANNER_TOOLKIT, word_after(line, "UMD Version:"));
    if (text_has(line, "ERR!"))
        probe_remark(parse, VENDOR_NVIDIA, REMARK_FAILURE, TEXT("nvidia-smi's banner reads ERR!"));
}

/* The tables of MIG devices and of processes have other numbers of cells. */
static bool split_cells(struct text line, struct text cells[CELLS])
{
    if (!text_skip(&line, "|"))
        return false;
    for (size_t i = 0; i < CELLS; i++) {
        const size_t end = text_find_byte(line, '|');
        if (end == TEXT_NOT_FOUND)
            return false;
        cells[i] = text_trim(text_head(line, end));
        line = text_from(line, end + 1);
    }
    return line.size == 0;
}

static struct text take_word(struct text *text)
{
    struct text word = {0};
    text_next_word(text, &word);
    return word;
}

/* "0  NAME  On | 00000000:31:00.0 Off | 0": the last word is the persistence or driver mode. */
static bool read_first_line(struct parse *parse, struct text cells[CELLS])
{
    const struct text index = take_word(&cells[0]), bus_id = take_word(&cells[1]);
    const struct gpu_identity identity = {.tool = &nvidia_table_parser,
                                          .vendor = VENDOR_NVIDIA,
                                          .index = gpu_index_of(index),
                                          .pci_slot = pci_slot_of(bus_id)};
    const size_t mode = text_find_last(cells[0], ' ');
    const struct gpu_evidence *evidence = probe_find_evidence(parse);
    const bool follows_banner = evidence && evidence->tool == &nvidia_table_parser;
    if (!identity.index.known || mode == TEXT_NOT_FOUND ||
        !(identity.pci_slot || (follows_banner && bus_id.size && placeholder_of(bus_id))))
        return false;

    struct table_entry *entry = parse_state(parse, &nvidia_table_parser, sizeof *entry);
    struct gpu *gpu = probe_gpu(parse, &identity);
    if (entry && gpu) {
        *entry = (struct table_entry){identity, 1};
        nvidia_set(parse, gpu, FIELD_NAME, text_trim(text_head(cells[0], mode)));
        nvidia_set(parse, gpu, FIELD_OTHER, text_from(cells[0], mode + 1));
        nvidia_set(parse, gpu, FIELD_BUS_ID, bus_id);
        nvidia_set(parse, gpu, FIELD_OTHER, text_trim(cells[1]));
        if (quantity_of(cells[2]).known || placeholder_of(cells[2]))
            nvidia_set(parse, gpu, FIELD_ECC_UNCORRECTED, cells[2]);
    }
    return true;
}

/* "0%  29C  P8  14W / 300W | 0MiB / 46068MiB | 0%  Default" */
static void read_second_line(struct parse *parse, struct gpu *gpu, struct text cells[CELLS])
{
    static const enum gpu_field readings[] = {FIELD_OTHER, FIELD_TEMPERATURE, FIELD_OTHER,
                                              FIELD_POWER, FIELD_OTHER,       FIELD_OTHER};
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        nvidia_set(parse, gpu, readings[i], take_word(&cells[0]));
    struct text used, total;
    if (text_split(cells[1], " /", &used, &total)) {
        nvidia_set(parse, gpu, FIELD_MEMORY_USED, text_trim(used));
        nvidia_set(parse, gpu, FIELD_MEMORY_TOTAL, text_trim(total));
    } else {
        nvidia_set(parse, gpu, FIELD_OTHER, cells[1]);
    }
    nvidia_set(parse, gpu, FIELD_UTILIZATION, take_word(&cells[2]));
    nvidia_set(parse, gpu, FIELD_OTHER, text_trim(cells[2]));
}

static void end_entry(struct parse *parse)
{
    parse_drop_state(parse, &nvidia_table_parser);
}

static bool starts_with_index(struct text line)
{
    line = text_trim_start(text_from(line, 1));
    return line.size && is_digit(line.data[0]);
}

static bool banner_line(struct parse *parse, const struct line *line)
{
    if (text_starts(line->text, BANNER_START))
        read_banner(parse, line->text);
    return false; /* only a GPU makes it a report */
}

const struct parser nvidia_banner_parser = {.opens_as = STARTS(BANNER_START), .line = banner_line};

static bool table_line(struct parse *parse, const struct line *line)
{
    struct text cells[CELLS];
    if (text_starts(line->text, BANNER_START))
        return false;
    struct table_entry *entry = parse_find_state(parse, &nvidia_table_parser);
    if (!entry && !starts_with_index(line->text))
        return false;
    if (!split_cells(line->text, cells)) {
        if (entry)
            end_entry(parse);
        return false;
    }
    if (!entry || gpu_index_of(text_head(cells[0], text_find_byte(cells[0], ' '))).known)
        return read_first_line(parse, cells);

    struct gpu *gpu = probe_gpu(parse, &entry->identity);
    if (gpu && ++entry->lines == 2)
        read_second_line(parse, gpu, cells);
    else if (gpu)
        nvidia_set(parse, gpu, FIELD_MIG_MODE, cells[2]);
    return true;
}

const struct parser nvidia_table_parser = {
    .first_bytes = "|+",
    .opens_with = MARK_DIGIT,
    .line = table_line,
    .end = end_entry,
};
