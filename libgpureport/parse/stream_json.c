/* JSON documents inside a node's output, handed to the parsers item by item. */
#include "facts/retries.h"
#include "parse/stream.h"

bool stream_json_starts(struct text line)
{
    const struct text rest = text_trim_start(text_from(line, 1));
    if (text_starts(line, "{"))
        return !rest.size || text_starts(rest, "\"");
    return text_starts(line, "[") && (!rest.size || text_starts(rest, "{"));
}

static bool enter(void *user, struct text path, bool is_array)
{
    (void)user;
    if (!is_array)
        return text_is(path, "data");
    text_skip(&path, "data.");
    return !text_has(path, "[]");
}

static void offer_item(void *user, struct json_item *item)
{
    struct dispatch *dispatch = user;
    for (size_t i = 0; i < parser_count; i++)
        if (parsers[i]->json_item && parsers[i]->json_item(&dispatch->parse, item)) {
            dispatch->stream->json_taken = dispatch->parse.facts->recognised = true;
            return;
        }
}

static void close_document(struct stream *stream)
{
    json_stream_free(stream->json);
    stream->json = NULL;
    stream->json_taken = false;
}

/* One node's broken output is that node's problem; a broken file is no input at all. */
static void break_off(struct dispatch *dispatch, const char *how)
{
    struct parse *parse = &dispatch->parse;
    if (parse->node_implied) {
        context_fail_at(parse->context, -EBADMSG, parse->place,
                        "the JSON %s; save the command's output again", how);
        return;
    }
    context_warn(parse->context, parse->place, "the JSON that %.*s printed %s",
                 TEXT_ARGS(parse->node_name), how);
    struct node *node = parse_node(parse);
    if (node)
        node_add_outage(parse->facts, node,
                        (struct problem){PROBLEM_PROBE, GPUREPORT_WARN,
                                         "its JSON output is cut short or corrupt", parse->origin});
}

bool stream_json_feed(struct dispatch *dispatch, struct text *bytes, bool line_ends)
{
    static const struct json_handler handler = {enter, offer_item};
    struct parse *parse = &dispatch->parse;
    struct stream *stream = dispatch->stream;
    if (!stream->json &&
        !(stream->json = json_stream_new(&parse->context->arena, &handler, dispatch)))
        return false;

    struct text line_end = TEXT("\n");
    enum json_progress progress = json_stream_feed(stream->json, bytes);
    if (progress == JSON_MORE && line_ends)
        progress = json_stream_feed(stream->json, &line_end);

    switch (progress) {
    case JSON_MORE:
        return true;
    case JSON_DONE:
        for (size_t i = 0; i < parser_count; i++)
            if (parsers[i]->json_end)
                parsers[i]->json_end(parse);
        break;
    case JSON_INVALID:
        if (stream->json_taken)
            break_off(dispatch, "is corrupt");
        break;
    case JSON_TOO_DEEP:
        context_fail_at(parse->context, -E2BIG, parse->place,
                        "the JSON nests deeper than the limit of %d levels", LIMIT_DEPTH);
        break;
    case JSON_TOO_LARGE:
        context_fail_at(parse->context, -E2BIG, parse->place,
                        "one value in the JSON is larger than the limit of %zu MiB",
                        LIMIT_RECORD_BYTES / MIB);
        break;
    }
    close_document(stream);
    return progress == JSON_DONE;
}

void stream_json_end(struct dispatch *dispatch)
{
    struct stream *stream = dispatch->stream;
    if (!stream->json)
        return;
    if (stream->json_taken || (stream->implied && !dispatch->parse.facts->recognised))
        break_off(dispatch, "is cut short");
    close_document(stream);
}
