#include "parse/fields.h"

struct column field_named(const struct field *fields, struct text name)
{
    while (fields->name && !(fields->size == name.size && text_starts_nocase(name, fields->name)))
        fields++;
    return fields->column;
}

static bool is_better_name(const struct value *name, const char *known, bool is_fallback)
{
    return !known || (!name->is_vague && (!is_fallback || name_is_vague(text_of(known))));
}

static void observe_clock_reasons(struct parse *parse, struct device *device, uint64_t mask)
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

    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        observe_bits(&parse->context->arena, &device->observed, reasons[i].attribute,
                     (struct value){.number = (mask & reasons[i].bit) > 0}.bits, parse->origin);
}

void observe_value(struct parse *parse, struct device *device, struct column column,
                   const struct value *value)
{
    const enum attribute_id attribute = column.attribute;

    if (attribute <= ATTR_INDEX) /* the index chose the device */
        return;
    if (column.form == AS_CLOCK_REASONS) {
        if (value->known)
            observe_clock_reasons(parse, device, value->bits);
        return;
    }
    if (!value->known ||
        (column.form == AS_PART && value->number <= device_number(device, attribute).value)) {
        if (attributes[attribute].traits & MOMENTARY)
            observations_forget(&device->observed, attribute);
        return;
    }
    if (attribute == ATTR_NAME &&
        !is_better_name(value, device_text(device, ATTR_NAME), column.form == AS_FALLBACK))
        return;
    if (attribute == ATTR_UUID)
        device->uuid = value->text;
    else if (attribute == ATTR_BUS_ID)
        device->pci_slot = value->pci_slot;
    observe_bits(&parse->context->arena, &device->observed, attribute, value->bits, parse->origin);
}

void observe_cell(struct parse *parse, struct device *device, struct column column,
                  struct text cell)
{
    const struct value value = value_of_cell(parse->context, column, cell);

    observe_value(parse, device, column, &value);
}
