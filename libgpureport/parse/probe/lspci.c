/* lspci, in any layout: the GPUs on the bus, and not what resembles one. */
#include "parse/parsers.h"
#include "parse/probe/tool.h"

/* Names are empty under -n, and ids 0 without it. */
struct pci_device {
    struct text class_name;
    struct text vendor, model; /* in the plain layout `vendor` holds both */
    uint64_t class_id, vendor_id, device_id;
};

struct pci_name {
    uint16_t id;
    const char *name;
};

static const struct pci_name gpu_classes[] = {
    {0x0300, "VGA compatible controller"},
    {0x0302, "3D controller"},
    {0x0380, "Display controller"},
    {0x1200, "Processing accelerators"},
};

static const struct {
    struct pci_name pci;
    enum vendor vendor;
} gpu_vendors[] = {
    {{0x10de, "NVIDIA"}, VENDOR_NVIDIA},
    {{0x1002, "Advanced Micro Devices, Inc. [AMD/ATI]"}, VENDOR_AMD},
    {{0x1002, "Advanced Micro Devices [AMD] nee ATI"}, VENDOR_AMD},
    {{0x1002, "ATI Technologies"}, VENDOR_AMD},
    {{0x8086, "Intel"}, VENDOR_INTEL},
    {{0x1da3, "Habana Labs"}, VENDOR_INTEL},
};

/* Makers of management controllers' displays, of emulated ones, and of other accelerators. */
static const struct pci_name other_vendors[] = {
    {0x1a03, "ASPEED"},
    {0x102b, "Matrox"},
    {0x18ca, "XGI"},
    {0x126f, "Silicon Motion"},
    {0x1013, "Cirrus Logic"},
    {0x15ad, "VMware"},
    {0x1af4, "Red Hat"},
    {0x1b36, "Red Hat"},
    {0x80ee, "InnoTek"},
    {0x1414, "Microsoft"},
    {0x1d0f, "Amazon.com"},
    {0x1234, "Technical Corp"},
    {0x1ae0, "Google"},
    {0x1ab8, "Parallels"},
    {0x5853, "XenSource"},
    {0x10ee, "Xilinx"},
    {0x1022, "Advanced Micro Devices, Inc. [AMD] "},
};

/* The same from makers of GPUs. */
static const struct {
    uint16_t vendor_id, device_id;
    const char *part_of_name;
} other_devices[] = {
    {0x19e5, 0x1711, "iBMC"},
    {0x19e5, 0x1711, "Ltd. Device 1711"},
    {0x1002, 0x515e, "ES1000"},
    {0x1002, 0x515e, "ATI] Device 515e"},
    {0x1002, 0x4752, "Rage XL"},
    {0x8086, 0x7d1d, "Lake NPU"},
    {0x8086, 0x7d1d, "Intel Corporation Device 7d1d"},
    {0x80ee, 0xbeef, "VirtualBox"},
};

static bool parse_id(struct text text, uint64_t *id)
{
    return text.size == 4 && number_parse_hex(text, id);
}

static bool parse_id_pair(struct text text, struct pci_device *device)
{
    return text.size == 9 && text.data[4] == ':' &&
           parse_id(text_head(text, 4), &device->vendor_id) &&
           parse_id(text_from(text, 5), &device->device_id);
}

/* What is in the brackets of a final " [...]" of `size` bytes; else empty. */
static struct text final_brackets(struct text text, size_t size)
{
    if (text.size < size + 3 || !text_ends(text, "]") ||
        !text_starts(text_from(text, text.size - size - 3), " ["))
        return (struct text){0};
    return (struct text){text.data + text.size - size - 1, size};
}

/* Takes the id out of "NAME [10de]" or "10de". */
static struct text take_id(struct text text, uint64_t *id)
{
    if (parse_id(final_brackets(text, 4), id))
        return text_head(text, text.size - strlen(" [10de]"));
    return parse_id(text, id) ? (struct text){0} : text;
}

static bool take_quoted(struct text *rest, struct text *content)
{
    *rest = text_trim_start(*rest);
    return text_skip(rest, "\"") && text_split(*rest, "\"", content, rest);
}

static struct pci_device device_of(struct text class_name, struct text vendor, struct text model)
{
    struct pci_device device = {0};

    device.class_name = take_id(class_name, &device.class_id);
    device.vendor = take_id(vendor, &device.vendor_id);
    device.model = take_id(model, &device.device_id);
    /* A vendor that pci.ids does not know. */
    if (text_skip(&vendor, "Vendor "))
        parse_id(vendor, &device.vendor_id);
    return device;
}

static bool split_quoted(struct text rest, struct pci_device *device)
{
    struct text class_name, vendor, model;
    if (!take_quoted(&rest, &class_name) || !take_quoted(&rest, &vendor) ||
        !take_quoted(&rest, &model))
        return false;
    *device = device_of(class_name, vendor, model);
    return true;
}

static bool split_plain(struct text rest, struct pci_device *device)
{
    struct text class_name, name;
    if (!text_split(rest, ": ", &class_name, &name))
        return false;
    text_skip(&class_name, "Class "); /* busybox, or no pci.ids */
    device->class_name = take_id(class_name, &device->class_id);
    name = text_head(name, text_find(name, " (prog-if "));
    name = text_trim(text_head(name, text_find(name, " (rev ")));

    struct text ids = name;
    text_skip(&ids, "Device ");
    if (parse_id_pair(final_brackets(name, 9), device))
        name.size -= strlen(" [10de:2330]");
    else if (parse_id_pair(ids, device) && ids.size == name.size)
        name.size = 0;
    device->vendor = name;
    return true;
}

static bool matches(const struct pci_name *pci, uint64_t id, struct text name)
{
    return id ? id == pci->id : text_starts_nocase(name, pci->name);
}

static bool matches_any(const struct pci_name *table, size_t count, uint64_t id, struct text name)
{
    for (size_t i = 0; i < count; i++)
        if (matches(&table[i], id, name))
            return true;
    return false;
}

static bool is_lookalike(const struct pci_device *device, struct text name)
{
    for (size_t i = 0; i < COUNT_OF(other_devices); i++)
        if (text_has(name, other_devices[i].part_of_name) ||
            (device->vendor_id == other_devices[i].vendor_id &&
             device->device_id == other_devices[i].device_id))
            return true;
    return matches_any(other_vendors, COUNT_OF(other_vendors), device->vendor_id, name);
}

static enum vendor vendor_of(const struct pci_device *device)
{
    for (size_t i = 0; i < COUNT_OF(gpu_vendors); i++)
        if (matches(&gpu_vendors[i].pci, device->vendor_id, device->vendor))
            return gpu_vendors[i].vendor;
    return VENDOR_OTHER;
}

/* A guest has nothing else, but on the host it is part of a card. */
static bool is_virtual_function(const struct pci_device *device, struct text name)
{
    static const char *const parts_of_names[] = {" VF]", " VF ", "MxGPU", "Virtual Function"};
    static const uint16_t amd_ids[] = {0x7410, 0x74b5, 0x74b6, 0x74b9, 0x74bd, 0x75b0, 0x75b3};
    uint64_t id = device->device_id;

    if (!id && text_has(name, "Device ")) /* too new for pci.ids */
        parse_id(text_from(name, name.size - 4), &id);
    for (size_t i = 0; vendor_of(device) == VENDOR_AMD && i < COUNT_OF(amd_ids); i++)
        if (id == amd_ids[i])
            return true;
    for (size_t i = 0; i < COUNT_OF(parts_of_names); i++)
        if (text_has(name, parts_of_names[i]))
            return true;
    return text_ends(name, " VF");
}

/* What is said of a function, apart from its address. */
struct function {
    bool is_valid;
    bool is_gpu_class, is_host_bridge, is_gpu, is_virtual;
    enum vendor vendor;
    const char *name;
};

static struct function function_of(struct parse *parse, const struct pci_device *device)
{
    struct function function = {.is_valid = true,
                                .is_gpu_class = matches_any(gpu_classes, COUNT_OF(gpu_classes),
                                                            device->class_id, device->class_name),
                                .is_host_bridge = text_is(device->class_name, "Host bridge")};
    struct buffer name = {.arena = &parse->context->arena};

    if (!function.is_gpu_class)
        return function;
    buffer_add(&name, device->vendor);
    if (device->model.size)
        buffer_add_byte(&name, ' ');
    buffer_add(&name, device->model);
    /* With -nn an unknown model is just "Device": name it as the plain layout does. */
    if (device->device_id && text_ends(buffer_text(&name), " Device"))
        buffer_printf(&name, " %04x", (unsigned)device->device_id);
    else if (device->device_id && text_is(buffer_text(&name), "Device"))
        buffer_printf(&name, " %04x:%04x", (unsigned)device->vendor_id,
                      (unsigned)device->device_id);
    function.name = parse_intern(parse, buffer_text(&name));
    function.vendor = vendor_of(device);
    function.is_gpu = !is_lookalike(device, buffer_text(&name));
    function.is_virtual = is_virtual_function(device, buffer_text(&name));
    buffer_release(&name);
    return function;
}

static bool read_function(struct parse *parse, struct text address, uint64_t slot,
                          const struct function *function)
{
    /* `lspci | grep Mellanox` is no search for GPUs; a listing with the host bridge is whole. */
    if (!function->is_gpu_class && !function->is_host_bridge && !tool_in_block(parse))
        return false;
    if (!tool_probing(parse))
        return true;
    parse_node(parse)->bus_scanned = true;
    if (function->is_gpu)
        probe_pci_gpu(
            parse->facts, parse_node(parse), function->vendor,
            (struct pci_gpu){function->name, slot, parse->origin, function->is_virtual, false},
            text_ends(address, ".0"));
    return true;
}

/* The lines of -vmm's record that come before its "Device:". Its strings are interned. */
struct record {
    const char *address, *class_name, *vendor;
};

static void end_record(struct parse *parse)
{
    parse_drop_state(parse, &lspci_parser);
}

/* -vm calls the address "Device" too. */
static bool read_record_line(struct parse *parse, struct text key, struct text value)
{
    const bool opens = (text_is(key, "Slot") || text_is(key, "Device")) && pci_slot_of(value);
    struct record *record = opens ? parse_state(parse, &lspci_parser, sizeof *record)
                                  : parse_find_state(parse, &lspci_parser);
    if (!record)
        return false;
    if (opens) {
        *record = (struct record){.address = parse_intern(parse, value)};
    } else if (text_is(key, "Class")) {
        record->class_name = parse_intern(parse, value);
    } else if (text_is(key, "Vendor")) {
        record->vendor = parse_intern(parse, value);
    } else {
        const struct pci_device device =
            device_of(text_of(record->class_name), text_of(record->vendor), value);
        const struct function function =
            text_is(key, "Device") ? function_of(parse, &device) : (struct function){0};
        const struct text address = text_of(record->address);
        const bool taken =
            function.is_valid && read_function(parse, address, pci_slot_of(address), &function);
        end_record(parse);
        return taken;
    }
    return false;
}

static bool lspci_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text, address, key, value;
    uint64_t slot;
    /* The shortest address, 00:00.0, has its first colon third; one with a domain, fifth. */
    if (rest.size < 12 || (rest.data[2] != ':' && !is_hex_digit(rest.data[2])) ||
        !text_next_word(&rest, &address) || address.size < 7 ||
        address.data[address.size - 2] != '.' || !(slot = pci_slot_of(address)))
        return text_split_key(line->text, &key, &value) && read_record_line(parse, key, value);
    rest = text_trim_start(rest);

    struct function *function = parse_memo(parse, &lspci_parser, rest, sizeof *function);
    struct pci_device device = {0};
    if (function && !function->is_valid &&
        (text_starts(rest, "\"") ? split_quoted(rest, &device) : split_plain(rest, &device)))
        *function = function_of(parse, &device);
    return function && function->is_valid && read_function(parse, address, slot, function);
}

const struct parser lspci_parser = {
    .openers =
        OPENERS(STARTS("00:00.0 ", "17:00.0 3D controller: NVIDIA Corporation GA102GL [A40]",
                       .telling = true),
                STARTS("0000:00:00.0 ", "0000:17:00.0 0302: 10de:2235 (rev a1)", .telling = true),
                STARTS("00000", "10000:17:00.0 0302: 10de:2235"), STARTS("Slot:", "Slot:\t17:00.0"),
                STARTS("Device:", "Device:\t17:00.0")),
    .line = lspci_line,
    .end = end_record,
};
