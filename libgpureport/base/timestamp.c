#include "base/timestamp.h"

#include <time.h>

#include "base/number.h"

struct date {
    int year, month, day;
    enum date_order order;
    bool ambiguous;
};

/* Takes up to `most` digits; -1 if there are fewer than `least`. */
static int take_digits(struct text *text, size_t least, size_t most)
{
    int value = 0;
    size_t count = 0;
    for (; count < most && count < text->size && is_digit(text->data[count]); count++)
        value = value * 10 + (text->data[count] - '0');
    if (count < least)
        return -1;
    *text = text_from(*text, count);
    return value;
}

static bool skip_any(struct text *text, const char *bytes)
{
    const size_t size = text->size;
    while (text->size && text->data[0] && strchr(bytes, text->data[0]))
        *text = text_from(*text, 1);
    return text->size < size;
}

static void skip_letters(struct text *text)
{
    while (text->size && is_letter(text->data[0]))
        *text = text_from(*text, 1);
}

/* Takes a word that starts with one of the names, and returns its place from 1; -1 for none. */
static int take_name(struct text *text, const char (*names)[4], int count)
{
    for (int i = 0; i < count; i++)
        if (text_starts_nocase(*text, names[i])) {
            skip_letters(text);
            return i + 1;
        }
    return -1;
}

static int take_month_name(struct text *text)
{
    static const char months[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
    return take_name(text, months, 12);
}

static int take_year(struct text *text)
{
    const int year = take_digits(text, 4, 4);
    if (year >= 0)
        return year;
    const int short_year = take_digits(text, 2, 2);
    return short_year < 0 ? -1 : 2000 + short_year;
}

/* Decides which of the first two numbers of 01/02/2026 is the day. Dots mean the first. */
static void place_day(struct date *date, int first, int second, bool dotted, enum date_order order)
{
    if (first > 12 || second > 12)
        order = date->order = first > 12 ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    else if (dotted)
        order = DATE_DAY_FIRST;
    date->ambiguous = order == DATE_ORDER_UNKNOWN && first != second;
    date->day = order == DATE_DAY_FIRST ? first : second;
    date->month = order == DATE_DAY_FIRST ? second : first;
}

static struct date take_date(struct text *text, enum date_order order)
{
    static const char weekdays[][4] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    static const char separators[] = "-/., ";
    if (take_name(text, weekdays, 7) > 0)
        skip_any(text, separators);

    struct date date = {.year = take_digits(text, 4, 4)};
    if (date.year >= 0) {
        skip_any(text, "-/.");
        date.month = take_digits(text, 1, 2);
        skip_any(text, "-/.");
        date.day = take_digits(text, 1, 2);
        return date;
    }
    if ((date.month = take_month_name(text)) > 0) {
        skip_any(text, separators);
        date.day = take_digits(text, 1, 2);
    } else {
        date.day = take_digits(text, 1, 2);
        const bool dotted = text_starts(*text, ".");
        if (skip_any(text, separators) && (date.month = take_month_name(text)) < 0)
            place_day(&date, date.day, take_digits(text, 1, 2), dotted, order);
    }
    date.year = skip_any(text, separators) ? take_year(text) : -1;
    return date;
}

/* Days since 1970, or false for a date that no calendar has. */
static bool count_days(const struct date *date, int64_t *days)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (date->year < 1 || date->month < 1 || date->month > 12 || date->day < 1)
        return false;
    const bool leap = date->year % 4 == 0 && (date->year % 100 != 0 || date->year % 400 == 0);
    if (date->day > before[date->month] - before[date->month - 1] + (leap && date->month == 2))
        return false;
    const int64_t years = date->year - 1, days_before_1970 = 719162;
    *days = years * 365 + years / 4 - years / 100 + years / 400 - days_before_1970 +
            before[date->month - 1] + (leap && date->month > 2) + date->day - 1;
    return true;
}

/* Microseconds into the day; -1 if it is no time. */
static int64_t take_time_of_day(struct text *text)
{
    int hour = take_digits(text, 1, 2);
    const int minute = text_skip(text, ":") ? take_digits(text, 2, 2) : -1;
    const int second = text_skip(text, ":") ? take_digits(text, 2, 2) : 0;
    int64_t fraction_us = 0;
    if (text_skip(text, ".") || text_skip(text, ","))
        for (int64_t unit = 100000; text->size && is_digit(text->data[0]); unit /= 10)
            fraction_us += take_digits(text, 1, 1) * unit;

    /* Spreadsheets put a narrow no-break space before AM and PM. */
    if (!text_skip(text, "\xE2\x80\xAF"))
        skip_any(text, " ");
    if (text_starts_nocase(*text, "am") || text_starts_nocase(*text, "pm")) {
        hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (to_lower(text->data[0]) == 'p' ? 12 : 0);
        *text = text_trim_start(text_from(*text, 2));
    }
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60)
        return -1;
    return ((hour * INT64_C(60) + minute) * 60 + second) * MICROSECONDS_PER_SECOND + fraction_us;
}

static bool parse_zone(struct text text, int32_t *offset_s)
{
    if (!text.size || text_is_nocase(text, "Z") || text_is(text, "UTC") || text_is(text, "GMT"))
        return true;
    const int sign = text_skip(&text, "-") ? -1 : text_skip(&text, "+");
    const int hours = take_digits(&text, 2, 2);
    text_skip(&text, ":");
    const int minutes = text.size ? take_digits(&text, 2, 2) : 0;
    *offset_s = sign * (hours * 60 + minutes) * 60;
    return sign && hours >= 0 && hours <= 18 && minutes >= 0 && minutes < 60 && !text.size;
}

enum timestamp_result timestamp_parse(struct text text, enum date_order order,
                                      struct timestamp *out)
{
    text = text_trim(text);
    const struct date date = take_date(&text, order);
    int64_t days, time_us = 0;
    int32_t offset_s = 0;
    if (!count_days(&date, &days))
        return TIMESTAMP_INVALID;
    if (text.size && (!skip_any(&text, "Tt ,_") || (time_us = take_time_of_day(&text)) < 0 ||
                      !parse_zone(text, &offset_s)))
        return TIMESTAMP_INVALID;
    if (date.ambiguous)
        return TIMESTAMP_AMBIGUOUS;
    *out = (struct timestamp){(days * 86400 - offset_s) * MICROSECONDS_PER_SECOND + time_us,
                              offset_s, date.order};
    return TIMESTAMP_OK;
}

uint32_t timestamp_seconds(struct text text)
{
    struct timestamp time;
    const int64_t seconds = timestamp_parse(text, DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK
                                ? time.utc_us / MICROSECONDS_PER_SECOND
                                : 0;
    return seconds > 0 && seconds <= UINT32_MAX ? (uint32_t)seconds : 0;
}

static void write_clock(struct buffer *out, int64_t time_us, int32_t offset_s, char separator)
{
    const time_t seconds = (time_t)(time_us / MICROSECONDS_PER_SECOND -
                                    (time_us % MICROSECONDS_PER_SECOND < 0) + offset_s);
    struct tm clock = {0};
    gmtime_r(&seconds, &clock);
    buffer_printf(out, "%04d-%02d-%02d%c%02d:%02d:%02d", clock.tm_year + 1900, clock.tm_mon + 1,
                  clock.tm_mday, separator, clock.tm_hour, clock.tm_min, clock.tm_sec);
}

void timestamp_write_local(struct buffer *out, struct timestamp time)
{
    write_clock(out, time.utc_us, time.offset_s, ' ');
}

void timestamp_write_utc(struct buffer *out, int64_t utc_us)
{
    write_clock(out, utc_us, 0, 'T');
    buffer_add_byte(out, 'Z');
}

bool duration_parse(struct text text, int64_t *seconds)
{
    static const char units[] = "smhdw";
    static const int64_t unit_s[] = {1, 60, 3600, 86400, 604800};
    const int64_t longest_s = INT64_C(1000) * 365 * 86400;
    int64_t count;
    if (!number_take_int(&text, &count) || count < 0 || text.size != 1)
        return false;
    const size_t unit = text_find_byte(text_of(units), text.data[0]);
    if (unit == TEXT_NOT_FOUND || count > longest_s / unit_s[unit])
        return false;
    *seconds = count * unit_s[unit];
    return true;
}
