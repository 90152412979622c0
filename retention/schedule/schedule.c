#include "retention/schedule/schedule.h"

#include "base/interrupt.h"
#include "discovery/dictionaries.h"
#include "discovery/search/roster_window.h"
#include "retention/schedule/adoption.h"
#include "retention/schedule/verdict.h"

#include <inttypes.h>

/* Looking up one record takes as long as reading so many in their order. */
enum { LOOK_UP_COST = 8 };

struct Schedule {
    Searcher *searcher;
    Adoption adoption;
    Inquiry inquiry;
    Lexicon *lexicon; /* as it was when the policy was locked */
    Shifts *shifts;   /* since then */
    Tribunal tribunal;
    RosterWindow *window;
    GPtrArray *warnings;
    GPtrArray *custodians; /* of the record in hand */
};

static bool check_keys(const Tribunal *tribunal, GError **error)
{
    const Policy *policy = tribunal->policy;
    for (unsigned i = 0; i < policy->classes->len; i++) {
        const RecordClass *class = policy->classes->pdata[i];
        for (unsigned j = 0; j < class->periods->len; j++)
            if (!event_key_check(&tribunal->events, &g_array_index(class->periods, Period, j),
                                 error))
                return policy_blame(policy, class->keep_line, error);
    }
    return true;
}

/* Or else an edit to the thesaurus or to a declared field could take records out of a class. */
static bool freeze_dictionaries(Schedule *schedule, Scope *scope, GError **error)
{
    g_auto(Event) event = {0};
    if (!configuration_before(searcher_catalog(schedule->searcher), schedule->adoption.lock_entry,
                              &event, error))
        return false;
    const char *words = lexicon_texts(searcher_lexicon(schedule->searcher))->words;
    schedule->lexicon = configuration_lexicon(&event.as.configuration, words, error);
    scope->dialect.lexicon = schedule->lexicon;
    if (schedule->lexicon)
        schedule->shifts = shifts_load(schedule->searcher, schedule->adoption.lock_entry,
                                       &event.as.configuration, error);
    return schedule->shifts != NULL;
}

static bool convene(Schedule *schedule, GError **error)
{
    const Policy *policy = schedule->adoption.policy;
    Tribunal *tribunal = &schedule->tribunal;
    EventBook *events = &tribunal->events;
    schedule->inquiry.zone = policy->zone_name;
    tribunal->policy = policy;
    tribunal->calendar = calendar_new(policy->zone, policy->fiscal_month);
    events->locked = schedule->adoption.lock_entry != 0;
    events->scope = scope_open(schedule->searcher, &schedule->inquiry, error);
    if (!events->scope || (events->locked && !freeze_dictionaries(schedule, events->scope, error)))
        return false;
    tribunal->classifier =
        classifier_new(events->scope, policy, schedule->shifts, schedule->warnings, error);
    if (!tribunal->classifier || !check_keys(tribunal, error))
        return false;
    events->occurrences = occurrences_load(searcher_catalog(schedule->searcher), error);
    return events->occurrences != NULL;
}

static Schedule *open_schedule(Searcher *searcher, const Policy *instead, bool lock, GError **error)
{
    g_autoptr(Schedule) schedule = g_new(Schedule, 1);
    *schedule = (Schedule){searcher, .warnings = g_ptr_array_new_with_free_func(g_free),
                           .custodians = g_ptr_array_new()};
    Adoption *adoption = &schedule->adoption;
    if (!adoption_load(searcher_catalog(searcher), adoption, error))
        return NULL;
    if (instead) {
        policy_free(adoption->policy);
        adoption->policy = policy_parse(instead->text, instead->origin, error);
    }
    if (lock && !adoption->lock_entry)
        adoption->lock_entry = searcher_position(searcher);
    return adoption->policy && convene(schedule, error) ? g_steal_pointer(&schedule) : NULL;
}

Schedule *schedule_load(Searcher *searcher, GError **error)
{
    return open_schedule(searcher, NULL, false, error);
}

Schedule *schedule_try(Searcher *searcher, const Policy *policy, bool lock, GError **error)
{
    return open_schedule(searcher, policy, lock || policy->lock == LOCK_YES, error);
}

uint64_t schedule_entry(const Schedule *schedule)
{
    return schedule->adoption.entry;
}

Digest schedule_digest(const Schedule *schedule)
{
    return digest_of(slice_of_text(schedule->adoption.policy->text));
}

const Policy *schedule_policy(const Schedule *schedule)
{
    return schedule->adoption.policy;
}

bool schedule_is_locked(const Schedule *schedule)
{
    return schedule->adoption.lock_entry != 0;
}

const Occurrences *schedule_events(const Schedule *schedule)
{
    return schedule->tribunal.events.occurrences;
}

const GPtrArray *schedule_warnings(const Schedule *schedule)
{
    return schedule->warnings;
}

static bool begin(Schedule *schedule, const NumberSet *among, GError **error)
{
    Tribunal *tribunal = &schedule->tribunal;
    if (searcher_shortfall(schedule->searcher))
        return fail(error, FAULT_FAILED, "the policy cannot be judged: %s",
                    searcher_shortfall(schedule->searcher));
    if (!tribunal->chronicle)
        tribunal->chronicle = chronicle_load(searcher_catalog(schedule->searcher), tribunal->policy,
                                             tribunal->calendar, error);
    g_clear_pointer(&schedule->window, roster_window_free);
    return tribunal->chronicle &&
           (schedule->window = roster_window_new(schedule->searcher, among, error)) &&
           classifier_begin(tribunal->classifier, among, error);
}

static bool judge(Schedule *schedule, const Record *record, int64_t now, Term *term,
                  GArray *reasons, GError **error)
{
    const Roster *roster = roster_window_at(schedule->window, record->entry, error);
    if (!roster)
        return false;
    size_t first = roster_rank(roster, record->entry, 0);
    Subject subject = {record,
                       roster,
                       roster->count ? roster->by_id + first : NULL,
                       0,
                       schedule->custodians,
                       shifts_date(schedule->shifts, record->entry)};
    while (first + subject.count < roster->count &&
           subject_item(&subject, subject.count)->record == record->entry)
        subject.count++;
    uint64_t lock_entry = schedule->adoption.lock_entry;
    g_ptr_array_set_size(schedule->custodians, 0);
    custodians_since(searcher_custodians(schedule->searcher), record,
                     lock_entry ? lock_entry : UINT64_MAX, schedule->custodians);
    return verdict_reach(&schedule->tribunal, &subject, now, term, reasons, error) &&
           custodians_check(searcher_custodians(schedule->searcher), error);
}

typedef struct {
    Schedule *schedule;
    const NumberSet *among;
    int64_t now;
    TermFunc *each;
    void *context;
} Listing;

static bool list_record(void *context, const Record *record, GError **error)
{
    const Listing *listing = context;
    if (record->entry >= searcher_position(listing->schedule->searcher) ||
        (listing->among && !numberset_has(listing->among, record->entry)))
        return true;
    Term term;
    if (judge(listing->schedule, record, listing->now, &term, NULL, error) &&
        (!listing->each || listing->each(listing->context, record, &term, error)))
        return interrupt_check(error);
    return *error ? false : fail(error, FAULT_FAILED, "the listing of records was cut short");
}

static bool list_records(Listing *listing, GError **error)
{
    Catalog *catalog = searcher_catalog(listing->schedule->searcher);
    if (!listing->among ||
        numberset_count(listing->among) * LOOK_UP_COST >= catalog_totals(catalog)->records)
        return catalog_each_record(catalog, 0, list_record, listing, error);
    g_auto(Record) record = {0};
    g_autoptr(GError) cause = NULL;
    for (uint64_t entry = 0; numberset_next(listing->among, &entry); entry++)
        if (!catalog_record(catalog, entry, &record, &cause) ||
            (record.entry && !list_record(listing, &record, &cause)))
            return fail_with(error, &cause);
    return true;
}

bool schedule_each(Schedule *schedule, const NumberSet *among, int64_t now, TermFunc *each,
                   void *context, GError **error)
{
    if (!begin(schedule, among, error) ||
        !list_records(&(Listing){schedule, among, now, each, context}, error))
        return false;
    if (among)
        return true;
    classifier_warn_of_unused(schedule->tribunal.classifier);
    /* A pass over all is seldom followed by another, and what comes next can use the memory. */
    g_clear_pointer(&schedule->window, roster_window_free);
    g_clear_pointer(&schedule->tribunal.chronicle, chronicle_free);
    return true;
}

bool schedule_survey(Schedule *schedule, GError **error)
{
    return schedule_each(schedule, NULL, timestamp_now(), NULL, NULL, error);
}

Reasoning *schedule_explain(Schedule *schedule, uint64_t record, int64_t now, GError **error)
{
    g_auto(Record) found = {0};
    if (!catalog_record(searcher_catalog(schedule->searcher), record, &found, error))
        return NULL;
    if (!found.entry || record >= searcher_position(schedule->searcher)) {
        fault_set(error, FAULT_REFUSED, "ledger entry %" PRIu64 " is not a record", record);
        return NULL;
    }
    g_autoptr(NumberSet) alone = numberset_new();
    numberset_add(alone, record);
    g_autoptr(Reasoning) reasoning = g_new0(Reasoning, 1);
    reasoning->classes = g_array_new(false, false, sizeof(ClassReason));
    return begin(schedule, alone, error) &&
                   judge(schedule, &found, now, &reasoning->term, reasoning->classes, error)
               ? g_steal_pointer(&reasoning)
               : NULL;
}

void schedule_free(Schedule *schedule)
{
    Tribunal *tribunal = &schedule->tribunal;
    g_clear_pointer(&schedule->window, roster_window_free);
    g_clear_pointer(&tribunal->classifier, classifier_free);
    g_clear_pointer(&tribunal->chronicle, chronicle_free);
    g_clear_pointer(&tribunal->calendar, calendar_free);
    g_clear_pointer(&tribunal->events.occurrences, occurrences_free);
    g_clear_pointer(&tribunal->events.scope, scope_free);
    g_clear_pointer(&schedule->lexicon, lexicon_free);
    g_clear_pointer(&schedule->shifts, shifts_free);
    adoption_clear(&schedule->adoption);
    g_ptr_array_unref(schedule->warnings);
    g_ptr_array_unref(schedule->custodians);
    g_free(schedule);
}
