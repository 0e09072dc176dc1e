/* What an exporter serves at /metrics: NAME{label="value",...} VALUE [TIME]. */
#include "parse/exporters/series.h"

/* One scrape. Its lines carry no time, so they share the log's, or else a serial number. */
struct scrape {
    uint32_t time_s;
    struct track_key first;
    const char *first_field;
    bool past_first_field;
};

static struct text unescape(struct context *context, struct text value)
{
    if (text_find_byte(value, '\\') == TEXT_NOT_FOUND)
        return value;
    struct buffer plain = {.arena = &context->arena};
    for (size_t i = 0; i < value.size; i++) {
        const bool is_escape = value.data[i] == '\\' && ++i < value.size;
        if (i < value.size)
            buffer_add_byte(&plain,
                            (char)(is_escape && value.data[i] == 'n' ? '\n' : value.data[i]));
    }
    const char *kept = context_intern(context, buffer_text(&plain));
    buffer_release(&plain);
    return text_of(kept);
}

static bool take_labels(struct context *context, struct text *text, struct series *series)
{
    for (;;) {
        struct text name, value;
        *text = text_trim_start(*text);
        if (text_skip(text, "}"))
            return true;
        if (!text_split(*text, "=", &name, text))
            return false;
        *text = text_trim_start(*text);
        if (!take_quoted(text, &value))
            return false;
        series_add_label(series, text_trim_end(name), unescape(context, value));
        *text = text_trim_start(*text);
        text_skip(text, ",");
    }
}

/* Scrapes appended to one file show by their first series coming round again. */
static uint32_t scrape_time(struct parse *parse, const struct track *track, const char *field)
{
    struct scrape *scrape = parse_state(parse, &exposition_parser, sizeof *scrape);
    if (!scrape)
        return 0;
    const bool is_first = field && field == scrape->first_field &&
                          track->key.card == scrape->first.card &&
                          track->key.part == scrape->first.part;
    if (scrape->time_s && !(is_first && scrape->past_first_field)) {
        if (scrape->first_field) {
            scrape->past_first_field |= field != scrape->first_field;
        } else {
            scrape->first = track->key;
            scrape->first_field = field;
        }
        return scrape->time_s;
    }
    *scrape = (struct scrape){.first = track->key, .first_field = field};
    scrape->time_s = telemetry_time(parse->origin.time_s);
    if (!scrape->time_s)
        scrape->time_s = TIME_UNDATED + (parse->facts->telemetry->snapshot_count++ & 0x0FFFFFFF);
    return scrape->time_s;
}

/* Milliseconds in Prometheus' format, and seconds in OpenMetrics. */
static uint32_t own_time(struct text word)
{
    double time = 0;
    number_parse(word, &time);
    return telemetry_time(time < TIME_UNDATED ? time : time / 1000);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct text rest = line->text, value, time = {0};
    size_t size = 0;
    while (size < rest.size &&
           (is_letter(rest.data[size]) || is_digit(rest.data[size]) || rest.data[size] == '_'))
        size++;
    if (size == rest.size || rest.data[size] != '{')
        return false;
    struct series series = {.labels[LABEL_NAME] = text_head(rest, size)};
    if (!series_identify(&series))
        return false;
    rest = text_from(rest, size + 1);
    if (!take_labels(parse->context, &rest, &series) || !text_next_word(&rest, &value)) {
        context_warn(parse->context, parse->place, "the exporter's line is cut short or garbled");
        return true;
    }
    struct track *track = series_track(parse, &series);
    if (!track)
        return false;
    text_next_word(&rest, &time);
    uint32_t time_s = own_time(time);
    if (time_s > track->key.feed->newest_s)
        track->key.feed->newest_s = time_s;
    if (!time_s)
        time_s = scrape_time(parse, track, series.field);
    series_add_value(parse, &series, track, time_s, value);
    return true;
}

static void end_output(struct parse *parse)
{
    parse_drop_state(parse, &exposition_parser);
}

const struct parser exposition_parser = {
    .openers = OPENERS(STARTS("DCGM_", "DCGM_FI_DEV_GPU_UTIL{gpu=\"0\"} 97"),
                       HOLDS("{", "gpu_gfx_activity{gpu_id=\"0\"} 97")),
    .line = read_line,
    .end = end_output};
