/* A series' values: readings go to its track, and what is about health straight to its GPU. */
#include "parse/exporters/series.h"

/* DCGM's values for "blank" and "not supported" are far above any count. */
#define COUNT_MAX 2e9

enum { HEALTH_WARNS = 10, HEALTH_FAILS = 20 };

static const char nothing_wrong[] = "None";

/* Of the series of one time, such as a GPU's partitions have, the worst counts. */
static void observe_worst(struct parse *parse, struct device *gpu, uint32_t time_s,
                          struct observation observation)
{
    const struct observation *known = observed_at(&gpu->observed, observation.attribute);

    observation.origin = (struct origin){time_s, parse->origin.source, parse->origin.line};
    if (!known || known->origin.time_s != time_s ||
        (attributes[observation.attribute].type == TYPE_TEXT
             ? string_equal(known->text, nothing_wrong)
             : known->number < observation.number))
        observe(&parse->context->arena, &gpu->observed, observation);
}

static void observe_words(struct parse *parse, struct device *gpu, uint32_t time_s,
                          enum attribute_id attribute, struct text words)
{
    const char *text = parse_intern(parse, words);

    if (text)
        observe_worst(parse, gpu, time_s,
                      (struct observation){.text = text, .attribute = attribute});
}

/* DCGM also warns when the power cap holds the clocks down, which is normal under load. */
static void observe_watch(struct parse *parse, const struct series *series, struct device *gpu,
                          uint32_t time_s, double status)
{
    const struct text code = series->labels[LABEL_HEALTH_ERROR];
    const struct text cause = code.size ? code : TEXT("no cause given"),
                      none = text_of(nothing_wrong);
    const bool warns =
        status == HEALTH_WARNS && !(text_has(code, "CLOCK") && text_ends(code, "_POWER"));

    observe_words(parse, gpu, time_s, ATTR_HEALTH_FAILURE, status == HEALTH_FAILS ? cause : none);
    observe_words(parse, gpu, time_s, ATTR_HEALTH_WARNING, warns ? cause : none);
}

static void observe_health(struct parse *parse, const struct series *series, struct device *gpu,
                           uint32_t time_s, double number)
{
    /* NVML's, as nvidia-smi words them. */
    static const char *const actions[] = {nothing_wrong, "Reset",           "Reboot",
                                          "Drain P2P",   "Drain and Reset", "Another action"};
    const size_t last_action = COUNT_OF(actions) - 1;

    if (attributes[series->attribute].type == TYPE_FLAG)
        number = series->unit == UNIT_IS_INVERTED ? number == 0 : number > 0;
    if (series->attribute == ATTR_HEALTH_FAILURE)
        observe_watch(parse, series, gpu, time_s, number);
    else if (series->attribute == ATTR_RECOVERY_ACTION)
        observe_words(parse, gpu, time_s, ATTR_RECOVERY_ACTION,
                      text_of(actions[(size_t)fmin(number, (double)last_action)]));
    else
        observe_worst(parse, gpu, time_s,
                      (struct observation){.number = number, .attribute = series->attribute});
}

static double in_metrics_unit(const struct series *series, double number)
{
    double xid = 0;

    if (series->unit != UNIT_IS_A_COUNT)
        return number * series->unit;
    if (number > 0)
        number_parse(series->labels[LABEL_XID], &xid);
    return xid;
}

void series_add_value(struct parse *parse, const struct series *series, struct track *track,
                      uint32_t time_s, struct text value)
{
    double number = NAN;
    number_parse(value, &number);
    if (series->attribute && number >= 0 && number <= COUNT_MAX)
        observe_health(parse, series, track->key.gpu, time_s, number);
    else if (series->attribute)
        parse->facts->telemetry->garbage_count++;
    struct point point = {time_s, point_encode(series->metric, in_metrics_unit(series, number))};
    /* AMD's exporter gives 0 for a sensor that the GPU lacks. */
    if (series->vendor == VENDOR_AMD && point.value == 0 &&
        (series->metric == METRIC_POWER || series->metric == METRIC_TEMPERATURE ||
         series->metric == METRIC_EDGE_TEMPERATURE))
        point.value = POINT_ABSENT;
    telemetry_add_point(parse->facts->telemetry, track, series->metric, point, parse->origin.line);
}
