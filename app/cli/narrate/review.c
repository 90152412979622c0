#include "app/cli/narrate/review.h"

#include "app/cli/output.h"
#include "app/users/alerts.h"
#include "base/url.h"
#include "discovery/search/idset.h"
#include "discovery/search/inquiry_parts.h"

static void tell_search(Story *story, const char *before, Slice encoded)
{
    Inquiry inquiry;
    if (!encoded.size || !message_decode(INQUIRY_MEMBERS, encoded, &inquiry))
        return;
    inquiry.matter = NULL;
    g_autofree char *text = inquiry_text(&inquiry);
    g_string_append_printf(story->words, "%s%s", before, text);
    json_put(story->facts, "search", inquiry_json(&inquiry));
}

static void tell_lines(Story *story, const char *before, const char *key, const char *lines)
{
    g_autoptr(GString) list = g_string_new(lines);
    g_string_replace(list, "\n", "; ", 0);
    tell(story, before, key, lines ? list->str : NULL);
}

static void tell_batch(Story *story, const BatchDefinition *batch)
{
    bool created = !story->event->entry.subject;
    tell(story, "", "change", batch->change);
    tell(story, NULL, "name", batch->name);
    g_string_append_printf(story->words, " the batch '%s'", batch->name);
    if (created) {
        tell(story, NULL, "set", batch->set);
        json_put(story->facts, "items", json_of_count(idset_count(batch->ids)));
        g_string_append_printf(story->words, " of %s",
                               counted(idset_count(batch->ids), "item", "items").text);
        tell_search(story, ", found by the search ", batch->inquiry);
        tell_lines(story, ", to be tagged ", "decisions", batch->decisions);
    }
    tell(story, ", for ", "reviewer", batch->reviewer);
    if (g_str_equal(batch->change, BATCH_FINISHED))
        json_put(story->facts, "undecided", json_of_count(batch->undecided));
    if (batch->undecided)
        g_string_append_printf(story->words, ", with %s undecided",
                               counted(batch->undecided, "item", "items").text);
    tell(story, "; reason: ", "reason", batch->reason);
}

static void tell_post(Story *story, const AlertDefinition *post)
{
    g_string_append(story->words, "changed how alerts are sent");
    tell(story, "; server ", "server", post->server);
    tell(story, "; security ", "security", post->server ? post->security : NULL);
    tell(story, "; sender ", "sender", post->sender);
    tell(story, "; login ", "mail_login", post->login);
    tell(story, "; links to ", "origin", post->origin);
}

/* The name of what an earlier entry defined. */
static void tell_defined(Story *story, const char *before, const char *key, uint64_t number)
{
    g_auto(Event) event = {0};
    const char *name = NULL;
    if (number && story->archive && archive_event(story->archive, number, &event, NULL)) {
        if (event.entry.action == ACTION_USER_DEFINED)
            name = event.as.user.name;
        else if (event.entry.action == ACTION_SEARCH_DEFINED)
            name = event.as.definition.name;
    }
    tell(story, before, key, name);
}

/* A webhook's path is often its secret. */
static void tell_alert(Story *story, const AlertDefinition *alert)
{
    const Entry *entry = &story->event->entry;
    tell(story, "", "change", entry->subject ? "removed" : "added");
    tell(story, " the alert ", "alert",
         alert_id(entry->subject ? entry->subject : entry->number).text);
    tell(story, ", called ", "name", alert->name);
    if (entry->subject)
        return;
    tell_defined(story, ", of ", "user", alert->user);
    tell(story, g_str_equal(alert->kind, ALERT_SEARCH) ? NULL : ", on ", "kind", alert->kind);
    tell_defined(story, ", on the saved search ", "saved", alert->saved);
    tell_search(story, alert->saved ? " " : ", on the search ", alert->inquiry);
    g_autofree char *origin = alert->webhook ? url_origin(alert->webhook) : NULL;
    tell_lines(story, ", by mail to ", "mail", alert->mail);
    tell(story, ", by a webhook at ", "webhook", origin);
}

void tell_reviewing(Story *story, const EventMessage *as)
{
    if (story->event->entry.action == ACTION_BATCH_DEFINED)
        tell_batch(story, &as->batch);
    else if (g_str_equal(as->alert.kind, ALERT_POST))
        tell_post(story, &as->alert);
    else
        tell_alert(story, &as->alert);
}
