#include "discovery/produce/seal.h"

#include "archive/proof.h"
#include "archive/statement.h"
#include "base/embedded.h"
#include "base/encoding.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "discovery/produce/outlet.h"

EMBED(CHECKING_SCRIPT, "scripts/verify-production.py");
EMBED(DECLARATION, "discovery/produce/declaration.txt");

Json *shipment_summary(const Shipment *shipment)
{
    static const char *const kinds[] = {"production", "draft", "review", "overlay"};
    uint64_t documents = 0, pages = 0, families = 0, natives = 0,
             treated[TREATMENT_WITHHELD + 1] = {0};
    BatesText first = {""}, last = {""};
    for (uint32_t place = 0; place < shipment->exhibits->len; place++) {
        const Exhibit *exhibit = exhibit_at(shipment, place);
        if (exhibit->skipped)
            continue;
        first = documents++ ? first : exhibit_number(shipment, exhibit, 0);
        last = exhibit_last_number(shipment, exhibit);
        pages += exhibit->is.pages;
        families += exhibit->head == place;
        natives += exhibit->native != NULL;
        treated[exhibit->treatment]++;
    }
    return json_pack(
        "{so ss ss so so so so so so so so so}", "name", json_of_bytes(shipment->grant.name),
        "kind", kinds[shipment->purpose], "volume", shipment_volume(shipment).text, "first",
        json_of_bytes(documents ? first.text : NULL), "last",
        json_of_bytes(documents ? last.text : NULL), "documents", json_of_count(documents),
        "families", json_of_count(families), "pages", json_of_count(pages), "natives",
        shipment->folder ? json_of_count(natives) : json_null(), "withheld",
        json_of_count(treated[TREATMENT_WITHHELD]), "redacted",
        json_of_count(treated[TREATMENT_REDACTED]), "enclosing",
        json_of_count(treated[TREATMENT_ENCLOSING]));
}

static bool put_item_hash(void *proof, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(proof, "item_sha256", json_of_digest(&hit->item->sha256));
    return true;
}

/* From the hash of what is shielded, or encloses that, its hidden part might be guessed. */
static bool put_hashes(const Shipment *shipment, const Exhibit *exhibit, Event *capture,
                       Json *proof, GError **error)
{
    if (exhibit->treatment != TREATMENT_CLEAR)
        return true;
    uint32_t whole = roster_slot(shipment->roster, exhibit->is.id.record, 0);
    if (!searcher_visit(shipment->searcher, exhibit->slot, put_item_hash, proof, error))
        return false;
    if (shield_treatment(shipment->shield, whole) != TREATMENT_CLEAR &&
        !shipment->roster->items[whole].container)
        return true;
    Address content;
    if (!archive_detail(shipment->archive, capture, error) ||
        !address_parse(&content, capture->as.capture.content, error))
        return false;
    g_autofree char *salt = base64_text(capture->as.capture.content_salt);
    json_put(proof, "sha256", json_of_digest(&content.sha256));
    json_put(proof, "salt", json_string(salt));
    return proof_put_collected(proof, shipment->archive, capture, false, error);
}

static bool write_proofs(const Shipment *shipment, GError **error)
{
    g_autoptr(Outlet) outlet = outlet_open(shipment->folder, PROOFS_FILE, error);
    g_auto(Event) capture = {0};
    for (uint32_t place = 0; outlet && place < shipment->exhibits->len; place++) {
        const Exhibit *exhibit = exhibit_at(shipment, place);
        if (exhibit->skipped)
            continue;
        g_autofree char *native = exhibit_native_path(shipment, place);
        g_autoptr(Json) proof =
            json_pack("{ss ss ss ss*}", "first", exhibit_number(shipment, exhibit, 0).text, "last",
                      exhibit_last_number(shipment, exhibit).text, "id", exhibit_id(exhibit).text,
                      "native", native);
        if (!interrupt_check(error) ||
            !archive_entry(shipment->archive, exhibit->is.id.record, &capture, error) ||
            !put_hashes(shipment, exhibit, &capture, proof, error) ||
            !proof_put_inclusion(proof, shipment->archive, &capture, error))
            return false;
        g_autofree char *text = json_text(proof, false), *line = g_strconcat(text, "\n", NULL);
        if (!outlet_write(outlet, slice_of_text(line), error))
            return false;
    }
    return outlet && outlet_close(outlet, NULL, error);
}

static Json *manifest_of(const Shipment *shipment)
{
    Json *manifest = json_pack("{ss}", "format", PRODUCTION_FORMAT);
    json_object_update_new(manifest, shipment_summary(shipment));
    json_put(manifest, "archive", json_of_bytes(shipment->archive->verifier.name));
    json_put(manifest, "sealed", json_of_time(timestamp_now()));
    json_put(manifest, "program", json_string(MUNIMENT_VERSION));
    json_put(manifest, "date_format", json_string(shipment->profile->date_format));
    json_put(manifest, "zone", json_string(shipment->profile->zone_name));
    proof_put_checkpoint(manifest, shipment->archive);
    return manifest;
}

/* A value is not searched for further blanks. */
static char *declaration_of(const Archive *archive, const Json *manifest)
{
    g_auto(GStrv) parts = g_strsplit_set(DECLARATION, "{}", -1);
    g_autofree char *key = verifier_text(&archive->verifier);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; parts[i]; i++) {
        const Json *value = i % 2 ? json_object_get(manifest, parts[i]) : NULL;
        if (json_is_integer(value))
            g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else
            g_string_append(text, value ? json_string_value(value) : (i % 2 ? key : parts[i]));
    }
    return g_string_free(text, false);
}

static bool add_file(const Shipment *shipment, Inspection *inspection, const char *path,
                     const char *text, GError **error)
{
    return outlet_put(shipment->folder, path, text, error) &&
           inspection_add_sum(inspection, shipment->folder, path, error);
}

static bool write_sums(const char *folder, const Inspection *inspection, Digest *hash,
                       GError **error)
{
    g_autoptr(Outlet) outlet = outlet_open(folder, SUMS_FILE, error);
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    if (!outlet || !spool_stream(inspection->sums, hasher_sink(hasher), error))
        return false;
    *hash = hasher_digest(hasher);
    return spool_stream(inspection->sums, outlet_sink(outlet), error) &&
           outlet_close(outlet, NULL, error);
}

bool seal_write(const Shipment *shipment, Inspection *inspection, Digest *sums, GError **error)
{
    const char *folder = shipment->folder;
    g_autoptr(Json) manifest = manifest_of(shipment);
    g_autofree char *text = json_text(manifest, true),
                    *declaration = declaration_of(shipment->archive, manifest);
    if (!write_proofs(shipment, error) ||
        !inspection_add_sum(inspection, folder, PROOFS_FILE, error) ||
        !add_file(shipment, inspection, MANIFEST_FILE, text, error) ||
        !add_file(shipment, inspection, "verify-production.py", CHECKING_SCRIPT, error) ||
        (shipment->purpose == PURPOSE_PRODUCTION &&
         !add_file(shipment, inspection, "declaration.txt", declaration, error)))
        return false;
    if (!write_sums(folder, inspection, sums, error))
        return false;
    g_autoptr(Json) claims =
        json_pack("{sO sO so}", "archive", json_object_get(manifest, "archive"), "name",
                  json_object_get(manifest, "name"), "sums_sha256", json_of_digest(sums));
    g_autofree char *signature = statement_sign(PRODUCTION_TITLE, claims, shipment->archive->keys);
    return outlet_put(folder, SIGNATURE_FILE, signature, error) && outlets_sync(folder, error);
}
