/* "===== GPU INFO =====" or "GPU INFO:", which opens a block of GPU tools' output. */
#include "parse/parsers.h"
#include "parse/probe/tool.h"

static bool is_decoration(char c)
{
    return c == '=' || c == '-' || c == '#' || c == '*' || c == '[' || c == ']' || c == ':' ||
           c == ' ';
}

static struct text title_of(struct text line)
{
    while (line.size && is_decoration(line.data[0]))
        line = text_from(line, 1);
    while (line.size && is_decoration(line.data[line.size - 1]))
        line.size--;
    return line;
}

/* "===== DISK INFO =====", but neither rocm-smi's banners nor "=== GPU HEALTH ===". */
static bool is_other_heading(struct text line, struct text title)
{
    static const char *const gpu_words[] = {"GPU", "NVIDIA", "CUDA", "AMD", "ROC", "PCI"};
    if (title.size == 0 || text_starts(line, "========") ||
        !(text_starts(line, "===") || text_ends(title, " INFO")))
        return false;
    for (size_t i = 0; i < COUNT_OF(gpu_words); i++)
        if (text_has_nocase(title, gpu_words[i]))
            return false;
    return true;
}

static void end_block(struct parse *parse)
{
    struct probing *probing = tool_find_probing(parse);
    if (probing) {
        probing->in_block = false;
        probing_next_listing(probing, NULL);
    }
    parse_drop_state(parse, &gpu_marker_parser);
}

static bool marker_line(struct parse *parse, const struct line *line)
{
    if (!is_decoration(line->text.data[0]) && to_lower(line->text.data[0]) != 'g')
        return false;
    const struct text title = title_of(line->text);
    if (!text_is_nocase(title, "GPU INFO")) {
        if (tool_find_probing(parse) && is_other_heading(line->text, title))
            end_block(parse);
        return false;
    }
    struct probing *probing = tool_probing(parse);
    /* The state holds nothing: having some is what gets end_block() called. */
    if (probing && parse_state(parse, &gpu_marker_parser, 1)) {
        probing_next_probe(parse->facts, parse_node(parse));
        probing->in_block = parse_node(parse)->probed = true;
        parse_set_time(parse, 0);
        parse_node(parse)->last_marker =
            (struct origin){0, parse->origin.source, parse->origin.line};
    }
    return true;
}

const struct parser gpu_marker_parser = {
    .openers = OPENERS(HOLDS(" INFO", "GPU INFO:"), STARTS("===", "=== DISKS ===")),
    .wants_only_openers = true,
    .line = marker_line,
    .end = end_block,
};
