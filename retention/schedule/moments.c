#include "retention/schedule/moments.h"

#include "archive/catalog/acts.h"
#include "archive/catalog/history.h"
#include "retention/schedule/lags.h"

/* What has become of a record that is not simply current. */
typedef struct {
    uint64_t record;
    uint64_t successor; /* the entry that superseded it, or 0 */
    int64_t superseded, vanished;
    int64_t document_left; /* when the last version at its path vanished */
} Fate;

struct Chronicle {
    Catalog *catalog;
    const Policy *policy;
    Calendar *calendar;
    GArray *fates; /* in the order of their records */
    GArray *lags;
    NumberSet *offloaded;
    Record successor;
};

static const Fate CURRENT = {0, 0, TIMESTAMP_UNKNOWN, TIMESTAMP_UNKNOWN, TIMESTAMP_UNKNOWN};

static int compare_fates(const void *first, const void *second)
{
    const Fate *a = first, *b = second;
    return (a->record > b->record) - (a->record < b->record);
}

static Fate *find_fate(GArray *fates, uint64_t record)
{
    unsigned place = 0;
    return g_array_binary_search(fates, &(Fate){.record = record}, compare_fates, &place)
               ? &g_array_index(fates, Fate, place)
               : NULL;
}

static const Fate *fate_of(GArray *fates, uint64_t record)
{
    const Fate *fate = find_fate(fates, record);
    return fate ? fate : &CURRENT;
}

static void add_changed(void *records, const StandingChange *change)
{
    numberset_add(records, change->record);
}

static void take_change(void *context, const StandingChange *change)
{
    const Chronicle *chronicle = context;
    Fate *fate = find_fate(chronicle->fates, change->record);
    if (!fate)
        return;
    int64_t time = lags_correct(chronicle->lags, change->entry, change->time);
    if (change->standing == STANDING_CURRENT)
        *fate = CURRENT;
    else if (change->standing == STANDING_VANISHED)
        fate->vanished = time;
    else if (!fate->successor) {
        fate->successor = change->successor;
        fate->superseded = time;
    }
    fate->record = change->record;
}

/* The changes are read twice, which spares keeping and sorting them. */
static bool load_fates(Chronicle *chronicle, GError **error)
{
    g_autoptr(NumberSet) changed = numberset_new();
    if (!catalog_each_standing(chronicle->catalog, add_changed, changed, error))
        return false;
    for (Fate fate = CURRENT; numberset_next(changed, &fate.record); fate.record++)
        g_array_append_val(chronicle->fates, fate);
    return catalog_each_standing(chronicle->catalog, take_change, chronicle, error);
}

static bool add_subject(void *records, const Event *event, G_GNUC_UNUSED GError **error)
{
    numberset_add(records, event->entry.subject);
    return true;
}

Chronicle *chronicle_load(Catalog *catalog, const Policy *policy, Calendar *calendar,
                          GError **error)
{
    g_autoptr(NumberSet) offloaded = numberset_new();
    GArray *lags = catalog_each_act(catalog, ACTION_OFFLOADED, add_subject, offloaded, error)
                       ? lags_find(catalog, error)
                       : NULL;
    if (!lags)
        return NULL;
    GArray *fates = g_array_new(false, false, sizeof(Fate));
    g_autoptr(Chronicle) chronicle = g_new(Chronicle, 1);
    *chronicle =
        (Chronicle){catalog, policy, calendar, fates, lags, g_steal_pointer(&offloaded), {0}};
    if (!load_fates(chronicle, error))
        return NULL;
    /* A rename is no record and has no fate, so a document that was renamed has not left. */
    for (unsigned i = fates->len; i--;) {
        Fate *fate = &g_array_index(fates, Fate, i);
        fate->document_left =
            fate->successor ? fate_of(fates, fate->successor)->document_left : fate->vanished;
    }
    /* A version that was captured late has a higher number than the one that follows it. */
    for (unsigned i = 0; i < fates->len; i++) {
        Fate *fate = &g_array_index(fates, Fate, i);
        if (fate->successor && fate->successor < fate->record)
            fate->document_left = fate_of(fates, fate->successor)->document_left;
    }
    return g_steal_pointer(&chronicle);
}

static bool is_backfilled(const SourceTerms *source, const Record *record)
{
    return source && source->backfill && time_is_plausible(record->modified) &&
           record->modified <= record->captured;
}

static Moment capture_of(const SourceTerms *source, const Record *record)
{
    if (is_backfilled(source, record))
        return (Moment){record->modified, "modified at its source, which is a backfill"};
    return (Moment){record->captured,
                    source && source->backfill
                        ? "captured; its source is a backfill, but its date there is not believed"
                        : "captured"};
}

static Moment own_date_of(const Subject *subject, Moment capture)
{
    int64_t latest = TIMESTAMP_UNKNOWN;
    bool undated = false;
    for (size_t i = 0; i < subject->count; i++) {
        const RosterItem *item = subject_item(subject, i);
        bool unread =
            item->container && itemset_has(subject->roster->exceptions, subject->slots[i]);
        undated |= unread || (!time_is_plausible(item->date) && subject_is_document(subject, i));
        latest = MAX(latest, item->date);
    }
    if (time_is_plausible(latest) && (!undated || latest >= capture.time))
        return (Moment){latest,
                        subject->count > 1 ? "the latest date of its items" : "its own date"};
    if (time_is_plausible(latest))
        return (Moment){capture.time, "not all of it has a date, so its capture stands in"};
    return (Moment){capture.time,
                    latest == TIMESTAMP_UNKNOWN
                        ? "it has no date of its own, so its capture stands in"
                        : "its own date is too old to believe, so its capture stands in"};
}

static bool find_supersession(Chronicle *chronicle, const SourceTerms *source, const Record *record,
                              const Fate *fate, Moment *moment, GError **error)
{
    if (!fate->successor) {
        *moment = (Moment){TIMESTAMP_UNKNOWN, "no later version has superseded it"};
        return true;
    }
    *moment = (Moment){MAX(fate->superseded, record->captured), "superseded or renamed"};
    if (!is_backfilled(source, record))
        return true;
    const Record *next = &chronicle->successor;
    if (!catalog_record(chronicle->catalog, fate->successor, &chronicle->successor, error))
        return false;
    if (next->entry && is_backfilled(policy_source(chronicle->policy, next->source), next) &&
        next->modified > record->modified)
        *moment =
            (Moment){next->modified, "its next version's date at a source that is a backfill"};
    return true;
}

static Moment earlier(Moment a, Moment b)
{
    return b.time != TIMESTAMP_UNKNOWN && (a.time == TIMESTAMP_UNKNOWN || b.time < a.time) ? b : a;
}

/* A clock that was put back cannot have it leave before it came. */
static Moment leaving(int64_t time, const Record *record, const char *otherwise)
{
    return time == TIMESTAMP_UNKNOWN
               ? (Moment){time, otherwise}
               : (Moment){MAX(time, record->captured), "found to be gone from its source"};
}

static Moment closing_of(Chronicle *chronicle, const SourceTerms *source, Moment capture)
{
    if (!source || !source->closed)
        return (Moment){TIMESTAMP_UNKNOWN, NULL};
    int64_t time = calendar_start(chronicle->calendar, source->closed_on);
    return time < capture.time ? (Moment){capture.time, "captured from a source already closed"}
                               : (Moment){time, "its source was closed"};
}

/* A source with a history keeps old versions too; git even those of a file that has gone. */
static bool may_be_at_source(const Chronicle *chronicle, const Record *record, const Fate *fate)
{
    if (!fate->successor && fate->vanished == TIMESTAMP_UNKNOWN)
        return true;
    return record_property(record, PROPERTY_LABEL) &&
           !numberset_has(chronicle->offloaded, record->entry) &&
           (fate->document_left == TIMESTAMP_UNKNOWN || g_str_has_prefix(record->space, "git"));
}

bool chronicle_moments(Chronicle *chronicle, const Subject *subject, int64_t now, Moments *moments,
                       GError **error)
{
    Record corrected = *subject->record;
    corrected.captured = lags_correct(chronicle->lags, corrected.entry, corrected.captured);
    const Record *record = &corrected;
    const SourceTerms *source = policy_source(chronicle->policy, record->source);
    const Fate *fate = fate_of(chronicle->fates, record->entry);
    Moment *of = moments->of;
    if (!find_supersession(chronicle, source, record, fate, &of[TRIGGER_SUPERSEDED], error))
        return false;
    of[TRIGGER_CAPTURE] = capture_of(source, record);
    if (record->captured != subject->record->captured && !is_backfilled(source, record))
        of[TRIGGER_CAPTURE].note = "the clock, which was behind at its capture, had caught up";
    of[TRIGGER_OWN_DATE] = own_date_of(subject, of[TRIGGER_CAPTURE]);
    int64_t former = MAX(subject->former.latest,
                         subject->former.undated ? of[TRIGGER_CAPTURE].time : TIMESTAMP_UNKNOWN);
    if (former > of[TRIGGER_OWN_DATE].time)
        of[TRIGGER_OWN_DATE] = (Moment){former, "its date by an earlier reading, under the lock"};
    Moment closed = closing_of(chronicle, source, of[TRIGGER_CAPTURE]);
    of[TRIGGER_LEFT] = earlier(
        leaving(fate->document_left, record,
                fate->successor ? "its document is still at its source, or was renamed there"
                                : "it is still at its source"),
        closed);
    Moment gone =
        leaving(fate->vanished, record, "it is the newest version, and still at its source");
    of[TRIGGER_SUPERSEDED_OR_LEFT] = earlier(earlier(gone, of[TRIGGER_SUPERSEDED]), closed);
    moments->at_source = may_be_at_source(chronicle, record, fate) &&
                         (closed.time == TIMESTAMP_UNKNOWN || closed.time > now);
    return true;
}

void chronicle_free(Chronicle *chronicle)
{
    g_array_unref(chronicle->fates);
    g_array_unref(chronicle->lags);
    numberset_free(chronicle->offloaded);
    record_clear(&chronicle->successor);
    g_free(chronicle);
}
