/* Stores readings compactly, and keeps garbage from ever passing for a value. */
#include "base/timestamp.h"
#include "facts/telemetry.h"
#include "facts/xid.h"

#define YEAR_2000_S 946684800

/* The largest believable value, and the steps per unit that keep it inside an int32_t. */
static const struct {
    double max, scale;
} ranges[METRIC_COUNT] = {
    [METRIC_UTILIZATION] = {100, 1e7},     [METRIC_ENGINE] = {100, 1e7},
    [METRIC_MEMORY_USED] = {2e6, 1e3},     [METRIC_MEMORY_FREE] = {2e6, 1e3},
    [METRIC_MEMORY_RESERVED] = {2e6, 1e3}, [METRIC_MEMORY_TOTAL] = {2e6, 1e3},
    [METRIC_TEMPERATURE] = {200, 1e3},     [METRIC_EDGE_TEMPERATURE] = {200, 1e3},
    [METRIC_POWER] = {1e4, 1e3},           [METRIC_XID] = {9999, 1},
};

int32_t point_encode(enum metric metric, double value)
{
    if (metric == METRIC_OTHER)
        return POINT_ABSENT;
    if (!(value >= 0 && value <= ranges[metric].max))
        return POINT_GARBAGE;
    return (int32_t)lround(value * ranges[metric].scale);
}

struct reading point_decode(enum metric metric, int32_t value)
{
    return value < 0 ? (struct reading){0} : reading_of(value / ranges[metric].scale);
}

uint32_t telemetry_time(double seconds)
{
    return seconds >= YEAR_2000_S && seconds < TIME_UNDATED ? (uint32_t)seconds : 0;
}

uint32_t telemetry_parse_time(struct text text)
{
    struct timestamp time;
    double seconds = 0;
    if (!number_parse(text, &seconds) &&
        timestamp_parse(text, DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK)
        seconds = (double)time.utc_us / MICROSECONDS_PER_SECOND;
    return telemetry_time(seconds);
}

struct track *telemetry_track(struct telemetry *telemetry, const struct track_key *key)
{
    _Static_assert(sizeof *key == 3 * sizeof(void *) + 8, "padding would make equal keys differ");
    struct track *track = map_ensure(telemetry->arena, &telemetry->tracks_by_key,
                                     (struct text){(const char *)key, sizeof *key}, sizeof *track);
    if (track && !track->id) {
        track->id = telemetry->tracks_by_key.entries.count;
        track->key = *key;
        if (key->workload && key->source == TRACK_EXPORTER)
            key->workload->exported = true;
        struct gpu_use *use = gpu_use_of(telemetry->facts, key->gpu);
        VECTOR_PUSH(telemetry->arena, &use->tracks, track);
    }
    return track;
}

/* Of two copies of one reading, the one that is worse news or, failing that, larger. */
static bool outranks(enum metric metric, int32_t value, int32_t other)
{
    if (value < 0 || other < 0)
        return value > other;
    if (metric == METRIC_XID && xid_severity(value) != xid_severity(other))
        return xid_severity(value) > xid_severity(other);
    return value > other;
}

bool point_merge(enum metric metric, struct point *newest, struct point point)
{
    const bool wins =
        point.time_s > newest->time_s ||
        (point.time_s == newest->time_s && outranks(metric, point.value, newest->value));
    if (wins)
        *newest = point;
    return wins;
}

void telemetry_add_point(struct telemetry *telemetry, struct track *track, enum metric metric,
                         struct point point, uint32_t line)
{
    if (point.value == POINT_GARBAGE)
        telemetry->garbage_count++;
    if (metric < HISTORY_METRICS && point.time_s < TIME_UNDATED) {
        if (track->history[metric].count)
            telemetry->has_history = true;
        VECTOR_PUSH(telemetry->arena, &track->history[metric], point);
    }
    if (point_merge(metric, &track->newest[metric], point))
        track->newest_line[metric] = line;
}
