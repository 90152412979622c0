#include "discovery/extract/pages/pdf_revisions.h"

#include "discovery/extract/pages/pdf_objects.h"
#include "discovery/extract/pages/pdf_tokens.h"

#include <openssl/sha.h>

enum { TAIL = 4096 };

/* 0 if it is not within `size`. */
static size_t take_offset(Slice *rest, size_t size)
{
    double offset = pdf_token_number(pdf_take_token(rest));
    return offset > 0 && offset < (double)size ? (size_t)offset : 0;
}

static size_t newest_table(Slice file)
{
    Slice rest = slice_from(file, file.size - MIN(file.size, TAIL));
    size_t offset = 0;
    while ((rest = slice_after(rest, "startxref")).data)
        offset = take_offset(&rest, file.size);
    return offset;
}

/* `rest` starts at a table of objects, and is moved to within its trailer. 0 if it is the first. */
static size_t previous_table(Slice *rest, size_t size)
{
    if (pdf_token_is(pdf_take_token(rest), "xref"))
        *rest = slice_after(*rest, "trailer");
    for (Slice token; (token = pdf_take_token(rest)).size;) {
        if (pdf_token_is(token, "/Prev"))
            return take_offset(rest, size);
        if (pdf_token_is(token, "stream") || pdf_token_is(token, "startxref"))
            break;
    }
    return 0;
}

/* The sizes of the earlier revisions, the latest first. */
static GArray *find_revisions(Slice whole)
{
    GArray *sizes = g_array_new(false, false, sizeof(size_t));
    Slice file = pdf_from_header(whole), later = file;
    bool linearized = false;
    for (size_t at = newest_table(file), previous; at && at < later.size; at = previous) {
        Slice rest = slice_from(later, at);
        previous = previous_table(&rest, later.size);
        /* A linearized file has a table at its start, which leads forward to the rest of it. */
        if (previous >= at && !linearized) {
            linearized = true;
            continue;
        }
        Slice added = slice_after(rest, "%%EOF");
        added = slice_from(added, slice_starts(added, "\r"));
        added = slice_from(added, slice_starts(added, "\n"));
        size_t size = whole.size - file.size + later.size - added.size;
        /* Word ends each file with an update that has no objects. */
        if (slice_holds(added, "endobj"))
            g_array_append_val(sizes, size);
        later = slice_first(later, previous < at ? at : 0);
        if (linearized)
            break;
    }
    return sizes;
}

/* What a revision says: the digests of its strings and streams that matter to a reader. */
typedef struct {
    Objects *objects;
    GHashTable *digests, *visited;
    GArray *waiting;
} Inventory;

static void add_bytes(Inventory *inventory, Slice bytes)
{
    size_t blank = 0;
    while (blank < bytes.size && g_ascii_isspace(bytes.data[blank]))
        blank++;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    if (blank < bytes.size && SHA256(bytes.data, bytes.size, digest))
        g_hash_table_add(inventory->digests, g_bytes_new(digest, sizeof digest));
}

static void add_stream(Inventory *inventory, Object stream)
{
    Objects *objects = inventory->objects;
    /* Scans are too large to read again for each signature, and seldom pack to one length. */
    if (object_has_name(objects, stream, "/Subtype", "/Image") &&
        !qpdf_oh_is_null(objects, object_get(objects, stream, "/Filter"))) {
        double length = object_number(objects, object_get(objects, stream, "/Length"));
        add_bytes(inventory, slice_of(&length, sizeof length));
        return;
    }
    g_autoptr(GBytes) content = object_content(objects, stream);
    if (content)
        add_bytes(inventory, slice_of_bytes(content));
}

/* Filling in a form rewrites all of its XML, so each value counts by itself. */
static void add_xfa(Inventory *inventory)
{
    g_autoptr(GString) xml = g_string_new(NULL);
    objects_xfa(inventory->objects, xml);
    Slice data = slice_after(slice_of_buffer(xml), ":datasets");
    for (Slice rest = data; (rest = slice_after(rest, ">")).size;) {
        const uint8_t *end = memchr(rest.data, '<', rest.size);
        Slice value = slice_first(rest, end ? (size_t)(end - rest.data) : rest.size);
        add_bytes(inventory, value);
        rest = slice_from(rest, value.size);
    }
}

/* Takes the handle, for there may be millions. */
static void plan_visit(Inventory *inventory, Object object)
{
    int number = qpdf_oh_get_object_id(inventory->objects, object);
    if (!number || g_hash_table_add(inventory->visited, GINT_TO_POINTER(number)))
        g_array_append_val(inventory->waiting, object);
    else
        qpdf_oh_release(inventory->objects, object);
}

static void visit_dictionary(Inventory *inventory, Object dictionary)
{
    static const char *const followed[] = {
        "/Root", "/Pages",    "/Kids",   "/Contents", "/Resources", "/Annots", "/A",
        "/URI",  "/AcroForm", "/Fields", "/V",        "/FS",        "/Names",  "/EmbeddedFiles",
        "/Info", "/Title",    "/Author", "/Subject",  "/Keywords",  NULL};
    static const char *const tables[] = {"/XObject", "/EF", NULL};
    Objects *objects = inventory->objects;
    g_auto(GStrv) keys = object_keys(objects, dictionary);
    for (char **key = keys; *key; key++) {
        if (g_strv_contains(followed, *key)) {
            plan_visit(inventory, object_get(objects, dictionary, *key));
        } else if (g_strv_contains(tables, *key) ||
                   (g_str_equal(*key, "/AP") &&
                    object_has_name(objects, dictionary, "/Subtype", "/Stamp"))) {
            Object table = object_get(objects, dictionary, *key);
            g_auto(GStrv) names = object_keys(objects, table);
            for (char **name = names; *name; name++)
                plan_visit(inventory, object_get(objects, table, *name));
        }
    }
}

/* NULL if the revision cannot be opened. */
static GHashTable *take_inventory(Slice revision, const char *password)
{
    g_autoptr(Objects) objects = objects_open(revision, password);
    if (!objects)
        return NULL;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(Object));
    Inventory inventory = {objects, pdf_set_of_bytes(), visited, waiting};
    add_xfa(&inventory);
    plan_visit(&inventory, qpdf_get_trailer(objects));
    while (waiting->len) {
        Object object = g_array_index(waiting, Object, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        g_autofree char *text = object_text(objects, object);
        add_bytes(&inventory, slice_of_text(text));
        if (qpdf_oh_is_stream(objects, object))
            add_stream(&inventory, object);
        for (int i = 0, count = object_length(objects, object); i < count; i++)
            plan_visit(&inventory, qpdf_oh_get_array_item(objects, object, i));
        visit_dictionary(&inventory, object);
        qpdf_oh_release(objects, object);
    }
    return inventory.digests;
}

static gboolean is_lost(void *digest, G_GNUC_UNUSED void *value, void *kept)
{
    return !g_hash_table_contains(kept, digest);
}

void pdf_revisions_read(Slice file, const char *password, Output *output)
{
    g_autoptr(GArray) sizes = find_revisions(file);
    g_autoptr(GHashTable) kept = sizes->len ? take_inventory(file, password) : NULL;
    for (unsigned i = 0; kept && i < sizes->len; i++) {
        Slice revision = slice_first(file, g_array_index(sizes, size_t, i));
        g_autoptr(GHashTable) held = take_inventory(revision, password);
        if (held && !g_hash_table_find(held, is_lost, kept))
            continue;
        output_hidden(output, HIDDEN_CHANGES);
        g_autofree char *name = g_strdup_printf("revision-%u.pdf", sizes->len - i);
        output_child(output, &(Child){.name = name, .place = "revision"},
                     source_of_slice(&revision));
        return;
    }
}
