#include "app/cli/narrate/safekeeping.h"

#include "app/cli/output.h"
#include "app/cli/output/drill_report.h"
#include "archive/statement.h"

#include <inttypes.h>

static void tell_key_change(Story *story, const KeyChange *change)
{
    const Entry *entry = &story->event->entry;
    if (entry->action == ACTION_RESTORED)
        g_string_append_printf(story->words, "restored the archive from a copy, as epoch %" PRIu64,
                               entry->epoch);
    else
        g_string_append_printf(story->words, "changed the %s%s", change->which,
                               g_str_equal(change->which, KEY_PASSPHRASE) ? "" : " key");
    tell(story, NULL, "key", change->which);
    tell(story, "; it now signs with ", "public_key", change->verifier);
    tell(story, ": ", "reason", change->reason);
}

static void tell_handover(Story *story, const Handover *handover, const char *deed,
                          const char *link)
{
    g_string_append(story->words, deed);
    tell(story, " ", "volume", handover->volume);
    tell(story, link, "label", handover->label);
    tell(story, "; it is at ", "place", handover->place);
    tell(story, ", with ", "person", handover->person);
    tell(story, NULL, "folder", handover->folder);
    tell_hash(story, NULL, "manifest_sha256", handover->manifest_sha256);
    tell(story, ": ", "reason", handover->reason);
}

static void tell_destination(Story *story, const Destination *destination, const char *what)
{
    const char *deed =
        destination->removed ? "gave up" : (story->event->entry.subject ? "changed" : "added");
    g_string_append_printf(story->words, "%s the %s", deed, what);
    json_put(story->facts, "removed", json_boolean(destination->removed));
    tell(story, " ", "copy", destination->id);
    tell(story, " at ", "address", destination->address);
    tell(story, " on ", "endpoint", destination->endpoint);
    tell(story, ", locked for ", "lock", destination->lock);
    tell(story, ": ", "reason", destination->reason);
}

static void tell_count(Story *story, const char *before, const char *key, uint64_t count,
                       const char *one, const char *many)
{
    json_put(story->facts, key, json_of_count(count));
    g_string_append_printf(story->words, "%s%s", before, counted(count, one, many).text);
}

static void tell_drill(Story *story, const Remark *remark)
{
    g_autoptr(Json) claims = statement_claims(DRILL_TITLE, remark->text);
    bool passed = json_is_true(json_object_get(claims, "passed"));
    tell(story, "rehearsed a restore from ", "source", remark->source);
    g_string_append(story->words, passed ? "; it passed" : "; it failed");
    json_put(story->facts, "passed", json_boolean(passed));
    tell(story, NULL, "statement", remark->text);
}

void tell_safekeeping(Story *story, const EventMessage *as)
{
    const Entry *entry = &story->event->entry;
    switch (entry->action) {
    case ACTION_KEY_CHANGED:
    case ACTION_RESTORED:
        tell_key_change(story, &as->key_change);
        break;
    case ACTION_RESTORE_CONFIRMED:
        tell_count(story, "confirmed the restore, with ", "holds", as->remark.count, "hold",
                   "holds");
        tell(story, " in force: ", "reason", as->remark.text);
        break;
    case ACTION_VOLUME_EXPORTED:
        tell_handover(story, &as->handover, "exported", " to the medium ");
        break;
    case ACTION_VOLUME_DETACHED:
        tell_handover(story, &as->handover, "detached", ", which is on the medium ");
        break;
    case ACTION_VOLUME_ATTACHED:
        tell_handover(story, &as->handover, "attached", " from ");
        break;
    case ACTION_MEDIUM_MOVED:
        tell_handover(story, &as->handover, "handed over", " the medium ");
        break;
    case ACTION_MEDIUM_FORGOTTEN:
        tell_handover(story, &as->handover, "gave up", " the medium ");
        break;
    case ACTION_COPY_CHANGED:
    case ACTION_WITNESS_CHANGED:
        tell_destination(story, &as->destination,
                         entry->action == ACTION_COPY_CHANGED ? "copy" : "witness");
        break;
    case ACTION_COPY_REFRESHED:
        json_put(story->facts, "through", json_of_count(as->refreshment.through));
        g_string_append_printf(
            story->words, "cleared the copy that entry %" PRIu64 " added of all destroyed records",
            entry->subject);
        break;
    case ACTION_TIME_STAMPED:
        tell_count(story, "had the checkpoint of ", "entries", as->time_stamp.size, "entry",
                   "entries");
        tell(story, " time-stamped by ", "authority", as->time_stamp.authority);
        break;
    case ACTION_REPAIRED:
        tell_count(story, "mended ", "mended", as->remark.count, "file", "files");
        tell(story, " from ", "source", as->remark.source);
        tell(story, NULL, "files", as->remark.text);
        break;
    default:
        tell_drill(story, &as->remark);
    }
}
