#include "discovery/extract/text/card_zones.h"

#include "base/text_tree.h"

/* Standard time or summer time. */
typedef struct {
    char since[sizeof "19700101T000000"];
    char offset[sizeof "+00:00"]; /* as POSIX writes it: west is positive */
    int month, week, day;
    bool ended;
} Season;

struct CardZones {
    GTree *rules; /* by name, as the TZ variable has them */
    char *name;
    Season season, standard, summer;
};

CardZones *card_zones_new(void)
{
    CardZones *zones = g_new0(CardZones, 1);
    zones->rules = text_tree_new(g_free);
    return zones;
}

static void read_rule(Season *season, const char *rule)
{
    static const char days[] = "SU MO TU WE TH FR SA";
    const char *month = strstr(rule, "BYMONTH="), *day = strstr(rule, "BYDAY=");
    if (!month || !day)
        return;
    char *letters = NULL;
    int64_t week = g_ascii_strtoll(day + strlen("BYDAY="), &letters, 10);
    g_autofree char *name = g_strndup(letters, 2);
    const char *found = strstr(days, name);
    season->month = (int)g_ascii_strtoll(month + strlen("BYMONTH="), NULL, 10);
    season->week = week >= 1 && week <= 4 ? (int)week : 5;
    season->day = found ? (int)(found - days) / 3 : 0;
    season->ended = strstr(rule, "UNTIL=") != NULL;
}

static void append_change(GString *rules, const Season *season)
{
    g_string_append_printf(rules, ",M%d.%d.%d/%.2s", season->month, season->week, season->day,
                           season->since + strlen("19700101T"));
}

static void end_zone(CardZones *zones)
{
    const Season *standard = &zones->standard, *summer = &zones->summer;
    GString *rules = g_string_new("STD");
    g_string_append(rules, *standard->offset ? standard->offset : summer->offset);
    if (standard->month && summer->month && !summer->ended) {
        g_string_append_printf(rules, "DST%s", summer->offset);
        append_change(rules, summer);
        append_change(rules, standard);
    }
    g_tree_insert(zones->rules, g_strdup(zones->name ? zones->name : ""),
                  g_string_free(rules, false));
    zones->standard = zones->summer = (Season){0};
}

void card_zones_take(CardZones *zones, const CardLine *line)
{
    g_autofree char *value = slice_dup_text(line->value);
    Season *season = &zones->season;
    if (card_word_is(line->name, "TZID")) {
        g_free(zones->name);
        zones->name = g_string_free(card_unescape(line->value), false);
    } else if (card_word_is(line->name, "DTSTART")) {
        g_strlcpy(season->since, value, sizeof season->since);
    } else if (card_word_is(line->name, "TZOFFSETTO") && strlen(value) >= strlen("+0000")) {
        g_snprintf(season->offset, sizeof season->offset, "%c%.2s:%.2s", *value == '-' ? '+' : '-',
                   value + 1, value + 3);
    } else if (card_word_is(line->name, "RRULE")) {
        read_rule(season, value);
    } else if (card_word_is(line->name, "END") && card_word_is(line->value, "VTIMEZONE")) {
        end_zone(zones);
    } else if (card_word_is(line->name, "END")) {
        Season *latest = card_word_is(line->value, "DAYLIGHT") ? &zones->summer : &zones->standard;
        if (strcmp(season->since, latest->since) >= 0)
            *latest = *season;
        *season = (Season){0};
    }
}

GDateTime *card_zones_time(const CardZones *zones, const char *value, const char *zone)
{
    const char *rules = *zone ? g_tree_lookup(zones->rules, zone) : NULL;
    g_autoptr(GTimeZone) own = rules ? g_time_zone_new_identifier(rules) : NULL;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *whole = g_strconcat(value, strchr(value, 'T') ? "" : "T000000Z", NULL);
    return g_date_time_new_from_iso8601(whole, own ? own : utc);
}

void card_zones_free(CardZones *zones)
{
    g_tree_unref(zones->rules);
    g_free(zones->name);
    g_free(zones);
}
