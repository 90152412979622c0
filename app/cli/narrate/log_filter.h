/* Chooses the entries that `log` tells. */
#pragma once
#include "app/cli/invocation.h"
#include "app/cli/narrate/journal.h"

/* Start with `g_auto(LogFilter) filter = {0}`. */
typedef struct {
    char *action, *actor, *since, *until, *before, *last;
    gboolean searches, matter_only;

    /* Set by log_filter_read. */
    Action wanted;
    int64_t from, to;
    uint64_t end, most;
} LogFilter;

#define OPTIONS_LOG_FILTER(filter)                                                                 \
    OPTION_TEXT("last", &(filter)->last, "N", "Only the last N entries"),                          \
        OPTION_TEXT("before", &(filter)->before, "ENTRY", "Only those before this entry"),         \
        OPTION_TEXT("action", &(filter)->action, "ACTION", "Only those of it, as hold-placed"),    \
        OPTION_TEXT("actor", &(filter)->actor, "NAME", "Only those of this user or account"),      \
        OPTION_TEXT("since", &(filter)->since, "TIME", "Only those from this time on"),            \
        OPTION_TEXT("until", &(filter)->until, "TIME", "Only those to this time or day's end"),    \
        OPTION_FLAG("searches", &(filter)->searches, "Only the web application's searches"),       \
        OPTION_FLAG("matter-only", &(filter)->matter_only, "With --matter: only its entries")

bool log_filter_read(LogFilter *filter, GError **error);

/* Tells those of `entries`, or with NULL of the whole ledger, that pass; the oldest first. */
bool log_filter_tell(const LogFilter *filter, Journal *journal, const NumberSet *entries,
                     GError **error);

void log_filter_clear(LogFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LogFilter, log_filter_clear)
