/* `nvidia-smi -L`: "GPU 0: NAME (UUID: GPU-...)". The MIG slices below such a line are no GPUs. */
#include "parse/nvidia/query.h"
#include "parse/parsers.h"

static bool list_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text, index, name, uuid;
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

static bool slice_line(struct parse *parse, const struct line *line)
{
    if (!text_starts(line->text, "MIG ") || !text_has(line->text, "(UUID: MIG-"))
        return false;
    /* The card is the last one that the listing named. */
    const struct probing *probing = tool_find_probing(parse);
    const device_vector *listed =
        tool_is_listing(parse, &nvidia_list_parser) ? probing_listed(probing, VENDOR_NVIDIA) : NULL;
    for (size_t i = listed ? listed->count : 0; i-- > 0;) {
        if (listed->items[i]->listing == probing->listing) {
            observe_cell(parse, listed->items[i], COLUMN(MIG_MODE), TEXT("Enabled"));
            break;
        }
    }
    return true;
}

static bool list_or_slice_line(struct parse *parse, const struct line *line)
{
    return list_line(parse, line) || slice_line(parse, line);
}

const struct parser nvidia_list_parser = {
    .openers = OPENERS(STARTS("GPU 0", "GPU 10: NVIDIA A40 (UUID: GPU-1)"),
                       STARTS("GPU 0: ", "GPU 0: NVIDIA A40 (UUID: GPU-1)", .telling = true),
                       STARTS("MIG ", "MIG 3g.40gb Device 0: (UUID: MIG-1)")),
    .line = list_or_slice_line};
