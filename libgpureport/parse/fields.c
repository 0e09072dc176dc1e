#include "parse/fields.h"

#include "base/limits.h"

/* No reading comes near it, and whole numbers below it are exact. */
#define QUANTITY_MAX 1e15

struct column field_named(const struct field *fields, struct text name)
{
    while (fields->name && !(fields->size == name.size && text_starts_nocase(name, fields->name)))
        fields++;
    return fields->column;
}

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

/* Tables cut long names, and AMD calls many different cards the same. */
static bool is_vague_name(struct text name)
{
    return text_has(name, "...") || text_is(name, "AMD Radeon Graphics");
}

static bool is_better_name(struct text name, const char *known, bool is_fallback)
{
    return !text_starts(name, "0x") &&
           (!known || (!is_vague_name(name) && (!is_fallback || is_vague_name(text_of(known)))));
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

static void observe_text(struct parse *parse, struct device *device, struct column column,
                         struct text value)
{
    if (column.form == AS_GFX)
        value = gfx_of(value);
    if (!value.size || (column.attribute == ATTR_SERIAL && is_all_zeros(value)) ||
        (column.attribute == ATTR_NAME &&
         !is_better_name(value, device_text(device, ATTR_NAME), column.form == AS_FALLBACK)))
        return;

    const char *text = context_intern(parse->context, value);
    if (column.attribute == ATTR_UUID)
        device->uuid = text;
    else if (column.attribute == ATTR_BUS_ID)
        device->pci_slot = pci_slot_of(value);
    observe(&parse->context->arena, &device->observed,
            (struct observation){.text = text, parse->origin, column.attribute});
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

static struct reading number_of(const struct device *device, struct column column,
                                struct text value)
{
    const struct attribute *attribute = &attributes[column.attribute];
    const char *unit = attribute->unit ? attribute->unit : "";

    if (attribute->type == TYPE_FLAG)
        return flag_of(value);
    struct reading number = unit[0] == 'M' && strcmp(unit, "MiB") == 0
                                ? mebibytes_of(value, column.form == AS_BYTES)
                                : quantity_of(value);
    if ((unit[0] == '%' && number.value > 100) ||
        (column.attribute == ATTR_VRAM && number.value < 1) ||
        (column.form == AS_PART && number.value <= device_number(device, column.attribute).value))
        number.known = false;
    return number;
}

static void observe_clock_reasons(struct parse *parse, struct device *device, struct text value)
{
    /* The other bits are normal on a healthy card. */
    static const struct {
        uint64_t bit;
        enum attribute_id attribute;
    } reasons[] = {{0x1, ATTR_CLOCKS_IDLE},
                   {0x8, ATTR_HW_SLOWDOWN},
                   {0x20, ATTR_SW_THERMAL_SLOWDOWN},
                   {0x40, ATTR_HW_THERMAL_SLOWDOWN},
                   {0x80, ATTR_POWER_BRAKE_SLOWDOWN}};
    uint64_t mask;

    if (number_parse_hex(value, &mask))
        for (size_t i = 0; i < COUNT_OF(reasons); i++)
            observe(&parse->context->arena, &device->observed,
                    (struct observation){.number = (mask & reasons[i].bit) > 0,
                                         parse->origin,
                                         reasons[i].attribute});
}

enum placeholder observe_cell(struct parse *parse, struct device *device, struct column column,
                              struct text value)
{
    const struct attribute *attribute = &attributes[column.attribute];
    const enum placeholder placeholder = placeholder_of(value);
    const bool is_given = placeholder == PLACEHOLDER_NONE;

    if (column.attribute <= ATTR_INDEX) /* the index chose the device */
        return placeholder;
    if (column.form == AS_CLOCK_REASONS) {
        observe_clock_reasons(parse, device, value);
    } else if (is_given && attribute->type == TYPE_TEXT) {
        observe_text(parse, device, column, value);
    } else {
        const struct reading number =
            is_given ? number_of(device, column, value) : (struct reading){0};
        if (number.known)
            observe(&parse->context->arena, &device->observed,
                    (struct observation){.number = number.value, parse->origin, column.attribute});
        else if (attribute->traits & MOMENTARY)
            observations_forget(&device->observed, column.attribute);
    }
    return placeholder;
}
