#include "facts/device.h"

#include "facts/facts.h"

enum likeness { UNLIKE, POSSIBLE, ALIKE, SAME_INDEX, SAME_SLOT, SAME_UUID };

static bool differ(const char *a, const char *b)
{
    return a && b && a != b;
}

static enum likeness likeness_of(const struct device *device, const struct identity *identity)
{
    const bool has_slots = identity->pci_slot && device->pci_slot;

    /* A slot comes first, since virtual machines and scrubbed logs repeat a UUID. */
    if (device->vendor != identity->vendor || (has_slots && identity->pci_slot != device->pci_slot))
        return UNLIKE;
    if (identity->uuid && identity->uuid == device->uuid)
        return SAME_UUID;
    if (has_slots)
        return SAME_SLOT;
    /* AMD's tools each spell a UUID in their own way. */
    if (differ(identity->uuid, device->uuid) && device->vendor == VENDOR_NVIDIA)
        return UNLIKE;
    if (identity->index.known && device->index.known)
        return identity->index.value == device->index.value ? SAME_INDEX : UNLIKE;
    if (differ(identity->uuid, device->uuid) || !identity->listing ||
        device->listing == identity->listing)
        return UNLIKE;
    return (identity->name && differ(identity->name, device_text(device, ATTR_NAME))) ||
                   (identity->arch && differ(identity->arch, device_text(device, ATTR_ARCH)))
               ? POSSIBLE
               : ALIKE;
}

struct device *device_match(const device_vector *devices, const struct identity *identity)
{
    struct device *best = NULL;
    enum likeness best_likeness = UNLIKE;
    const enum likeness most = identity->uuid          ? SAME_UUID
                               : identity->pci_slot    ? SAME_SLOT
                               : identity->index.known ? SAME_INDEX
                                                       : ALIKE;

    for (size_t i = 0; i < devices->count && best_likeness != most; i++) {
        const enum likeness likeness = likeness_of(devices->items[i], identity);
        if (likeness > best_likeness) {
            best = devices->items[i];
            best_likeness = likeness;
        }
    }
    return best;
}

void device_identify(struct arena *arena, struct device *device, const struct identity *identity,
                     struct origin origin)
{
    if (identity->uuid && identity->uuid != device->uuid) {
        device->uuid = identity->uuid;
        observe(arena, &device->observed,
                (struct observation){.text = device->uuid, origin, ATTR_UUID});
    }
    if (identity->index.known &&
        !(device->index.known && device->index.value == identity->index.value)) {
        device->index = identity->index;
        observe(arena, &device->observed,
                (struct observation){.number = device->index.value, origin, ATTR_INDEX});
    }
    if (identity->pci_slot)
        device->pci_slot = identity->pci_slot;
    if (identity->listing)
        device->listing = identity->listing;
}

struct identity device_identity(const struct device *device)
{
    return (struct identity){.vendor = device->vendor,
                             .uuid = device->uuid,
                             .pci_slot = device->pci_slot,
                             .index = device->index,
                             .name = device_text(device, ATTR_NAME),
                             .arch = device_text(device, ATTR_ARCH)};
}

static double index_of(const struct device *device)
{
    const device_vector *gpus = device->probed ? &device->node->gpus : &device->node->all_gpus;
    size_t position = 0;
    while (!device->index.known && position < gpus->count && gpus->items[position] != device)
        position++;
    return device->index.known ? device->index.value : (double)position;
}

void device_write_subject(struct buffer *out, const struct device *device)
{
    if (device->port)
        buffer_add_string(out, device->port);
    else
        buffer_printf(out, "gpu%.0f", index_of(device));
}

/* The bus id as the kernel writes it, which is part of every other spelling; or else the UUID. */
static void write_id(struct buffer *out, const struct device *gpu)
{
    const uint32_t slot = (uint32_t)gpu->pci_slot & 0xFFFF,
                   domain = (uint32_t)(gpu->pci_slot >> 16);

    if (gpu->pci_slot)
        buffer_printf(out, "%04x:%02x:%02x", (unsigned)domain, (unsigned)slot >> 8,
                      (unsigned)slot & 0xFF);
    else
        buffer_add_string(out, gpu->uuid);
}

void device_write_label(struct buffer *out, const struct device *device)
{
    if (device->port)
        buffer_add_string(out, device->port);
    else if (device->index.known || (!device->pci_slot && !device->uuid))
        buffer_printf(out, "%.0f", index_of(device));
    else
        write_id(out, device);
}

void device_write_name(struct buffer *out, const struct device *device)
{
    buffer_add_string(out, device->port ? NULL : "GPU ");
    device_write_label(out, device);
    if (device->port || !device->index.known || (!device->pci_slot && !device->uuid))
        return;
    buffer_add_string(out, " [");
    write_id(out, device);
    buffer_add_byte(out, ']');
}

struct text gpu_model(const struct device *gpu)
{
    struct text name = text_of(device_text(gpu, ATTR_NAME));
    text_skip(&name, "NVIDIA "); /* drivers up to 460 leave it out */
    return text_has(name, "...") ? TEXT("") : name;
}

static bool is_inside_word(struct text name, size_t at)
{
    return at < name.size && (is_letter(name.data[at]) || is_digit(name.data[at]));
}

bool gpu_is_of_model(const struct device *gpu, const char *model)
{
    const struct text name = text_of(device_text(gpu, ATTR_NAME));
    for (size_t at = 0; model && at < name.size; at++)
        if ((at == 0 || !is_inside_word(name, at - 1)) &&
            text_starts_nocase(text_from(name, at), model) &&
            !is_inside_word(name, at + strlen(model)))
            return true;
    return !model;
}

const struct observation *gpu_toolkit(const struct device *gpu)
{
    const struct observations *node = &gpu->node->observed;

    if (gpu->from_lspci || gpu->vendor > VENDOR_AMD)
        return NULL;
    if (gpu->vendor == VENDOR_AMD)
        return observed_at(node, ATTR_ROCM_TOOLKIT);
    const struct observation *installed = observed_at(node, ATTR_CUDA_TOOLKIT);
    return installed ? installed : observed_at(node, ATTR_DRIVER_CUDA);
}

const char *gpu_toolkit_name(const struct device *gpu)
{
    const struct observation *toolkit = gpu_toolkit(gpu);
    return toolkit ? toolkit->text : NULL;
}

bool gpu_same_kind(const struct device *a, const struct device *b)
{
    return a->vendor == b->vendor && device_text(a, ATTR_NAME) == device_text(b, ATTR_NAME) &&
           device_text(a, ATTR_ARCH) == device_text(b, ATTR_ARCH) &&
           device_number(a, ATTR_VRAM).value == device_number(b, ATTR_VRAM).value;
}

const char *vendor_name(enum vendor vendor)
{
    static const char *const names[VENDOR_COUNT] = {"NVIDIA", "AMD", "Intel", "Other"};
    return names[vendor];
}

/* Two digits and the mark after them, if any. */
ALWAYS_INLINE bool take_byte(struct text *text, const char *mark, uint64_t *value)
{
    if (text->size < 2 || !is_hex_digit(text->data[0]) || !is_hex_digit(text->data[1]))
        return false;
    *value = *value << 8 | hex_digit_value(text->data[0]) << 4 | hex_digit_value(text->data[1]);
    *text = text_from(*text, 2);
    return text_skip(text, mark);
}

uint64_t pci_slot_of(struct text bus_id)
{
    enum { AFTER_DOMAIN = sizeof "00:00" - 1 };
    uint64_t slot = 0;

    if (bus_id.size >= 2 && bus_id.data[bus_id.size - 2] == '.' &&
        is_hex_digit(bus_id.data[bus_id.size - 1]))
        bus_id.size -= 2;
    if (bus_id.size > AFTER_DOMAIN) {
        struct text domain = text_head(bus_id, bus_id.size - AFTER_DOMAIN);
        bus_id = text_from(bus_id, domain.size);
        if (!text_chop(&domain, ":") || domain.size < 4 || domain.size > 8 ||
            to_lower(domain.data[1]) == 'x' || !number_parse_hex(domain, &slot))
            return 0;
    }
    const uint64_t present = UINT64_C(1) << 48; /* 0000:00:00 is a slot too */
    return take_byte(&bus_id, ":", &slot) && take_byte(&bus_id, "", &slot) ? present | slot : 0;
}
