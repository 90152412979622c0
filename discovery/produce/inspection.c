#include "discovery/produce/inspection.h"

#include "base/fault.h"
#include "discovery/produce/outlet.h"
#include "discovery/produce/secrets.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    Inspection *inspection;
    const Shipment *shipment;
    Secrets *secrets;
    GHashTable *known; /* the hashes of paths */

    /* The table in hand. */
    const char *path;
    uint64_t line;
} Inspector;

static void add_finding(Inspector *inspector, const char *where, const char *of, const char *what,
                        bool grave)
{
    inspector->inspection->grave += grave;
    json_array_append_new(
        inspector->inspection->findings,
        json_pack("{ss ss? ss sb}", "where", where, "of", of, "what", what, "grave", grave));
}

static bool judge_text(Inspector *inspector, const char *where, uint32_t own, GError **error)
{
    Betrayal betrayal;
    if (!secrets_judge(inspector->secrets, own, &betrayal, error))
        return false;
    if (betrayal.found)
        add_finding(inspector, where, id_text(betrayal.id).text,
                    betrayal.redacted ? "has words that are redacted in" : "repeats the withheld",
                    betrayal.slot == own);
    return true;
}

static bool add_line(Inspection *inspection, const Digest *hash, const char *path, GError **error)
{
    g_autofree char *line = g_strdup_printf("%s  %s\n", digest_hex(hash).text, path);
    return spool_write(inspection->sums, slice_of_text(line), error);
}

static bool read_file(Inspector *inspector, const char *path, const Sink *also, Digest *hash,
                      GError **error)
{
    g_hash_table_add(inspector->known, GSIZE_TO_POINTER(digest_number(slice_of_text(path))));
    return outlet_hash(inspector->shipment->folder, path, also, hash, error) &&
           add_line(inspector->inspection, hash, path, error);
}

static bool inspect_exhibit(Inspector *inspector, uint32_t place, GError **error)
{
    const Shipment *shipment = inspector->shipment;
    const Exhibit *exhibit = exhibit_at(shipment, place);
    g_autoptr(GPtrArray) paths = exhibit_paths(shipment, place);
    g_autoptr(Hasher) hashes = hasher_new(HASH_SHA256);
    g_autofree char *where = g_strdup_printf("%s (%s)", exhibit_number(shipment, exhibit, 0).text,
                                             exhibit_id(exhibit).text);
    Digest hash;
    for (unsigned i = 0; i < paths->len; i++) {
        const Sink *also = i == paths->len - 1 ? secrets_sink(inspector->secrets) : NULL;
        if (!read_file(inspector, paths->pdata[i], also, &hash, error))
            return false;
        hasher_add(hashes, digest_slice(&hash));
        if (exhibit->native && i == paths->len - 2 &&
            (exhibit->treatment != TREATMENT_CLEAR ||
             secrets_have_bytes(inspector->secrets, &hash)))
            add_finding(inspector, where, NULL,
                        "has as its native the very bytes of what is withheld or redacted", true);
    }
    hash = hasher_digest(hashes);
    if (!digest_equal(&hash, &exhibit->files))
        return fail(error, FAULT_FAILED,
                    "the files of %s have changed since they were written; run this again", where);
    return judge_text(inspector, where, exhibit->slot, error);
}

/* The first line is of headings, or of our own words. */
static bool take_lines(void *context, Slice bytes, GError **error)
{
    Inspector *inspector = context;
    while (bytes.size) {
        const uint8_t *end = memchr(bytes.data, '\n', bytes.size);
        Slice part = slice_first(bytes, end ? (size_t)(end - bytes.data) + 1 : bytes.size);
        bytes = slice_from(bytes, part.size);
        g_autofree char *where =
            g_strdup_printf("%s, line %" PRIu64, inspector->path, inspector->line);
        if (inspector->line > 1 && !(sink_write(*secrets_sink(inspector->secrets), part, error) &&
                                     (!end || judge_text(inspector, where, SLOT_NONE, error))))
            return false;
        inspector->line += end != NULL;
    }
    return true;
}

static bool remove_stray(void *context, const char *path, GError **error)
{
    const Inspector *inspector = context;
    g_autofree char *whole = g_build_filename(inspector->shipment->folder, path, NULL);
    return g_str_equal(path, UNFINISHED_FILE) ||
           g_hash_table_contains(inspector->known,
                                 GSIZE_TO_POINTER(digest_number(slice_of_text(path)))) ||
           unlink(whole) == 0 || fail_errno(error, "cannot remove %s", whole);
}

bool inspection_make(Inspection *inspection, const Shipment *shipment, const GPtrArray *tables,
                     GError **error)
{
    *inspection = (Inspection){spool_new(shipment->archive->scratch), json_array(), 0};
    g_autoptr(Secrets) secrets = secrets_gather(shipment, error);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    Inspector inspector = {inspection, shipment, secrets, .known = known};
    if (!secrets)
        return false;
    for (uint32_t place = 0; place < shipment->exhibits->len; place++)
        if (!exhibit_at(shipment, place)->skipped && !inspect_exhibit(&inspector, place, error))
            return false;
    for (unsigned i = 0; i < tables->len; i++) {
        inspector.path = tables->pdata[i];
        inspector.line = 1;
        if (!read_file(&inspector, inspector.path,
                       secrets_sink(secrets) ? &(Sink){take_lines, &inspector} : NULL, &(Digest){0},
                       error))
            return false;
    }
    return outlets_each(shipment->folder, remove_stray, &inspector, error);
}

bool inspection_add_sum(Inspection *inspection, const char *folder, const char *path,
                        GError **error)
{
    Digest hash;
    return outlet_hash(folder, path, NULL, &hash, error) &&
           add_line(inspection, &hash, path, error);
}

void inspection_clear(Inspection *inspection)
{
    g_autoptr(Spool) sums = inspection->sums;
    json_decref(inspection->findings);
    *inspection = (Inspection){0};
}
