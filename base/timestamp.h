/* Instants, as microseconds since 1970 in UTC. The machine's zone is never consulted. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TIMESTAMP_UNKNOWN INT64_MIN

typedef struct {
    char text[80];
} TimestampText;

int64_t timestamp_now(void);

/* ISO 8601 to the second, such as 2019-03-15T09:30:00Z. */
TimestampText timestamp_text(int64_t time);

/*
 * Reads a year, a month (2019-03), a day, or a day with a time to the minute, second or finer,
 * any of the last two with a zone (Z, +01:00). Gives the first and last instant of that period.
 * FAULT_REFUSED otherwise; 03/04/2019 is refused as ambiguous.
 */
bool timestamp_parse(const char *text, int64_t *first, int64_t *last, GError **error);

/* The same, where a time without a zone is in `zone`; NULL is UTC. */
bool timestamp_parse_in(const char *text, GTimeZone *zone, int64_t *first, int64_t *last,
                        GError **error);

/* ISO 8601 with the zone's offset, such as 2019-03-15T10:30:00+01:00; NULL is UTC. */
TimestampText timestamp_text_in(int64_t time, GTimeZone *zone);

/* Reads Europe/Berlin, UTC or +01:00. FAULT_REFUSED otherwise. */
GTimeZone *timestamp_zone(const char *name, GError **error);
