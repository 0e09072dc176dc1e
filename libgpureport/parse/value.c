#include "parse/value.h"

#include "base/limits.h"
#include "base/scan.h"
#include "facts/device.h"

/* No reading comes near it, and whole numbers below it are exact. */
#define QUANTITY_MAX 1e15

enum placeholder placeholder_in_words(struct text value)
{
    static const struct {
        struct text words;
        enum placeholder placeholder;
    } known[] = {
#define ROW(words, placeholder) {{words, sizeof(words) - 1}, PLACEHOLDER_##placeholder}
        ROW("ERR!", FAULT),
        ROW("GPU requires reset", FAULT),
        ROW("GPU is lost", FAULT),
        ROW("Unknown Error", ERROR),
        ROW("N/A", UNKNOWN),
        ROW("Unknown", UNKNOWN),
        ROW("Not Supported", UNKNOWN),
        ROW("Not Found", UNKNOWN),
        ROW("Function Not Found", UNKNOWN),
        ROW("Insufficient Permissions", UNKNOWN),
        ROW("Requested functionality has been deprecated", UNKNOWN),
#undef ROW
    };

    if (value.size == 0)
        return PLACEHOLDER_UNKNOWN;
    const bool bracketed = value.data[0] == '[' && text_ends(value, "]");
    if (bracketed)
        value = (struct text){value.data + 1, value.size - 2};
#pragma GCC unroll 16 /* which leaves a few comparisons of the size */
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (value.size == known[i].words.size &&
            to_lower(value.data[0]) == to_lower(known[i].words.data[0]) &&
            text_starts_nocase(value, known[i].words.data))
            return known[i].placeholder;
    return bracketed ? PLACEHOLDER_UNKNOWN : PLACEHOLDER_NONE;
}

static struct reading take_quantity(struct text *value)
{
    double number;
    if (text_starts(*value, "0x") || !number_take(value, &number) || number < 0 ||
        number > QUANTITY_MAX)
        return (struct reading){0};
    *value = text_trim(*value);
    return reading_of(number);
}

struct reading quantity_of(struct text value)
{
    return take_quantity(&value);
}

struct reading gpu_index_of(struct text value)
{
    int64_t index;
    text_chop(&value, ".0"); /* as pandas writes a column that has an empty cell */
    return number_parse_int(value, &index) && index >= 0 && index < LIMIT_GPUS_PER_NODE
               ? reading_of((double)index)
               : (struct reading){0};
}

/* AMD's tools write MB and GB for MiB and GiB. */
struct reading mebibytes_of(struct text value, bool in_bytes)
{
    const size_t point = text_find_byte(value, '.');
    const struct text decimals = text_from(value, point + 1);
    struct reading size = take_quantity(&value);

    /* Sizes in MiB are whole, so a spreadsheet's "81.559" is in the thousands. */
    if (point <= 3 && (!value.size || text_is(value, "MiB")) &&
        text_trim(text_head(decimals, decimals.size - value.size)).size == 3)
        size.value = round(size.value * 1000);
    if (text_is(value, "B") || (in_bytes && value.size == 0))
        size.value /= (double)MIB;
    else if (text_is(value, "GiB") || text_is(value, "GB"))
        size.value *= 1024;
    else if (value.size && !text_is(value, "MiB") && !text_is(value, "MB"))
        return (struct reading){0};
    return size;
}

struct reading flag_of(struct text value)
{
    static const struct {
        struct text words;
        bool flag;
    } known[] = {
#define ROW(words, flag) {{words, sizeof(words) - 1}, flag}
        ROW("No", false),       ROW("Yes", true),     ROW("Not Active", false), ROW("Active", true),
        ROW("Disabled", false), ROW("Enabled", true), ROW("False", false),      ROW("True", true),
#undef ROW
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (value.size == known[i].words.size && text_starts_nocase(value, known[i].words.data))
            return reading_of(known[i].flag);
    const struct reading count = quantity_of(value);
    return (struct reading){count.value > 0, count.known};
}

bool name_is_vague(struct text name)
{
    return text_has(name, "...") || text_is(name, "AMD Radeon Graphics");
}

static struct text gfx_of(struct text value)
{
    struct text gfx = text_from(value, text_find(value, "gfx"));
    size_t size = strlen("gfx");

    while (size < gfx.size && is_hex_digit(gfx.data[size]))
        size++;
    gfx = text_head(gfx, size > strlen("gfx") ? size : 0);
    /* Some releases of rocm-smi print the last digit in decimal. */
    return text_is(gfx, "gfx9010")   ? TEXT("gfx90a")
           : text_is(gfx, "gfx9012") ? TEXT("gfx90c")
                                     : gfx;
}

static bool is_all_zeros(struct text text)
{
    while (text_skip(&text, "0"))
        ;
    return !text.size;
}

static void read_text(struct context *context, struct column column, struct text cell,
                      struct value *value)
{
    if (column.form == AS_GFX)
        cell = gfx_of(cell);
    if (!cell.size || (column.attribute == ATTR_SERIAL && is_all_zeros(cell)) ||
        (column.attribute == ATTR_NAME && text_starts(cell, "0x")))
        return;
    value->text = context ? context_intern(context, cell) : NULL;
    value->lacks_text = !context;
    value->known = value->text || !context;
    value->is_vague = column.attribute == ATTR_NAME && name_is_vague(cell);
    value->pci_slot = column.attribute == ATTR_BUS_ID ? pci_slot_of(cell) : 0;
}

static struct reading number_of(struct column column, struct text cell)
{
    const struct attribute *attribute = &attributes[column.attribute];

    if (column.attribute == ATTR_INDEX)
        return gpu_index_of(cell);
    if (attribute->type == TYPE_FLAG)
        return flag_of(cell);
    const struct text unit = text_of(attribute->unit);
    struct reading number =
        text_is(unit, "MiB") ? mebibytes_of(cell, column.form == AS_BYTES) : quantity_of(cell);
    if ((text_starts(unit, "%") && number.value > 100) ||
        (column.attribute == ATTR_VRAM && number.value < 1))
        number.known = false;
    return number;
}

NOT_INLINE void value_read(struct context *context, struct column column, struct text cell,
                           struct value *value)
{
    *value = (struct value){.placeholder = placeholder_of(cell)};
    if (value->placeholder || !column.attribute)
        return;
    if (column.form == AS_CLOCK_REASONS) {
        value->known = number_parse_hex(cell, &value->bits);
    } else if (attributes[column.attribute].type == TYPE_TEXT) {
        read_text(context, column, cell, value);
    } else {
        const struct reading number = number_of(column, cell);
        value->number = number.value;
        value->known = number.known;
    }
}

void value_recall(struct context *context, struct recent_cells *recent, struct column column,
                  struct text cell, struct value *value)
{
    if (!cell.size || cell.size > RECENT_CELL_BYTES) {
        value_read(context, column, cell, value);
        return;
    }
    const lane text[] = {lane_within(lane_at(cell.data), cell.size, 0),
                         lane_within(lane_at(cell.data + sizeof(lane)), cell.size, sizeof(lane))};
    const uint64_t size_and_column =
        cell.size << 16 | (uint64_t)column.form << 8 | column.attribute;
    struct recent_cell *known =
        &recent->by_hash[lane_hash(text[0] ^ text[1], size_and_column, RECENT_CELL_BITS)];

    if (known->size_and_column != size_and_column ||
        !lane_is_zero((lane_at(known->text) ^ text[0]) |
                      (lane_at(known->text + sizeof(lane)) ^ text[1]))) {
        value_read(context, column, cell, value);
        if (!value->lacks_text) {
            memcpy(known->text, text, sizeof text);
            known->size_and_column = size_and_column;
            known->value = *value;
        }
        return;
    }
    *value = known->value;
}
