#include "app/cli/narrate/log_filter.h"

#include "app/cli/narrate/discretion.h"
#include "app/cli/narrate/user.h"
#include "base/encoding.h"
#include "base/name.h"
#include "base/timestamp.h"

static bool read_number(const char *option, const char *text, uint64_t *number, GError **error)
{
    *number = UINT64_MAX;
    return !text || decimal_parse(text, number) ||
           fail(error, FAULT_REFUSED, "--%s cannot be '%s'; give a whole number", option, text);
}

bool log_filter_read(LogFilter *filter, GError **error)
{
    filter->wanted = filter->action ? action_parse(filter->action) : ACTION_UNKNOWN;
    filter->from = INT64_MIN;
    filter->to = INT64_MAX;
    if (filter->action && filter->wanted == ACTION_UNKNOWN)
        return fail(error, FAULT_REFUSED,
                    "'%s' is no action; 'muniment log --json' shows each entry's", filter->action);
    return read_number("last", filter->last, &filter->most, error) &&
           read_number("before", filter->before, &filter->end, error) &&
           (!filter->since ||
            timestamp_parse(filter->since, &filter->from, &(int64_t){0}, error)) &&
           (!filter->until || timestamp_parse(filter->until, &(int64_t){0}, &filter->to, error));
}

static bool is_called(const char *actor, const char *name)
{
    const char *colon = actor ? strrchr(actor, ':') : NULL;
    g_autofree char *bare = colon ? g_strndup(actor, (size_t)(colon - actor)) : NULL;
    g_autofree char *own = bare ? name_folded(bare) : NULL, *wanted = name_folded(name);
    return g_strcmp0(own, wanted) == 0;
}

/* An entry whose detail cannot be read passes if it may be wanted, so that the journal tells of it.
 */
static bool passes(const LogFilter *filter, Journal *journal, uint64_t number, bool *passed,
                   GError **error)
{
    Event *event = &journal->event;
    const Entry *entry = &event->entry;
    bool of_matter = filter->matter_only && journal->matter;
    if (!archive_entry(journal->archive, number, event, error))
        return false;
    *passed = (!filter->action || entry->action == filter->wanted) &&
              (!filter->searches || entry->action == ACTION_ACCESSED) &&
              (!of_matter || action_is_act(entry->action)) && entry->time >= filter->from &&
              entry->time <= filter->to &&
              (!filter->actor || is_called(entry->actor, filter->actor) ||
               is_called(entry->login, filter->actor));
    if (!*passed || !(filter->searches || of_matter))
        return true;
    g_autoptr(GError) loss = NULL;
    if (archive_detail(journal->archive, event, &loss))
        *passed = (!filter->searches || access_is_search(&event->as.access)) &&
                  (!of_matter || event_matter(event, &(const char *){NULL}) == journal->matter);
    else
        *passed = !fault_is(loss, FAULT_DESTROYED);
    return true;
}

/* Where the last `most` of them begin. */
static bool find_start(const LogFilter *filter, Journal *journal, const NumberSet *entries,
                       uint64_t *start, GError **error)
{
    for (uint64_t found = 0; *start && found < filter->most;) {
        bool passed = false;
        --*start;
        if ((!entries || numberset_has(entries, *start)) &&
            !passes(filter, journal, *start, &passed, error))
            return false;
        found += passed;
    }
    return true;
}

bool log_filter_tell(const LogFilter *filter, Journal *journal, const NumberSet *entries,
                     GError **error)
{
    uint64_t end = MIN(filter->end, ledger_size(journal->archive->ledger));
    uint64_t number = filter->last ? end : 0;
    if (!find_start(filter, journal, entries, &number, error))
        return false;
    for (bool passed = false; (!entries || numberset_next(entries, &number)) && number < end;
         number++)
        if (!passes(filter, journal, number, &passed, error) ||
            (passed && !journal_print(journal, number, error)))
            return false;
    return true;
}

void log_filter_clear(LogFilter *filter)
{
    char *texts[] = {filter->action, filter->actor,  filter->since,
                     filter->until,  filter->before, filter->last};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
