/* What an exporter serves at /metrics: NAME{label="value",...} VALUE [TIME]. */
#include "parse/exporters/series.h"

/* One scrape. Its lines carry no time, so they share the log's, or else a serial number. */
struct scrape {
    uint32_t time_s;
    struct track_key first;
    const char *first_field;
    uint64_t first_value, first_help; /* hashes, as are the labels */
    uint64_t labels[8];               /* of the first series of that field */
    size_t label_count;
    bool past_first_field, help_repeats;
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

/* A series as it was printed. */
struct printed_series {
    const struct track *track;
    const char *field;
    struct text labels, value;
};

/* Another owner on the first GPU is the next scrape's, or shares it in text that was sorted. */
static bool has_next_owner(const struct scrape *scrape, const struct printed_series *series)
{
    const struct track_key *key = &series->track->key;

    if (key->gpu != scrape->first.gpu || key->part != scrape->first.part ||
        key->die != scrape->first.die)
        return false;
    if (scrape->first_help)
        return scrape->help_repeats;
    return !key->virtual_gpu && !scrape->first.virtual_gpu &&
           text_hash(series->value) != scrape->first_value;
}

/* Scrapes appended to one file show by their first series coming round again. */
static bool starts_scrape(struct scrape *scrape, const struct printed_series *series)
{
    if (!scrape->first_field || series->field != scrape->first_field) {
        scrape->past_first_field = scrape->first_field != NULL;
        return false;
    }
    const uint64_t labels = text_hash(series->labels);
    for (size_t i = 0; i < scrape->label_count; i++)
        if (scrape->labels[i] == labels)
            return scrape->past_first_field;
    if (scrape->label_count < COUNT_OF(scrape->labels))
        scrape->labels[scrape->label_count++] = labels;
    return scrape->past_first_field && has_next_owner(scrape, series);
}

static uint32_t scrape_time(struct parse *parse, const struct printed_series *series)
{
    struct scrape *scrape = parse_state(parse, &exposition_parser, sizeof *scrape);
    if (!scrape)
        return 0;
    if (!scrape->time_s || starts_scrape(scrape, series)) {
        *scrape = (struct scrape){.time_s = telemetry_time(parse->origin.time_s),
                                  .first_help = scrape->first_help};
        if (!scrape->time_s)
            scrape->time_s =
                TIME_UNDATED + (parse->facts->telemetry->snapshot_count++ & 0x0FFFFFFF);
    }
    if (!scrape->first_field && series->field) {
        scrape->first = series->track->key;
        scrape->first_field = series->field;
        scrape->first_value = text_hash(series->value);
        scrape->labels[scrape->label_count++] = text_hash(series->labels);
    }
    return scrape->time_s;
}

/* A scrape explains each metric once. */
static void read_help(struct parse *parse, struct text line)
{
    struct scrape *scrape = parse_state(parse, &exposition_parser, sizeof *scrape);

    if (scrape && scrape->first_help)
        scrape->help_repeats |= text_hash(line) == scrape->first_help;
    else if (scrape)
        scrape->first_help = text_hash(line);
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
    if (text_starts(rest, "# HELP "))
        read_help(parse, rest);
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
        facts_add_gap(parse->facts,
                      TEXT("a line of an exporter's is cut short or garbled; scrape it again"));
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
        time_s = scrape_time(
            parse, &(struct printed_series){
                       track, series.field,
                       text_head(line->text, (size_t)(value.data - line->text.data)), value});
    series_add_value(parse, &series, track, time_s, value);
    return true;
}

static void end_output(struct parse *parse)
{
    parse_drop_state(parse, &exposition_parser);
}

const struct parser exposition_parser = {
    .openers = OPENERS(STARTS("# HELP ", "# HELP DCGM_FI_DEV_GPU_UTIL GPU utilization (in %)."),
                       STARTS("DCGM_", "DCGM_FI_DEV_GPU_UTIL{gpu=\"0\"} 97"),
                       HOLDS("{", "gpu_gfx_activity{gpu_id=\"0\"} 97")),
    .line = read_line,
    .end = end_output};
