#include "app/cli/narrate/matter.h"

#include "app/cli/output.h"
#include "discovery/search/definitions.h"
#include "discovery/search/idset.h"
#include "discovery/search/inquiry_parts.h"

static bool read_before(const Event *event, Definition *before)
{
    return message_decode(action_members(event->entry.action), event->as.definition.before, before);
}

const char *definition_verb(const Event *event)
{
    Definition before;
    bool matter = event->entry.action == ACTION_MATTER_DEFINED;
    if (!read_before(event, &before))
        return matter ? "created" : "added";
    if (event->as.definition.ended)
        return matter ? "closed" : "removed";
    return before.ended ? "reopened" : "changed";
}

static Json *json_of_definition(const Definition *definition)
{
    Json *object = json_object();
    json_put(object, "name", json_of_bytes(definition->name));
    if (definition->description)
        json_put(object, "description", json_of_bytes(definition->description));
    Inquiry inquiry;
    if (message_decode(INQUIRY_MEMBERS, definition->inquiry, &inquiry))
        json_object_update_new(object, inquiry_json(&inquiry));
    return object;
}

static void tell_value(GString *words, const char *before, const Json *value)
{
    if (json_is_string(value))
        g_string_append_printf(words, "%s'%s'", before, json_string_value(value));
}

static void tell_part(GString *words, const char *key, const Json *old, const Json *now)
{
    g_autofree char *part = g_strdelimit(g_strdup(key), "_", '-');
    g_string_append_printf(words, "; %s%s", now ? "" : "no longer ", part);
    tell_value(words, now ? " from " : " ", old);
    tell_value(words, old ? " to " : " ", now);
}

static void tell_differences(GString *words, Json *old, Json *now)
{
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at)) {
        const char *key = json_object_iter_key(at);
        const Json *was = json_object_get(old, key), *is = json_object_iter_value(at);
        if (was ? !json_equal(was, is) : !g_str_equal(key, "name"))
            tell_part(words, key, was, is);
    }
    for (void *at = json_object_iter(old); at; at = json_object_iter_next(old, at))
        if (!json_object_get(now, json_object_iter_key(at)))
            tell_part(words, json_object_iter_key(at), json_object_iter_value(at), NULL);
}

void tell_definition(Story *story, const Definition *definition)
{
    const char *verb = definition_verb(story->event);
    tell(story, "", "change", verb);
    g_string_append_printf(story->words, " the %s '%s'", named_kind(story->event->entry.action),
                           definition->name);
    Definition before;
    Json *old = read_before(story->event, &before) ? json_of_definition(&before) : json_null();
    Json *now = json_of_definition(definition);
    tell_differences(story->words, old, now);
    json_put(story->facts, "before", old);
    json_put(story->facts, "after", now);
    tell(story, "; reason: ", "reason", definition->reason);
}

static void tell_items(Story *story, Slice ids)
{
    const Entry *entry = &story->event->entry;
    uint64_t count = idset_count(ids);
    ItemId only = {0};
    json_put(story->facts, "items", json_of_count(count));
    if (count == 1 && idset_take(&ids, &only) && only.number)
        g_string_append_printf(story->words, "item %" G_GUINT64_FORMAT, only.number);
    else if (count != 1 || !entry->subject)
        g_string_append(story->words, counted(count, "item", "items").text);
    json_put(story->facts, "item", count == 1 ? json_of_count(only.number) : json_null());
    if (entry->subject)
        tell_entry(story, count == 1 && !only.number ? "" : " of ", "id", entry->subject);
}

void tell_tagging(Story *story, const Tagging *tagging)
{
    bool removes = story->event->entry.action == ACTION_UNTAGGED;
    g_string_append_printf(story->words, "%s the %stag '%s' %s ", removes ? "removed" : "set",
                           tagging->matter ? "" : "archive-wide ", tagging->tag,
                           removes ? "from" : "on");
    tell(story, NULL, "tag", tagging->tag);
    tell_items(story, tagging->ids);
    Inquiry inquiry;
    if (tagging->inquiry.size && message_decode(INQUIRY_MEMBERS, tagging->inquiry, &inquiry)) {
        inquiry.matter = NULL;
        g_autofree char *text = inquiry_text(&inquiry);
        g_string_append_printf(story->words, ", found by the search %s", text);
        json_put(story->facts, "search", inquiry_json(&inquiry));
        json_put(story->facts, "position", json_of_count(tagging->position));
    }
    tell(story, "; note: ", "note", tagging->note);
}

void tell_ownership(Story *story, const Ownership *ownership)
{
    tell(story, "made ", "owner", ownership->owner);
    tell(story, ownership->owner ? NULL : "removed ", "before", ownership->before);
    g_string_append(story->words, ownership->owner ? " the owner" : " as the owner");
    tell(story, " of the source ", "source", ownership->source);
    tell(story, " of the folder ", "folder", ownership->folder);
    tell(story, ownership->owner ? ", in place of " : NULL, "before", ownership->before);
    tell(story, "; reason: ", "reason", ownership->reason);
}
