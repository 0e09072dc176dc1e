/* The box of plain `amd-smi`: a banner, then two lines of two cells per GPU. */
#include "parse/parsers.h"
#include "parse/probe/tool.h"

#define VALUE "(N/A|[\\d.]+)"

enum { FIRST_LINE };

/* The others are the banner's, which from release 27 has a line for each version. */
static const struct opener lines[] = {
    [FIRST_LINE] = STARTS("| 0000:00:00.0 ",
                          "| 0000:19:00.0  AMD Instinct MI325X | 0 %  40 °C  0  151/1000 W |",
                          .pattern = "^\\| (\\S+) +(.*?) *\\| *" VALUE "(?: %)? +" VALUE
                                     "(?: °?C)? +" VALUE " +" VALUE "[^|]*\\|$"),
    STARTS("| AMD-SMI ", "| AMD-SMI 26.2.0  amdgpu version: 6.16.6  ROCm version: 7.1.1 |",
           .telling = true),
    STARTS("| amdgpu Version:", "| amdgpu Version:    6.16.6 |"),
    STARTS("| ROCm Version:", "| ROCm Version:      7.11.0 |"),
    {0},
};

static const struct opener second_line[] = {
    STARTS("| ", "|  0   0   0   SPX/NPS1 | 0 %   N/A   283/262128 MB |",
           .pattern = "^\\| +(\\d+) +\\S+ +\\S+ +(?:([A-Z]PX)/)?\\S+ *\\| *" VALUE
                      "[^|]*?(?:(\\d+)/(\\d+) MB)? *\\|$"),
    {0},
};

/* The index comes second, so the first line waits for it. Its strings are interned. */
struct waiting_line {
    const char *bus_id, *name, *temperature, *uncorrected, *power;
};

static struct text version_after(struct text line, const char *label)
{
    struct text rest = text_from(line, text_find(line, label)), before, word = {0};

    if (text_split(rest, ":", &before, &rest))
        text_next_word(&rest, &word);
    return word.size && is_digit(word.data[0]) ? word : (struct text){0};
}

static void read_banner(struct parse *parse, struct text line)
{
    tool_begin_listing(parse, &amd_overview_parser);
    tool_driver(parse, VENDOR_AMD, version_after(line, "amdgpu "));
    tool_toolkit(parse, ATTR_ROCM_TOOLKIT, version_after(line, "ROCm "));
}

static void read_gpu(struct parse *parse, const struct waiting_line *first,
                     const struct match *second)
{
    struct device *gpu = tool_gpu_at(parse, &amd_overview_parser, VENDOR_AMD, second->groups[1]);

    if (!gpu)
        return;
    observe_cell(parse, gpu, COLUMN(BUS_ID), text_of(first->bus_id));
    observe_cell(parse, gpu, COLUMN(NAME), text_of(first->name));
    observe_cell(parse, gpu, COLUMN(TEMPERATURE), text_of(first->temperature));
    observe_cell(parse, gpu, COLUMN(ECC_UNCORRECTED), text_of(first->uncorrected));
    observe_cell(parse, gpu, COLUMN(POWER), text_of(first->power));
    observe_cell(parse, gpu, COLUMN(PARTITION_MODE), second->groups[2]);
    observe_cell(parse, gpu, COLUMN(UTILIZATION), second->groups[3]);
    observe_cell(parse, gpu, COLUMN(MEMORY_USED), second->groups[4]);
    observe_cell(parse, gpu, COLUMN(VRAM), second->groups[5]);
}

static void end_unread(struct parse *parse)
{
    tool_note_garbled(parse, "a row of amd-smi's table could not be read");
    parse_drop_state(parse, &amd_overview_parser);
}

static bool overview_line(struct parse *parse, const struct line *line)
{
    struct waiting_line *first = parse_find_state(parse, &amd_overview_parser);
    struct match match;

    if (first && parse_match(parse, second_line, line->text, &match)) {
        read_gpu(parse, first, &match);
        parse_drop_state(parse, &amd_overview_parser);
        return true;
    }
    if (first && !line->is_stderr)
        end_unread(parse);
    if (!parse_match(parse, lines, line->text, &match)) {
        if (opener_fits(&lines[FIRST_LINE], line->text) &&
            tool_is_listing(parse, &amd_overview_parser))
            end_unread(parse);
        return false;
    }
    if (match.opener != &lines[FIRST_LINE]) {
        read_banner(parse, line->text);
        return false; /* only a GPU makes it a report */
    }
    if ((first = parse_state(parse, &amd_overview_parser, sizeof *first)))
        *first = (struct waiting_line){
            parse_intern(parse, match.groups[1]), parse_intern(parse, match.groups[2]),
            parse_intern(parse, match.groups[4]), parse_intern(parse, match.groups[5]),
            parse_intern(parse, match.groups[6])};
    return true;
}

const struct parser amd_overview_parser = {
    .openers = lines, .line = overview_line, .end = end_unread};
