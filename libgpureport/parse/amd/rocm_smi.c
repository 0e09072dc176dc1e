/* rocm-smi, whose text, --csv and --json give the same keys, and its concise table. */
#include "parse/fields.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"

#define CONCISE_NAME_BYTES 20

static const struct field keys[] = {
    FIELD("Card series", NAME),
    FIELD_AS("Device Name", NAME, FALLBACK),
    FIELD_AS("GFX Version", ARCH, GFX),
    FIELD("Driver version", DRIVER),
    FIELD("Unique ID", UUID),
    FIELD("Serial Number", SERIAL),
    FIELD("VBIOS version", VBIOS),
    FIELD("PCI Bus", BUS_ID),
    FIELD_AS("VRAM Total Memory (B)", VRAM, BYTES),
    FIELD_AS("VRAM Total Used Memory (B)", MEMORY_USED, BYTES),
    FIELD("GPU use (%)", UTILIZATION),
    FIELD("Temperature (Sensor edge) (C)", TEMPERATURE),
    FIELD("Temperature (Sensor junction) (C)", TEMPERATURE),
    FIELD("Average Graphics Package Power (W)", POWER),
    FIELD("Current Socket Graphics Package Power (W)", POWER),
    FIELD("Max Graphics Package Power (W)", POWER_LIMIT),
    FIELD("Compute Partition", PARTITION_MODE),
    FIELD("Device ID", PARTITION_ID), /* see read_device_id() */
    {0},
};

/* Exists once a banner or a CSV header has shown that rocm-smi is printing. */
struct rocm_output {
    bool in_concise_table;
    bool name_follows; /* on the row's second line, in release 6.0 */
    struct columns columns;
};

static struct rocm_output *begin_output(struct parse *parse)
{
    struct rocm_output *output = parse_state(parse, &rocm_smi_parser, sizeof *output);
    if (output)
        *output = (struct rocm_output){0};
    return output;
}

static void end_output(struct parse *parse)
{
    parse_drop_state(parse, &rocm_smi_parser);
}

static struct device *card_at(struct parse *parse, struct text index)
{
    return tool_gpu_at(parse, &rocm_smi_parser, VENDOR_AMD, index);
}

/* From ROCm 6.4.1, only the first of an MI300's partitions has a device id. */
static void read_device_id(struct parse *parse, struct device *gpu, struct text id)
{
    const struct identity previous = {.vendor = VENDOR_AMD,
                                      .index = reading_of(gpu->index.value - 1)};
    struct device *before = device_match(probing_listed(gpu->node->probing, VENDOR_AMD), &previous);
    struct reading partition = {0};

    if (text_starts(id, "0x74a") || text_starts(id, "0x75a")) {
        partition = reading_of(0);
    } else if (text_is(id, "N/A") && before && device_number(before, ATTR_PARTITION_ID).known) {
        partition = reading_of(device_number(before, ATTR_PARTITION_ID).value + 1);
        before->mode = MODE_PARTITIONED;
    }
    if (partition.known && !device_number(gpu, ATTR_PARTITION_ID).known)
        observe(&parse->context->arena, &gpu->observed,
                (struct observation){.number = partition.value, parse->origin, ATTR_PARTITION_ID});
}

/* `gpu` is NULL for the system's row. */
static void set_field(struct parse *parse, struct device *gpu, struct column column,
                      struct text value)
{
    uint64_t id;
    if (column.attribute == ATTR_DRIVER) {
        tool_driver(parse, VENDOR_AMD, value);
    } else if (gpu && column.attribute == ATTR_PARTITION_ID) {
        read_device_id(parse, gpu, value);
    } else if (gpu && column.attribute == ATTR_UUID) {
        if (!number_parse_hex(value, &id) || id == 0)
            return;
        /* As rocminfo and ROCR_VISIBLE_DEVICES write it. */
        struct buffer uuid = {.arena = &parse->context->arena};
        buffer_printf(&uuid, "GPU-%016llx", (unsigned long long)id);
        observe_cell(parse, gpu, column, buffer_text(&uuid));
        buffer_release(&uuid);
    } else if (gpu && !placeholder_of(value)) { /* a card lacks one of two sensors */
        observe_cell(parse, gpu, column, value);
    }
}

/* "GPU[0]\t\t: Card Series: \t\tAMD Instinct MI210" */
static bool read_text_line(struct parse *parse, struct text rest)
{
    struct text index, key, value;
    if (!text_split(rest, "]", &index, &rest) || !text_split_key(rest, &key, &rest) || key.size)
        return false;
    struct device *gpu = card_at(parse, index);
    if (gpu && text_split_key(rest, &key, &value))
        set_field(parse, gpu, field_named(keys, key), value);
    return gpu != NULL;
}

static bool read_csv_header(struct parse *parse, struct text rest)
{
    struct rocm_output header = {0};
    struct cells row;
    const bool known =
        table_split(parse, rest, ',', &row) && columns_read(&header.columns, keys, &row);
    struct rocm_output *output =
        known ? begin_output(parse) : parse_find_state(parse, &rocm_smi_parser);
    if (output)
        *output = header;
    return output != NULL;
}

/* "card0,..." or "cardsystem,...". rocm-smi takes the commas out of values. */
static bool read_csv_row(struct parse *parse, const struct rocm_output *output, struct text rest)
{
    struct cells row;
    if (!output->columns.count || !table_split(parse, rest, ',', &row))
        return false;
    struct device *gpu = card_at(parse, row.items[0]);
    if (!gpu && !text_is(row.items[0], "system"))
        return false;
    for (size_t i = 1; i < output->columns.count && i < row.count; i++)
        set_field(parse, gpu, output->columns.items[i], row.items[i]);
    return true;
}

/* The columns change with every release, so each word is known by its unit or its neighbour. */
static bool read_concise_row(struct parse *parse, struct text rest)
{
    struct text word, last = {0};
    if (!text_ends(rest, "%") || !text_next_word(&rest, &word))
        return false;
    struct device *gpu = card_at(parse, word);
    for (bool has_power = false; gpu && text_next_word(&rest, &word); last = word) {
        if (text_ends(last, "PX,")) {
            observe_cell(parse, gpu, COLUMN(PARTITION_ID), word);
        } else if (text_has(word, "PX")) {
            observe_cell(parse, gpu, COLUMN(PARTITION_MODE), text_head(word, strlen("CPX")));
        } else if (text_ends(word, "°C") || (text_ends(word, "c") && text_has(word, "."))) {
            observe_cell(parse, gpu, COLUMN(TEMPERATURE), word);
        } else if (text_ends(word, "W") && !has_power && !text_starts(last, "auto") &&
                   !text_starts(last, "manual")) { /* the cap follows the performance level */
            observe_cell(parse, gpu, COLUMN(POWER), word);
            has_power = true;
        }
    }
    if (gpu)
        observe_cell(parse, gpu, COLUMN(UTILIZATION), last);
    return gpu != NULL;
}

static bool read_concise_line(struct parse *parse, struct rocm_output *output, struct text line)
{
    struct device *gpu = output->name_follows ? tool_last_gpu(parse, &rocm_smi_parser) : NULL;

    output->name_follows = false;
    if (read_concise_row(parse, line)) {
        output->name_follows = text_has(line, " [0x");
        return true;
    }
    if (!gpu || line.size > CONCISE_NAME_BYTES)
        return false;

    struct buffer name = {.arena = &parse->context->arena};
    buffer_printf(&name, "%.*s%s", TEXT_ARGS(line), line.size == CONCISE_NAME_BYTES ? "..." : "");
    observe_cell(parse, gpu, COLUMN_AS(NAME, FALLBACK), buffer_text(&name));
    buffer_release(&name);
    return true;
}

static void read_banner(struct parse *parse, struct text line)
{
    const bool is_concise = text_has(line, " Concise Info ");
    if (text_has(line, " End of ROCm SMI Log ")) {
        end_output(parse);
    } else if (is_concise || text_has(line, " ROCm System Management Interface ") ||
               text_has(line, " Version of System Component ")) {
        struct rocm_output *output = begin_output(parse);
        if (output)
            output->in_concise_table = is_concise;
    }
}

static bool rocm_smi_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text;
    if (is_digit(rest.data[0]) && !text_ends(rest, "%"))
        return false;
    if (text_skip(&rest, "GPU["))
        return read_text_line(parse, rest);
    if (text_starts(rest, "==========")) {
        read_banner(parse, rest);
        return false;
    }
    if (text_starts(rest, "device,"))
        return read_csv_header(parse, rest);

    struct text version;
    /* The quoted form is release 6.2's CSV. */
    if ((text_skip(&rest, "\"Driver version\",") && text_split(rest, "\"", &version, &rest) &&
         text_split(rest, "\"", &version, &rest)) ||
        (text_starts(rest, "Driver version:") && text_split_key(rest, &rest, &version))) {
        tool_driver(parse, VENDOR_AMD, version);
        return false; /* only a GPU makes it a report */
    }
    struct rocm_output *output = parse_find_state(parse, &rocm_smi_parser);
    if (output && text_skip(&rest, "card"))
        return read_csv_row(parse, output, rest);
    return output && output->in_concise_table && read_concise_line(parse, output, rest);
}

/* {"card0": {KEY: "value", ...}, "system": {"Driver version": "..."}} */
static bool rocm_smi_item(struct parse *parse, struct json_item *item)
{
    struct text index = item->path;
    const bool is_card = text_skip(&index, "card") && gpu_index_of(index).known;
    if (!is_card && !(text_is(item->path, "system") && text_has(item->raw, "\"Driver version\"")))
        return false;
    struct json_object *members = json_item_tree(item);
    if (!json_object_is_type(members, json_type_object))
        return false;
    struct device *gpu = is_card ? card_at(parse, index) : NULL;
    for (struct json_cursor member = {0}; json_next_member(members, &member);)
        set_field(parse, gpu, field_named(keys, text_of(member.key)), json_text(member.value));
    return true;
}

const struct parser rocm_smi_parser = {
    .openers = OPENERS(STARTS("GPU[0", "GPU[0]\t\t: GFX Version: \t\tgfx90a", .telling = true),
                       STARTS("==========", "========== Concise Info =========="),
                       STARTS("device,", "device,Card series"),
                       STARTS("card0,", "card0,AMD Instinct MI210", .telling = true),
                       STARTS("{\"card0", "{\"card0\": {}}", .telling = true),
                       STARTS("\"Driver version", "\"Driver version\", \"6.8.5\""),
                       STARTS("Driver version", "Driver version: 6.3.6")),
    .line = rocm_smi_line,
    .json_item = rocm_smi_item,
    .end = end_output,
};
