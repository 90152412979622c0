#include "retention/holds/hold_census.h"

#include "archive/delivery.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/name.h"
#include "base/nearest.h"
#include "base/numbermap.h"
#include "base/order.h"
#include "base/text_tree.h"
#include "base/url.h"
#include "retention/holds/hold_kin.h"
#include "retention/holds/hold_roll.h"

/* What many records have in common. */
typedef struct {
    GPtrArray *places; /* the source first */
    GArray *tenures;
} Origin;

struct HoldCensus {
    const Custodians *custodians;
    uint64_t bound;
    GPtrArray *origins;
    NumberMap *origin_of; /* by record: 1 more than its place in `origins` */
    HoldKin *kin;
    GStringChunk *strings;
    bool indexed;
};

typedef struct {
    HoldCensus *census;
    const GPtrArray *holds;
    GPtrArray *folders;
    GTree *by_key;
    Origin origin;
    GString *key;
    unsigned last;        /* the origin of the last record */
    GHashTable *families; /* to the first record of each */
} Counting;

static Origin origin_new(void)
{
    return (Origin){g_ptr_array_new(), g_array_new(false, false, sizeof(Tenure))};
}

static void origin_clear(Origin *origin)
{
    g_ptr_array_unref(origin->places);
    g_array_unref(origin->tenures);
}

static void free_origin(void *origin)
{
    origin_clear(origin);
    g_free(origin);
}

static unsigned add_origin(HoldCensus *census, const Origin *model)
{
    Origin origin = origin_new();
    for (unsigned i = 0; i < model->places->len; i++)
        g_ptr_array_add(origin.places,
                        g_string_chunk_insert_const(census->strings, model->places->pdata[i]));
    for (unsigned i = 0; i < model->tenures->len; i++) {
        Tenure tenure = g_array_index(model->tenures, Tenure, i);
        tenure.name = g_string_chunk_insert_const(census->strings, tenure.name ? tenure.name : "");
        g_array_append_val(origin.tenures, tenure);
    }
    g_ptr_array_add(census->origins, g_memdup2(&origin, sizeof origin));
    return census->origins->len;
}

/* Any byte may be in a name, so each has its length before it. */
static void add_to_key(GString *key, size_t number, const char *text)
{
    for (; number; number /= 16)
        g_string_append_c(key, (char)('a' + number % 16));
    g_string_append(g_string_append_c(key, ':'), text);
}

/* Corrections that fall between the same two holds are alike to all of them. */
static size_t holds_before(const GPtrArray *holds, uint64_t entry)
{
    size_t count = holds->len;
    while (count && ((const Hold *)holds->pdata[count - 1])->placed.entry >= entry)
        count--;
    return count;
}

static void describe(Counting *counting, const Record *record)
{
    Origin *origin = &counting->origin;
    GString *key = g_string_truncate(counting->key, 0);
    g_ptr_array_set_size(origin->places, 0);
    g_ptr_array_add(origin->places, (char *)record->source);
    add_to_key(key, strlen(record->source), record->source);
    for (unsigned i = 0; i < counting->folders->len; i++) {
        if (record_is_within(record, counting->folders->pdata[i])) {
            g_ptr_array_add(origin->places, counting->folders->pdata[i]);
            add_to_key(key, i, "/");
        }
    }
    custodians_tenures(counting->census->custodians, record, origin->tenures);
    for (unsigned i = 0; i < origin->tenures->len; i++) {
        const Tenure *tenure = &g_array_index(origin->tenures, Tenure, i);
        const char *name = tenure->name ? tenure->name : "";
        add_to_key(key, holds_before(counting->holds, tenure->until), "=");
        add_to_key(key, strlen(name), name);
    }
}

static void join_family(Counting *counting, const Record *record)
{
    uint64_t family = delivery_family(record->space, record->properties);
    void *first = g_hash_table_lookup(counting->families, &family);
    if (first)
        hold_kin_add_family(counting->census->kin, GPOINTER_TO_SIZE(first), record->entry);
    else if (family)
        g_hash_table_insert(counting->families, g_memdup2(&family, sizeof family),
                            GSIZE_TO_POINTER(record->entry));
}

static bool count_record(void *context, const Record *record, GError **error)
{
    Counting *counting = context;
    HoldCensus *census = counting->census;
    if (record->entry >= census->bound)
        return true;
    describe(counting, record);
    join_family(counting, record);
    unsigned origin = GPOINTER_TO_UINT(g_tree_lookup(counting->by_key, counting->key->str));
    if (!origin) {
        origin = add_origin(census, &counting->origin);
        g_tree_insert(counting->by_key, g_strdup(counting->key->str), GUINT_TO_POINTER(origin));
    }
    numbermap_put(census->origin_of, record->entry, counting->last = origin);
    return interrupt_check(error);
}

static void count_again(void *context, uint64_t record)
{
    const Counting *counting = context;
    numbermap_put(counting->census->origin_of, record, counting->last);
}

/* Leaves `*counted` false if one is of a received family, whose members only a full pass finds. */
static bool count_few(Counting *counting, Catalog *catalog, const NumberSet *few, bool *counted,
                      GError **error)
{
    g_autoptr(NumberSet) kin = hold_kin_reach(counting->census->kin, few, false, error);
    g_auto(Record) record = {0};
    for (uint64_t entry = 0; kin && numberset_next(kin, &entry); entry++) {
        if (!catalog_record(catalog, entry, &record, error))
            return false;
        if (record.entry && is_delivered(record.space))
            return true;
        if (record.entry && !count_record(counting, &record, error))
            return false;
    }
    *counted = true;
    return kin;
}

static bool count_by_index(Counting *counting, Searcher *searcher, bool *counted, GError **error)
{
    Roll roll = {count_record, count_again, counting, counting->folders};
    if (!hold_roll_call(searcher, &roll, counted, error))
        return false;
    *counted &= numberset_count(hold_census_records(counting->census)) ==
                catalog_totals(searcher_catalog(searcher))->records;
    counting->census->indexed = *counted;
    return true;
}

static bool count_records(HoldCensus *census, Searcher *searcher, const GPtrArray *holds,
                          CensusKind kind, const NumberSet *few, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (unsigned i = 0; i < holds->len; i++) {
        const GPtrArray *sources = ((const Hold *)holds->pdata[i])->sources;
        for (unsigned j = 0; j < sources->len; j++)
            if (g_path_is_absolute(sources->pdata[j]) || url_has_scheme(sources->pdata[j]))
                g_ptr_array_add(folders, sources->pdata[j]);
    }
    g_autoptr(GTree) by_key = text_tree_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Counting counting = {census, holds, folders, by_key, origin_new(), key, 0, families};
    Catalog *catalog = searcher_catalog(searcher);
    bool counted = false;
    bool done = ((kind != CENSUS_OF_FEW && kind != CENSUS_AROUND) ||
                 count_few(&counting, catalog, few, &counted, error)) &&
                (kind != CENSUS_BY_INDEX || count_by_index(&counting, searcher, &counted, error)) &&
                (counted || catalog_each_record(catalog, 0, count_record, &counting, error));
    origin_clear(&counting.origin);
    return done || catalog_advise_rebuild(error);
}

HoldCensus *hold_census_take(Searcher *searcher, const GPtrArray *holds, CensusKind kind,
                             const NumberSet *few, GError **error)
{
    if (searcher_position(searcher) >= UINT32_MAX) {
        fault_set(error, FAULT_FAILED, "holds cannot be judged on a ledger of 2^32 entries");
        return NULL;
    }
    g_autoptr(HoldCensus) census = g_new(HoldCensus, 1);
    *census = (HoldCensus){searcher_custodians(searcher),
                           searcher_position(searcher),
                           g_ptr_array_new_with_free_func(free_origin),
                           numbermap_new(),
                           hold_kin_new(searcher_catalog(searcher)),
                           g_string_chunk_new(4096),
                           false};
    return count_records(census, searcher, holds, kind, few, error) ? g_steal_pointer(&census)
                                                                    : NULL;
}

const NumberSet *hold_census_records(const HoldCensus *census)
{
    return numbermap_numbers(census->origin_of);
}

bool hold_census_is_indexed(const HoldCensus *census)
{
    return census->indexed;
}

static bool any_passes(const GPtrArray *names, NameTest *test, const void *context)
{
    for (unsigned i = 0; i < names->len; i++)
        if (test(context, names->pdata[i]))
            return true;
    return false;
}

static bool origin_passes(const HoldCensus *census, const Origin *origin, const Hold *hold,
                          OriginKind kind, NameTest *test, const void *context)
{
    if (kind == ORIGIN_SOURCE)
        return test(context, origin->places->pdata[0]);
    if (kind == ORIGIN_PLACE)
        return any_passes(origin->places, test, context);
    uint64_t since = kind == ORIGIN_CUSTODIAN ? UINT64_MAX : hold->placed.entry;
    for (unsigned i = 0; i < origin->tenures->len; i++) {
        const Tenure *tenure = &g_array_index(origin->tenures, Tenure, i);
        if (tenure->until < since)
            continue;
        g_autoptr(GPtrArray) aliases =
            kind == ORIGIN_ALWAYS ? NULL
                                  : custodians_names_since(census->custodians, tenure->name, since);
        if (aliases ? any_passes(aliases, test, context) : !test(context, tenure->name))
            return kind != ORIGIN_ALWAYS;
    }
    return kind == ORIGIN_ALWAYS;
}

NumberSet *hold_census_select(const HoldCensus *census, const Hold *hold, OriginKind kind,
                              NameTest *test, const void *context)
{
    g_autofree bool *passes = g_new0(bool, census->origins->len + 1);
    for (unsigned i = 0; i < census->origins->len; i++)
        passes[i + 1] = origin_passes(census, census->origins->pdata[i], hold, kind, test, context);
    return numbermap_select(census->origin_of, passes);
}

bool hold_census_knows(const HoldCensus *census, const Hold *hold, OriginKind kind, NameTest *test,
                       const void *context)
{
    for (unsigned i = 0; i < census->origins->len; i++)
        if (origin_passes(census, census->origins->pdata[i], hold, kind, test, context))
            return true;
    return false;
}

bool hold_census_has_custodian(const HoldCensus *census, const char *name)
{
    for (unsigned i = 0; i < census->origins->len; i++) {
        const GArray *tenures = ((const Origin *)census->origins->pdata[i])->tenures;
        if (is_among_custodians(&(GPtrArray){(void **)&name, 1},
                                g_array_index(tenures, Tenure, tenures->len - 1).name))
            return true;
    }
    return false;
}

static const char *name_of(const Origin *origin, bool of_source)
{
    return of_source ? origin->places->pdata[0]
                     : g_array_index(origin->tenures, Tenure, origin->tenures->len - 1).name;
}

const char *hold_census_nearest(const HoldCensus *census, bool of_sources, const char *typed)
{
    g_autofree char *key = name_folded(typed);
    Nearest nearest = {.typed = key};
    const char *longer = NULL;
    for (unsigned i = 0; i < census->origins->len; i++) {
        const char *name = name_of(census->origins->pdata[i], of_sources);
        g_autofree char *folded = name_folded(name);
        if (*name && g_utf8_validate(name, -1, NULL))
            nearest_offer(&nearest, name);
        if (strstr(folded, key) && (!longer || strlen(name) < strlen(longer)))
            longer = name;
    }
    return longer ? longer : nearest.name;
}

GPtrArray *hold_census_names(const HoldCensus *census, bool of_sources, const NumberSet *records)
{
    g_autoptr(NumberSet) origins = numberset_new();
    for (uint64_t record = 0; numberset_next(records, &record); record++)
        numberset_add(origins, numbermap_get(census->origin_of, record));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (uint64_t origin = 1; numberset_next(origins, &origin); origin++) {
        const char *name = name_of(census->origins->pdata[origin - 1], of_sources);
        if (*name && g_hash_table_add(seen, (char *)name))
            g_ptr_array_add(names, (char *)name);
    }
    g_ptr_array_sort(names, compare_strings);
    return names;
}

static NumberSet *others_with(HoldCensus *census, const NumberSet *records, bool families,
                              GError **error)
{
    NumberSet *others = hold_kin_reach(census->kin, records, families, error);
    if (others) {
        numberset_subtract(others, records);
        numberset_intersect(others, hold_census_records(census));
    }
    return others;
}

NumberSet *hold_census_kin(HoldCensus *census, const NumberSet *records, GError **error)
{
    return others_with(census, records, false, error);
}

NumberSet *hold_census_families(HoldCensus *census, const NumberSet *records, GError **error)
{
    return others_with(census, records, true, error);
}

void hold_census_free(HoldCensus *census)
{
    g_ptr_array_unref(census->origins);
    numbermap_free(census->origin_of);
    hold_kin_free(census->kin);
    g_string_chunk_free(census->strings);
    g_free(census);
}

static bool folds_to(const void *key, const char *name)
{
    g_autofree char *folded = name_folded(name);
    return g_str_equal(folded, key);
}

bool is_among_custodians(const void *names, const char *name)
{
    g_autofree char *key = name_folded(name);
    return any_passes(names, folds_to, key);
}

static bool is_same_source(const void *source, const char *name)
{
    return g_ascii_strcasecmp(source, name) == 0;
}

bool is_among_sources(const void *names, const char *name)
{
    return any_passes(names, is_same_source, name);
}
