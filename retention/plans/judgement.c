#include "retention/plans/judgement.h"

#include "base/fault.h"
#include "base/name.h"
#include "base/nearest.h"
#include "base/path.h"
#include "base/text_tree.h"
#include "discovery/search/owners.h"
#include "retention/holds/hold_people.h"
#include "retention/plans/kindred.h"

#define RECORD_BITS (UINT64_MAX >> 8)

typedef struct {
    const char *what, *typed;
    GTree *seen; /* from each name to whether it is the one */
} Filter;

enum { BY_CLASS, BY_OWNER, BY_SOURCE, FILTERS };

typedef struct {
    const Question *question;
    Judgement *judgement;
    const Owners *owners;
    Filter filters[FILTERS];
} Judging;

/* A source without a name goes by its folder, where letter case counts. */
static bool is_meant(const char *typed, const char *name)
{
    g_autofree char *sought = *name == '/' ? path_resolve(typed) : name_folded(typed);
    g_autofree char *offered = *name == '/' ? g_strdup(name) : name_folded(name);
    return g_str_equal(typed, name) || g_str_equal(sought, offered);
}

static bool passes(const Filter *filter, const char *name)
{
    if (!filter->typed || !name)
        return !filter->typed;
    void *meant = NULL;
    if (!g_tree_lookup_extended(filter->seen, name, NULL, &meant)) {
        meant = is_meant(filter->typed, name) ? filter->seen : NULL;
        g_tree_insert(filter->seen, g_strdup(name), meant);
    }
    return meant;
}

static bool check_filter(const Filter *filter, GError **error)
{
    if (!filter->typed)
        return true;
    g_autofree char *typed = g_utf8_make_valid(filter->typed, -1);
    Nearest nearest = {.typed = typed};
    for (GTreeNode *node = g_tree_node_first(filter->seen); node; node = g_tree_node_next(node)) {
        if (g_tree_node_value(node))
            return true;
        if (g_utf8_validate(g_tree_node_key(node), -1, NULL))
            nearest_offer(&nearest, g_tree_node_key(node));
    }
    return fail(error, FAULT_REFUSED, "no record has the %s '%s'%s%s%s", filter->what, typed,
                nearest.name ? "; did you mean '" : "", nearest.name ? nearest.name : "",
                nearest.name ? "'?" : "");
}

static Standing by_schedule(const Term *term, const Erasure *erasure)
{
    bool expiry = !erasure;
    if (term->state == TERM_DUE)
        return STANDING_DUE;
    if (term->state == TERM_REVIEW)
        return expiry ? STANDING_REVIEW : STANDING_DUE;
    if (term->locked)
        return STANDING_LOCKED;
    if (term->state == TERM_UNCOVERED)
        return expiry ? STANDING_UNCOVERED : STANDING_DUE;
    return !expiry && (term->yields || g_str_equal(erasure->made->is.ground, GROUND_MISTAKE))
               ? STANDING_DUE
               : STANDING_RETAINED;
}

static bool is_deferred(const Question *question, uint64_t record)
{

    const PlanDeed *deferral = plans_deferral(question->plans, question->erasure, record);
    return deferral && question->now <= deferral->is.until;
}

static const char *keep(Judgement *judgement, const char *text)
{
    return text ? g_string_chunk_insert_const(judgement->strings, text) : NULL;
}

/* Equal texts are kept once, so their addresses tell them apart. */
static guint hash_basis(const void *key)
{
    const Basis *basis = key;
    return g_direct_hash(basis->class_name) * 31 + g_direct_hash(basis->owner);
}

static gboolean is_same_basis(const void *first, const void *second)
{
    const Basis *a = first, *b = second;
    return a->class_name == b->class_name && a->authority == b->authority && a->owner == b->owner &&
           a->approvals == b->approvals;
}

static const Basis *keep_basis(Judgement *judgement, const Basis *basis)
{
    Basis *kept = g_hash_table_lookup(judgement->bases, basis);
    if (!kept)
        g_hash_table_add(judgement->bases, kept = g_memdup2(basis, sizeof *basis));
    return kept;
}

static const char *owner_of(const Judging *judging, const Record *record)
{
    const Holding *holding = owners_of(judging->owners, record);
    return holding ? holding->owner : NULL;
}

static bool take_term(void *context, const Record *record, const Term *term,
                      G_GNUC_UNUSED GError **error)
{
    const Judging *judging = context;
    const Question *question = judging->question;
    Judgement *judgement = judging->judgement;
    const char *names[FILTERS] = {
        term->class_name, question->owner ? owner_of(judging, record) : NULL, record->source};
    bool chosen = true;
    for (unsigned i = 0; i < FILTERS; i++)
        chosen &= passes(&judging->filters[i], names[i]);
    if (!chosen)
        return true;
    judgement->uncovered += term->state == TERM_UNCOVERED;
    Standing standing = by_schedule(term, question->erasure);
    if (standing_may_be_listed(standing) && is_deferred(question, record->entry))
        standing = STANDING_DEFERRED;
    if (!question->among && !standing_may_be_listed(standing))
        return true;
    bool grounded = question->erasure && term->ground && !standing_may_be_listed(standing);
    Basis basis = {.class_name = keep(judgement, grounded ? term->ground : term->class_name),
                   .authority =
                       keep(judgement, grounded ? term->ground_authority : term->authority),
                   .owner = question->erasure ? NULL : keep(judgement, owner_of(judging, record)),
                   .approvals = MAX(term->approvals, 1)};
    Verdict verdict = {.record = record->entry & RECORD_BITS,
                       .size = address_size(record->content),
                       .basis = keep_basis(judgement, &basis),
                       .due = grounded && g_strcmp0(term->ground, term->class_name) != 0
                                  ? TIMESTAMP_UNKNOWN
                                  : term->due,
                       .standing = standing,
                       .at_source = term->at_source};
    g_array_append_val(judgement->verdicts, verdict);
    return true;
}

static bool apply_schedule(Judgement *judgement, Searcher *searcher, const Question *question,
                           GError **error)
{
    g_autoptr(Owners) owners = owners_load(searcher_catalog(searcher), error);
    judgement->schedule = owners ? schedule_load(searcher, error) : NULL;
    g_autoptr(GTree) classes = text_tree_new(NULL), names = text_tree_new(NULL),
                     sources = text_tree_new(NULL);
    Judging judging = {question, judgement, owners,
                       .filters = {{"class", question->class_name, classes},
                                   {"owner", question->owner, names},
                                   {"source", question->source, sources}}};
    bool done = judgement->schedule && schedule_each(judgement->schedule, question->among,
                                                     question->now, take_term, &judging, error);
    for (unsigned i = 0; done && i < FILTERS; i++)
        done = check_filter(&judging.filters[i], error);
    return done;
}

typedef struct {
    const Question *question;
    NumberSet *staying;
} Staying;

static bool note_staying(void *context, const Record *record, const Term *term,
                         G_GNUC_UNUSED GError **error)
{
    const Staying *staying = context;
    if (!standing_may_be_listed(by_schedule(term, NULL)) ||
        is_deferred(staying->question, record->entry))
        numberset_add(staying->staying, record->entry);
    return true;
}

static NumberSet *judged_records(const Judgement *judgement)
{
    NumberSet *judged = numberset_new();
    for (unsigned i = 0; i < judgement->verdicts->len; i++)
        numberset_add(judged, g_array_index(judgement->verdicts, Verdict, i).record);
    return judged;
}

static void retain(Judgement *judgement, const Question *question, const NumberSet *kept)
{
    unsigned count = 0;
    for (unsigned i = 0; i < judgement->verdicts->len; i++) {
        Verdict verdict = g_array_index(judgement->verdicts, Verdict, i);
        if (standing_may_be_listed(verdict.standing) && numberset_has(kept, verdict.record))
            verdict.standing = STANDING_RETAINED;
        if (question->among || verdict.standing != STANDING_RETAINED)
            g_array_index(judgement->verdicts, Verdict, count++) = verdict;
    }
    g_array_set_size(judgement->verdicts, count);
}

/* No member of a received family expires while another must stay. */
static bool apply_families(Judgement *judgement, Searcher *searcher, const Question *question,
                           GError **error)
{
    Catalog *catalog = searcher_catalog(searcher);
    g_autoptr(NumberSet) judged = judged_records(judgement), staying = numberset_new();
    g_autoptr(NumberSet) kin = kindred_of(catalog, judged, error);
    if (!kin || numberset_count(kin) == 0)
        return kin;
    g_autoptr(Schedule) schedule = schedule_load(searcher, error);
    if (!schedule || !schedule_each(schedule, kin, question->now, note_staying,
                                    &(Staying){question, staying}, error))
        return false;
    g_autoptr(NumberSet) kept = kindred_of(catalog, staying, error);
    if (kept)
        retain(judgement, question, kept);
    return kept;
}

/* Without the cards of a person whom a rule names, their records would fall out of its class. */
static bool apply_directory(Judgement *judgement, Searcher *searcher, const Question *question,
                            GError **error)
{
    const GPtrArray *rules = schedule_policy(judgement->schedule)->rules;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (unsigned i = 0; i < rules->len; i++)
        for (char **name = ((const Rule *)rules->pdata[i])->values[TEST_CUSTODIAN]; name && *name;
             name++)
            g_ptr_array_add(named, *name);
    if (!named->len || (question->erasure && !schedule_is_locked(judgement->schedule)))
        return true;
    g_autoptr(NumberSet) judged = judged_records(judgement);
    HoldPeople *people = hold_people_new(searcher_custodians(searcher), judged);
    hold_people_note(people, is_among_custodians, named);
    g_autoptr(NumberSet) kept = hold_people_take(people, error);
    hold_people_free(people);
    if (kept)
        retain(judgement, question, kept);
    return kept;
}

static bool apply_holds(Judgement *judgement, Searcher *searcher, GError **error)
{
    g_autoptr(NumberSet) judged = judged_records(judgement);
    judgement->coverage = coverage_find(searcher, judged, error);
    for (unsigned i = 0; judgement->coverage && i < judgement->verdicts->len; i++) {
        Verdict *verdict = &g_array_index(judgement->verdicts, Verdict, i);
        if (numberset_has(coverage_records(judgement->coverage), verdict->record))
            verdict->standing = STANDING_HELD;
    }
    return judgement->coverage;
}

static void take_warnings(Judgement *judgement, const GPtrArray *warnings)
{
    for (unsigned i = 0; i < warnings->len; i++)
        g_ptr_array_add(judgement->warnings, g_strdup(warnings->pdata[i]));
}

Judgement *judgement_make(Searcher *searcher, const Question *question, GError **error)
{
    g_autoptr(Judgement) judgement = g_new(Judgement, 1);
    *judgement =
        (Judgement){.verdicts = g_array_new(false, false, sizeof(Verdict)),
                    .narrowed = question->class_name || question->owner || question->source,
                    .warnings = g_ptr_array_new_with_free_func(g_free),
                    .strings = g_string_chunk_new(1024),
                    .bases = g_hash_table_new_full(hash_basis, is_same_basis, g_free, NULL)};
    if (!question->among)
        sweep_be_frugal(searcher_sweep(searcher));
    if (!apply_schedule(judgement, searcher, question, error) ||
        (!question->erasure && !apply_families(judgement, searcher, question, error)) ||
        !apply_directory(judgement, searcher, question, error) ||
        !apply_holds(judgement, searcher, error))
        return NULL;
    take_warnings(judgement, schedule_warnings(judgement->schedule));
    take_warnings(judgement, coverage_warnings(judgement->coverage));
    return g_steal_pointer(&judgement);
}

static int compare_records(const void *first, const void *second)
{
    const Verdict *a = first, *b = second;
    return (a->record > b->record) - (a->record < b->record);
}

Verdict *judgement_of(const Judgement *judgement, uint64_t record)
{
    unsigned at = 0;
    return g_array_binary_search(judgement->verdicts, &(Verdict){.record = record & RECORD_BITS},
                                 compare_records, &at)
               ? &g_array_index(judgement->verdicts, Verdict, at)
               : NULL;
}

uint64_t judgement_count(const Judgement *judgement, Standing standing)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < judgement->verdicts->len; i++)
        count += g_array_index(judgement->verdicts, Verdict, i).standing == standing;
    return count;
}

void judgement_free(Judgement *judgement)
{
    g_clear_pointer(&judgement->coverage, coverage_free);
    g_clear_pointer(&judgement->schedule, schedule_free);
    g_array_unref(judgement->verdicts);
    g_ptr_array_unref(judgement->warnings);
    g_string_chunk_free(judgement->strings);
    g_hash_table_unref(judgement->bases);
    g_free(judgement);
}
