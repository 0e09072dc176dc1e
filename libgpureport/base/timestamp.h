/* Times as logs and people write them. The machine's time zone is never consulted. */
#ifndef BASE_TIMESTAMP_H
#define BASE_TIMESTAMP_H

#include <stdint.h>

#include "base/buffer.h"

#define MICROSECONDS_PER_SECOND INT64_C(1000000)

enum timestamp_result {
    TIMESTAMP_OK,
    TIMESTAMP_INVALID,
    TIMESTAMP_AMBIGUOUS /* 01/02/2026: day and month could be either way round */
};

enum date_order { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST };

struct timestamp {
    int64_t utc_us;        /* since 1970; a time with no zone is taken as UTC */
    int32_t offset_s;      /* the zone that it was written in */
    enum date_order order; /* what the text proved, as 30/01/2026 does */
};

/*
 * Reads ISO 8601 and the spellings of tools and spreadsheets: 2026/01/30 10:00:00.123,
 * 30.01.2026 10:00, 1/30/2026 10:00 AM, 30 Jan 2026, Jan 30, 2026. The time of day is optional.
 * `order` settles an ambiguous date.
 */
enum timestamp_result timestamp_parse(struct text text, enum date_order order,
                                      struct timestamp *out);

/* The same in whole seconds since 1970; 0 for no time, or an ambiguous one. */
uint32_t timestamp_seconds(struct text text);

/* "2026-01-30 10:00:00", on the clock that the time was written in. */
void timestamp_write_local(struct buffer *out, struct timestamp time);
/* "2026-01-30T10:00:00Z" */
void timestamp_write_utc(struct buffer *out, int64_t utc_us);

/* Reads "90s", "15m", "24h", "7d" or "2w". */
bool duration_parse(struct text text, int64_t *seconds);

#endif
