/* The CUDA version: a probe's "CUDA_VERSION:" line, nvcc's, version.txt and .json, nvidia-smi's. */
#include "parse/gpu/parsers.h"
#include "parse/gpu/probe.h"

static bool cuda_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text, key, value;
    if (!text_starts_nocase(rest, "CUDA"))
        return false;
    if (text_skip(&rest, "CUDA_VERSION:")) {
        probe_end_listing(parse);          /* it follows the last row */
        text_skip(&rest, " CUDA Version"); /* version.txt, uncut */
        probe_toolkit(parse, VENDOR_NVIDIA, REMARK_TOOLKIT, rest);
        return true;
    }
    if (split_key_value(rest, &key, &value) &&
        (text_is_nocase(key, "CUDA Version") || text_is_nocase(key, "CUDA UMD Version")))
        probe_toolkit(parse, VENDOR_NVIDIA, REMARK_BANNER_TOOLKIT, value);
    else if (text_skip(&rest, "Cuda compilation tools, release ") ||
             text_skip(&rest, "CUDA Version "))
        probe_toolkit(parse, VENDOR_NVIDIA, REMARK_TOOLKIT, rest);
    return false; /* an input with a version and nothing else is no report */
}

static bool cuda_item(struct parse *parse, struct json_item *item)
{
    if (text_is(item->path, "cuda"))
        probe_toolkit(parse, VENDOR_NVIDIA, REMARK_TOOLKIT,
                      json_text(json_member(json_item_tree(item), "version")));
    return false;
}

const struct parser cuda_parser = {
    .first_bytes = "C", .second_bytes = "Uu", .line = cuda_line, .json_item = cuda_item};
