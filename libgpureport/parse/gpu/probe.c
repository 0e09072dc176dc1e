/* What the parsers of GPU tools share. */
#include "parse/gpu/probe.h"

#include "base/options.h"
#include "parse/gpu/fields.h"
#include "parse/gpu/nvidia_query.h"

struct gpu_evidence *probe_evidence(struct parse *parse)
{
    struct node *node = parse_node(parse);
    return node ? evidence_of(parse->facts, node) : NULL;
}

struct gpu_evidence *probe_find_evidence(struct parse *parse)
{
    const struct node *node = parse_find_node(parse);
    return node ? node->evidence : NULL;
}

bool probe_in_block(struct parse *parse)
{
    const struct gpu_evidence *evidence = probe_find_evidence(parse);
    return evidence && evidence->in_block;
}

void probe_begin_listing(struct parse *parse, const struct parser *tool)
{
    struct gpu_evidence *evidence = probe_evidence(parse);
    if (evidence)
        evidence_begin_listing(evidence, tool);
}

void probe_end_listing(struct parse *parse)
{
    probe_begin_listing(parse, NULL);
    /* A labelled log may not end a node's output until its own end, and this state is large. */
    query_end(parse);
}

/* Without labels, several nodes' whole outputs look like one node that was probed again. */
static void warn_of_second_probe(struct parse *parse, const struct gpu_evidence *evidence,
                                 enum vendor vendor)
{
    const struct vendor_evidence *earlier = evidence ? evidence->vendors[vendor] : NULL;
    if (earlier && earlier->listed.count && earlier->listed_block != evidence->block &&
        !option_text(parse->context, "node"))
        facts_add_gap(
            parse->facts,
            TEXT("several GPU INFO blocks name no node, and only the last was kept; "
                 "rerun clush or pdsh without -N, or give --node if they are one node's"));
}

struct gpu *probe_gpu(struct parse *parse, const struct gpu_identity *identity)
{
    struct node *node = parse_node(parse);
    if (node && parse->node_implied && !identity->known_only)
        warn_of_second_probe(parse, node->evidence, identity->vendor);
    return node ? evidence_gpu(parse->facts, node, identity) : NULL;
}

struct gpu *probe_gpu_at(struct parse *parse, const struct parser *tool, enum vendor vendor,
                         struct text index)
{
    const struct gpu_identity identity = {
        .tool = tool, .vendor = vendor, .index = gpu_index_of(index)};
    return identity.index.known ? probe_gpu(parse, &identity) : NULL;
}

void probe_remark(struct parse *parse, enum vendor vendor, enum remark_kind kind, struct text text)
{
    struct node *node = parse_node(parse);
    if (node)
        evidence_remark(parse->facts, node, vendor, kind, text);
}

void probe_toolkit(struct parse *parse, enum vendor vendor, enum remark_kind kind,
                   struct text version)
{
    struct text word;
    if (!text_next_word(&version, &word) || !is_digit(word.data[0]))
        return;
    text_chop(&word, ",");
    struct buffer toolkit = {.arena = &parse->context->arena};
    buffer_add_string(&toolkit, vendor == VENDOR_AMD ? "ROCm " : "CUDA ");
    buffer_add(&toolkit, word);
    probe_remark(parse, vendor, kind, buffer_text(&toolkit));
    buffer_release(&toolkit);
}

void probe_driver(struct parse *parse, enum vendor vendor, struct text version)
{
    if (placeholder_of(version) == PLACEHOLDER_NONE)
        probe_remark(parse, vendor, REMARK_DRIVER, version);
}

bool probe_vendor_of_tool(struct text program, enum vendor *vendor)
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

const char *probe_intern(struct parse *parse, struct text text)
{
    return text.size ? context_intern(parse->context, text) : NULL;
}

bool split_key_value(struct text line, struct text *key, struct text *value)
{
    const size_t colon = text_find_byte(line, ':');
    if (colon == TEXT_NOT_FOUND)
        return false;
    *key = text_trim(text_head(line, colon));
    *value = text_trim(text_from(line, colon + 1));
    return true;
}

bool take_cell(struct text *row, struct text *cell)
{
    struct text quoted = text_trim_start(*row), after, padding;
    if (text_skip(&quoted, "\"") && text_split(quoted, "\"", cell, &after)) {
        *row = after;
        text_next(row, ',', &padding);
    } else if (!text_next(row, ',', cell)) {
        return false;
    }
    *cell = text_trim(*cell);
    return true;
}
