/* `dcgmi discovery -l`: a box with three lines for each GPU. Those of switches and CPUs follow. */
#include "parse/probe/tool.h"

static const struct field fields[] = {
    FIELD("Name", NAME), FIELD("PCI Bus ID", BUS_ID), FIELD("Device UUID", UUID), {0}};

static void end_box(struct parse *parse)
{
    parse_release(parse, &dcgmi_discovery_parser);
    parse_drop_state(parse, &dcgmi_discovery_parser);
}

/* "| 0      | Name: Tesla T4    |". Only a GPU's first line has its index. */
static bool read_row(struct parse *parse, struct text line)
{
    struct text index, key, value;

    if (!text_skip(&line, "|") || !text_chop(&line, "|") || !text_split(line, "|", &index, &line) ||
        !text_split_key(line, &key, &value))
        return false;
    index = text_trim(index);
    struct device *gpu = index.size
                             ? tool_gpu_at(parse, &dcgmi_discovery_parser, VENDOR_NVIDIA, index)
                             : tool_last_gpu(parse, &dcgmi_discovery_parser);
    if (gpu)
        observe_cell(parse, gpu, field_named(fields, key), value);
    return true;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    if (text_starts(line->text, "| GPU ID ") && text_has(line->text, "| Device Information")) {
        /* The state holds nothing: having some is what says that the box is open. */
        if (parse_state(parse, &dcgmi_discovery_parser, 1)) {
            tool_begin_listing(parse, &dcgmi_discovery_parser);
            parse_hold(parse, &dcgmi_discovery_parser);
        }
        return true;
    }
    if (!parse_find_state(parse, &dcgmi_discovery_parser))
        return false;
    if (text_starts(line->text, "+-") || read_row(parse, line->text))
        return true;
    end_box(parse);
    return false;
}

const struct parser dcgmi_discovery_parser = {
    .openers = OPENERS(STARTS("| GPU ID ", "| GPU ID | Device Information |", .telling = true)),
    .exclusive = true,
    .line = read_line,
    .end = end_box,
};
