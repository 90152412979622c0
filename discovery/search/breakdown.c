#include "discovery/search/breakdown.h"

#include "discovery/search/columns.h"
#include "discovery/search/facets.h"
#include "discovery/search/periods.h"

enum { PARTS_MOST = 100, DAYS_MOST = 62, MONTHS_MOST_DAYS = 3 * 366 };

#define EITHER "either"

/* Takes `filter`. */
static Json *part_json(const char *value, uint64_t count, char *filter)
{
    Json *part = json_pack("{so so ss}", "value", json_of_bytes(value), "count",
                           json_of_count(count), "filter", filter);
    g_free(filter);
    return part;
}

/* In both, a `value` of NULL finds what has none. */

static char *text_filter(const char *field, const char *value, Syntax syntax)
{
    if (!value)
        return g_strdup_printf("NOT %s:*", field);
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_autoptr(GRegex) quotes = g_regex_new("[\"“”„]", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(quotes, valid, -1, 0, "*", 0, NULL);
    return g_strdup_printf("%s%s\"%s\"", field, syntax == SYNTAX_KQL ? "=" : ":=", plain);
}

static char *time_filter(const char *field, const char *value)
{
    if (g_str_equal(field, EITHER))
        return value ? g_strdup_printf("date:%s OR (modified:%s AND NOT date:*)", value, value)
                     : g_strdup("NOT (date:* OR modified:*)");
    return value ? g_strdup_printf("%s:%s", field, value) : g_strdup_printf("NOT %s:*", field);
}

static Json *facet_json(const Facet *facet, Syntax syntax)
{
    GArray *buckets = facet->buckets;
    buckets_sort_by_count(buckets);
    Json *parts = json_array();
    for (unsigned i = 0; i < MIN(buckets->len, PARTS_MOST); i++) {
        const Bucket *bucket = &g_array_index(buckets, Bucket, i);
        json_array_append_new(parts, part_json(bucket->value, bucket->count,
                                               text_filter(facet->name, bucket->value, syntax)));
    }
    return json_pack("{ss so so}", "field", facet->name, "parts", parts, "others",
                     json_of_count(buckets->len - MIN(buckets->len, PARTS_MOST)));
}

Json *breakdown_facets(const Result *result, GError **error)
{
    g_autoptr(GArray) counted =
        facets_count(result->scope, result->items, "custodian,source,type,language", error);
    Json *facets = counted ? json_array() : NULL;
    for (unsigned i = 0; counted && i < counted->len; i++)
        json_array_append_new(
            facets, facet_json(&g_array_index(counted, Facet, i), result->scope->dialect.syntax));
    return facets;
}

/* By slot, for the result's items. */
static int64_t *times_of(const Result *result, const char *field, GError **error)
{
    Searcher *searcher = result->scope->searcher;
    g_autofree int64_t *times = g_new(int64_t, result->items->bound + 1);
    g_autoptr(ItemSet) by_file = itemset_copy(result->items);
    if (!g_str_equal(field, "modified")) {
        bool of_head = result->scope->dialect.family_dates;
        const Roster *roster = of_head ? searcher_roster(searcher, error) : NULL;
        if (of_head ? !roster : !columns_read(searcher, TILE_DATE, result->items, times, error))
            return NULL;
        bool either = !g_str_equal(field, "date");
        itemset_for_each (slot, result->items) {
            if (roster)
                times[slot] = roster->items[roster->items[slot].head].date;
            if (!either || times[slot] != TIMESTAMP_UNKNOWN)
                itemset_remove(by_file, slot);
        }
    }
    return columns_read(searcher, TILE_MODIFIED, by_file, times, error) ? g_steal_pointer(&times)
                                                                        : NULL;
}

static PeriodKind period_that_suits(const ItemSet *items, const int64_t *times)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    itemset_for_each (slot, items) {
        if (times[slot] != TIMESTAMP_UNKNOWN) {
            first = MIN(first, times[slot]);
            last = MAX(last, times[slot]);
        }
    }
    uint64_t days = first < last ? ((uint64_t)last - (uint64_t)first) / G_TIME_SPAN_DAY : 0;
    if (days <= DAYS_MOST)
        return BY_DAY;
    return days <= MONTHS_MOST_DAYS ? BY_MONTH : BY_YEAR;
}

typedef struct {
    const char *field;
    Json *parts;
} Histogram;

static void add_period(void *context, const char *label, uint64_t count)
{
    const Histogram *histogram = context;
    json_array_append_new(histogram->parts,
                          part_json(label, count, time_filter(histogram->field, label)));
}

Json *breakdown_times(const Result *result, const char *field, GError **error)
{
    field = field ? field : EITHER;
    g_autofree int64_t *times = times_of(result, field, error);
    if (!times)
        return NULL;
    PeriodKind kind = period_that_suits(result->items, times);
    g_autoptr(Periods) periods = periods_new(kind, result->scope->dialect.zone);
    itemset_for_each (slot, result->items)
        periods_count(periods, times[slot]);
    Histogram histogram = {field, json_array()};
    periods_each(periods, add_period, &histogram);
    return json_pack("{ss ss so so}", "field", field, "period", period_kind_name(kind), "parts",
                     histogram.parts, "undated",
                     part_json(NULL, periods_unknown(periods), time_filter(field, NULL)));
}
