/* `amd-smi static`, `list`, `metric` and `monitor`, as indented text, JSON or CSV. */
#include "parse/gpu/fields.h"
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

#define SECTION_BYTES_MAX 32

/* By section and key: NAME, VERSION and SIZE each occur in several sections. */
static const struct field_name keys[] = {
    {"asic.market_name", FIELD_NAME},
    {"board.product_name", FIELD_BOARD_NAME},
    {"asic.target_graphics_version", FIELD_GFX},
    {"driver.version", FIELD_DRIVER},
    {"driver.driver_version", FIELD_DRIVER},
    {"vram.size", FIELD_MEMORY_TOTAL},
    {"vram.vram_size", FIELD_MEMORY_TOTAL},
    {"vram.vram_size_mb", FIELD_MEMORY_TOTAL},
    {"bus.bdf", FIELD_BUS_ID},
    {".bdf", FIELD_BUS_ID},
    {".partition_id", FIELD_PARTITION_ID},
    {"partition.partition_id", FIELD_PARTITION_ID},
    {"partition.compute_partition", FIELD_PARTITION_MODE},
    {"partition.accelerator_partition", FIELD_PARTITION_MODE},
    {"usage.gfx_activity", FIELD_UTILIZATION},
    {"power.socket_power", FIELD_POWER},
    {"temperature.edge", FIELD_TEMPERATURE},
    {"temperature.hotspot", FIELD_TEMPERATURE},
    {"mem_usage.total_vram", FIELD_MEMORY_TOTAL},
    {"mem_usage.used_vram", FIELD_MEMORY_USED},
    {"ecc.total_uncorrectable_count", FIELD_ECC_UNCORRECTED},
    {NULL, FIELD_OTHER},
};

/* CSV has no sections, so only keys that are clear without one. */
static const struct field_name csv_keys[] = {
    {"market_name", FIELD_NAME},
    {"product_name", FIELD_BOARD_NAME},
    {"target_graphics_version", FIELD_GFX},
    {"driver_version", FIELD_DRIVER},
    {"bdf", FIELD_BUS_ID},
    {"gpu_bdf", FIELD_BUS_ID},
    {"vram_total", FIELD_MEMORY_TOTAL},
    {"vram_used", FIELD_MEMORY_USED},
    {"gfx", FIELD_UTILIZATION},
    {"power_usage", FIELD_POWER},
    {"hotspot_temperature", FIELD_TEMPERATURE},
    {NULL, FIELD_OTHER},
};

/* The "GPU: N" whose indented lines are being read. */
struct amd_entry {
    struct reading index;
    size_t gpu_indent, section_indent;
    size_t section_size;
    char section[SECTION_BYTES_MAX];
};

static enum gpu_field field_of(struct text section, struct text key)
{
    char path[2 * SECTION_BYTES_MAX];
    if (key.size == 0 || section.size + 1 + key.size > sizeof path)
        return FIELD_OTHER;
    memcpy(path, section.size ? section.data : "", section.size);
    path[section.size] = '.';
    memcpy(path + section.size + 1, key.data, key.size);
    return field_named(keys, (struct text){path, section.size + 1 + key.size});
}

/* The GPU is only added for a key that we know, since "GPU: 0" could be anyone's. */
static bool set_key(struct parse *parse, struct reading index, enum gpu_field field,
                    struct text value)
{
    if (field == FIELD_OTHER)
        return false;
    const struct gpu_identity identity = {
        .tool = &amd_smi_parser, .vendor = VENDOR_AMD, .index = index};
    struct gpu *gpu = probe_gpu(parse, &identity);
    if (gpu && !placeholder_of(value))
        gpu_set(parse->facts, gpu, field, value);
    return true;
}

static void end_entry(struct parse *parse)
{
    parse_release(parse, &amd_smi_parser);
    parse_drop_state(parse, &amd_smi_parser);
}

static bool read_indented(struct parse *parse, struct amd_entry *entry, size_t indent,
                          struct text key, struct text value)
{
    if (entry->section_size && indent <= entry->section_indent)
        entry->section_size = 0;
    if (value.size == 0 && entry->section_size == 0 && key.size &&
        key.size <= sizeof entry->section) {
        memcpy(entry->section, key.data, key.size);
        entry->section_size = key.size;
        entry->section_indent = indent;
        return false;
    }
    const struct text section = {entry->section, entry->section_size};
    return set_key(parse, entry->index, field_of(section, key), value);
}

static bool amd_smi_line(struct parse *parse, const struct line *line)
{
    struct text key, value;
    if (!split_key_value(line->text, &key, &value))
        return false;
    const size_t indent = (size_t)(line->text.data - line->raw.data);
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
        return read_indented(parse, entry, indent, key, value);
    end_entry(parse);
    return false;
}

/* The state is the columns after "gpu". */
static bool amd_smi_csv_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text, cell;
    struct field_columns header, *columns;
    if (text_skip(&rest, "gpu,")) {
        parse_drop_state(parse, &amd_smi_csv_parser);
        if (!field_columns_read(csv_keys, rest, &header))
            return false;
        if ((columns = parse_state(parse, &amd_smi_csv_parser, sizeof *columns)))
            *columns = header;
        return true;
    }
    if (!(columns = parse_find_state(parse, &amd_smi_csv_parser)) || !take_cell(&rest, &cell) ||
        text_starts(rest, " ")) /* nvidia-smi's rows have spaces */
        return false;
    struct gpu *gpu = probe_gpu_at(parse, &amd_smi_parser, VENDOR_AMD, cell);
    for (size_t i = 0; gpu && i < columns->count && take_cell(&rest, &cell); i++)
        gpu_set(parse->facts, gpu, columns->fields[i], cell);
    return gpu != NULL;
}

static void end_csv(struct parse *parse)
{
    parse_drop_state(parse, &amd_smi_csv_parser);
}

const struct parser amd_smi_csv_parser = {
    .first_bytes = "g0123456789",
    .second_bytes = "p0123456789,",
    .opens_as = STARTS("gpu,"),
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
static bool set_json_key(struct parse *parse, struct reading index, enum gpu_field field,
                         struct json_object *value)
{
    if (field == FIELD_OTHER)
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
    set_key(parse, index, field, buffer_text(&text));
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
    .first_bytes = "G",
    .line = amd_smi_line,
    .json_item = amd_smi_item,
    .end = end_entry,
};
