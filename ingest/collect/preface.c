#include "ingest/collect/preface.h"

#include "archive/statement.h"
#include "base/encoding.h"
#include "base/fault.h"
#include "ingest/collect/contents.h"

static bool read_unsigned(const char *note, Checkpoint *checkpoint)
{
    g_auto(GStrv) lines = g_strsplit(note, "\n", 4);
    return g_strv_length(lines) == 4 && decimal_parse(lines[1], &checkpoint->size) &&
           base64_parse_exact(lines[2], checkpoint->root.bytes, DIGEST_SIZE);
}

static char *names_of(Json *object)
{
    GString *names = g_string_new(NULL);
    for (void *each = json_object_iter(object); each; each = json_object_iter_next(object, each))
        g_string_append_printf(names, "%s%s", names->len ? "\n" : "", json_object_iter_key(each));
    return g_string_free(names, !names->len);
}

bool preface_read(Preface *preface, PouchReader *pouch, GError **error)
{
    *preface = (Preface){.mark = pouch_reader_mark(pouch),
                         .statement = g_string_new(NULL),
                         .cover_bytes = g_string_new(NULL)};
    if (!pouch_take(pouch, PREFACE_MOST, preface->statement, error) ||
        !pouch_take(pouch, PREFACE_MOST, preface->cover_bytes, error))
        return false;
    Json *claims = preface->claims = statement_claims(PREFACE_TITLE, preface->statement->str);
    preface->origin = json_text_of(claims, "archive");
    preface->issued = (int64_t)json_count_of(claims, "issued");
    preface->first = json_count_of(claims, "first");
    preface->ready = json_count_of(claims, "ready");
    preface->note = json_text_of(claims, "checkpoint");
    preface->removed = names_of(json_object_get(claims, "removed"));
    return (preface->origin && preface->note &&
            read_unsigned(preface->note, &preface->checkpoint) &&
            preface->ready <= preface->checkpoint.size) ||
           fail(error, FAULT_DAMAGED, "its preface is malformed, or of a newer Muniment");
}

GBytes *lineage_trusted(const Verifier *key, const char *note)
{
    g_autofree char *clean = note_tidy(note);
    g_autoptr(GBytes) lineage = note_lineage(key, clean);
    return lineage_descends_from(slice_of_bytes(lineage), key) ? g_steal_pointer(&lineage)
                                                               : g_bytes_new(NULL, 0);
}

bool preface_check(Preface *preface, const Verifier *pinned, GError **error)
{
    if (!g_str_equal(preface->origin, pinned->name))
        return fail(error, FAULT_DAMAGED,
                    "it is from the archive %.100s, and the source's public key is that of %s",
                    preface->origin, pinned->name);
    if (!checkpoint_open(&preface->checkpoint, pinned, preface->note, error))
        return fail_as(error, FAULT_DAMAGED, "it is forged, or by a key before the source's: ");
    preface->lineage = lineage_trusted(pinned, preface->note);

    /* Anybody can seal to a receiver, and a checkpoint is no secret. */
    Verifier signer = lineage_signer(slice_of_bytes(preface->lineage), pinned);
    g_autoptr(Json) claims = statement_open(PREFACE_TITLE, preface->statement->str, &signer, error);
    if (!claims)
        return fail_as(error, FAULT_DAMAGED, "it is forged: its preface ");
    if (!json_equal(claims, preface->claims) ||
        g_strcmp0(json_text_of(claims, "key_sha256"), digest_hex(&preface->mark).text) != 0)
        return fail(error, FAULT_DAMAGED,
                    "it is forged: the collector signed its preface for another pouch");
    preface->cover = cover_open(slice_of_buffer(preface->cover_bytes), &preface->checkpoint);
    return preface->cover || fail(error, FAULT_DAMAGED, "its hashes do not lead to its checkpoint");
}

void preface_clear(Preface *preface)
{
    g_autoptr(GString) statement = preface->statement, cover = preface->cover_bytes;
    g_free(preface->removed);
    g_clear_pointer(&preface->lineage, g_bytes_unref);
    g_clear_pointer(&preface->cover, cover_free);
    json_decref(preface->claims);
}
