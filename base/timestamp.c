#include "base/timestamp.h"

#include "base/fault.h"

#include <stdio.h>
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

static GDateTime *period_start(const GMatchInfo *match)
{
    g_autofree char *offset = g_match_info_fetch(match, ZONE);
    g_autoptr(GTimeZone) zone = has(match, ZONE) && !g_ascii_isalpha(offset[0])
                                    ? g_time_zone_new_identifier(offset)
                                    : g_time_zone_new_utc();
    if (!zone)
        return NULL;
    return g_date_time_new(zone, (int)value_of(match, YEAR, 0), (int)value_of(match, MONTH, 1),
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

bool timestamp_parse(const char *text, int64_t *first, int64_t *last, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(PATTERN, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return fail(error, FAULT_REFUSED,
                    "cannot read '%s' as a date; write the year first, as in 2019-03-15 or "
                    "2019-03-15T09:30+01:00",
                    text);
    g_autoptr(GDateTime) start = period_start(match);
    if (!start)
        return fail(error, FAULT_REFUSED,
                    "there is no such date as '%s'; the order is year, month, day", text);
    *first = g_date_time_to_unix(start) * G_USEC_PER_SEC + g_date_time_get_microsecond(start);
    *last = *first + period_length(match, start) - 1;
    return true;
}
