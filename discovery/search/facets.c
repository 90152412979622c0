#include "discovery/search/facets.h"

#include "base/interrupt.h"
#include "discovery/search/values.h"

typedef struct {
    const Field *field;
    size_t kept;   /* characters of a time */
    GTree *counts; /* from a value to its Tick */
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
    for (unsigned i = 0; i < counting->counters->len; i++)
        g_tree_unref(g_array_index(counting->counters, Counter, i).counts);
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
    static const char *const periods[][2] = {
        {"year", "2019"}, {"month", "2019-03"}, {"day", "2019-03-15"}};
    Counter counter = {.kept = strlen(periods[0][1])};
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        if (g_ascii_strcasecmp(name, periods[i][0]) == 0) {
            counter.kept = strlen(periods[i][1]);
            name = "date";
        }
    }
    counter.field = value_field(counting->scope, name, error);
    if (!counter.field)
        return false;
    counter.counts = g_tree_new_full(
        compare_values, GINT_TO_POINTER(field_is_numeric(counter.field)), g_free, g_free);
    g_array_append_val(counting->counters, counter);
    return true;
}

static void tick(Counter *counter, const char *value, uint32_t slot)
{
    Tick *known = g_tree_lookup(counter->counts, value);
    if (!known)
        g_tree_insert(counter->counts, g_strdup(value), known = g_new0(Tick, 1));
    known->count += known->count == 0 || known->last_slot != slot;
    known->last_slot = slot;
}

static bool count_hit(void *context, const Hit *hit, GError **error)
{
    Counting *counting = context;
    Value *value = &counting->value;
    for (unsigned i = 0; i < counting->counters->len; i++) {
        Counter *counter = &g_array_index(counting->counters, Counter, i);
        if (!value_read(counting->scope, counter->field, hit, value, error))
            return false;
        g_autofree char *number = field_is_numeric(counter->field)
                                      ? value_text(counting->scope, counter->field, value)
                                      : NULL;
        if (number && counter->field->kind == VALUE_TIME)
            number[counter->kept] = '\0';
        value_add(value, number);
        counter->without += value->texts->len == 0;
        for (unsigned j = 0; j < value->texts->len; j++)
            tick(counter, value->texts->pdata[j], hit->item->slot);
    }
    return interrupt_check(error);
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

static GArray *buckets_of(const Counter *counter)
{
    GArray *buckets = g_array_new(false, false, sizeof(Bucket));
    g_array_set_clear_func(buckets, clear_bucket);
    for (GTreeNode *at = g_tree_node_first(counter->counts); at; at = g_tree_node_next(at)) {
        Bucket bucket = {g_strdup(g_tree_node_key(at)), ((Tick *)g_tree_node_value(at))->count};
        g_array_append_val(buckets, bucket);
    }
    if (!field_is_numeric(counter->field))
        g_array_sort(buckets, commonest_first);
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
    if (!searcher_each(scope->searcher, items, count_hit, &counting, error))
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
