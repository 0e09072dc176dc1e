/* The CUDA version: a probe's "CUDA_VERSION:" line, nvcc's, version.txt and .json, nvidia-smi's. */
#include "parse/parsers.h"
#include "parse/probe/tool.h"

static bool cuda_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text, key, value;
    if (!text_starts_nocase(rest, "CUDA"))
        return false;
    if (text_skip(&rest, "CUDA_VERSION:")) {
        tool_begin_listing(parse, NULL);   /* it follows the last row */
        text_skip(&rest, " CUDA Version"); /* version.txt, uncut */
        tool_toolkit(parse, ATTR_CUDA_TOOLKIT, rest);
        return true;
    }
    if (text_split_key(rest, &key, &value) &&
        (text_is_nocase(key, "CUDA Version") || text_is_nocase(key, "CUDA UMD Version")))
        tool_toolkit(parse, ATTR_DRIVER_CUDA, value);
    else if (text_skip(&rest, "Cuda compilation tools, release ") ||
             text_skip(&rest, "CUDA Version "))
        tool_toolkit(parse, ATTR_CUDA_TOOLKIT, rest);
    return false; /* an input with a version and nothing else is no report */
}

static bool cuda_item(struct parse *parse, struct json_item *item)
{
    if (text_is(item->path, "cuda"))
        tool_toolkit(parse, ATTR_CUDA_TOOLKIT,
                     json_text(json_member(json_item_tree(item), "version")));
    return false;
}

const struct parser cuda_parser = {
    .openers = OPENERS(STARTS("CUDA_VERSION:", "CUDA_VERSION: 12.4", .telling = true),
                       STARTS("Cuda ", "Cuda compilation tools, release 12.4, V12.4.131")),
    .line = cuda_line,
    .json_item = cuda_item};
