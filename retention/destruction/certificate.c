#include "retention/destruction/certificate.h"

#include "archive/catalog/history.h"
#include "archive/catalog/records.h"
#include "base/fault.h"
#include "base/text_tree.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "retention/destruction/certificate_act.h"

#include <inttypes.h>

static const char METHOD[] =
    "Each pack that held a record's bytes, text or description was written anew without them, and "
    "the old pack removed. The records' words and names were taken out of the search index and the "
    "catalog, free pages and logs included. The ledger keeps each record's id, when and by which "
    "account things were done to it, and for some a keyed hash that stops a crawl from capturing "
    "it again.";

static const char *const NOT_COVERED[] = {
    ("Backups, snapshots, exports and any other copies outside the archive's folder. Replicas and "
     "media that Muniment made are listed for as long as they may hold the records."),
    "Documents that are still at the place from which they were captured.",
    ("Remnants on the disk below the file system, such as freed blocks, journals and spare flash "
     "cells. Removed files were not overwritten."),
    "The same bytes where they belong to another record that is still kept.",
    "Words that people typed into the ledger, such as queries, reasons and the names of sources.",
};

typedef struct {
    char *name; /* NULL for those that are named by a record's path */
    NumberSet *records;
    int64_t seen; /* when a crawl last found one of them */
    bool settled;
} Origin;

typedef struct {
    Catalog *catalog;
    const NumberSet *at_source;
    uint64_t records, bytes;
    int64_t first, last; /* of the captures */
    GTree *origins;      /* of Origin, by name; "" for the nameless */
} Survey;

static void origin_free(void *pointer)
{
    Origin *origin = pointer;
    numberset_free(origin->records);
    g_free(origin->name);
    g_free(origin);
}

static bool source_names_record(const Record *record)
{
    g_autofree char *source = g_path_get_basename(record->source);
    g_autofree char *name = g_path_get_basename(record->path);
    return g_str_equal(source, name);
}

static void note_origin(Survey *survey, const Record *record)
{
    const char *name = record->source && !source_names_record(record) ? record->source : NULL;
    Origin *origin = g_tree_lookup(survey->origins, name ? name : "");
    if (!origin) {
        origin = g_new(Origin, 1);
        *origin = (Origin){g_strdup(name), numberset_new(), TIMESTAMP_UNKNOWN, false};
        g_tree_insert(survey->origins, name ? origin->name : "", origin);
    }
    numberset_add(origin->records, record->entry);
    origin->seen = MAX(origin->seen, record->captured);
}

static bool survey_class(Survey *survey, const CertifiedClass *class, Json *classes, GError **error)
{
    g_auto(Record) record = {0};
    uint64_t bytes = 0;
    for (uint64_t entry = 0; numberset_next(class->records, &entry); entry++) {
        Address content;
        if (!catalog_record(survey->catalog, entry, &record, error))
            return false;
        if (!record.entry)
            return fail(error, FAULT_DAMAGED,
                        "the catalog lacks the record of entry %" PRIu64
                        ", so its destruction cannot be certified",
                        entry);
        if (!address_parse(&content, record.content, error))
            return false;
        bytes += content.size;
        survey->first = MIN(survey->first, record.captured);
        survey->last = MAX(survey->last, record.captured);
        if (survey->at_source && numberset_has(survey->at_source, entry))
            note_origin(survey, &record);
    }
    uint64_t count = numberset_count(class->records);
    survey->records += count;
    survey->bytes += bytes;
    if (count)
        json_array_append_new(classes,
                              json_pack("{sososososo}", "name", json_of_bytes(class->name),
                                        "authority", json_of_bytes(class->authority), "records",
                                        json_of_count(count), "bytes", json_of_count(bytes), "ids",
                                        certificate_json_of_set(class->records)));
    return true;
}

/* Takes the crawl's end as the last sighting of each origin that it is the first to have seen. */
static bool consult_crawl(Survey *survey, uint64_t end, unsigned *open, GError **error)
{
    g_auto(Event) event = {0};
    g_autoptr(GError) cause = NULL;
    if (!archive_event(catalog_archive(survey->catalog), end, &event, &cause))
        return fault_is(cause, FAULT_DESTROYED) || fail_with(error, &cause);
    g_autoptr(NumberSet) seen = crawl_end_set(&event, CRAWL_STORED, error);
    g_autoptr(NumberSet) unchanged = seen ? crawl_end_set(&event, CRAWL_UNCHANGED, error) : NULL;
    if (!unchanged)
        return false;
    numberset_unite(seen, unchanged);
    for (GTreeNode *node = g_tree_node_first(survey->origins); node;
         node = g_tree_node_next(node)) {
        Origin *origin = g_tree_node_value(node);
        if (origin->settled || !numberset_meets(origin->records, seen))
            continue;
        origin->seen = MAX(origin->seen, entry_occurred(&event.entry));
        origin->settled = true;
        (*open)--;
    }
    return true;
}

static bool date_origins(Survey *survey, GError **error)
{
    unsigned open = (unsigned)g_tree_nnodes(survey->origins);
    g_autoptr(GArray) crawls = catalog_links(survey->catalog, 0, error);
    for (unsigned i = crawls ? crawls->len : 0; open && i--;) {
        g_autoptr(GArray) links =
            catalog_links(survey->catalog, g_array_index(crawls, Link, i).entry, error);
        uint64_t end = links ? links_last(links, ACTION_CRAWL_FINISHED) : 0;
        if (!links || (end && !consult_crawl(survey, end, &open, error)))
            return false;
    }
    return crawls;
}

static Json *json_of_group(const NumberSet *records)
{
    return json_pack("{soso}", "records", json_of_count(records ? numberset_count(records) : 0),
                     "ids", certificate_json_of_set(records));
}

static Json *json_of_origins(const Survey *survey)
{
    Json *list = json_array();
    for (GTreeNode *node = g_tree_node_first(survey->origins); node;
         node = g_tree_node_next(node)) {
        const Origin *origin = g_tree_node_value(node);
        Json *object = json_pack("{soso}", "source", json_of_bytes(origin->name), "last_crawl",
                                 json_of_time(origin->seen));
        json_object_update_new(object, json_of_group(origin->records));
        json_array_append_new(list, object);
    }
    return list;
}

static Json *json_of_approvals(const GArray *approvals)
{
    Json *list = json_array();
    for (unsigned i = 0; i < approvals->len; i++) {
        const CertifiedApproval *approval = &g_array_index(approvals, CertifiedApproval, i);
        json_array_append_new(
            list, json_pack("{sososososo}", "entry", json_of_count(approval->entry), "actor",
                            json_of_bytes(approval->actor), "login", json_of_bytes(approval->login),
                            "time", json_of_time(approval->time), "meaning",
                            json_of_bytes(approval->meaning)));
    }
    return list;
}

static Json *facts_of(Survey *survey, const Attestation *attestation, GError **error)
{
    g_autoptr(Json) classes = json_array();
    for (unsigned i = 0; i < attestation->classes->len; i++)
        if (!survey_class(survey, &g_array_index(attestation->classes, CertifiedClass, i), classes,
                          error))
            return NULL;
    if (!date_origins(survey, error))
        return NULL;
    Json *facts = json_object();
    json_put(facts, "ground", json_string(attestation->ground));
    json_put(facts, "reason", json_of_bytes(attestation->reason));
    json_put(facts, "list_sha256", json_of_digest(&attestation->list));
    json_put(facts, "policy",
             json_pack("{soso}", "entry",
                       attestation->policy ? json_of_count(attestation->policy) : json_null(),
                       "sha256", json_of_digest(&attestation->policy_digest)));
    json_put(facts, "approvals", json_of_approvals(attestation->approvals));
    json_put(facts, "program", json_string(MUNIMENT_VERSION));
    json_put(facts, "method", json_string(METHOD));
    json_put(facts, "records", json_of_count(survey->records));
    json_put(facts, "bytes", json_of_count(survey->bytes));
    json_put(facts, "first_captured",
             json_of_time(survey->records ? survey->first : TIMESTAMP_UNKNOWN));
    json_put(facts, "last_captured", json_of_time(survey->last));
    json_put(facts, "packs_rewritten", json_of_count(attestation->clearance.packs));
    json_put(facts, "bytes_freed", json_of_count(attestation->clearance.bytes));
    json_put(facts, "classes", g_steal_pointer(&classes));
    json_put(facts, "held", json_of_group(attestation->held));
    json_put(facts, "not_due", json_of_group(attestation->not_due));
    json_put(facts, "pending", json_of_group(attestation->pending));
    json_put(facts, "at_source", json_of_origins(survey));
    json_put(facts, "not_covered", json_array());
    for (size_t i = 0; i < G_N_ELEMENTS(NOT_COVERED); i++)
        json_array_append_new(json_object_get(facts, "not_covered"), json_string(NOT_COVERED[i]));
    return facts;
}

bool certificate_add(Writer *writer, Catalog *catalog, const Attestation *attestation,
                     GError **error)
{
    g_autoptr(GTree) origins = g_tree_new_full(text_tree_compare, NULL, NULL, origin_free);
    Survey survey = {catalog, attestation->at_source, .first = INT64_MAX, .last = TIMESTAMP_UNKNOWN,
                     .origins = origins};
    g_autoptr(Json) facts = facts_of(&survey, attestation, error);
    return facts && certificate_act_add(writer, attestation->plan, facts, error);
}
