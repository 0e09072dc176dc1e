/* Plain `nvidia-smi` and `hl-smi`: a banner, then two or three lines of three cells per GPU. */
#include "parse/nvidia/query.h"
#include "parse/parsers.h"

#define CELLS 3
#define BANNER_START "| NVIDIA-SMI "

/* The GPU whose lines are being read. */
struct table_entry {
    struct identity identity;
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
    tool_begin_listing(parse, &nvidia_overview_parser);
    tool_driver(parse, VENDOR_NVIDIA, word_after(line, "Driver Version:"));
    tool_driver(parse, VENDOR_NVIDIA, word_after(line, "KMD Version:"));
    tool_toolkit(parse, ATTR_DRIVER_CUDA, word_after(line, "CUDA Version:"));
    tool_toolkit(parse, ATTR_DRIVER_CUDA, word_after(line, "UMD Version:"));
    if (text_has(line, "ERR!"))
        tool_remark(parse, VENDOR_NVIDIA, REMARK_FAILURE, TEXT("nvidia-smi's banner reads ERR!"));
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
    const struct identity identity = {.vendor =
                                          text_has(cells[0], " HL-") ? VENDOR_INTEL : VENDOR_NVIDIA,
                                      .index = gpu_index_of(index),
                                      .pci_slot = pci_slot_of(bus_id)};
    const size_t mode = text_find_last(cells[0], ' ');
    const bool follows_banner = tool_is_listing(parse, &nvidia_overview_parser);
    if (!identity.index.known || mode == TEXT_NOT_FOUND ||
        !(identity.pci_slot || (follows_banner && bus_id.size && placeholder_of(bus_id))))
        return false;

    struct table_entry *entry = parse_state(parse, &nvidia_overview_parser, sizeof *entry);
    struct device *gpu = tool_gpu(parse, &nvidia_overview_parser, identity);
    if (entry && gpu) {
        *entry = (struct table_entry){identity, 1};
        nvidia_observe(parse, gpu, COLUMN(NAME), text_trim(text_head(cells[0], mode)));
        nvidia_observe(parse, gpu, COLUMN(NONE), text_from(cells[0], mode + 1));
        nvidia_observe(parse, gpu, COLUMN(BUS_ID), bus_id);
        nvidia_observe(parse, gpu, COLUMN(NONE), text_trim(cells[1]));
        if (quantity_of(cells[2]).known || placeholder_of(cells[2]))
            nvidia_observe(parse, gpu, COLUMN(ECC_UNCORRECTED), cells[2]);
    }
    return true;
}

/* "0%  29C  P8  14W / 300W | 0MiB / 46068MiB | 0%  Default" */
static void read_second_line(struct parse *parse, struct device *gpu, struct text cells[CELLS])
{
    static const uint8_t readings[] = {ATTR_NONE,  ATTR_TEMPERATURE, ATTR_NONE,
                                       ATTR_POWER, ATTR_NONE,        ATTR_NONE};

    for (size_t i = 0; i < COUNT_OF(readings); i++)
        nvidia_observe(parse, gpu, (struct column){readings[i], AS_IS}, take_word(&cells[0]));
    struct text used, total;
    if (text_split(cells[1], " /", &used, &total)) {
        nvidia_observe(parse, gpu, COLUMN(MEMORY_USED), text_trim(used));
        nvidia_observe(parse, gpu, COLUMN(VRAM), text_trim(total));
    } else {
        nvidia_observe(parse, gpu, COLUMN(NONE), cells[1]);
    }
    nvidia_observe(parse, gpu, COLUMN(UTILIZATION), take_word(&cells[2]));
    nvidia_observe(parse, gpu, COLUMN(NONE), text_trim(cells[2]));
}

static void end_entry(struct parse *parse)
{
    parse_drop_state(parse, &nvidia_overview_parser);
}

static bool starts_with_index(struct text line)
{
    line = text_trim_start(text_from(line, 1));
    return line.size && is_digit(line.data[0]);
}

static bool may_open(struct text line)
{
    return starts_with_index(line) || text_starts(line, BANNER_START) ||
           text_starts(line, "| HL-SMI ") || text_starts(line, "| Driver Version:");
}

static bool table_line(struct parse *parse, const struct line *line)
{
    struct text cells[CELLS];
    if (text_starts(line->text, BANNER_START)) {
        read_banner(parse, line->text);
        return false; /* only a GPU makes it a report */
    }
    if (text_starts(line->text, "| HL-SMI "))
        tool_begin_listing(parse, &nvidia_overview_parser);
    if (text_starts(line->text, "| Driver Version:") &&
        tool_is_listing(parse, &nvidia_overview_parser))
        tool_driver(parse, VENDOR_INTEL, word_after(line->text, "Version:"));
    if (line->text.data[0] != '|' && line->text.data[0] != '+')
        return false;
    struct table_entry *entry = parse_find_state(parse, &nvidia_overview_parser);
    if (!entry && !starts_with_index(line->text))
        return false;
    if (!split_cells(line->text, cells)) {
        if (entry)
            end_entry(parse);
        return false;
    }
    if (!entry || gpu_index_of(text_head(cells[0], text_find_byte(cells[0], ' '))).known)
        return read_first_line(parse, cells);

    struct device *gpu = tool_gpu(parse, &nvidia_overview_parser, entry->identity);
    if (gpu && ++entry->lines == 2)
        read_second_line(parse, gpu, cells);
    else if (gpu)
        nvidia_observe(parse, gpu, COLUMN(MIG_MODE), cells[2]);
    return true;
}

const struct parser nvidia_overview_parser = {
    .openers = OPENERS(STARTS(BANNER_START, "| NVIDIA-SMI 550.54.15   Driver Version: 550.54.15 |",
                              .telling = true),
                       STARTS("|", "|   0  NVIDIA A40  On | 00000000:17:00.0 Off |  0 |")),
    .may_open = may_open,
    .line = table_line,
    .end = end_entry,
};
