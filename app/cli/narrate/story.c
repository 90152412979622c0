#include "app/cli/narrate/story.h"

#include "archive/destroyed.h"
#include "base/timestamp.h"

void tell(Story *story, const char *before, const char *key, const char *value)
{
    json_put(story->facts, key, json_of_bytes(value));
    if (value && before)
        g_string_append_printf(story->words, "%s%s", before, value);
}

void tell_time(Story *story, const char *before, const char *key, int64_t time)
{
    tell(story, before, key, time == TIMESTAMP_UNKNOWN ? NULL : timestamp_text(time).text);
}

void tell_hash(Story *story, const char *before, const char *key, Slice hash)
{
    tell(story, before, key,
         hash.size == DIGEST_SIZE ? digest_hex((const Digest *)hash.data).text : NULL);
}

void tell_entry(Story *story, const char *before, const char *key, uint64_t number)
{
    g_auto(Event) other = {0};
    bool read = story->archive && archive_entry(story->archive, number, &other, NULL);
    Id id = {read ? other.entry.epoch : story->event->entry.epoch, number, 0};
    tell(story, before, key, id_text(id).text);
    bool erased = false;
    if (read && other.entry.action == ACTION_CAPTURED &&
        archive_erased(story->archive, &other.entry, &erased, NULL) &&
        (erased || archive_detail(story->archive, &other, NULL)))
        g_string_append_printf(story->words, " (%s)",
                               erased ? "since destroyed" : other.as.capture.path);
}
