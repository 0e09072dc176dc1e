/* `amd-smi static`, `list`, `metric` and `monitor`, as indented text, JSON or CSV. */
#include "parse/fields.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"
#include "parse/tree.h"

/* By section and key: NAME, VERSION and SIZE each occur in several sections. */
static const struct field keys[] = {
    FIELD("asic/market_name", NAME),
    FIELD_AS("board/product_name", NAME, FALLBACK),
    FIELD_AS("asic/target_graphics_version", ARCH, GFX),
    FIELD("board/product_serial", SERIAL),
    FIELD("vbios/version", VBIOS),
    FIELD("ifwi/version", VBIOS),
    FIELD("limit/socket_power", POWER_LIMIT),
    FIELD("limit/ppt0/socket_power_limit", POWER_LIMIT),
    FIELD("driver/version", DRIVER),
    FIELD("driver/driver_version", DRIVER),
    FIELD("vram/size", VRAM),
    FIELD("vram/vram_size", VRAM),
    FIELD("vram/vram_size_mb", VRAM),
    FIELD("bus/bdf", BUS_ID),
    FIELD("bdf", BUS_ID),
    FIELD("partition_id", PARTITION_ID),
    FIELD("partition/partition_id", PARTITION_ID),
    FIELD("partition/compute_partition", PARTITION_MODE),
    FIELD("partition/accelerator_partition", PARTITION_MODE),
    FIELD("usage/gfx_activity", UTILIZATION),
    FIELD("power/socket_power", POWER),
    FIELD("temperature/edge", TEMPERATURE),
    FIELD("temperature/hotspot", TEMPERATURE),
    FIELD("mem_usage/total_vram", VRAM),
    FIELD("mem_usage/used_vram", MEMORY_USED),
    FIELD("ecc/total_correctable_count", ECC_CORRECTED),
    FIELD("ecc/total_uncorrectable_count", ECC_UNCORRECTED),
    {0},
};

/* CSV has no sections, so only keys that are clear without one. */
static const struct field csv_keys[] = {
    FIELD("market_name", NAME),
    FIELD_AS("product_name", NAME, FALLBACK),
    FIELD_AS("target_graphics_version", ARCH, GFX),
    FIELD("driver_version", DRIVER),
    FIELD("bdf", BUS_ID),
    FIELD("gpu_bdf", BUS_ID),
    FIELD("vram_total", VRAM),
    FIELD("vram_used", MEMORY_USED),
    FIELD("gfx", UTILIZATION),
    FIELD("power_usage", POWER),
    FIELD("hotspot_temperature", TEMPERATURE),
    FIELD("single_bit_ecc", ECC_CORRECTED),
    FIELD("double_bit_ecc", ECC_UNCORRECTED),
    FIELD("total_correctable_count", ECC_CORRECTED),
    FIELD("total_uncorrectable_count", ECC_UNCORRECTED),
    {0},
};

/* The "GPU: N" whose indented lines are being read. */
struct amd_entry {
    struct reading index;
    size_t gpu_indent;
    struct tree tree;
};

static struct column field_of(struct text section, struct text key)
{
    struct tree tree = {0};

    if (section.size)
        tree_add(&tree, 0, section);
    return field_named(keys, tree_add(&tree, 1, key));
}

/* The GPU is only added for a key that we know, since "GPU: 0" could be anyone's. */
static bool set_key(struct parse *parse, struct reading index, struct column column,
                    struct text value)
{
    if (!column_is_kept(column))
        return false;
    const struct identity identity = {.vendor = VENDOR_AMD, .index = index};
    struct device *gpu = tool_gpu(parse, &amd_smi_parser, identity);
    if (gpu && !placeholder_of(value))
        observe_cell(parse, gpu, column, value);
    return true;
}

static void end_entry(struct parse *parse)
{
    parse_release(parse, &amd_smi_parser);
    parse_drop_state(parse, &amd_smi_parser);
}

static bool amd_smi_line(struct parse *parse, const struct line *line)
{
    struct text key, value;
    if (!text_split_key(line->text, &key, &value))
        return false;
    const size_t indent = tree_indent(line);
    struct amd_entry *entry;
    if (text_is(key, "GPU") && gpu_index_of(value).known) {
        if ((entry = parse_state(parse, &amd_smi_parser, sizeof *entry))) {
            *entry = (struct amd_entry){.index = gpu_index_of(value), .gpu_indent = indent};
            parse_hold(parse, &amd_smi_parser);
        }
        return false;
    }
    if (!(entry = parse_find_state(parse, &amd_smi_parser)) || line->is_stderr)
        return false;
    if (indent > entry->gpu_indent)
        return set_key(parse, entry->index, field_named(keys, tree_add(&entry->tree, indent, key)),
                       value);
    end_entry(parse);
    return false;
}

/* The state is the columns. */
static bool amd_smi_csv_line(struct parse *parse, const struct line *line)
{
    struct columns header, *columns = parse_find_state(parse, &amd_smi_csv_parser);
    const bool is_header = text_starts(line->text, "gpu,");
    const struct text first = text_head(line->text, text_find_byte(line->text, ','));
    struct cells row;

    /* nvidia-smi's rows have spaces. */
    if (!(is_header || (columns && gpu_index_of(first).known &&
                        text_starts(text_from(line->text, first.size), ",") &&
                        !text_starts(text_from(line->text, first.size), ", "))) ||
        !table_split(parse, line->text, ',', &row))
        return false;
    if (is_header) {
        parse_drop_state(parse, &amd_smi_csv_parser);
        if (!columns_read(&header, csv_keys, &row))
            return false;
        if ((columns = parse_state(parse, &amd_smi_csv_parser, sizeof *columns)))
            *columns = header;
        return true;
    }
    struct device *gpu = tool_gpu_at(parse, &amd_smi_parser, VENDOR_AMD, first);
    if (gpu)
        table_observe_row(parse, gpu, columns, &row);
    return true;
}

static void end_csv(struct parse *parse)
{
    parse_drop_state(parse, &amd_smi_csv_parser);
}

const struct parser amd_smi_csv_parser = {
    .openers = OPENERS(STARTS("gpu,", "gpu,power_usage,gfx")),
    .line = amd_smi_csv_line,
    .end = end_csv,
};

/* Releases differ in the case of their keys. */
static struct json_object *member_of(struct json_object *object, const char *key)
{
    for (struct json_cursor member = {0}; json_next_member(object, &member);)
        if (text_is_nocase(text_of(member.key), key))
            return member.value;
    return NULL;
}

/* A figure is a number, "32752 MB" or {"value": 32752, "unit": "MB"}, by release. */
static bool set_json_key(struct parse *parse, struct reading index, struct column column,
                         struct json_object *value)
{
    if (!column_is_kept(column))
        return false;
    struct json_object *figure = member_of(value, "value");
    struct buffer text = {.arena = &parse->context->arena};
    const struct reading number = json_reading(figure ? figure : value);
    if (json_text(value).size) {
        buffer_add(&text, json_text(value));
    } else if (number.known) {
        number_write(&text, number.value);
        buffer_add(&text, json_text(member_of(value, "unit")));
    }
    set_key(parse, index, column, buffer_text(&text));
    buffer_release(&text);
    return true;
}

static bool read_json_gpu(struct parse *parse, struct json_object *object)
{
    const struct reading index = json_reading(member_of(object, "gpu"));
    if (!index.known || index.value < 0 || index.value >= LIMIT_GPUS_PER_NODE)
        return false;
    bool taken = false;
    for (struct json_cursor section = {0}; json_next_member(object, &section);) {
        const struct text name = text_of(section.key);
        taken |= set_json_key(parse, index, field_of((struct text){0}, name), section.value);
        for (struct json_cursor key = {0}; json_next_member(section.value, &key);)
            taken |= set_json_key(parse, index, field_of(name, text_of(key.key)), key.value);
    }
    return taken;
}

/* ROCm 6 prints an array of GPUs, and ROCm 7 {"gpu_data": [...]}. */
static bool amd_smi_item(struct parse *parse, struct json_item *item)
{
    return (text_is(item->path, "[]") || text_is(item->path, "gpu_data[]")) &&
           text_has_nocase(item->raw, "\"gpu\"") && read_json_gpu(parse, json_item_tree(item));
}

const struct parser amd_smi_parser = {
    .openers = OPENERS(
        STARTS("GPU: 0", "GPU: 0", .telling = true), STARTS("GPU:", "GPU:0"),
        HOLDS("\"market_name\"", "\"market_name\": \"AMD Instinct MI210\",", .telling = true)),
    .line = amd_smi_line,
    .json_item = amd_smi_item,
    .end = end_entry,
};
