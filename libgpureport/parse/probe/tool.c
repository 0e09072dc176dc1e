#include "parse/probe/tool.h"

#include "base/options.h"
#include "parse/fields.h"
#include "parse/nvidia/query.h"

struct probing *tool_probing(struct parse *parse)
{
    struct node *node = parse_node(parse);
    return node ? probing_of(parse->facts, node) : NULL;
}

struct probing *tool_find_probing(struct parse *parse)
{
    const struct node *node = parse_find_node(parse);
    return node ? node->probing : NULL;
}

bool tool_in_block(struct parse *parse)
{
    const struct probing *probing = tool_find_probing(parse);
    return probing && probing->in_block;
}

void tool_begin_listing(struct parse *parse, const struct parser *tool)
{
    struct probing *probing = tool_probing(parse);
    if (probing)
        probing_next_listing(probing, tool);
}

bool tool_is_listing(struct parse *parse, const struct parser *tool)
{
    const struct probing *probing = tool_find_probing(parse);
    return probing && probing->tool == tool;
}

/* Without labels, several nodes' whole outputs look like one node that was probed again. */
static void warn_of_second_probe(struct parse *parse, const struct probing *probing,
                                 enum vendor vendor)
{
    const struct probe *earlier = probing->merged[vendor];

    if (earlier && probing_listed(probing, vendor) == &earlier->listed &&
        !option_text(parse->context, "node"))
        facts_add_gap(
            parse->facts,
            TEXT("several GPU INFO blocks name no node, and only the last was kept; "
                 "rerun clush or pdsh without -N, or give --node if they are one node's"));
}

struct device *tool_find_gpu(struct parse *parse, const struct parser *tool,
                             struct identity *identity, bool known_only)
{
    struct probing *probing = tool_probing(parse);

    if (!probing)
        return NULL;
    if (parse->node_implied && !known_only)
        warn_of_second_probe(parse, probing, identity->vendor);
    if (probing->tool != tool)
        probing_next_listing(probing, tool);
    return probe_gpu(parse->facts, parse_node(parse), identity, parse->origin, known_only);
}

struct device *tool_last_gpu(struct parse *parse, const struct parser *tool)
{
    const struct probing *probing = tool_find_probing(parse);
    return probing && probing->tool == tool ? probing->last_gpu : NULL;
}

struct device *tool_gpu_at(struct parse *parse, const struct parser *tool, enum vendor vendor,
                           struct text index)
{
    const struct identity identity = {.vendor = vendor, .index = gpu_index_of(index)};
    return identity.index.known ? tool_gpu(parse, tool, identity) : NULL;
}

void tool_remark(struct parse *parse, enum vendor vendor, enum remark_kind kind, struct text text)
{
    struct node *node = parse_node(parse);
    if (node)
        probe_remark(parse->facts, node, vendor, kind,
                     (struct remark){context_intern(parse->context, text), parse->origin});
}

void tool_note_garbled(struct parse *parse, const char *reason)
{
    struct node *node = parse_node(parse);
    if (node)
        node_note_unread(parse->facts, node,
                         (struct unread){.area = AREA_GPUS,
                                         .reason = reason,
                                         .remedy = "Run it again, and keep its whole output.",
                                         .origin = parse->origin});
}

void tool_attached(struct parse *parse, enum vendor vendor, struct reading count)
{
    struct node *node = count.known ? parse_node(parse) : NULL;
    if (node)
        probe_attached(parse->facts, node, vendor, (uint32_t)count.value, parse->origin);
}

void tool_toolkit(struct parse *parse, enum attribute_id attribute, struct text version)
{
    struct text word;
    struct node *node =
        text_next_word(&version, &word) && is_digit(word.data[0]) ? parse_node(parse) : NULL;
    if (!node)
        return;

    struct buffer toolkit = {.arena = &parse->context->arena};
    text_chop(&word, ",");
    buffer_add_string(&toolkit, attribute == ATTR_ROCM_TOOLKIT ? "ROCm " : "CUDA ");
    buffer_add(&toolkit, word);
    observe(toolkit.arena, &node->observed,
            (struct observation){.text = context_intern(parse->context, buffer_text(&toolkit)),
                                 parse->origin,
                                 attribute});
    buffer_release(&toolkit);
}

void tool_driver(struct parse *parse, enum vendor vendor, struct text version)
{
    if (placeholder_of(version) == PLACEHOLDER_NONE)
        tool_remark(parse, vendor, REMARK_DRIVER, version);
}

bool tool_vendor(struct text program, enum vendor *vendor)
{
    static const struct {
        const char *name;
        enum vendor vendor;
    } tools[] = {
        {"nvidia-smi", VENDOR_NVIDIA}, {"rocm-smi", VENDOR_AMD},  {"amd-smi", VENDOR_AMD},
        {"rocminfo", VENDOR_AMD},      {"xpu-smi", VENDOR_INTEL}, {"hl-smi", VENDOR_INTEL},
        {"lspci", VENDOR_OTHER},
    };
    const size_t slash = text_find_last(program, '/');
    if (slash != TEXT_NOT_FOUND)
        program = text_from(program, slash + 1);
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (text_is(program, tools[i].name)) {
            *vendor = tools[i].vendor;
            return true;
        }
    }
    return false;
}

NOT_INLINE static void note_placeholder(struct parse *parse, struct device *gpu,
                                        struct column column, struct text cell,
                                        enum placeholder placeholder)
{
    const enum area area = attributes[column.attribute].area;

    /* The fabric's status is any of NVML's errors, which a CSV may put in brackets. */
    if (column.attribute == ATTR_FABRIC_STATUS && placeholder == PLACEHOLDER_UNKNOWN &&
        text_skip(&cell, "[")) {
        text_chop(&cell, "]");
        observe_cell(parse, gpu, column, cell);
    }
    gpu->node->asked_areas |= (uint16_t)(1U << area);
    if (area != AREA_GPUS && text_has(cell, "Insufficient Permissions")) {
        node_note_unread(parse->facts, gpu->node,
                         (struct unread){area, "nvidia-smi's query was denied", "Run it as root.",
                                         parse->origin, .was_denied = true});
    } else if (placeholder == PLACEHOLDER_ERROR) {
        tool_remark(parse, gpu->vendor, REMARK_WARNING,
                    TEXT("nvidia-smi could not read a value: [Unknown Error]"));
    } else if (placeholder == PLACEHOLDER_FAULT) {
        text_skip(&cell, "[");
        text_chop(&cell, "]");
        observe(&parse->context->arena, &gpu->observed,
                (struct observation){
                    .text = context_intern(parse->context, cell), parse->origin, ATTR_READ_ERROR});
        if (text_is_nocase(cell, "GPU requires reset"))
            observe_cell(parse, gpu, COLUMN(RESET_REQUIRED), TEXT("Yes"));
    }
}

void nvidia_observe_value(struct parse *parse, struct device *gpu, struct column column,
                          struct text cell, const struct value *value)
{
    observe_value(parse, gpu, column, value);
    if (value->placeholder)
        note_placeholder(parse, gpu, column, cell, value->placeholder);
}

void nvidia_observe(struct parse *parse, struct device *gpu, struct column column, struct text cell)
{
    const struct value value = value_of_cell(parse->context, column, cell);

    nvidia_observe_value(parse, gpu, column, cell, &value);
}
