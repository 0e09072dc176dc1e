/* `xpu-smi discovery`: its box, its --dump CSV and its JSON. */
#include "parse/gpu/fields.h"
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

static const struct field_name keys[] = {
    {"Device ID", FIELD_INDEX},
    {"Device Name", FIELD_NAME},
    {"device_name", FIELD_NAME},
    {"Driver Version", FIELD_DRIVER},
    {"driver_version", FIELD_DRIVER},
    {"Memory Physical Size", FIELD_MEMORY_TOTAL},
    {"memory_physical_size_byte", FIELD_MEMORY_TOTAL_BYTES},
    {"PCI BDF Address", FIELD_BUS_ID},
    {"pci_bdf_address", FIELD_BUS_ID},
    {"SOC UUID", FIELD_UUID},
    {"UUID", FIELD_UUID},
    {NULL, FIELD_OTHER},
};

/* Exists once the head of a box or of a CSV has been read. */
struct discovery {
    struct reading index; /* of the box's entry */
    struct field_columns columns;
};

static struct gpu *device_at(struct parse *parse, struct reading index)
{
    const struct gpu_identity identity = {
        .tool = &xpu_smi_parser, .vendor = VENDOR_INTEL, .index = index};
    return probe_gpu(parse, &identity);
}

static bool begin_discovery(struct parse *parse, const struct discovery *start)
{
    struct discovery *discovery = parse_state(parse, &xpu_smi_parser, sizeof *discovery);
    if (discovery)
        *discovery = *start;
    probe_begin_listing(parse, &xpu_smi_parser);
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
    if (!discovery->index.known || !split_key_value(rest, &key, &value))
        return false;
    struct gpu *gpu = device_at(parse, discovery->index);
    if (gpu)
        gpu_set(parse->facts, gpu, field_named(keys, key), value);
    return true;
}

static bool read_csv_header(struct parse *parse, struct text rest)
{
    if (!text_has(rest, "Device Name") ||
        !(text_starts(rest, "Device ID,") || text_has(rest, "Memory Physical Size")))
        return false;
    struct discovery header = {0};
    field_columns_read(keys, rest, &header.columns);
    return begin_discovery(parse, &header);
}

static bool read_csv_row(struct parse *parse, struct text rest)
{
    const struct discovery *header = parse_find_state(parse, &xpu_smi_parser);
    if (!header || !header->columns.count || !text_has(rest, "Intel"))
        return false;
    const struct field_columns *columns = &header->columns;
    const struct reading index = gpu_index_of(text_head(rest, text_find_byte(rest, ',')));
    if (index.known != (columns->fields[0] == FIELD_INDEX))
        return false;
    struct gpu *gpu = device_at(parse, index);
    struct text cell;
    for (size_t i = 0; gpu && i < columns->count && take_cell(&rest, &cell); i++)
        gpu_set(parse->facts, gpu, columns->fields[i], cell);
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
    struct gpu *gpu = device_at(parse, index);
    for (struct json_cursor member = {0}; gpu && json_next_member(device, &member);)
        gpu_set(parse->facts, gpu, field_named(keys, text_of(member.key)),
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
    const enum gpu_field field = device ? field_named(keys, item->path) : FIELD_OTHER;
    if (field == FIELD_OTHER || !device->index.known)
        return false;
    if (field == FIELD_NAME && !text_has(item->raw, "Intel")) {
        end_discovery(parse);
        return false;
    }
    struct gpu *gpu = device_at(parse, device->index);
    if (gpu)
        gpu_set(parse->facts, gpu, field, json_text(json_item_tree(item)));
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
    .first_bytes = "|D\"0123456789",
    .opens_as = STARTS("| Device ID", "Device "),
    .line = xpu_smi_line,
    .json_item = xpu_smi_item,
    .end = end_discovery,
};
