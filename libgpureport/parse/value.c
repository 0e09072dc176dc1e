#include "parse/value.h"

#include "base/limits.h"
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

static struct text text_in(struct column column, struct text cell)
{
    return column.form == AS_GFX ? gfx_of(cell) : cell;
}

static void read_text(struct column column, struct text cell, struct value *value)
{
    if (!cell.size || (column.attribute == ATTR_SERIAL && is_all_zeros(cell)) ||
        (column.attribute == ATTR_NAME && text_starts(cell, "0x")))
        return;
    value->known = value->lacks_text = true;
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

void value_read(struct column column, struct text cell, struct value *value)
{
    *value = (struct value){.placeholder = placeholder_of(cell)};
    if (value->placeholder || !column.attribute)
        return;
    if (column.form == AS_CLOCK_REASONS) {
        value->known = number_parse_hex(cell, &value->bits);
    } else if (attributes[column.attribute].type == TYPE_TEXT) {
        read_text(column, text_in(column, cell), value);
    } else {
        const struct reading number = number_of(column, cell);
        value->number = number.value;
        value->known = number.known;
    }
}

void value_intern(struct context *context, struct column column, struct text cell,
                  struct value *value)
{
    if (!value->lacks_text)
        return;
    value->text = context_intern(context, text_in(column, cell));
    value->known = value->text;
    value->lacks_text = false;
}

struct value value_of_cell(struct context *context, struct column column, struct text cell)
{
    struct value value;

    value_read(column, cell, &value);
    value_intern(context, column, cell, &value);
    return value;
}

bool value_fits(struct column column, struct text cell, const struct value *value)
{
    if (cell.size && value->placeholder)
        return true;
    switch (column.attribute) {
    case ATTR_INDEX:
        return value->known;
    case ATTR_UUID:
        return cell.size >= 32;
    case ATTR_BUS_ID:
        return value->pci_slot != 0;
    case ATTR_NAME:
        return cell.size && is_letter(cell.data[0]) && text_find_byte(cell, ':') == TEXT_NOT_FOUND;
    default:
        break;
    }
    if (column.form == AS_CLOCK_REASONS && text_starts(cell, "0x00"))
        return cell.size == sizeof "0x0000000000000000" - 1;
    if (attributes[column.attribute].type == TYPE_FLAG && column.form == AS_IS)
        return value->known;
    const bool is_figure = attributes[column.attribute].type == TYPE_NUMBER ||
                           column.attribute == ATTR_DRIVER || column.attribute == ATTR_ARCH ||
                           column.form == AS_TIME || column.form == AS_PID ||
                           column.form == AS_CLOCK_REASONS;
    return !is_figure || (cell.size && is_digit(cell.data[0]));
}
