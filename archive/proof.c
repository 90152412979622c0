#include "archive/proof.h"

#include "archive/collected/provenance.h"
#include "archive/ledger/merkle.h"
#include "archive/statement.h"
#include "base/encoding.h"
#include "base/fault.h"

#define PROOF_FORMAT "muniment-proof-1"
#define ITEM_PROOF_FORMAT "muniment-proof-2"
#define COLLECTED_PROOF_FORMAT "muniment-proof-3"
#define COLLECTED_TITLE "muniment collected 1"
#define ITEM_TITLE "muniment item 1"

static Json *json_of_base64(Slice bytes)
{
    g_autofree char *text = base64_text(bytes);
    return json_string(text);
}

static void put_path(Json *object, const Event *event, const GArray *path)
{
    Json *hashes = json_array();
    for (unsigned i = 0; i < path->len; i++)
        json_array_append_new(hashes, json_of_digest(&g_array_index(path, Digest, i)));
    json_put(object, "entry", json_of_base64(slice_of_buffer(event->entry_bytes)));
    json_put(object, "path", hashes);
}

bool proof_put_inclusion(Json *object, Archive *archive, const Event *event, GError **error)
{
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Digest));
    if (!ledger_path(archive->ledger, event->entry.number, path, error))
        return false;
    put_path(object, event, path);
    return true;
}

void proof_put_checkpoint(Json *object, const Archive *archive)
{
    g_autofree char *checkpoint = head_checkpoint(ledger_head(archive->ledger), &archive->verifier);
    json_put(object, "checkpoint", json_string(checkpoint));
}

static Json *state_item(const Archive *archive, const Entry *capture, const Digest *record,
                        const ProvenItem *item)
{
    g_autoptr(Json) claims = json_pack(
        "{ss so so so sb}", "id", id_text((Id){capture->epoch, capture->number, item->number}).text,
        "sha256", json_of_digest(&item->sha256), "record_sha256", json_of_digest(record),
        "described", json_of_count(item->described), "attached", item->attached);
    g_autofree char *statement = statement_sign(ITEM_TITLE, claims, archive->keys);
    return json_string(statement);
}

static const char *format_for(bool item, bool collected)
{
    return collected ? COLLECTED_PROOF_FORMAT : (item ? ITEM_PROOF_FORMAT : PROOF_FORMAT);
}

static Json *begin_proof(const char *format, const Event *capture)
{
    const Entry *entry = &capture->entry;
    return json_pack("{ss ss so so}", "format", format, "id",
                     id_text((Id){entry->epoch, entry->number, 0}).text, "sha256",
                     json_of_digest((const Digest *)capture->as.capture.content.data), "salt",
                     json_of_base64(capture->as.capture.content_salt));
}

bool proof_put_collected(Json *object, Archive *archive, const Event *capture, bool with_detail,
                         GError **error)
{
    const Entry *entry = &capture->entry;
    g_auto(Voucher) voucher = {0};
    g_auto(Event) theirs = {0};
    if (!entry->instalment || !provenance_read(&voucher, archive, capture, &theirs, error))
        return !entry->instalment;
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Digest));
    cover_path(voucher.cover, entry->original, path);
    Json *proof = begin_proof(PROOF_FORMAT, &theirs);
    put_path(proof, &theirs, path);
    if (with_detail)
        json_put(proof, "detail", json_of_base64(slice_of_buffer(theirs.detail_bytes)));
    json_put(proof, "checkpoint", json_string(voucher.is.checkpoint));
    g_autoptr(Json) claims =
        json_pack("{ss ss so}", "id", id_text((Id){entry->epoch, entry->number, 0}).text,
                  "public_key", voucher.is.public_key, "proof", proof);
    g_autofree char *statement = statement_sign(COLLECTED_TITLE, claims, archive->keys);
    json_put(object, "collected", json_string(statement));
    return true;
}

char *proof_make(Archive *archive, const Event *capture, const ProvenItem *item, bool with_detail,
                 GError **error)
{
    const Entry *entry = &capture->entry;
    Address content;
    if (!address_parse(&content, capture->as.capture.content, error))
        return NULL;
    g_autoptr(Json) proof = begin_proof(format_for(item, entry->instalment), capture);
    if (!proof_put_inclusion(proof, archive, capture, error) ||
        !proof_put_collected(proof, archive, capture, with_detail, error))
        return NULL;
    if (with_detail)
        json_put(proof, "detail", json_of_base64(slice_of_buffer(capture->detail_bytes)));
    if (item)
        json_put(proof, "item", state_item(archive, entry, &content.sha256, item));
    proof_put_checkpoint(proof, archive);
    return json_text(proof, true);
}

typedef struct {
    const char *id, *sha256, *salt, *entry, *detail, *item, *collected, *checkpoint;
    Json *path;
} Claims;

static bool fail_proof(GError **error, const char *why)
{
    return fail(error, FAULT_DAMAGED, "%s", why);
}

bool proof_check_path(const Json *hashes, const Event *event, const Checkpoint *checkpoint,
                      GError **error)
{
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Digest));
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        const char *hex = json_string_value(json_array_get(hashes, i));
        Digest node;
        if (!hex || !digest_parse(&node, hex))
            return fail_proof(error, "its path holds something that is not a hash");
        g_array_append_val(path, node);
    }
    Digest leaf = merkle_leaf(slice_of_buffer(event->entry_bytes));
    return merkle_includes(&checkpoint->root, checkpoint->size, &leaf, event->entry.number, path) ||
           fail_proof(error, "its entry is not in the ledger that the checkpoint signs");
}

static bool check_inclusion(const Claims *claims, Proven *proven, GError **error)
{
    Id id;
    Event *event = &proven->event;
    event->entry_bytes = base64_parse(claims->entry);
    if (!event->entry_bytes || !id_parse(&id, claims->id, NULL) || id.item ||
        !entry_decode(&event->entry, slice_of_buffer(event->entry_bytes), id.entry, NULL) ||
        event->entry.epoch != id.epoch || event->entry.action != ACTION_CAPTURED)
        return fail_proof(error, "its entry is not the capture of the record that it names");
    return proof_check_path(claims->path, event, &proven->checkpoint, error);
}

static bool check_content(const Claims *claims, Proven *proven, GError **error)
{
    uint8_t salt[SALT_SIZE];
    if (!base64_parse_exact(claims->salt, salt, sizeof salt) ||
        !digest_parse(&proven->sha256, claims->sha256))
        return fail_proof(error, "its hash or its salt is malformed");
    Digest commitment = entry_commitment(slice_of(salt, sizeof salt), &proven->sha256);
    return slice_equal(digest_slice(&commitment), proven->event.entry.commitment) ||
           fail_proof(error, "its hash is not the one that the entry commits to");
}

static bool check_detail(const Claims *claims, Proven *proven, GError **error)
{
    Event *event = &proven->event;
    Address address;
    event->detail_bytes = base64_parse(claims->detail);
    if (!event->detail_bytes || !address_parse(&address, event->entry.detail, NULL))
        return fail_proof(error, "its detail is malformed");
    Digest found = digest_of(slice_of_buffer(event->detail_bytes));
    if (!digest_equal(&found, &address.sha256))
        return fail_proof(error, "its detail is not the one that the entry commits to");
    proven->has_detail = true;
    return event_decode(event, error);
}

static bool check_item(const Claims *claims, const Verifier *verifier, Proven *proven,
                       GError **error)
{
    g_autoptr(Json) stated = statement_open(ITEM_TITLE, claims->item, verifier, error);
    if (!stated)
        return fail_as(error, FAULT_DAMAGED, "its statement of the item: ");
    const Entry *capture = &proven->event.entry;
    const char *id_given = json_text_of(stated, "id"), *sha256 = json_text_of(stated, "sha256");
    Id id;
    if (!id_given || !id_parse(&id, id_given, NULL) || !id.item || id.epoch != capture->epoch ||
        id.entry != capture->number || !sha256 || !digest_parse(&proven->item.sha256, sha256) ||
        g_strcmp0(json_text_of(stated, "record_sha256"), digest_hex(&proven->sha256).text) != 0)
        return fail_proof(error, "its statement is not of an item in the record that it proves");
    proven->item.number = id.item;
    proven->item.described = json_count_of(stated, "described");
    proven->item.attached = json_is_true(json_object_get(stated, "attached"));
    return true;
}

bool proof_check_collected(const char *statement, const Verifier *verifier, const Entry *capture,
                           Proven *proven, GError **error)
{
    g_autoptr(Json) stated = statement_open(COLLECTED_TITLE, statement, verifier, error);
    if (!stated)
        return fail_as(error, FAULT_DAMAGED, "its statement of the collector: ");
    const char *key = json_text_of(stated, "public_key");
    if (g_strcmp0(json_text_of(stated, "id"),
                  id_text((Id){capture->epoch, capture->number, 0}).text) != 0 ||
        !key || !verifier_parse(&proven->collector, key, NULL) ||
        !json_is_object(json_object_get(stated, "proof")))
        return fail_proof(error,
                          "its statement of the collector is not of the record that it proves");
    g_autofree char *inner = json_text(json_object_get(stated, "proof"), false);
    Proven *original = proven->original = g_new0(Proven, 1);
    if (!proof_check(inner, &proven->collector, original, error))
        return fail_as(error, FAULT_DAMAGED, "the collector's proof in it: ");
    return (original->event.entry.number == capture->original &&
            digest_equal(&original->sha256, &proven->sha256)) ||
           fail_proof(error, "the collector's proof in it is of another record");
}

Json *proven_collector_json(const Proven *proven)
{
    if (!proven->original)
        return json_null();
    const Entry *entry = &proven->original->event.entry;
    g_autofree char *key = verifier_text(&proven->collector);
    return json_pack("{so ss so so}", "public_key", json_of_bytes(key), "id",
                     id_text((Id){entry->epoch, entry->number, 0}).text, "captured",
                     json_of_time(entry->time), "actor", json_of_bytes(entry->actor));
}

bool proof_check(const char *text, const Verifier *verifier, Proven *proven, GError **error)
{
    g_autoptr(Json) proof = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    const char *format = json_string_value(json_object_get(proof, "format"));
    if (format && g_str_has_prefix(format, "muniment-proof-") &&
        !g_strv_contains(
            (const char *[]){PROOF_FORMAT, ITEM_PROOF_FORMAT, COLLECTED_PROOF_FORMAT, NULL},
            format))
        return fail(error, FAULT_REFUSED,
                    "this proof has a newer format; install a newer Muniment");

    /* Strict about members, so that nothing unchecked can ride along as if it were proved. */
    Claims claims = {0};
    if (!proof ||
        json_unpack(proof, "{s:s s:s s:s s:s s:s s?s s?s s?s s:o s:s !}", "format", &format, "id",
                    &claims.id, "sha256", &claims.sha256, "salt", &claims.salt, "entry",
                    &claims.entry, "detail", &claims.detail, "item", &claims.item, "collected",
                    &claims.collected, "path", &claims.path, "checkpoint",
                    &claims.checkpoint) < 0 ||
        !g_str_equal(format, format_for(claims.item, claims.collected)))
        return fail(error, FAULT_REFUSED, "this is not a proof; give what 'muniment prove' wrote");
    if (!checkpoint_open(&proven->checkpoint, verifier, claims.checkpoint, error))
        return fail_as(error, FAULT_DAMAGED, "%s", "");
    return check_inclusion(&claims, proven, error) && check_content(&claims, proven, error) &&
           (!claims.detail || check_detail(&claims, proven, error)) &&
           (!claims.item || check_item(&claims, verifier, proven, error)) &&
           (!claims.collected ||
            proof_check_collected(claims.collected, verifier, &proven->event.entry, proven, error));
}

void proven_clear(Proven *proven)
{
    event_clear(&proven->event);
    if (proven->original)
        proven_clear(proven->original);
    g_clear_pointer(&proven->original, g_free);
}
