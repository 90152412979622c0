#include "app/cli/narrate/collector.h"

#include "app/cli/narrate/narrate.h"
#include "archive/collected/provenance.h"

#include <inttypes.h>

void tell_instalment(Story *story)
{
    Instalment is;
    Verifier key;
    Checkpoint checkpoint;
    if (!instalment_decode(story->event, &is, &key, NULL) ||
        !checkpoint_open(&checkpoint, &key, is.checkpoint, NULL)) {
        g_string_append(story->words, "took in a collector's entries, whose proof cannot be read");
        return;
    }
    g_string_append_printf(story->words, "took in the entries %" PRIu64 " to %" PRIu64, is.first,
                           is.end - 1);
    json_put(story->facts, "first", json_of_count(is.first));
    json_put(story->facts, "last", json_of_count(is.end - 1));
    tell(story, " of the collector ", "source", is.source);
    tell(story, " from ", "address", is.address);
    tell_time(story, ", handed over at ", "issued", is.issued);
    g_string_append_printf(story->words, " under its checkpoint of %" PRIu64 " entries",
                           checkpoint.size);
    tell(story, " and the key ", "public_key", is.public_key);
    tell(story, NULL, "checkpoint", is.checkpoint);
}

void tell_original(Story *story)
{
    const Entry *entry = &story->event->entry;
    if (!entry->instalment)
        return;
    g_auto(Event) theirs = {0};
    bool kept = original_of(story->event, &theirs);
    Story part = {story->archive, story->event, story->words, json_object()};
    json_put(story->facts, "collected", part.facts);
    json_put(part.facts, "instalment", json_of_count(entry->instalment));
    json_put(part.facts, "entry", entry->original ? json_of_count(entry->original) : json_null());
    tell_time(&part, "; done at a collector at ", "time",
              kept ? theirs.entry.time : entry_occurred(entry));
    tell(&part, NULL, "actor", kept ? theirs.entry.actor : NULL);
    g_autofree char *actor = kept ? narrate_actor(&theirs.entry) : NULL;
    if (kept)
        g_string_append_printf(story->words, " by %s, as its entry %" PRIu64, actor,
                               entry->original);
    g_string_append_printf(story->words, ", and taken in with #%" PRIu64, entry->instalment);
}
