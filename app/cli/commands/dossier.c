#include "app/cli/commands.h"
#include "app/cli/narrate/trail_telling.h"
#include "app/cli/outfile.h"
#include "app/cli/output/dossier_pdf.h"
#include "app/cli/output/draft.h"
#include "app/cli/proof_bundle.h"
#include "archive/catalog/documents.h"
#include "archive/catalog/lineage.h"
#include "archive/destroyed.h"
#include "archive/proof.h"
#include "base/timestamp.h"
#include "discovery/items.h"

static bool put_content(Json *facts, Catalog *catalog, Id id, const Record *record, GError **error)
{
    g_autoptr(Outline) outline = NULL;
    g_auto(Event) extraction = {0};
    ItemDetail item = {.content = record->content};
    if (id.item &&
        !(item_locate(catalog, id, &outline, error) &&
          outline_describe(outline, catalog_archive(catalog), id.item, &extraction, &item, error)))
        return false;
    Address content;
    bool known = record->entry && address_parse(&content, item.content, NULL);
    json_put(facts, "size", known ? json_of_count(content.size) : json_null());
    json_put(facts, "sha256", known ? json_of_digest(&content.sha256) : json_null());
    return true;
}

/* Of a destroyed one, only the public entries are left. */
static Json *describe_version(Catalog *catalog, const Custodians *custodians, Stage stage,
                              GError **error)
{
    Archive *archive = catalog_archive(catalog);
    g_auto(Event) capture = {0};
    g_auto(Event) by = {0};
    g_auto(Record) record = {0};
    Fate fate;
    uint64_t version = 0;
    bool erased = false;
    if (!archive_event_if_kept(archive, stage.record, &capture, &erased, error) ||
        !catalog_version(catalog, stage.record, &version, error) ||
        !catalog_fate(catalog, stage.record, &fate, NULL, error) ||
        !(erased ? archive_destruction_of(archive, &capture.entry, &by, error)
                 : catalog_record(catalog, stage.record, &record, error)))
        return NULL;
    Id id = {capture.entry.epoch, stage.record, stage.number};
    g_autoptr(Json) facts =
        json_pack("{ss so so so so so so so so ss so}", "id", id_text(id).text, "version",
                  json_of_count(version), "path", json_of_bytes(record.path), "label",
                  json_of_bytes(record_property(&record, PROPERTY_LABEL)), "author",
                  json_of_bytes(record_property(&record, PROPERTY_AUTHOR)), "custodian",
                  json_of_bytes(record.entry ? custodians_person_of(custodians, &record) : NULL),
                  "modified", json_of_time(record.entry ? record.modified : TIMESTAMP_UNKNOWN),
                  "effective", json_of_time(record.entry ? record.effective : TIMESTAMP_UNKNOWN),
                  "captured", json_of_time(entry_occurred(&capture.entry)), "state",
                  erased ? "destroyed" : fate_name(fate.kind), "since",
                  json_of_time(erased ? by.entry.time : fate.since));
    return put_content(facts, catalog, id, &record, error) ? g_steal_pointer(&facts) : NULL;
}

static bool put_versions(Json *dossier, const Viewed *viewed, const Trail *trail, GError **error)
{
    g_autoptr(Custodians) custodians = custodians_load(viewed->catalog, error);
    Json *versions = json_array();
    json_put(dossier, "versions", versions);
    for (unsigned i = 0; custodians && i < trail->stages->len; i++) {
        Stage stage = g_array_index(trail->stages, Stage, i);
        Json *version = describe_version(viewed->catalog, custodians, stage, error);
        if (!version)
            return false;
        json_array_append_new(versions, version);
        if (stage.record == viewed->id.entry)
            json_object_update_missing(dossier, version);
    }
    return custodians;
}

static Json *compile(const Viewed *viewed, bool all_matters, GError **error)
{
    g_autofree char *key = verifier_text(&viewed->archive->verifier);
    g_autoptr(Json) dossier = json_pack(
        "{ss so so so so so so so sb s[]}", "id", id_text(viewed->id).text, "name",
        json_of_bytes(viewed->item.name), "type", json_of_bytes(viewed->item.type), "record",
        json_of_bytes(id_text((Id){viewed->id.epoch, viewed->id.entry, 0}).text), "source",
        json_of_bytes(viewed->capture.as.capture.source), "archive",
        json_of_bytes(viewed->archive->verifier.name), "public_key", json_of_bytes(key), "issued",
        json_of_time(timestamp_now()), "abridged", trail_is_abridged(viewed), "trail");
    g_auto(Trail) trail = {0};
    g_auto(Journal) journal = {viewed->archive, .all_matters = all_matters,
                               .told = json_object_get(dossier, "trail")};
    if (!trail_find(&trail, viewed, true, error) || !put_versions(dossier, viewed, &trail, error) ||
        !trail_tell(&trail, viewed, &journal, error))
        return NULL;
    proof_put_checkpoint(dossier, viewed->archive);
    return g_steal_pointer(&dossier);
}

static bool write_pdf(const Viewed *viewed, const Json *dossier, const char *path, bool letter,
                      GError **error)
{
    g_autoptr(Outfile) out = outfile_create(g_str_equal(path, "-") ? NULL : path, error);
    g_autofree char *proof = out ? viewed_proof(viewed, false, error) : NULL;
    g_autoptr(GString) pdf = proof ? dossier_pdf(dossier, proof, letter, error) : NULL;
    return pdf && sink_write(outfile_sink(out), slice_of_buffer(pdf), error) &&
           outfile_finish(out, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Viewed) viewed = {0};
    g_autofree char *path = NULL, *paper = NULL;
    gboolean all_matters = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("pdf", &path, "FILE", "Write it to this new file; with -, to standard output"),
        OPTION_PAPER(&paper),
        OPTIONS_MATTER(&viewed.asked.matter),
        OPTION_ALL_MATTERS(&all_matters),
        {0},
    };
    bool letter = false;
    if (!invocation_parse(invocation, options, 1, 1, error) || !paper_parse(paper, &letter, error))
        return false;
    if (!path && !invocation->json)
        return invocation_refuse(invocation, error, "give --pdf FILE, or --json");
    g_autoptr(Json) dossier =
        viewed_open(&viewed, invocation, error) ? compile(&viewed, all_matters, error) : NULL;
    if (!dossier || (path && !write_pdf(&viewed, dossier, path, letter, error)))
        return false;
    if (g_strcmp0(path, "-") == 0)
        return true;
    if (invocation->json)
        print_json(dossier);
    else
        print_line(
            "Wrote %s: %s and %s.", path,
            counted(json_array_size(json_object_get(dossier, "versions")), "version", "versions")
                .text,
            counted(json_array_size(json_object_get(dossier, "trail")), "ledger entry",
                    "ledger entries")
                .text);
    return true;
}

const Command command_dossier = {"dossier", "ID|PATH --pdf FILE",
                                 "Write a document's versions and trail for an inspector", run};
