/* Names and comparisons of GPUs. */
#include "facts/gpu.h"

const char *vendor_name(enum vendor vendor)
{
    static const char *const names[VENDOR_COUNT] = {"NVIDIA", "AMD", "Intel", "Other"};
    return names[vendor];
}

static bool take_hex(struct text *text, size_t min_digits, size_t max_digits, uint64_t *value)
{
    size_t digits = 0;
    while (digits < text->size && digits <= max_digits && is_hex_digit(text->data[digits]))
        digits++;
    if (digits < min_digits || digits > max_digits ||
        !number_parse_hex(text_head(*text, digits), value))
        return false;
    *text = text_from(*text, digits);
    return true;
}

uint64_t pci_slot_of(struct text bus_id)
{
    uint64_t domain = 0, bus, device, function;
    if (take_hex(&bus_id, 4, 8, &domain) && !text_skip(&bus_id, ":"))
        return 0;
    if (!take_hex(&bus_id, 2, 2, &bus) || !text_skip(&bus_id, ":") ||
        !take_hex(&bus_id, 2, 2, &device))
        return 0;
    if (text_skip(&bus_id, ".") && !take_hex(&bus_id, 1, 1, &function))
        return 0;
    const uint64_t present = UINT64_C(1) << 48; /* 0000:00:00 is a slot too */
    return bus_id.size ? 0 : present | domain << 16 | bus << 8 | device;
}

bool gpu_same_kind(const struct gpu *a, const struct gpu *b)
{
    return a->vendor == b->vendor && string_equal(a->name, b->name) &&
           string_equal(a->arch, b->arch) && a->vram_mib.known == b->vram_mib.known &&
           (!a->vram_mib.known || a->vram_mib.value == b->vram_mib.value);
}

bool gpu_alike(const struct gpu *a, const struct gpu *b)
{
    return gpu_same_kind(a, b) && string_equal(a->driver, b->driver) &&
           string_equal(a->toolkit, b->toolkit) &&
           a->toolkit_from_banner == b->toolkit_from_banner && a->from_lspci == b->from_lspci &&
           a->maybe_more == b->maybe_more;
}
