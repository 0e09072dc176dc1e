#include "parse/kernel/stamp.h"

#include "base/timestamp.h"

#define SECONDS_PER_DAY 86400
#define LEAP_YEAR 2000
#define MONTH_DAY "\\b((?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\\d\\d?) "
#define TIME_OF_DAY "(\\d\\d:\\d\\d:\\d\\d)"

/* The groups are seconds and microseconds. */
static const struct opener uptimes[] = {
    HOLDS("[", "[  301.551902] ", .pattern = "\\[ *(\\d{1,12})\\.(\\d{6})[] ]"),
    HOLDS(";", "4,3964,301551902,-;", .pattern = "\\b\\d+,\\d+,()(\\d{1,18})[,;]"),
    {0},
};

enum { DAY_TIME_YEAR, WHOLE_DATE, UNIX_SECONDS };

static const struct opener clocks[] = {
    HOLDS("[", "[Mon Mar  9 04:11:02 2026] ", .pattern = MONTH_DAY TIME_OF_DAY " (\\d{4})]",
          .meaning = {DAY_TIME_YEAR}),
    HOLDS("__REALTIME_TIMESTAMP", "\"__REALTIME_TIMESTAMP\":\"1773029462118203\"",
          .pattern = "__REALTIME_TIMESTAMP\\W+(\\d{10})", .meaning = {UNIX_SECONDS}),
    HOLDS(":", "2026-03-09T04:11:02,118203+00:00 ",
          .pattern = "(\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?"
                     "(?:[+-]\\d\\d:?\\d\\d)?)",
          .meaning = {WHOLE_DATE}),
    HOLDS(":", "Mar  9 04:11:02 gpu01 kernel: ", .pattern = MONTH_DAY TIME_OF_DAY,
          .meaning = {DAY_TIME_YEAR}),
    HOLDS(" kernel: ", "1773029462.118203 gpu01 kernel: ", .pattern = "^(\\d{10})\\.\\d{6} ",
          .meaning = {UNIX_SECONDS}),
    {0},
};

static int64_t number_or_zero(struct text text)
{
    int64_t number = 0;
    number_parse_int(text, &number);
    return number;
}

static uint32_t time_in_year(struct buffer *date, const struct match *match, int64_t year)
{
    buffer_format(date, "%.*s %d %.*s", TEXT_ARGS(match->groups[1]), (int)year,
                  TEXT_ARGS(match->groups[2]));
    return timestamp_seconds(buffer_text(date));
}

/* The last such day before the collection; the node's zone may put it a day ahead. */
static uint32_t latest_time(struct buffer *date, const struct match *match, uint32_t collected_s)
{
    buffer_clear(date);
    timestamp_write_utc(date, collected_s * MICROSECONDS_PER_SECOND);
    const int64_t this_year = number_or_zero(text_head(buffer_text(date), 4));

    for (int64_t year = this_year + 1; year >= this_year - 1; year--) {
        const uint32_t time_s = time_in_year(date, match, year);
        if (time_s && time_s <= (int64_t)collected_s + SECONDS_PER_DAY)
            return time_s;
    }
    return 0;
}

static void read_clock(struct parse *parse, const struct match *match, struct stamp *stamp)
{
    struct buffer date = {.arena = &parse->context->arena};

    if (match->opener->meaning[0] == WHOLE_DATE)
        stamp->time_s = timestamp_seconds(match->groups[1]);
    else if (match->opener->meaning[0] == UNIX_SECONDS)
        stamp->time_s = (uint32_t)number_or_zero(match->groups[1]);
    else if (match->groups[3].size)
        stamp->time_s = time_in_year(&date, match, number_or_zero(match->groups[3]));
    else if (parse->origin.time_s)
        stamp->time_s = latest_time(&date, match, parse->origin.time_s);
    else
        stamp->in_year_s = time_in_year(&date, match, LEAP_YEAR);
    buffer_release(&date);
}

struct stamp kernel_stamp_of(struct parse *parse, struct text line)
{
    struct stamp stamp = {0};
    struct match match;

    if (parse_match(parse, uptimes, line, &match))
        stamp.uptime_us = (uint64_t)(number_or_zero(match.groups[1]) * MICROSECONDS_PER_SECOND +
                                     number_or_zero(match.groups[2]));
    if (parse_match(parse, clocks, line, &match))
        read_clock(parse, &match, &stamp);
    return stamp;
}
