/* rocminfo, whole or filtered by grep. An agent is a GPU if it is named after its architecture. */
#include "parse/fields.h"
#include "parse/parsers.h"
#include "parse/probe/tool.h"

/* The state is the identity of a GPU agent whose marketing name has not come yet. */
static void add_agent(struct parse *parse, struct text name)
{
    struct identity *agent = parse_find_state(parse, &rocminfo_parser);
    if (!agent)
        return;
    struct device *gpu = tool_gpu(parse, &rocminfo_parser, *agent);
    if (gpu) {
        observe_cell(parse, gpu, COLUMN_AS(ARCH, GFX), text_of(agent->arch));
        observe_cell(parse, gpu, COLUMN(NAME), name);
    }
    parse_drop_state(parse, &rocminfo_parser);
}

static void add_unnamed_agent(struct parse *parse)
{
    add_agent(parse, (struct text){0});
}

static void begin_agent(struct parse *parse, struct text arch)
{
    add_unnamed_agent(parse);
    struct identity *agent = parse_state(parse, &rocminfo_parser, sizeof *agent);
    if (agent)
        *agent =
            (struct identity){.vendor = VENDOR_AMD, .arch = context_intern(parse->context, arch)};
}

static bool rocminfo_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text;
    if (text_is(rest, "Agent 1")) {
        add_unnamed_agent(parse);
        tool_begin_listing(parse, &rocminfo_parser);
        return false;
    }
    if (text_skip(&rest, "Name:") && text_starts(text_trim(rest), "gfx")) {
        begin_agent(parse, text_trim(rest));
        return true;
    }
    const bool is_name = text_skip(&rest, "Marketing Name:");
    if (!is_name && !text_skip(&rest, "Uuid:"))
        return false;
    struct identity *agent = parse_find_state(parse, &rocminfo_parser);
    if (!agent)
        return false;
    rest = text_trim(rest);
    if (is_name)
        add_agent(parse, rest);
    else if (text_starts(rest, "GPU-") && !text_is(rest, "GPU-XX")) /* XX: it has none */
        agent->uuid = context_intern(parse->context, rest);
    return true;
}

const struct parser rocminfo_parser = {
    .openers =
        OPENERS(STARTS("Agent 0", "Agent 1", .telling = true), STARTS("Name:", "Name: gfx90a")),
    .line = rocminfo_line,
    .end = add_unnamed_agent,
};
