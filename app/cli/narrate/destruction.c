#include "app/cli/narrate/destruction.h"

#include "app/cli/output.h"
#include "archive/destroyed.h"

enum { NAMED_MOST = 10 }; /* in words; JSON has all */

/* Epochs only rise, so the ledger is read for each record only if the first is of another. */
static void tell_records(Story *story, const NumberSet *records)
{
    Json *ids = json_array();
    g_auto(Event) capture = {0};
    uint64_t epoch = 0, now = story->event->entry.epoch;
    for (uint64_t record = 0; numberset_next(records, &record); record++) {
        if (epoch != now)
            epoch = story->archive && archive_entry(story->archive, record, &capture, NULL)
                        ? capture.entry.epoch
                        : now;
        IdText id = id_text((Id){epoch, record, 0});
        if (json_array_size(ids) < NAMED_MOST)
            g_string_append_printf(story->words, "%s%s", json_array_size(ids) ? ", " : ": ",
                                   id.text);
        json_array_append_new(ids, json_string(id.text));
    }
    if (json_array_size(ids) > NAMED_MOST)
        g_string_append_printf(story->words, " and %zu more", json_array_size(ids) - NAMED_MOST);
    json_put(story->facts, "ids", ids);
}

void tell_destruction(Story *story, const Destruction *destruction)
{
    g_autoptr(NumberSet) records = destruction_set(story->event, destruction->records, NULL);
    g_autoptr(NumberSet) also = destruction_set(story->event, destruction->also, NULL);
    if (!records || !also) {
        g_string_append(story->words, "destroyed records, whose list is malformed");
        return;
    }
    json_put(story->facts, "records", json_of_count(numberset_count(records)));
    json_put(story->facts, "also_erased", json_of_count(numberset_count(also)));
    g_string_append_printf(story->words, "destroyed %s",
                           counted(numberset_count(records), "record", "records").text);
    tell(story, " under the plan ", "plan", plan_id(story->event->entry.subject).text);
    tell_records(story, records);
    if (numberset_count(also))
        g_string_append_printf(
            story->words, "; erased %s that named them",
            counted(numberset_count(also), "other detail", "other details").text);
}

void tell_disposal_end(Story *story)
{
    tell(story, "removed the last traces of the records destroyed under the plan ", "plan",
         plan_id(story->event->entry.subject).text);
}

static void tell_bare(Story *story, const Entry *entry)
{
    switch (entry->action) {
    case ACTION_CAPTURED:
        tell(story, "captured ", "id", id_text((Id){entry->epoch, entry->number, 0}).text);
        return;
    case ACTION_CRAWL_STARTED:
        tell_entry(story, "started crawl ", "crawl", entry->number);
        return;
    case ACTION_CRAWL_FINISHED:
        tell_entry(story, "ended crawl ", "crawl", entry->subject);
        return;
    case ACTION_EXTRACTED:
        tell_entry(story, "read ", "id", entry->subject);
        return;
    case ACTION_EXCLUDED:
    case ACTION_FAILED:
        g_string_append(story->words, entry->action == ACTION_FAILED ? "could not capture a file"
                                                                     : "excluded a file");
        return;
    default:
        g_string_append_printf(story->words, "recorded '%s'", entry->action_name);
        if (entry->subject)
            tell_entry(story, " of ", "id", entry->subject);
    }
}

char *narrate_erased(Archive *archive, const Event *event, Json *object)
{
    Story story = {archive, event, g_string_new(NULL), object};
    tell_bare(&story, &event->entry);
    json_put(object, "erased", json_true());
    g_string_append(story.words, "; a disposal has erased the details");
    return g_string_free(story.words, false);
}
