#include "app/cli/output/hit_json.h"

Json *hit_json(const Hit *hit)
{
    const Item *item = hit->item;
    const Record *record = hit->record;
    Json *object = json_object();
    json_put(object, "id", json_string(id_text(hit->id).text));
    json_put(object, "parent", json_of_bytes(hit->parent.entry ? id_text(hit->parent).text : NULL));
    json_put(object, "path", json_of_bytes(record->path));
    json_put(object, "name", json_of_bytes(item->name));
    json_put(object, "version", json_of_count(record->version));
    json_put(object, "label", json_of_bytes(record_property(record, PROPERTY_LABEL)));
    json_put(object, "custodian", json_of_bytes(hit->custodian));
    json_put(object, "source", json_of_bytes(record->source));
    json_put(object, "sha256", json_of_digest(&item->sha256));
    json_put(object, "size", json_of_count(item->size));
    json_put(object, "type", json_of_bytes(item->type));
    json_put(object, "date", json_of_time(item->measures[MEASURE_DATE]));
    json_put(object, "modified", json_of_time(record->modified));
    json_put(object, "captured", json_of_time(record->captured));
    json_put(object, "reason", json_of_bytes(item->reason));
    json_put(object, "message", json_of_bytes(item->message));
    json_put(object, "copy_attached", json_boolean(item->copied));
    return object;
}
