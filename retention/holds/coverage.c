#include "retention/holds/coverage.h"

#include "base/timestamp.h"
#include "retention/holds/hold_links.h"
#include "retention/holds/hold_tags.h"

/* The sets of one hold have no record in common. */
typedef struct {
    const Hold *hold;
    NumberSet *by_tie[TIES]; /* NULL where there is none */
} Covered;

struct Coverage {
    Holds *holds;
    HoldCensus *census;
    GArray *covered;
    NumberSet *records;
    GPtrArray *warnings;
};

static const struct {
    const char *name, *words;
} TIE_TEXTS[TIES] = {
    [TIE_NAMED] = {"named", "the hold names it by id"},
    [TIE_MATCH] = {"match", "it meets the hold's terms"},
    [TIE_UNDATED] = {"undated", "it has no date that can be believed, so it may be in the range"},
    [TIE_UNSEARCHABLE] = {"unsearchable", "it cannot be wholly searched, so it may be a match"},
    [TIE_LINKED] = {"linked", "a message that is held links to its document"},
    [TIE_EARLIER] = {"earlier", "it met the hold's terms earlier, or may have"},
    [TIE_UNREAD] = {"unread", "it has yet to be read, so it may be a match"},
    [TIE_DIRECTORY] = {"directory", "it tells which names are those of a custodian under the hold"},
    [TIE_VERSION] = {"version", "another version of its document is held"},
    [TIE_FAMILY] = {"family", "another member of its family is held"},
};

const char *tie_name(Tie tie)
{
    return TIE_TEXTS[tie].name;
}

const char *tie_words(Tie tie)
{
    return TIE_TEXTS[tie].words;
}

static void covered_clear(void *data)
{
    Covered *covered = data;
    for (Tie tie = 0; tie < TIES; tie++)
        g_clear_pointer(&covered->by_tie[tie], numberset_free);
}

static void narrow_to_names(Bench *bench, const Hold *hold, OriginKind kind, NumberSet *records)
{
    bool of_sources = kind == ORIGIN_PLACE;
    const GPtrArray *names = of_sources ? hold->sources : hold->custodians;
    NameTest *test = of_sources ? is_among_sources : is_among_custodians;
    if (names->len == 0)
        return;
    g_autoptr(NumberSet) theirs = hold_census_select(bench->census, hold, kind, test, names);
    numberset_intersect(records, theirs);
    for (unsigned i = 0; kind != ORIGIN_CUSTODIAN && i < names->len; i++)
        if (!hold_census_knows(bench->census, hold, kind, test, &(GPtrArray){&names->pdata[i], 1}))
            bench_warn_of_stranger(bench, hold, of_sources, names->pdata[i]);
}

static bool reads_items(const Hold *hold)
{
    return hold->inquiry.query || hold_is_dated(hold);
}

static ItemSet *hear(Hearing *hearing, Doubt doubt, const ItemSet *among, GError **error)
{
    const Hold *hold = hearing->hold;
    hearing->doubt = doubt;
    DateRange range = {hold->from, hold->to == TIMESTAMP_UNKNOWN ? INT64_MAX : hold->to,
                       doubt != DOUBT_NONE, doubt == DOUBT_ALL ? hearing->replaced : NULL};
    g_autoptr(ItemSet) rows = hold_is_dated(hold)
                                  ? hold_rows_dated(hearing->bench->rows, &range, among)
                                  : itemset_copy(among);
    /* Also when no row is left, so that a name that is wrong is always warned of. */
    return hold->inquiry.query && (doubt == DOUBT_ALL || !itemset_is_empty(rows))
               ? hold_query_match(hearing, rows, error)
               : g_steal_pointer(&rows);
}

/* Only the first hearing decides what is held. The others tell why, for `present` records. */
static bool judge_items(Bench *bench, Covered *covered, const NumberSet *scope,
                        const NumberSet *present, GError **error)
{
    HoldRows *rows = bench->rows;
    g_assert(rows); /* bench_prepare loads them if any hold reads items */
    g_autoptr(ItemSet) replaced =
        index_replaced_since(searcher_index(bench->searcher), covered->hold->placed.entry, error);
    if (!replaced)
        return catalog_advise_rebuild(error);
    bool indexed = hold_census_is_indexed(bench->census);
    bool unbounded = indexed && !covered->hold->custodians->len && !covered->hold->sources->len;
    g_autoptr(ItemSet) all =
        unbounded ? itemset_copy(rows->current) : hold_rows_in(rows, scope, rows->current);
    g_autoptr(ItemSet) earlier = hold_rows_in(rows, scope, replaced);
    itemset_unite(all, earlier);
    Hearing hearing = {bench, covered->hold, .rows = all, .replaced = replaced};
    g_autoptr(ItemSet) held = hear(&hearing, DOUBT_ALL, all, error);
    if (!held)
        return false;
    covered->by_tie[TIE_EARLIER] = hold_rows_records(rows, held);
    itemset_replace(&held, hold_rows_in(rows, present, held));
    itemset_intersect(held, rows->current);
    for (Doubt doubt = DOUBT_NONE; doubt < DOUBT_ALL; doubt++) {
        g_autoptr(ItemSet) found = hear(&hearing, doubt, held, error);
        if (!found)
            return false;
        covered->by_tie[doubt == DOUBT_NONE ? TIE_MATCH : TIE_UNDATED] =
            hold_rows_records(rows, found);
        itemset_subtract(held, found);
    }
    itemset_intersect(held, rows->unsearchable);
    covered->by_tie[TIE_UNSEARCHABLE] = hold_rows_records(rows, held);
    covered->by_tie[TIE_UNREAD] = indexed ? NULL : hold_rows_unread(rows, scope, all);
    return hold_rows_check(rows, error);
}

static bool judge_rule(Bench *bench, Covered *covered, GError **error)
{
    const Hold *hold = covered->hold;
    g_autoptr(NumberSet) scope = numberset_copy(hold_census_records(bench->census));
    narrow_to_names(bench, hold, ORIGIN_PLACE, scope);
    narrow_to_names(bench, hold, ORIGIN_EVER, scope);
    if (hold->custodians->len)
        hold_people_note(bench->people, is_among_custodians, hold->custodians);
    for (unsigned i = 0; i < hold->custodians->len; i++)
        bench_warn_of_namesakes(bench, hold, hold->custodians->pdata[i]);
    g_autoptr(NumberSet) present = numberset_copy(scope);
    narrow_to_names(bench, hold, ORIGIN_CUSTODIAN, present);
    if (reads_items(hold))
        return judge_items(bench, covered, scope, present, error);
    covered->by_tie[TIE_MATCH] = g_steal_pointer(&present);
    covered->by_tie[TIE_EARLIER] = g_steal_pointer(&scope);
    return true;
}

static NumberSet *set_of(Covered *covered, Tie tie)
{
    if (!covered->by_tie[tie])
        covered->by_tie[tie] = numberset_new();
    return covered->by_tie[tie];
}

static bool judge_links(Bench *bench, Covered *covered, GError **error)
{
    g_autoptr(NumberSet) held = numberset_new();
    for (Tie tie = 0; tie < TIES; tie++)
        if (covered->by_tie[tie])
            numberset_unite(held, covered->by_tie[tie]);
    g_autoptr(NumberSet) kin = hold_census_families(bench->census, held, error);
    if (!kin)
        return false;
    numberset_unite(held, kin);
    numberset_intersect(held, hold_census_records(bench->census));
    covered->by_tie[TIE_LINKED] =
        hold_links_find(bench->searcher, covered->hold, held, set_of(covered, TIE_UNREAD), error);
    return covered->by_tie[TIE_LINKED];
}

/* Leaves in `*set` what is wanted and not yet `taken`, or NULL if that is nothing. */
static void sort_out(NumberSet **set, NumberSet *taken, const NumberSet *wanted)
{
    if (!*set)
        return;
    numberset_subtract(*set, taken);
    numberset_unite(taken, *set);
    numberset_intersect(*set, wanted);
    if (numberset_count(*set) == 0)
        g_clear_pointer(set, numberset_free);
}

static bool judge(Bench *bench, Covered *covered, const NumberSet *wanted, bool links,
                  GError **error)
{
    const Hold *hold = covered->hold;
    NumberSet **by_tie = covered->by_tie;
    by_tie[TIE_NAMED] = hold_records(hold, hold->named, error);
    g_autoptr(NumberSet) pinned =
        by_tie[TIE_NAMED] ? hold_records(hold, hold->pinned, error) : NULL;
    if (!pinned || (hold_has_rule(hold) && !judge_rule(bench, covered, error)))
        return false;
    by_tie[TIE_DIRECTORY] = hold_people_take(bench->people, error);
    if (!by_tie[TIE_DIRECTORY])
        return false;
    numberset_unite(set_of(covered, TIE_EARLIER), pinned);
    if (links && hold->inquiry.linked && !judge_links(bench, covered, error))
        return false;
    if (hold_has_rule(hold) && numberset_count(by_tie[TIE_EARLIER]) == 0)
        bench_warn(bench, hold, "no record meets its terms so far");
    g_autoptr(NumberSet) taken = numberset_new();
    for (Tie tie = 0; tie < TIES; tie++) {
        if ((tie == TIE_VERSION && !(by_tie[tie] = hold_census_kin(bench->census, taken, error))) ||
            (tie == TIE_FAMILY &&
             !(by_tie[tie] = hold_census_families(bench->census, taken, error))))
            return false;
        sort_out(&by_tie[tie], taken, wanted);
    }
    return true;
}

static void bench_clear(Bench *bench)
{
    g_clear_pointer(&bench->census, hold_census_free);
    g_clear_pointer(&bench->rows, hold_rows_free);
    g_clear_pointer(&bench->lexicons, hold_lexicons_free);
    g_clear_pointer(&bench->people, hold_people_free);
    g_hash_table_unref(bench->tags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static bool bench_prepare(Bench *bench, const GPtrArray *holds, CensusKind kind,
                          const NumberSet *among, GError **error)
{
    Searcher *searcher = bench->searcher;
    bench->census = hold_census_take(searcher, holds, kind, among, error);
    for (unsigned i = 0; bench->census && i < holds->len; i++) {
        const Hold *hold = holds->pdata[i];
        if (!reads_items(hold))
            continue;
        bench->rows = hold_rows_load(searcher, hold->placed.entry, error);
        bench->lexicons = bench->rows ? hold_lexicons_load(searcher, error) : NULL;
        return bench->lexicons;
    }
    return bench->census;
}

static bool judge_all(Coverage *coverage, Searcher *searcher, const GPtrArray *holds,
                      const NumberSet *among, CensusKind kind, GError **error)
{
    g_auto(Bench) bench = {searcher, coverage->holds->definitions, .tags = hold_tags_new(),
                           .warnings = coverage->warnings};
    bool links = false; /* any record at all may be the one that links to those asked about */
    if (!hold_links_may_reach(searcher_catalog(searcher), holds, among, &links, error) ||
        !bench_prepare(&bench, holds, kind == CENSUS_OF_FEW && links ? CENSUS_FULL : kind, among,
                       error))
        return false;
    g_autoptr(NumberSet) wanted = numberset_copy(hold_census_records(bench.census));
    if (among && kind != CENSUS_AROUND)
        numberset_intersect(wanted, among);
    bench.people = hold_people_new(searcher_custodians(searcher), wanted);
    g_array_set_size(coverage->covered, holds->len);
    for (unsigned i = 0; i < holds->len; i++) {
        Covered *covered = &g_array_index(coverage->covered, Covered, i);
        covered->hold = holds->pdata[i];
        if (!judge(&bench, covered, wanted, links, error))
            return false;
        for (Tie tie = 0; tie < TIES; tie++)
            if (covered->by_tie[tie])
                numberset_unite(coverage->records, covered->by_tie[tie]);
    }
    if (!among || kind == CENSUS_AROUND)
        coverage->census = g_steal_pointer(&bench.census);
    return true;
}

static Coverage *find(Searcher *searcher, const GPtrArray *only, const NumberSet *among,
                      CensusKind kind, GError **error)
{
    Catalog *catalog = searcher_catalog(searcher);
    g_autoptr(Coverage) coverage = g_new(Coverage, 1);
    *coverage = (Coverage){holds_check_whole(catalog, error) ? holds_load(catalog, error) : NULL,
                           NULL, g_array_new(false, true, sizeof(Covered)), numberset_new(),
                           g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(coverage->covered, covered_clear);
    if (!coverage->holds)
        return NULL;
    g_autoptr(GPtrArray) holds = g_ptr_array_new();
    if (only)
        g_ptr_array_extend(holds, (GPtrArray *)only, NULL, NULL);
    for (unsigned i = 0; !only && i < coverage->holds->all->len; i++)
        if (hold_is_in_force(coverage->holds->all->pdata[i]))
            g_ptr_array_add(holds, coverage->holds->all->pdata[i]);
    return holds->len == 0 || judge_all(coverage, searcher, holds, among, kind, error)
               ? g_steal_pointer(&coverage)
               : NULL;
}

Coverage *coverage_find(Searcher *searcher, const NumberSet *among, GError **error)
{
    return find(searcher, NULL, among, CENSUS_FULL, error);
}

Coverage *coverage_find_one(Searcher *searcher, const Hold *hold, GError **error)
{
    const GPtrArray only = {(void **)&hold, 1};
    if (hold_has_rule(hold) || hold->inquiry.linked)
        return find(searcher, &only, NULL, CENSUS_BY_INDEX, error);
    g_autoptr(NumberSet) named = hold_records(hold, hold->named, error);
    g_autoptr(NumberSet) pinned = named ? hold_records(hold, hold->pinned, error) : NULL;
    if (!pinned)
        return NULL;
    numberset_unite(named, pinned);
    return find(searcher, &only, named, CENSUS_AROUND, error);
}

Coverage *coverage_find_for_few(Searcher *searcher, const GPtrArray *holds, const NumberSet *few,
                                GError **error)
{
    return find(searcher, holds, few, CENSUS_OF_FEW, error);
}

const NumberSet *coverage_records(const Coverage *coverage)
{
    return coverage->records;
}

NumberSet *coverage_kept_by(const Coverage *coverage, uint64_t hold, unsigned tie)
{
    NumberSet *records = numberset_new();
    for (unsigned i = 0; i < coverage->covered->len; i++) {
        const Covered *covered = &g_array_index(coverage->covered, Covered, i);
        for (Tie own = 0; covered->hold->placed.entry == hold && own < TIES; own++)
            if (covered->by_tie[own] && (own == tie || tie >= TIES))
                numberset_unite(records, covered->by_tie[own]);
    }
    return records;
}

const HoldCensus *coverage_census(const Coverage *coverage)
{
    return coverage->census;
}

GArray *coverage_grips(const Coverage *coverage, uint64_t record)
{
    GArray *grips = g_array_new(false, false, sizeof(Grip));
    for (unsigned i = 0; i < coverage->covered->len; i++) {
        const Covered *covered = &g_array_index(coverage->covered, Covered, i);
        for (Tie tie = 0; tie < TIES; tie++)
            if (covered->by_tie[tie] && numberset_has(covered->by_tie[tie], record))
                g_array_append_vals(grips, &(Grip){covered->hold, tie}, 1);
    }
    return grips;
}

GPtrArray *coverage_holds_of(const Coverage *coverage, uint64_t record)
{
    g_autoptr(GArray) grips = coverage_grips(coverage, record);
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < grips->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(grips, Grip, i).hold->name);
    return names;
}

const GPtrArray *coverage_warnings(const Coverage *coverage)
{
    return coverage->warnings;
}

void coverage_free(Coverage *coverage)
{
    g_array_unref(coverage->covered);
    g_clear_pointer(&coverage->census, hold_census_free);
    g_clear_pointer(&coverage->holds, holds_free);
    numberset_free(coverage->records);
    g_ptr_array_unref(coverage->warnings);
    g_free(coverage);
}
