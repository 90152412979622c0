#include "app/web/clerk/kept_searcher.h"

#include <malloc.h>

enum { LENIENCE_AN_ITEM = 100 /* microseconds */ };

/* A rebuild leaves no entry in the ledger, so only age shows that there may have been one. */
static const int64_t AGE_MOST = 5 * G_TIME_SPAN_MINUTE;

void kept_searcher_drop(KeptSearcher *kept)
{
    g_clear_pointer(&kept->searcher, searcher_free);
    store_forget(kept->archive->store);
}

void kept_searcher_tidy(KeptSearcher *kept)
{
    Ledger *ledger = kept->archive->ledger;
    if (kept->searcher &&
        (!ledger_refresh(ledger, NULL) || ledger_head(ledger)->destroyed != kept->destroyed ||
         g_get_monotonic_time() - kept->opened > AGE_MOST)) {
        kept_searcher_drop(kept);
        malloc_trim(0);
    }
}

/* Opening costs little, unless the roster, and so perhaps who may read what, must be found again.
 */
static int64_t lenience_of(const Searcher *searcher)
{
    int64_t items = index_unconfined(searcher_index(searcher))->bound;
    return MIN(items * LENIENCE_AN_ITEM,
               searcher_has_roster(searcher) ? G_TIME_SPAN_MINUTE : G_TIME_SPAN_SECOND);
}

/* False if it must be opened again. */
static bool follow(KeptSearcher *kept, bool lenient)
{
    bool may_lag = lenient && g_get_monotonic_time() - kept->opened < lenience_of(kept->searcher);
    bool acted = false;
    g_auto(Event) event = {0};
    for (; kept->seen < ledger_size(kept->archive->ledger); kept->seen++) {
        if (!archive_entry(kept->archive, kept->seen, &event, NULL))
            return false;
        Action action = event.entry.action;
        kept->behind |= action == ACTION_UNKNOWN || action_bears_on_records(action);

        /* A crawl that stores nothing may yet close documents to employees, by failing on them. */
        acted |=
            (action_is_act(action) && action != ACTION_ACCESSED) || action == ACTION_CRAWL_FINISHED;
        if (action == ACTION_CONFIGURED || action == ACTION_DISPOSAL_FINISHED ||
            (kept->behind && !may_lag))
            return false;
    }
    return (may_lag || !(kept->behind || searcher_shortfall(kept->searcher))) &&
           (!acted || searcher_catch_up(kept->searcher, NULL));
}

Searcher *kept_searcher_get(KeptSearcher *kept, bool lenient, GError **error)
{
    kept_searcher_tidy(kept);
    if (kept->searcher && follow(kept, lenient))
        return kept->searcher;
    kept_searcher_drop(kept);
    Ledger *ledger = kept->archive->ledger;
    if (!ledger_refresh(ledger, error))
        return NULL;
    kept->seen = ledger_size(ledger);
    kept->destroyed = ledger_head(ledger)->destroyed;
    kept->behind = false;
    kept->searcher = searcher_open(kept->archive, error);
    kept->opened = g_get_monotonic_time();
    return kept->searcher;
}
