/*
 * `nvidia-smi -L`: "GPU 0: NAME (UUID: GPU-...)", with the MIG slices below it, which are no GPUs.
 * `nvidia-smi nvlink` prints the same line, with the state (-s) or errors (-e) of each link below
 * it.
 */
#include "parse/nvidia/query.h"
#include "parse/parsers.h"

static const struct field link_counters[] = {
    FIELD("CRC Errors", NVLINK_CRC_ERRORS),
    FIELD("Data CRC Errors", NVLINK_CRC_ERRORS),
    FIELD("Replay Errors", NVLINK_REPLAYS),
    FIELD("Recovery Errors", NVLINK_RECOVERIES),
    FIELD("Total link recovery events", NVLINK_RECOVERIES),
    {0},
};

/* The sums over one GPU's links, by attribute. They are stated when its lines end. */
enum { FIRST_SUM = ATTR_NVLINKS_ACTIVE, SUMS = ATTR_NVLINK_RECOVERIES - FIRST_SUM + 1 };

struct links {
    struct observation sums[SUMS];
    bool has_inactive;
};

static void end_links(struct parse *parse)
{
    const struct links *links = parse_find_state(parse, &nvidia_list_parser);
    struct device *gpu = links ? tool_last_gpu(parse, &nvidia_list_parser) : NULL;

    for (size_t i = 0; gpu && i < SUMS; i++)
        if (links->sums[i].attribute)
            observe(&parse->context->arena, &gpu->observed, links->sums[i]);
    parse_release(parse, &nvidia_list_parser);
    parse_drop_state(parse, &nvidia_list_parser);
}

/* Other output may come between a GPU's links, so a later link than 0 goes on from what is known.
 */
static struct links *begin_links(struct parse *parse, bool is_first_link)
{
    const struct device *gpu = tool_last_gpu(parse, &nvidia_list_parser);
    struct links *links = gpu ? parse_state(parse, &nvidia_list_parser, sizeof *links) : NULL;

    if (!links)
        return NULL;
    for (unsigned i = 0; !is_first_link && i < SUMS; i++) {
        const struct observation *known = observed_at(&gpu->observed, FIRST_SUM + i);
        if (known && known->origin.source == parse->origin.source)
            links->sums[i] = *known;
    }
    parse_hold(parse, &nvidia_list_parser);
    return links;
}

/* A sum's place is its first line, or else the first that `is_news`. */
static void add(struct parse *parse, struct links *links, enum attribute_id attribute,
                double amount, bool is_news)
{
    struct observation *sum = &links->sums[attribute - FIRST_SUM];

    if (!sum->attribute || is_news)
        sum->origin = parse->origin;
    sum->attribute = attribute;
    sum->number += amount;
}

static void read_link(struct parse *parse, struct links *links, const struct line *line,
                      struct text said)
{
    const bool is_active = text_ends(said, "B/s") && is_digit(said.data[0]);
    struct text name, value;

    if (is_active || text_is_nocase(said, "<inactive>")) {
        const double count = 1 + (double)parse_take_alike(parse, line);
        add(parse, links, ATTR_NVLINKS_ACTIVE, is_active ? count : 0,
            !is_active && !links->has_inactive);
        add(parse, links, ATTR_NVLINKS_TOTAL, count, false);
        links->has_inactive |= !is_active;
    } else if (text_split_key(said, &name, &value)) {
        const struct column counter = field_named(link_counters, name);
        const struct reading count = quantity_of(value);
        if (counter.attribute && count.known)
            add(parse, links, counter.attribute, count.value, count.value > 0);
    }
}

/* "Link 3: 25 GB/s", "Link 3: <inactive>" or "Link 3: CRC Errors: 0". */
static bool link_line(struct parse *parse, struct links *links, const struct line *line)
{
    struct text rest = line->text;
    int64_t number;

    if (!text_skip(&rest, "Link ") || !number_take_int(&rest, &number) || number < 0 ||
        !text_skip(&rest, ": ") || !(links || (links = begin_links(parse, number == 0))))
        return false;
    read_link(parse, links, line, rest);
    return true;
}

static bool gpu_line(struct parse *parse, struct text rest)
{
    struct text index, name, uuid;
    if (!text_skip(&rest, "GPU ") || !text_chop(&rest, ")") ||
        !text_split(rest, ": ", &index, &rest) || !text_split(rest, " (UUID: ", &name, &uuid))
        return false;
    const struct identity identity = {
        .vendor = VENDOR_NVIDIA,
        .index = gpu_index_of(index),
        .uuid = placeholder_of(uuid) ? NULL : context_intern(parse->context, uuid),
    };
    if (!identity.index.known)
        return false;
    struct device *gpu = tool_gpu(parse, &nvidia_list_parser, identity);
    if (gpu)
        nvidia_observe(parse, gpu, COLUMN(NAME), text_trim(name));
    return true;
}

/* What else is said of the GPU above. */
static bool remark_line(struct parse *parse, struct text line)
{
    const bool is_slice = text_starts(line, "MIG ") && text_has(line, "(UUID: MIG-");
    if (!is_slice &&
        !(text_starts(line, "NVML: ") && text_has_nocase(line, "all links are inactive")))
        return false;

    struct device *gpu = tool_last_gpu(parse, &nvidia_list_parser);
    if (gpu && is_slice)
        observe_cell(parse, gpu, COLUMN(MIG_MODE), TEXT("Enabled"));
    else if (gpu)
        observe_cell(parse, gpu, COLUMN(NVLINKS_ACTIVE), TEXT("0"));
    return true;
}

static bool list_line(struct parse *parse, const struct line *line)
{
    struct links *links = parse_find_state(parse, &nvidia_list_parser);

    if (link_line(parse, links, line) || (links && !line->text.size))
        return true;
    if (links)
        end_links(parse);
    return gpu_line(parse, line->text) || remark_line(parse, line->text);
}

const struct parser nvidia_list_parser = {
    .openers = OPENERS(
        STARTS("GPU 0", "GPU 10: NVIDIA A40 (UUID: GPU-1)"),
        STARTS("GPU 0: ", "GPU 0: NVIDIA A40 (UUID: GPU-1)", .telling = true),
        STARTS("MIG ", "MIG 3g.40gb Device 0: (UUID: MIG-1)"), STARTS("Link 0", "Link 12: 25 GB/s"),
        STARTS("NVML: Unable to retrieve",
               "NVML: Unable to retrieve NVLink information as all links are inActive",
               .telling = true)),
    .exclusive = true,
    .line = list_line,
    .end = end_links,
};
