/*
 * The key/value block that starts with "AMD_GPU:". A probe repeats either the whole block or each
 * key once per card, and any key may be missing or empty.
 */
#include "parse/fields.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"

/* Cards are counted in the order of their keys, which serves as their index. */
struct amd_block {
    uint32_t block;
    size_t first; /* the card that the last "AMD_GPU:" began with */
    size_t names, sizes, archs;
};

static size_t cards_of(const struct amd_block *state)
{
    const size_t cards = state->names > state->sizes ? state->names : state->sizes;
    return cards || !state->archs ? cards : 1;
}

static struct device *card_at(struct parse *parse, const struct amd_block *state, size_t offset)
{
    const struct identity identity = {.vendor = VENDOR_AMD,
                                      .index = reading_of((double)(state->first + offset))};
    struct device *gpu = tool_gpu(parse, &amd_block_parser, identity);
    if (gpu) {
        const device_vector *listed = probing_listed(gpu->node->probing, VENDOR_AMD);
        struct device *first = listed->items[0];
        first->maybe_more = listed->count == 1 && !first->uuid && !first->pci_slot;
    }
    return gpu;
}

static void set_card(struct parse *parse, const struct amd_block *state, size_t offset,
                     struct column column, struct text value)
{
    struct device *gpu = card_at(parse, state, offset);
    if (gpu)
        observe_cell(parse, gpu, column, value);
}

/* The probes print the first architecture only, which holds for all cards if they are alike. */
static void set_arch(struct parse *parse, struct amd_block *state, struct text value)
{
    const size_t offset = state->archs++;
    const size_t cards = cards_of(state);
    const struct device *first = offset < cards ? card_at(parse, state, offset) : NULL;
    if (!first)
        return;
    /* Backwards, so that the first still lacks its architecture when the others are compared. */
    for (size_t i = cards; i-- > offset;) {
        struct device *gpu = card_at(parse, state, i);
        if (gpu && gpu_same_kind(gpu, first))
            observe_cell(parse, gpu, COLUMN_AS(ARCH, GFX), value);
    }
}

static struct amd_block *block_state(struct parse *parse)
{
    struct amd_block *state = parse_state(parse, &amd_block_parser, sizeof *state);
    const struct probing *probing = tool_probing(parse);
    if (!state || !probing)
        return NULL;
    if (state->block != probing->probe_count)
        *state = (struct amd_block){.block = probing->probe_count};
    return state;
}

static void read_key(struct parse *parse, struct amd_block *state, struct text key,
                     struct text value)
{
    const bool given = placeholder_of(value) == PLACEHOLDER_NONE;
    if (text_is(key, "AMD_GPU")) {
        *state = (struct amd_block){.block = state->block, .first = state->first + cards_of(state)};
        if (!text_is_nocase(value, "false"))
            tool_remark(parse, VENDOR_AMD, REMARK_ABSENCE, TEXT("the AMD probe listed no GPU"));
    } else if (text_is(key, "DRIVER_VERSION")) {
        tool_driver(parse, VENDOR_AMD, value);
    } else if (text_is(key, "ROCM_VERSION")) {
        tool_toolkit(parse, ATTR_ROCM_TOOLKIT, value);
    } else if (given && text_is(key, "GPU_NAME")) {
        set_card(parse, state, state->names++, COLUMN(NAME), value);
    } else if (given && text_is(key, "VRAM_BYTES")) {
        /* The published one-liner prints the word "Total" here, which still proves a card. */
        set_card(parse, state, state->sizes++, COLUMN_AS(VRAM, BYTES), value);
    } else if (given && text_has(value, "gfx")) {
        set_arch(parse, state, value);
    }
}

static bool names_amd_card(struct text value)
{
    return text_has(value, "AMD") || text_has(value, "Instinct") || text_has(value, "Radeon");
}

static bool amd_block_line(struct parse *parse, const struct line *line)
{
    static const char *const keys[] = {"AMD_GPU",  "VRAM_BYTES", "ROCM_VERSION",
                                       "GFX_ARCH", "GPU_NAME",   "DRIVER_VERSION"};
    const size_t own_keys = 4; /* another vendor's probe could print the rest */
    struct text key, value;
    if (!text_split_key(line->text, &key, &value))
        return false;
    size_t found = 0;
    while (found < COUNT_OF(keys) && !text_is(key, keys[found]))
        found++;
    if (found == COUNT_OF(keys) ||
        (found >= own_keys && !parse_find_state(parse, &amd_block_parser) &&
         !(tool_in_block(parse) && names_amd_card(value))))
        return false;
    struct amd_block *state = block_state(parse);
    if (state)
        read_key(parse, state, key, value);
    return true;
}

static void amd_block_end(struct parse *parse)
{
    parse_drop_state(parse, &amd_block_parser);
}

const struct parser amd_block_parser = {
    .openers = OPENERS(STARTS("AMD_GPU:", "AMD_GPU:", .telling = true),
                       STARTS("VRAM_BYTES", "VRAM_BYTES: 25753026560"),
                       STARTS("ROCM_VERSION", "ROCM_VERSION: 6.0.0"),
                       STARTS("GFX_ARCH", "GFX_ARCH: gfx1100"),
                       STARTS("GPU_NAME", "GPU_NAME: AMD Instinct MI210"),
                       STARTS("DRIVER_VERSION", "DRIVER_VERSION: 6.3.6")),
    .line = amd_block_line,
    .end = amd_block_end,
};
