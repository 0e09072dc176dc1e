/* topology.yaml and scontrol show topoconf: a list of topologies, of which one is reported. */
#include "base/limits.h"
#include "base/yaml.h"
#include "parse/slurm/fields.h"

/* The lines of the list so far. */
struct pending {
    struct place place;
    size_t indent;
    bool proven; /* it has a "topology" key, so it is no other YAML list */
    struct buffer text;
};

static const struct yaml *blocks_of(const struct yaml *topology)
{
    return yaml_member(yaml_member(topology, "block"), "blocks");
}

static bool is_default(const struct yaml *topology)
{
    const struct text value = text_of(yaml_string(yaml_member(topology, "cluster_default")));
    return text_is_nocase(value, "true") || text_is_nocase(value, "yes");
}

static void add_blocks(struct facts *facts, struct place start, const struct yaml *topology)
{
    const struct yaml *sizes = yaml_member(yaml_member(topology, "block"), "block_sizes");
    const struct yaml *blocks = blocks_of(topology);
    if (yaml_length(sizes))
        facts->slurm->block_size =
            (int64_t)field_amount(text_of(yaml_string(sizes->children.items))).value;
    for (size_t i = 1; i < yaml_length(sizes); i++)
        slurm_add_block_size(facts->slurm,
                             field_amount(text_of(yaml_string(&sizes->children.items[i]))));
    for (size_t i = 0; i < yaml_length(blocks); i++) {
        const struct yaml *block = &blocks->children.items[i], *nodes = yaml_member(block, "nodes");
        const struct place place = {start.source, start.line + block->line - 1};
        const struct text name = text_of(yaml_string(yaml_member(block, "block")));
        const struct text list = text_of(yaml_string(nodes));
        if (name.size == 0 || (nodes && !list.data))
            slurm_lose(facts, place, "block", name, "it needs a name, and a host list as nodes");
        else
            slurm_add_block(facts, place, name,
                            text_is(list, "null") || text_is(list, "~") ? TEXT("") : list,
                            (struct reading){0});
    }
}

/* The default topology if it has blocks, else the first that has: a partition may be using it. */
static void read_topologies(struct facts *facts, struct place start, const struct yaml *list)
{
    struct slurm *slurm = slurm_facts(facts);
    const struct yaml *chosen = NULL;
    for (size_t i = 0; slurm && i < yaml_length(list); i++) {
        const struct yaml *topology = &list->children.items[i];
        slurm->has_tree |= yaml_length(yaml_member(yaml_member(topology, "tree"), "switches")) > 0;
        if (yaml_length(blocks_of(topology)) &&
            (!chosen || (is_default(topology) && !is_default(chosen))))
            chosen = topology;
    }
    if (chosen)
        add_blocks(facts, start, chosen);
}

static void end_list(struct parse *parse)
{
    struct pending *pending = parse_find_state(parse, &topology_yaml_parser);
    if (!pending)
        return;
    if (pending->proven) {
        struct arena scratch = {.parent = &parse->context->arena};
        struct yaml_error error = {0};
        const struct yaml *list = yaml_parse(&scratch, buffer_text(&pending->text), &error);
        if (list)
            read_topologies(parse->facts, pending->place, list);
        else if (error.message)
            slurm_lose(parse->facts, pending->place, "topology", TEXT("topology.yaml"),
                       error.message);
        arena_free(&scratch);
    }
    buffer_release(&pending->text);
    parse_release(parse, &topology_yaml_parser);
    parse_drop_state(parse, &topology_yaml_parser);
}

/* The key on a line, after any dash that starts an item. */
static struct text key_of(struct text text)
{
    text_skip(&text, "- ");
    text = text_trim_start(text);
    text_skip(&text, "{");
    text = text_trim_end(text_head(text, text_find_byte(text, ':')));
    if (text_skip(&text, "\"") || text_skip(&text, "'"))
        text = text_head(text, text.size ? text.size - 1 : 0);
    return text;
}

static bool starts_list(struct text text)
{
    if (!text_starts(text, "- "))
        return false;
    const struct text key = key_of(text);
    return text_is(key, "topology") || text_is(key, "cluster_default") || text_is(key, "block") ||
           text_is(key, "tree") || text_is(key, "flat");
}

static bool continues_list(const struct pending *pending, struct text text, size_t indent)
{
    return pending->text.size <= LIMIT_YAML_BYTES &&
           (text.size == 0 || text.data[0] == '#' || indent > pending->indent ||
            (indent == pending->indent && starts_list(text)));
}

static bool read_line(struct parse *parse, const struct line *line)
{
    const size_t indent = line_indent(line);
    struct pending *pending = parse_find_state(parse, &topology_yaml_parser);
    if (pending && !continues_list(pending, line->text, indent)) {
        end_list(parse);
        pending = NULL;
    }
    if (!pending) {
        if (!starts_list(line->text) || !text_has(line->text, ":"))
            return false;
        pending = parse_state(parse, &topology_yaml_parser, sizeof *pending);
        if (!pending)
            return false;
        *pending = (struct pending){parse->place, indent, false, {.arena = &parse->context->arena}};
        parse_hold(parse, &topology_yaml_parser);
    }
    pending->proven |= text_is(key_of(line->text), "topology");
    buffer_add(&pending->text, line->raw);
    buffer_add_byte(&pending->text, '\n');
    return pending->proven;
}

const struct parser topology_yaml_parser = {
    .openers = OPENERS(STARTS("- ", "- topology: racks")),
    .line = read_line,
    .end = end_list,
};
