/* rocm-smi, whose text, --csv and --json give the same keys, and its concise table. */
#include "parse/gpu/fields.h"
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

static const struct field_name keys[] = {
    {"Card series", FIELD_NAME},
    {"Device Name", FIELD_BOARD_NAME},
    {"GFX Version", FIELD_GFX},
    {"Driver version", FIELD_DRIVER},
    {"Unique ID", FIELD_UUID},
    {"PCI Bus", FIELD_BUS_ID},
    {"VRAM Total Memory (B)", FIELD_MEMORY_TOTAL_BYTES},
    {"VRAM Total Used Memory (B)", FIELD_MEMORY_USED_BYTES},
    {"GPU use (%)", FIELD_UTILIZATION},
    {"Temperature (Sensor edge) (C)", FIELD_TEMPERATURE},
    {"Temperature (Sensor junction) (C)", FIELD_TEMPERATURE},
    {"Average Graphics Package Power (W)", FIELD_POWER},
    {"Current Socket Graphics Package Power (W)", FIELD_POWER},
    {"Compute Partition", FIELD_PARTITION_MODE},
    {NULL, FIELD_OTHER},
};

/* Exists once a banner or a CSV header has shown that rocm-smi is printing. */
struct rocm_output {
    bool in_concise_table;
    struct field_columns columns; /* those after "device" */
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

static struct gpu *card_at(struct parse *parse, struct text index)
{
    return probe_gpu_at(parse, &rocm_smi_parser, VENDOR_AMD, index);
}

/* `gpu` is NULL for the system's row. */
static void set_field(struct parse *parse, struct gpu *gpu, enum gpu_field field, struct text value)
{
    uint64_t id;
    if (field == FIELD_DRIVER) {
        probe_driver(parse, VENDOR_AMD, value);
    } else if (gpu && field == FIELD_UUID) {
        if (!number_parse_hex(value, &id) || id == 0)
            return;
        /* As rocminfo and ROCR_VISIBLE_DEVICES write it. */
        struct buffer uuid = {.arena = &parse->context->arena};
        buffer_printf(&uuid, "GPU-%016llx", (unsigned long long)id);
        gpu_set(parse->facts, gpu, field, buffer_text(&uuid));
        buffer_release(&uuid);
    } else if (gpu && !placeholder_of(value)) { /* a card lacks one of two sensors */
        gpu_set(parse->facts, gpu, field, value);
    }
}

/* "GPU[0]\t\t: Card Series: \t\tAMD Instinct MI210" */
static bool read_text_line(struct parse *parse, struct text rest)
{
    struct text index, key, value;
    if (!text_split(rest, "]", &index, &rest) || !split_key_value(rest, &key, &rest) || key.size)
        return false;
    struct gpu *gpu = card_at(parse, index);
    if (gpu && split_key_value(rest, &key, &value))
        set_field(parse, gpu, field_named(keys, key), value);
    return gpu != NULL;
}

static bool read_csv_header(struct parse *parse, struct text rest)
{
    struct rocm_output header = {0};
    const bool known = field_columns_read(keys, rest, &header.columns);
    struct rocm_output *output =
        known ? begin_output(parse) : parse_find_state(parse, &rocm_smi_parser);
    if (output)
        *output = header;
    return output != NULL;
}

/* "card0,..." or "cardsystem,...". rocm-smi takes the commas out of values. */
static bool read_csv_row(struct parse *parse, const struct rocm_output *output, struct text rest)
{
    struct text cell;
    if (!output->columns.count || !take_cell(&rest, &cell))
        return false;
    struct gpu *gpu = card_at(parse, cell);
    if (!gpu && !text_is(cell, "system"))
        return false;
    for (size_t i = 0; i < output->columns.count && take_cell(&rest, &cell); i++)
        set_field(parse, gpu, output->columns.fields[i], cell);
    return true;
}

/* The columns change with every release, so each word is known by its unit or its neighbour. */
static bool read_concise_row(struct parse *parse, struct text rest)
{
    struct text word, last = {0};
    if (!text_ends(rest, "%") || !text_next_word(&rest, &word))
        return false;
    struct gpu *gpu = card_at(parse, word);
    for (bool has_power = false; gpu && text_next_word(&rest, &word); last = word) {
        if (text_ends(last, "PX,")) {
            gpu_set(parse->facts, gpu, FIELD_PARTITION_ID, word);
        } else if (text_has(word, "PX")) {
            gpu_set(parse->facts, gpu, FIELD_PARTITION_MODE, text_head(word, strlen("CPX")));
        } else if (text_ends(word, "°C") || (text_ends(word, "c") && text_has(word, "."))) {
            gpu_set(parse->facts, gpu, FIELD_TEMPERATURE, word);
        } else if (text_ends(word, "W") && !has_power && !text_starts(last, "auto") &&
                   !text_starts(last, "manual")) { /* the cap follows the performance level */
            gpu_set(parse->facts, gpu, FIELD_POWER, word);
            has_power = true;
        }
    }
    if (gpu)
        gpu_set(parse->facts, gpu, FIELD_UTILIZATION, last);
    return gpu != NULL;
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
    if (text_skip(&rest, "device,"))
        return read_csv_header(parse, rest);

    struct text version;
    /* The quoted form is release 6.2's CSV. */
    if ((text_skip(&rest, "\"Driver version\",") && take_cell(&rest, &version)) ||
        (text_starts(rest, "Driver version:") && split_key_value(rest, &rest, &version))) {
        probe_driver(parse, VENDOR_AMD, version);
        return false; /* only a GPU makes it a report */
    }
    const struct rocm_output *output = parse_find_state(parse, &rocm_smi_parser);
    if (output && text_skip(&rest, "card"))
        return read_csv_row(parse, output, rest);
    return output && output->in_concise_table && read_concise_row(parse, rest);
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
    struct gpu *gpu = is_card ? card_at(parse, index) : NULL;
    for (struct json_cursor member = {0}; json_next_member(members, &member);)
        set_field(parse, gpu, field_named(keys, text_of(member.key)), json_text(member.value));
    return true;
}

const struct parser rocm_smi_parser = {
    .first_bytes = "G=dcD\"0123456789",
    .opens_as = STARTS("GPU[", "==========", "device,", "\"Driver version", "Driver version"),
    .line = rocm_smi_line,
    .json_item = rocm_smi_item,
    .end = end_output,
};
