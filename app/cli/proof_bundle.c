#include "app/cli/proof_bundle.h"

#include "archive/proof.h"
#include "base/timestamp.h"
#include "base/zip_writer.h"
#include "discovery/export/names.h"

static bool parse_content(const Viewed *viewed, Address *content, GError **error)
{
    return viewed->item.content.size
               ? address_parse(content, viewed->item.content, error)
               : fail(error, FAULT_FAILED,
                      "the bytes of %s could not be taken out of what holds it",
                      id_text(viewed->id).text);
}

char *viewed_proof(const Viewed *viewed, bool with_detail, GError **error)
{
    Address content;
    if (!parse_content(viewed, &content, error))
        return NULL;
    ProvenItem inner = {viewed->id.item, content.sha256, viewed->extraction.entry.number,
                        viewed->item.attached != NULL};
    g_autofree char *proof = proof_make(viewed->archive, &viewed->capture,
                                        inner.number ? &inner : NULL, with_detail, error);
    return proof ? g_strconcat(proof, "\n", NULL) : NULL;
}

static char *note_for(const Viewed *viewed, const char *path, const Digest *sha256)
{
    GString *note = g_string_new(NULL);
    IdText record = id_text((Id){viewed->id.epoch, viewed->id.entry, 0});
    g_autofree char *quoted = g_shell_quote(path);
    g_string_printf(note,
                    "Item      %s\nFile      %s\nSHA-256   %s\nCaptured  %s\nArchive   %s\n\n"
                    "proof.json shows that the archive's signed ledger has the record %s.\n",
                    id_text(viewed->id).text, path, digest_hex(sha256).text,
                    timestamp_text(entry_occurred(&viewed->capture.entry)).text,
                    viewed->archive->verifier.name, record.text);
    g_string_append(note, viewed->id.item
                              ? "This file is an item of that record. The proof has the archive's\n"
                                "signed statement of that, and tells nothing of the other items.\n"
                              : "This file is that record.\n");
    g_string_append_printf(
        note,
        "\nTo check it, unpack this zip file and run, with no need of the archive:\n\n"
        "  muniment check-proof proof.json --public-key public-key.txt --file %s\n\n"
        "Compare public-key.txt with a copy of the key from a source that you trust.\n"
        "Whoever could change this zip file could change the key in it too.\n",
        quoted);
    return g_string_free(note, false);
}

static bool send_content(void *context, Sink sink, GError **error)
{
    const Viewed *viewed = context;
    return store_read(viewed->archive->store, viewed->item.content, sink, error);
}

bool proof_bundle_write(const Viewed *viewed, Sink out, GError **error)
{
    Address content;
    g_autofree char *proof = viewed_proof(viewed, false, error);
    if (!proof || !parse_content(viewed, &content, error))
        return false;
    g_autofree char *name = name_made_portable(viewed->item.name);
    g_autofree char *path = g_strconcat("document/", name, NULL);
    g_autofree char *key = verifier_text(&viewed->archive->verifier);
    g_autofree char *key_line = g_strconcat(key, "\n", NULL);
    g_autofree char *note = note_for(viewed, path, &content.sha256);
    int64_t now = timestamp_now();
    int64_t modified =
        viewed->id.item ? viewed->item.listed : viewed->capture.as.capture.attributes.modified;
    g_autoptr(ZipWriter) zip = zip_writer_new(out);
    return zip_writer_add(zip, path,
                          modified == TIMESTAMP_UNKNOWN ? viewed->capture.entry.time : modified,
                          send_content, (void *)viewed, error) &&
           zip_writer_add_text(zip, "proof.json", now, proof, error) &&
           zip_writer_add_text(zip, "public-key.txt", now, key_line, error) &&
           zip_writer_add_text(zip, "README.txt", now, note, error) &&
           zip_writer_finish(zip, error);
}
