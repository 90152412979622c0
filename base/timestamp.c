#include "base/timestamp.h"

#include "base/fault.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

int64_t timestamp_now(void)
{
    return g_get_real_time();
}

TimestampText timestamp_text(int64_t time)
{
    time_t seconds = time / G_USEC_PER_SEC - (time % G_USEC_PER_SEC < 0);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    TimestampText out;
    snprintf(out.text, sizeof out.text, "%04d-%02d-%02dT%02d:%02d:%02dZ", parts.tm_year + 1900,
             parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
    return out;
}

TimestampText timestamp_text_in(int64_t time, GTimeZone *zone)
{
    int interval =
        zone ? g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time / G_USEC_PER_SEC) : 0;
    int minutes = zone ? g_time_zone_get_offset(zone, interval) / 60 : 0;
    TimestampText out = timestamp_text(time + minutes * G_TIME_SPAN_MINUTE);
    size_t end = strlen(out.text) - 1;
    if (minutes)
        snprintf(out.text + end, sizeof out.text - end, "%c%02d:%02d", minutes < 0 ? '-' : '+',
                 ABS(minutes) / 60, ABS(minutes) % 60);
    return out;
}

GTimeZone *timestamp_zone(const char *name, GError **error)
{
    if (g_ascii_strcasecmp(name, "UTC") == 0)
        return g_time_zone_new_utc();
    /* GLib would also take a file's path, and read UTC+1 as POSIX does: an hour behind. */
    bool plain = g_regex_match_simple("^([-+]\\d\\d(:?\\d\\d)?|[A-Z][a-z]+(/[A-Za-z_-]+){1,2})$",
                                      name, G_REGEX_RAW, 0);
    GTimeZone *zone = plain ? g_time_zone_new_identifier(name) : NULL;
    if (!zone)
        fault_set(error, FAULT_REFUSED,
                  "there is no time zone '%s'; give one such as America/New_York, UTC or +01:00",
                  name);
    return zone;
}

enum { YEAR = 1, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, ZONE };

static const char PATTERN[] = "^([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})"
                              "(?:[T ]([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})([.][0-9]{1,9})?)?)?"
                              " ?(Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)?)?)?$";

static bool has(const GMatchInfo *match, int group)
{
    int start = -1;
    return g_match_info_fetch_pos(match, group, &start, NULL) && start >= 0;
}

static double value_of(const GMatchInfo *match, int group, double otherwise)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return has(match, group) ? g_ascii_strtod(text, NULL) : otherwise;
}

static GTimeZone *zone_of(const GMatchInfo *match, GTimeZone *otherwise)
{
    g_autofree char *offset = g_match_info_fetch(match, ZONE);
    if (!has(match, ZONE) && otherwise)
        return g_time_zone_ref(otherwise);
    return has(match, ZONE) && !g_ascii_isalpha(offset[0]) ? g_time_zone_new_identifier(offset)
                                                           : g_time_zone_new_utc();
}

/* As a clock shows it, which is kept as if it were UTC. */
static GDateTime *period_start(const GMatchInfo *match)
{
    return g_date_time_new_utc((int)value_of(match, YEAR, 0), (int)value_of(match, MONTH, 1),
                               (int)value_of(match, DAY, 1), (int)value_of(match, HOUR, 0),
                               (int)value_of(match, MINUTE, 0),
                               value_of(match, SECOND, 0) + value_of(match, FRACTION, 0));
}

static int64_t period_length(const GMatchInfo *match, GDateTime *start)
{
    GDateYear year = (GDateYear)g_date_time_get_year(start);
    if (has(match, FRACTION))
        return 1;
    if (has(match, SECOND))
        return G_TIME_SPAN_SECOND;
    if (has(match, MINUTE))
        return G_TIME_SPAN_MINUTE;
    if (has(match, DAY))
        return G_TIME_SPAN_DAY;
    if (has(match, MONTH))
        return G_TIME_SPAN_DAY * g_date_get_days_in_month(g_date_time_get_month(start), year);
    return G_TIME_SPAN_DAY * (g_date_is_leap_year(year) ? 366 : 365);
}

/* A time that the clocks of the zone show twice is taken for the first. */
static int64_t instant_of(int64_t shown, GTimeZone *zone)
{
    int64_t seconds = shown / G_USEC_PER_SEC, adjusted = seconds;
    int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &adjusted);
    return shown + (adjusted - seconds - g_time_zone_get_offset(zone, interval)) * G_USEC_PER_SEC;
}

bool timestamp_parse_in(const char *text, GTimeZone *zone, int64_t *first, int64_t *last,
                        GError **error)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new(PATTERN, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return fail(error, FAULT_REFUSED,
                    "cannot read '%s' as a date; write the year first, as in 2019-03-15 or "
                    "2019-03-15T09:30+01:00",
                    text);
    g_autoptr(GTimeZone) own = zone_of(match, zone);
    g_autoptr(GDateTime) start = own ? period_start(match) : NULL;
    if (!start)
        return fail(error, FAULT_REFUSED,
                    "there is no such date as '%s'; the order is year, month, day", text);
    int64_t shown =
        g_date_time_to_unix(start) * G_USEC_PER_SEC + g_date_time_get_microsecond(start);
    int64_t length = period_length(match, start);
    *first = instant_of(shown, own);
    *last = (has(match, MINUTE) ? *first + length : instant_of(shown + length, own)) - 1;
    return true;
}

bool timestamp_parse(const char *text, int64_t *first, int64_t *last, GError **error)
{
    return timestamp_parse_in(text, NULL, first, last, error);
}
