#include "discovery/search/facets.h"

#include "base/interrupt.h"
#include "discovery/search/columns.h"
#include "discovery/search/periods.h"
#include "discovery/search/values.h"

typedef struct {
    const Field *field;
    Periods *periods;         /* for a time; `counts` has them only at the end */
    const Custodians *people; /* if it counts custodians by their column */
    GTree *counts;            /* from a value to its Tick */
    uint64_t without;
} Counter;

typedef struct {
    uint64_t count;
    uint32_t last_slot;
} Tick;

typedef struct {
    Scope *scope;
    GArray *counters;
    Value value;
} Counting;

static void counting_clear(Counting *counting)
{
    for (unsigned i = 0; i < counting->counters->len; i++) {
        g_tree_unref(g_array_index(counting->counters, Counter, i).counts);
        g_clear_pointer(&g_array_index(counting->counters, Counter, i).periods, periods_free);
    }
    g_array_unref(counting->counters);
    value_clear(&counting->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counting, counting_clear)

/* A shorter number is the smaller. */
static int compare_values(const void *a, const void *b, void *numeric)
{
    int longer = numeric ? (int)strlen(a) - (int)strlen(b) : 0;
    return longer ? longer : strcmp(a, b);
}

static bool add_counter(Counting *counting, const char *name, GError **error)
{
    PeriodKind period = BY_YEAR;
    for (PeriodKind kind = BY_DAY; kind <= BY_YEAR; kind++) {
        if (g_ascii_strcasecmp(name, period_kind_name(kind)) == 0) {
            period = kind;
            name = "date";
        }
    }
    Counter counter = {.field = value_field(counting->scope, name, error)};
    if (!counter.field)
        return false;
    if (counter.field->kind == VALUE_TIME)
        counter.periods = periods_new(period, counting->scope->dialect.zone);
    if (counter.field->fact == FACT_CUSTODIAN)
        counter.people = searcher_custodians(counting->scope->searcher);
    counter.counts = g_tree_new_full(
        compare_values, GINT_TO_POINTER(field_is_numeric(counter.field)), g_free, g_free);
    g_array_append_val(counting->counters, counter);
    return true;
}

static Tick *tick_of(Counter *counter, const char *value)
{
    Tick *known = g_tree_lookup(counter->counts, value);
    if (!known)
        g_tree_insert(counter->counts, g_strdup(value), known = g_new0(Tick, 1));
    return known;
}

static bool goes_by_column(const Counter *counter)
{
    return field_column(counter->field) != TILE_COLUMNS &&
           (counter->periods || !field_is_numeric(counter->field));
}

static bool count_hit(void *context, const Hit *hit, GError **error)
{
    Counting *counting = context;
    Value *value = &counting->value;
    for (unsigned i = 0; i < counting->counters->len; i++) {
        Counter *counter = &g_array_index(counting->counters, Counter, i);
        if (goes_by_column(counter))
            continue;
        if (!value_read(counting->scope, counter->field, hit, value, error))
            return false;
        if (counter->periods) {
            periods_count(counter->periods, value->number);
            continue;
        }
        g_autofree char *number = field_is_numeric(counter->field)
                                      ? value_text(counting->scope, counter->field, value)
                                      : NULL;
        value_add(value, number);
        counter->without += value->texts->len == 0;
        for (unsigned j = 0; j < value->texts->len; j++) {
            Tick *tick = tick_of(counter, value->texts->pdata[j]);
            tick->count += tick->count == 0 || tick->last_slot != hit->item->slot;
            tick->last_slot = hit->item->slot;
        }
    }
    return interrupt_check(error);
}

static void add_count(void *context, const char *text, uint64_t items)
{
    Counter *counter = context;
    text = counter->people ? custodians_person(counter->people, text) : text;
    *(text ? &tick_of(counter, text)->count : &counter->without) += items;
}

static void count_times(void *periods, const Tile *tile, const Strip *strip)
{
    itemset_for_each (row, tile->rows)
        periods_count(periods, strip->values[row]);
}

static bool count_all(Counting *counting, const ItemSet *items, GError **error)
{
    Searcher *searcher = counting->scope->searcher;
    Counter *counters = (Counter *)counting->counters->data;
    bool by_rows = false;
    for (unsigned i = 0; i < counting->counters->len; i++) {
        TileColumn column = field_column(counters[i].field);
        if (!goes_by_column(&counters[i]))
            by_rows = true;
        else if (!(counters[i].periods
                       ? columns_each(searcher, column, items, count_times, counters[i].periods,
                                      error)
                       : columns_count(searcher, column, items, add_count, &counters[i], error)))
            return false;
    }
    if (by_rows && !searcher_each(searcher, items, count_hit, counting, error))
        return false;
    for (unsigned i = 0; i < counting->counters->len; i++) {
        if (counters[i].periods) {
            periods_each(counters[i].periods, add_count, &counters[i]);
            counters[i].without = periods_unknown(counters[i].periods);
        }
    }
    return true;
}

static void clear_bucket(void *bucket)
{
    g_free(((Bucket *)bucket)->value);
}

static int commonest_first(const void *first, const void *second)
{
    const Bucket *a = first, *b = second;
    return (a->count < b->count) - (a->count > b->count);
}

void buckets_sort_by_count(GArray *buckets)
{
    g_array_sort(buckets, commonest_first);
}

static GArray *buckets_of(const Counter *counter)
{
    GArray *buckets = g_array_new(false, false, sizeof(Bucket));
    g_array_set_clear_func(buckets, clear_bucket);
    for (GTreeNode *at = g_tree_node_first(counter->counts); at; at = g_tree_node_next(at)) {
        Bucket bucket = {g_strdup(g_tree_node_key(at)), ((Tick *)g_tree_node_value(at))->count};
        g_array_append_val(buckets, bucket);
    }
    if (!field_is_numeric(counter->field))
        buckets_sort_by_count(buckets);
    if (counter->without)
        g_array_append_vals(buckets, &(Bucket){NULL, counter->without}, 1);
    return buckets;
}

static void clear_facet(void *data)
{
    Facet *facet = data;
    g_free(facet->name);
    g_array_unref(facet->buckets);
}

GArray *facets_count(Scope *scope, const ItemSet *items, const char *names, GError **error)
{
    g_auto(Counting) counting = {scope, .counters = g_array_new(false, false, sizeof(Counter))};
    g_auto(GStrv) each = g_strsplit(names, ",", -1);
    for (char **name = each; *name; name++)
        if (!add_counter(&counting, g_strstrip(*name), error))
            return NULL;
    if (!count_all(&counting, items, error))
        return NULL;
    GArray *facets = g_array_new(false, false, sizeof(Facet));
    g_array_set_clear_func(facets, clear_facet);
    for (unsigned i = 0; i < counting.counters->len; i++) {
        Facet facet = {g_ascii_strdown(each[i], -1),
                       buckets_of(&g_array_index(counting.counters, Counter, i))};
        g_array_append_val(facets, facet);
    }
    return facets;
}
