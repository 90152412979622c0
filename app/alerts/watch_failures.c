/* Changes are noted at each look and sent when they can be, so that a short failure is told too. */
#include "app/alerts/bulletin.h"
#include "app/alerts/watches.h"
#include "app/cli/commands/health_checks.h"

/* A verification or a copy can fail, and a disk fill, without an entry in the ledger. */
#define LOOK_ANYWAY (5 * G_TIME_SPAN_MINUTE)

enum { UNTOLD_MOST = 1000 };

static char *key_of(const char *check, const char *about)
{
    return g_strconcat(check, " ", about, NULL);
}

/* That an alert cannot be sent is no use as its own news. */
static bool concerns(const Alert *alert, const Json *reason)
{
    g_auto(GStrv) skipped = g_strsplit_set(alert->is.skip ? alert->is.skip : "", ", ", -1);
    const char *check = json_text_of(reason, "check");
    return !g_strv_contains((const char *const *)skipped, check) &&
           !(g_str_equal(check, "alerts") &&
             g_str_equal(json_text_of(reason, "about"), alert_id(alert->made.entry).text));
}

static Json *reasons_by_key(Round *round, const Alert *alert)
{
    Examination examination = examination_usual(round->outbox.archive);
    examination.patient = true;
    if (!round->reasons)
        round->reasons = examination_run(&examination, NULL);
    Json *by_key = json_object();
    for (size_t i = 0; i < json_array_size(round->reasons); i++) {
        Json *reason = json_array_get(round->reasons, i);
        g_autofree char *key = key_of(json_text_of(reason, "check"), json_text_of(reason, "about"));
        if (concerns(alert, reason) && !json_object_get(by_key, key))
            json_object_set(by_key, key, reason);
    }
    return by_key;
}

static void note_change(Subscriber *subscriber, Json *reason, const char *state)
{
    Json *change = json_copy(reason), *untold = subscriber->status.untold;
    json_put(change, "state", json_string(state));
    json_put(change, "time", json_of_time(subscriber->round->now));
    json_array_append_new(untold, change);
    if (json_array_size(untold) > UNTOLD_MOST)
        json_array_remove(untold, 0);
}

static void look(Subscriber *subscriber)
{
    AlertStatus *status = &subscriber->status;
    Json *now = reasons_by_key(subscriber->round, subscriber->alert);
    g_autoptr(Json) before = status->standing;
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at))
        if (!json_object_get(before, json_object_iter_key(at)))
            note_change(subscriber, json_object_iter_value(at), "began");
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at)) {
        Json *reason = json_object_iter_value(at);
        if (json_object_get(now, json_object_iter_key(at)) || !json_text_of(reason, "check"))
            continue;

        /* A check that could not be made shows nothing to have ended. */
        g_autofree char *unmade = key_of(json_text_of(reason, "check"), ABOUT_THE_CHECK);
        if (json_object_get(now, unmade))
            json_object_set(now, json_object_iter_key(at), reason);
        else
            note_change(subscriber, reason, "ended");
    }
    status->standing = now;
    status->looked = subscriber->round->entries;
    status->looked_at = subscriber->round->now;
}

static void tend(Subscriber *subscriber)
{
    AlertStatus *status = &subscriber->status;
    bool looks = subscriber_should_look(subscriber, LOOK_ANYWAY);
    if (looks)
        look(subscriber);
    g_autoptr(GError) cause = NULL;
    if (json_array_size(status->untold) && subscriber_may_send(subscriber)) {
        g_autoptr(Json) bulletin = bulletin_of_failures(subscriber->round->outbox.alerts,
                                                        subscriber->alert, status->untold);
        if (subscriber_send(subscriber, bulletin, json_array_size(status->untold), &cause))
            json_array_clear(status->untold);
        subscriber_end(subscriber, cause);
    } else if (looks && !alert_status_save(subscriber->round->outbox.archive, subscriber->alert,
                                           subscriber->destination, status, &cause)) {
        subscriber_end(subscriber, cause);
    }
}

void watch_failures(Round *round, const Alert *alert)
{
    for (unsigned i = 0; i < alert_destinations(alert); i++) {
        g_autoptr(Subscriber) subscriber = subscriber_new(round, alert, i);
        tend(subscriber);
    }
}
