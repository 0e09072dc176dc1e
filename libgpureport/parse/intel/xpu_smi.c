/* `xpu-smi discovery`: its box, its --dump CSV and its JSON. */
#include "parse/fields.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"

static const struct field keys[] = {
    FIELD("Device ID", INDEX),
    FIELD("Device Name", NAME),
    FIELD("device_name", NAME),
    FIELD("Driver Version", DRIVER),
    FIELD("driver_version", DRIVER),
    FIELD("Memory Physical Size", VRAM),
    FIELD_AS("memory_physical_size_byte", VRAM, BYTES),
    FIELD("PCI BDF Address", BUS_ID),
    FIELD("pci_bdf_address", BUS_ID),
    FIELD("SOC UUID", UUID),
    FIELD("UUID", UUID),
    {0},
};

/* Exists once the head of a box or of a CSV has been read. */
struct discovery {
    struct reading index; /* of the box's entry */
    struct columns columns;
};

static struct device *device_at(struct parse *parse, struct reading index)
{
    const struct identity identity = {.vendor = VENDOR_INTEL, .index = index};
    return tool_gpu(parse, &xpu_smi_parser, identity);
}

static bool begin_discovery(struct parse *parse, const struct discovery *start)
{
    struct discovery *discovery = parse_state(parse, &xpu_smi_parser, sizeof *discovery);
    if (discovery)
        *discovery = *start;
    tool_begin_listing(parse, &xpu_smi_parser);
    return true;
}

static void end_discovery(struct parse *parse)
{
    parse_drop_state(parse, &xpu_smi_parser);
}

/* "| 0         | Device Name: ... |", and then the same with no index. */
static bool read_box_line(struct parse *parse, struct text rest)
{
    struct text first, key, value;
    struct discovery *discovery = parse_find_state(parse, &xpu_smi_parser);
    if ((!discovery && !text_starts(rest, " Device ID")) || !text_chop(&rest, "|") ||
        !text_split(rest, "|", &first, &rest))
        return false;
    first = text_trim(first);
    if (text_is(first, "Device ID") && text_is(text_trim(rest), "Device Information"))
        return begin_discovery(parse, &(struct discovery){0});
    if (!discovery || discovery->columns.count)
        return false;
    if (first.size)
        discovery->index = gpu_index_of(first);
    if (!discovery->index.known || !text_split_key(rest, &key, &value))
        return false;
    struct device *gpu = device_at(parse, discovery->index);
    if (gpu)
        observe_cell(parse, gpu, field_named(keys, key), value);
    return true;
}

static bool read_csv_header(struct parse *parse, struct text rest)
{
    if (!text_has(rest, "Device Name") ||
        !(text_starts(rest, "Device ID,") || text_has(rest, "Memory Physical Size")))
        return false;
    struct discovery header = {0};
    struct cells row;
    return table_split(parse, rest, ',', &row) && columns_read(&header.columns, keys, &row) &&
           begin_discovery(parse, &header);
}

static bool read_csv_row(struct parse *parse, struct text rest)
{
    const struct discovery *header = parse_find_state(parse, &xpu_smi_parser);
    if (!header || !header->columns.count || !text_has(rest, "Intel"))
        return false;
    const struct columns *columns = &header->columns;
    const struct reading index = gpu_index_of(text_head(rest, text_find_byte(rest, ',')));
    if (index.known != (columns->items[0].attribute == ATTR_INDEX))
        return false;
    struct device *gpu = device_at(parse, index);
    struct cells row;
    if (gpu && table_split(parse, rest, ',', &row))
        table_observe_row(parse, gpu, columns, &row);
    return true;
}

static bool xpu_smi_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text;
    if (text_skip(&rest, "|"))
        return read_box_line(parse, rest);
    if (text_starts(rest, "Device "))
        return read_csv_header(parse, rest);
    /* A row starts with its quoted name, or with an index and a comma. */
    return (rest.data[0] == '"' || text_find_byte(text_head(rest, 4), ',') != TEXT_NOT_FOUND) &&
           read_csv_row(parse, rest);
}

static void read_json_device(struct parse *parse, struct json_object *device)
{
    /* An SR-IOV function is a share of a card that is listed too. */
    if (text_is(json_text(json_member(device, "device_function_type")), "virtual"))
        return;
    struct reading index = json_reading(json_member(device, "device_id"));
    index.known &= index.value >= 0 && index.value < LIMIT_GPUS_PER_NODE;
    struct device *gpu = device_at(parse, index);
    for (struct json_cursor member = {0}; gpu && json_next_member(device, &member);)
        observe_cell(parse, gpu, field_named(keys, text_of(member.key)),
                     text_of(json_object_get_string(member.value)));
}

/* With -d the root is the device, whose members come one by one, device_id first. */
static bool read_json_member(struct parse *parse, struct json_item *item)
{
    if (text_is(item->path, "device_id")) {
        struct discovery *device = parse_state(parse, &xpu_smi_parser, sizeof *device);
        if (device)
            *device = (struct discovery){.index = gpu_index_of(text_trim(item->raw))};
        return false;
    }
    struct discovery *device = parse_find_state(parse, &xpu_smi_parser);
    const struct column column = device ? field_named(keys, item->path) : COLUMN(NONE);
    if (!column_is_kept(column) || !device->index.known)
        return false;
    if (column.attribute == ATTR_NAME && !text_has(item->raw, "Intel")) {
        end_discovery(parse);
        return false;
    }
    struct device *gpu = device_at(parse, device->index);
    if (gpu)
        observe_cell(parse, gpu, column, json_text(json_item_tree(item)));
    return true;
}

static bool xpu_smi_item(struct parse *parse, struct json_item *item)
{
    if (!text_is(item->path, "device_list[]"))
        return read_json_member(parse, item);
    struct json_object *device = json_item_tree(item);
    if (!json_member(device, "device_name"))
        return false;
    read_json_device(parse, device);
    return true;
}

const struct parser xpu_smi_parser = {
    .openers =
        OPENERS(STARTS("| Device ID ", "| Device ID | Device Information |", .telling = true),
                STARTS("Device ID,", "Device ID,Device Name", .telling = true),
                STARTS("Device ", "Device Name,Memory Physical Size")),
    .line = xpu_smi_line,
    .json_item = xpu_smi_item,
    .end = end_discovery,
};
