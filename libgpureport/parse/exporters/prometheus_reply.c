/*
 * A reply of Prometheus' query API. Series are scanned where they lie: as a tree, their points
 * would take ten times as long.
 */
#include "parse/exporters/series.h"

struct reply {
    bool is_result;  /* it has a resultType */
    bool is_partial; /* VictoriaMetrics says so, and gives no warning */
    const char *error_type, *error;
    string_vector notices;
    size_t used, nameless;
};

static bool take_byte(struct text *text, char byte)
{
    if (!text->size || text->data[0] != byte)
        *text = text_trim_start(*text);
    if (!text->size || text->data[0] != byte)
        return false;
    text->data++;
    text->size--;
    return true;
}

static bool take_string(struct text *text, struct text *content)
{
    *text = text_trim_start(*text);
    return take_quoted(text, content);
}

/* Skips to the comma or bracket that ends a value. */
static void skip_value(struct text *text)
{
    struct text ignored;
    for (size_t depth = 0; text->size;) {
        const char byte = text->data[0];
        if (take_quoted(text, &ignored))
            continue;
        if (depth == 0 && (byte == ',' || byte == '}' || byte == ']'))
            return;
        depth += byte == '[' || byte == '{';
        depth -= byte == ']' || byte == '}';
        *text = text_from(*text, 1);
    }
}

static struct text unescape(struct context *context, struct text content)
{
    if (text_find_byte(content, '\\') == TEXT_NOT_FOUND)
        return content;
    struct json_object *string =
        json_parse(&context->arena, (struct text){content.data - 1, content.size + 2});
    const char *kept = context_intern(context, json_text(string));
    json_object_put(string);
    return text_of(kept);
}

static bool take_labels(struct context *context, struct text *text, struct series *series)
{
    if (!take_byte(text, '{'))
        return false;
    while (!take_byte(text, '}')) {
        struct text name, value;
        if (!take_string(text, &name) || !take_byte(text, ':'))
            return false;
        if (take_string(text, &value))
            series_add_label(series, name, unescape(context, value));
        else
            skip_value(text);
        take_byte(text, ',');
    }
    return true;
}

/* [1791460800.25,"42"] */
static bool take_point(struct text *text, uint32_t *time_s, struct text *value)
{
    double time;
    if (!take_byte(text, '['))
        return false;
    *text = text_trim_start(*text);
    if (!number_take(text, &time) || !take_byte(text, ','))
        return false;
    *time_s = telemetry_time(time);
    if (!take_string(text, value)) {
        *value = *text;
        skip_value(text);
        *value = text_trim(text_head(*value, value->size - text->size));
    }
    return take_byte(text, ']');
}

static bool read_points(struct parse *parse, const struct series *series, struct track *track,
                        struct text points, bool is_list)
{
    if (is_list && !take_byte(&points, '['))
        return false;
    if (is_list && take_byte(&points, ']'))
        return true;
    do {
        uint32_t time_s;
        struct text value;
        if (!take_point(&points, &time_s, &value) || !time_s)
            return false;
        if (time_s > track->key.feed->newest_s)
            track->key.feed->newest_s = time_s;
        series_add_value(parse, series, track, time_s, value);
    } while (is_list && take_byte(&points, ','));
    return !is_list || take_byte(&points, ']');
}

static void read_series(struct parse *parse, struct reply *reply, struct series *series,
                        struct text points, bool is_list)
{
    struct track *track = series_identify(series) ? series_track(parse, series) : NULL;
    if (!track) {
        reply->nameless += !series->labels[LABEL_NAME].size;
        return;
    }
    reply->used++;
    if (!read_points(parse, series, track, points, is_list))
        context_warn(
            parse->context, parse->place,
            "a series of %.*s has a point that is not [time, \"value\"]; the rest of it is "
            "skipped",
            TEXT_ARGS(series->labels[LABEL_NAME]));
    series_locate_gpu(parse, series, track);
}

/* Returns whether it is a series at all. */
static bool read_result(struct parse *parse, struct reply *reply, struct text text)
{
    struct series series = {0};
    struct text key, points = {0};
    bool has_labels = false, is_list = false;
    if (!take_byte(&text, '{'))
        return false;
    while (take_string(&text, &key) && take_byte(&text, ':')) {
        if (text_is(key, "values") || text_is(key, "value")) {
            points = text;
            is_list = text_is(key, "values");
        }
        if (text_is(key, "metric"))
            has_labels = take_labels(parse->context, &text, &series);
        else if (!has_labels || !points.size)
            skip_value(&text);
        if (has_labels && points.size) {
            read_series(parse, reply, &series, points, is_list);
            return true;
        }
        take_byte(&text, ',');
    }
    return false;
}

static const char *string_of(struct parse *parse, struct json_item *item)
{
    const struct text text = json_text(json_item_tree(item));
    return text.size ? context_intern(parse->context, text) : NULL;
}

static bool read_item(struct parse *parse, struct json_item *item)
{
    static const char *const paths[] = {"data.result[]", "data.resultType", "errorType", "error",
                                        "warnings[]",    "infos[]",         "isPartial"};
    size_t path = 0;
    while (path < COUNT_OF(paths) && !text_is(item->path, paths[path]))
        path++;
    struct reply *reply =
        path < COUNT_OF(paths) ? parse_state(parse, &prometheus_reply_parser, sizeof *reply) : NULL;
    if (!reply)
        return false;
    if (text_is(item->path, "data.result[]")) {
        const bool is_series = read_result(parse, reply, item->raw);
        if (!is_series && reply->used)
            context_warn(parse->context, parse->place, "a result is not a series; skipped");
        reply->is_result |= is_series;
        return reply->used > 0;
    }
    const char *text = string_of(parse, item);
    if (text_is(item->path, "isPartial"))
        reply->is_partial = text_has(item->raw, "true");
    else if (text_is(item->path, "data.resultType"))
        reply->is_result = true;
    else if (text_is(item->path, "errorType"))
        reply->error_type = text;
    else if (text_is(item->path, "error"))
        reply->error = text;
    else if (text && reply->notices.count < LIMIT_WARNINGS)
        VECTOR_PUSH(&parse->context->arena, &reply->notices, text);
    return false;
}

/* A window that was fetched in many requests has the same notice on each. */
static void pass_on_notice(struct parse *parse, struct place place, const char *notice)
{
    struct telemetry *telemetry = telemetry_of(parse->facts);
    if (telemetry && !map_get(&telemetry->notices, text_of(notice)) &&
        map_ensure(telemetry->arena, &telemetry->notices, text_of(notice), 1))
        context_warn(parse->context, place, "Prometheus warns, so the data may be partial: %s",
                     notice);
}

/* One of several replies may well be empty, such as that for a metric of MIG. */
static void note_empty(struct parse *parse)
{
    struct telemetry *telemetry = telemetry_of(parse->facts);
    if (telemetry)
        telemetry->empty_reply = parse->place.source;
    parse->facts->recognised = true;
}

static void conclude(struct parse *parse, const struct reply *reply)
{
    static const char raw_series[] =
        "query the exporter's raw series, such as DCGM_FI_DEV_GPU_UTIL";
    struct context *context = parse->context;
    const struct place place = {parse->place.source, parse->node_implied ? 0 : parse->place.line};
    if (reply->error_type && reply->error && parse->node_implied)
        context_fail_at(context, -EBADMSG, place, "Prometheus replied with an error (%s): %s",
                        reply->error_type, reply->error);
    else if (reply->error_type && reply->error)
        context_warn(context, place, "Prometheus replied with an error (%s): %s", reply->error_type,
                     reply->error);
    if (!reply->is_result)
        return;
    if (reply->is_partial) {
        pass_on_notice(parse, place, "a storage node did not answer");
        facts_add_gap(parse->facts, TEXT("the metrics server gave a partial reply; ask again"));
    }
    for (size_t i = 0; i < reply->notices.count; i++)
        pass_on_notice(parse, place, reply->notices.items[i]);
    if (reply->nameless && !reply->used && parse->node_implied)
        context_fail_at(context, -EBADMSG, place,
                        "the series have no metric name, and so no unit, because functions and "
                        "aggregations drop it; %s",
                        raw_series);
    else if (reply->nameless)
        context_warn(context, place, "skipped %zu series with no metric name; %s", reply->nameless,
                     raw_series);
    else if (!reply->used && parse->node_implied)
        note_empty(parse);
}

static void end_output(struct parse *parse)
{
    struct reply *reply = parse_find_state(parse, &prometheus_reply_parser);
    VECTOR_RELEASE(&parse->context->arena, &reply->notices);
    parse_drop_state(parse, &prometheus_reply_parser);
}

static void end_document(struct parse *parse)
{
    const struct reply *reply = parse_find_state(parse, &prometheus_reply_parser);
    if (reply) {
        conclude(parse, reply);
        end_output(parse);
    }
}

const struct parser prometheus_reply_parser = {
    .json_item = read_item, .json_end = end_document, .end = end_output};
