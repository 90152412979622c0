#include "app/cli/labels.h"

#include "app/cli/narrate/narrate.h"
#include "app/cli/output.h"
#include "app/cli/visitor.h"

void json_put_stamp(Json *object, const char *key, const Stamp *stamp)
{
    g_autofree char *who = narrate_actor(&(Entry){.actor = stamp->actor, .login = stamp->login});
    g_autofree char *by = g_strconcat(key, "_by", NULL), *at = g_strconcat(key, "_at", NULL);
    json_put(object, by, json_of_bytes(who));
    json_put(object, at, json_of_time(stamp->time));
}

Json *label_json(const Tag *tag, const Label *label, uint64_t epoch)
{
    const Deed *deed = label_deed(tag, label);
    Json *object = json_object();
    json_put(object, "id", json_string(id_text((Id){epoch, label->record, label->number}).text));
    json_put(object, "tag", json_of_bytes(tag->name));
    json_put(object, "note", json_of_bytes(deed->note));
    json_put_stamp(object, "set", &deed->stamp);
    json_put(object, "entry", json_of_count(deed->stamp.entry));
    return object;
}

bool labels_load(Labels *labels, Catalog *catalog, uint64_t matter, const NumberSet *records,
                 GError **error)
{
    labels->archive_wide = visitor_tags(catalog, 0, records, error);
    if (labels->archive_wide && matter)
        labels->of_matter = visitor_tags(catalog, matter, records, error);
    return matter ? labels->of_matter : labels->archive_wide;
}

static void add_labels(const Tags *tags, Id id, bool whole_record, Json *all)
{
    for (unsigned i = 0; tags && i < tags->all->len; i++) {
        const GArray *labels = tag_labels(tags->all->pdata[i]);
        for (unsigned j = 0; j < labels->len; j++) {
            const Label *label = &g_array_index(labels, Label, j);
            if (label->record != id.entry || (!whole_record && label->number != id.item))
                continue;
            Json *object = label_json(tags->all->pdata[i], label, id.epoch);
            json_put(object, "archive_wide", json_boolean(!tags->matter));
            json_array_append_new(all, object);
        }
    }
}

Json *labels_json(const Labels *labels, Id id, bool whole_record)
{
    Json *all = json_array();
    add_labels(labels->of_matter, id, whole_record, all);
    add_labels(labels->archive_wide, id, whole_record, all);
    return all;
}

void labels_clear(Labels *labels)
{
    g_clear_pointer(&labels->of_matter, tags_free);
    g_clear_pointer(&labels->archive_wide, tags_free);
}

void print_labels(const char *lead, const Json *labels, Id id)
{
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const Json *label = json_array_get(labels, i);
        const char *on = json_text_of(label, "id"), *note = json_text_of(label, "note");
        bool inside = !g_str_equal(on, id_text(id).text);
        print_line("%s%s (%s%s%s%sby %s, %s)%s%s", lead, json_text_of(label, "tag"),
                   json_is_true(json_object_get(label, "archive_wide")) ? "archive-wide; " : "",
                   inside ? "on " : "", inside ? on : "", inside ? "; " : "",
                   json_text_of(label, "set_by"), json_text_of(label, "set_at"), note ? ": " : "",
                   note ? note : "");
    }
}
