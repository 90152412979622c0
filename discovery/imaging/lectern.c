#include "discovery/imaging/lectern.h"

#include "archive/media/offline.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/imaging/studio.h"
#include "discovery/reading/read_options.h"

#include <math.h>
#include <unistd.h>

/* After so many crashes and hangs, no other page is read. */
enum { LOSSES_MOST = 3 };

/* Where one reading of a page lies: its text, and then its places. */
typedef struct {
    uint64_t offset;
    uint32_t bytes, characters;
    bool made, scanned, failed;
} Stored;

struct Lectern {
    uint64_t record;
    char *archive, *scratch, *type, *charset, *passwords;
    GString *content, *text;
    Settings settings;
    WorkerSetup setup;
    Studio studio;
    unsigned losses;

    Folio folio;
    char *trouble;
    GString *sizes;
    Spool *shown; /* what the worker opens: the content, LibreOffice's PDF of it, or the text */
    Spool *readings;
    Stored *stored; /* two for each page */
    enum { HTML_UNKNOWN, HTML_ABSENT, HTML_PRESENT } html;
};

/* Looking must work on read-only media too. */
static const char *choose_scratch(const Archive *archive)
{
    return folder_make(archive->state, NULL) && folder_make(archive->scratch, NULL) &&
                   access(archive->scratch, W_OK) == 0
               ? archive->scratch
               : g_get_tmp_dir();
}

Lectern *lectern_new(Archive *archive, const Showpiece *piece, const char *passwords,
                     GError **error)
{
    g_autoptr(Lectern) lectern = g_new(Lectern, 1);
    *lectern = (Lectern){piece->record,
                         g_strdup(archive->path),
                         g_strdup(choose_scratch(archive)),
                         g_strdup(piece->type),
                         g_strdup(piece->charset),
                         g_strdup(passwords),
                         g_string_new(NULL),
                         g_string_new(NULL),
                         .folio.look = look_of(piece->type),
                         .sizes = g_string_new(NULL)};
    buffer_append(lectern->content, piece->content);
    buffer_append(lectern->text, piece->text);
    lectern->readings = spool_new(lectern->scratch);
    if (!settings_in_effect(archive, &lectern->settings, error))
        return NULL;
    lectern->setup =
        read_options_setup(&(ReadOptions){&lectern->settings, .passwords = lectern->passwords});
    lectern->setup.archive = lectern->archive;
    lectern->setup.scratch = lectern->scratch;
    lectern->studio.setup = &lectern->setup;
    return g_steal_pointer(&lectern);
}

bool lectern_is_for(const Lectern *lectern, const Archive *archive, const Showpiece *piece,
                    const char *passwords)
{
    return lectern->record == piece->record && g_str_equal(lectern->passwords, passwords) &&
           g_str_equal(lectern->archive, archive->path) &&
           g_strcmp0(lectern->type, piece->type) == 0 &&
           g_strcmp0(lectern->charset, piece->charset) == 0 &&
           slice_equal(slice_of_buffer(lectern->content), piece->content) &&
           slice_equal(slice_of_buffer(lectern->text), piece->text);
}

Look lectern_look(const Lectern *lectern)
{
    return lectern->folio.look;
}

uint64_t lectern_record(const Lectern *lectern)
{
    return lectern->record;
}

static Spool *load(const Lectern *lectern, Archive *archive, const GString *address, GError **error)
{
    g_autoptr(Spool) bytes = spool_new(lectern->scratch);
    return !address->len ||
                   store_read(archive->store, slice_of_buffer(address), spool_sink(bytes), error)
               ? g_steal_pointer(&bytes)
               : NULL;
}

/* Why its bytes cannot be had; NULL if they can. */
static char *find_absence(const Lectern *lectern, Archive *archive)
{
    g_autoptr(NumberSet) volumes = numberset_new();
    if (!lectern->content->len)
        return g_strdup("its bytes could not be taken out of what holds it");
    if (!offline_note(archive, slice_of_buffer(lectern->content), volumes))
        return NULL;
    g_autofree char *text = offline_text(archive, volumes);
    return g_strdup_printf("it is offline, in %s", text);
}

static char *find_obstacle(const Lectern *lectern, Archive *archive)
{
    if (lectern->folio.look == LOOK_NONE)
        return g_strdup("this kind of file is not shown as pages");
    if (lectern->folio.look != LOOK_TEXT)
        return find_absence(lectern, archive);
    return address_size(slice_of_buffer(lectern->text)) > IMAGING_TEXT_MOST
               ? g_strdup_printf("it has more than %s of text", size_text(IMAGING_TEXT_MOST).text)
               : NULL;
}

/* Sets `shown`, or else `trouble`. */
static bool prepare(Lectern *lectern, Archive *archive, GError **error)
{
    Look look = lectern->folio.look;
    if ((lectern->trouble = find_obstacle(lectern, archive)))
        return true;
    g_autoptr(Spool) bytes =
        load(lectern, archive, look == LOOK_TEXT ? lectern->text : lectern->content, error);
    if (!bytes || look != LOOK_OFFICE)
        return (lectern->shown = g_steal_pointer(&bytes));
    g_autoptr(Spool) pdf = spool_new(lectern->scratch);
    Proof proof;
    if (!studio_ask(&lectern->studio, (Order){ORDER_CONVERT, .type = lectern->type}, bytes, pdf,
                    &proof, error))
        return false;
    lectern->trouble = g_strdup(proof.failure);
    lectern->shown = proof.failure ? NULL : g_steal_pointer(&pdf);
    return true;
}

/* Opens the document first, if the worker that had it is gone. */
static bool ask(Lectern *lectern, Order order, Spool *bytes, Proof *proof, GError **error)
{
    Studio *studio = &lectern->studio;
    studio_retire_spent(studio);
    if (!studio->has_document) {
        Order opening = {order_to_open(lectern->folio.look), .type = lectern->type};
        if (!studio_ask(studio, opening, lectern->shown, NULL, proof, error))
            return false;
        if (!proof->failure && !proof->pages)
            proof->failure = "it has no pages";
        if (proof->failure)
            return true;
    }
    order.letter = true;
    return studio_ask(studio, order, NULL, bytes, proof, error);
}

static bool are_sizes(const GString *bytes)
{
    const PageSize *sizes = (const void *)bytes->str;
    size_t count = bytes->len / sizeof *sizes;
    for (size_t i = 0; i < count; i++)
        if (!isnormal(sizes[i].width) || !isnormal(sizes[i].height))
            return false;
    return count > 0 && count <= IMAGING_PAGES_MOST;
}

static bool measure(Lectern *lectern, GError **error)
{
    g_autoptr(Spool) sizes = spool_new(lectern->scratch);
    Proof proof;
    if (!ask(lectern, (Order){.kind = ORDER_MEASURE}, sizes, &proof, error))
        return false;
    if (spool_fd(sizes) < 0)
        buffer_append(lectern->sizes, spool_memory(sizes));
    if (proof.failure || !are_sizes(lectern->sizes)) {
        lectern->trouble = g_strdup(proof.failure ? proof.failure : "its pages have no size");
        g_string_truncate(lectern->sizes, 0);
        return true;
    }
    lectern->folio.sizes = (const void *)lectern->sizes->str;
    lectern->folio.pages = lectern->sizes->len / sizeof(PageSize);
    lectern->stored = g_new0(Stored, 2 * lectern->folio.pages);
    return true;
}

const Folio *lectern_open(Lectern *lectern, Archive *archive, GError **error)
{
    /* Trouble is not remembered, since a volume may come back and a machine be less busy. */
    g_clear_pointer(&lectern->trouble, g_free);
    if ((!lectern->shown && !prepare(lectern, archive, error)) ||
        (lectern->shown && !lectern->folio.pages && !measure(lectern, error)))
        return NULL;
    lectern->folio.trouble = lectern->trouble;
    return &lectern->folio;
}

bool lectern_draw(Lectern *lectern, uint64_t page, uint64_t width, Sink out, GError **error)
{
    g_assert(page < lectern->folio.pages);
    g_autoptr(Spool) image = spool_new(lectern->scratch);
    Proof proof;
    if (!ask(lectern, (Order){ORDER_VIEW, .page = page, .width = width}, image, &proof, error))
        return false;
    if (proof.failure)
        return fail(error, FAULT_FAILED, "page %s cannot be shown: %s", count_text(page + 1).text,
                    proof.failure);
    if (proof.flaw)
        notice("page %s: %s", count_text(page + 1).text, proof.flaw);
    return spool_stream(image, out, error);
}

static bool make_reading(Lectern *lectern, Order order, Stored *stored, GError **error)
{
    g_autoptr(Spool) places = spool_new(lectern->scratch);
    Proof proof = {.failure = "too many pages were lost"};
    if (lectern->losses < LOSSES_MOST && !ask(lectern, order, places, &proof, error))
        return false;
    lectern->losses += lectern->losses < LOSSES_MOST && !studio_is_running(&lectern->studio);
    Slice text = slice_of_text(proof.text);
    size_t characters = text.size ? (size_t)g_utf8_strlen(proof.text, -1) : 0;
    if (proof.failure || spool_size(places) != characters * sizeof(LetterPlace)) {
        *stored = (Stored){.made = true, .failed = true};
        return true;
    }
    *stored = (Stored){spool_size(lectern->readings), (uint32_t)text.size, (uint32_t)characters,
                       .scanned = proof.scanned};
    return stored->made = spool_write(lectern->readings, text, error) &&
                          spool_stream(places, spool_sink(lectern->readings), error);
}

bool lectern_read(Lectern *lectern, uint64_t page, bool by_ocr, Leaf *leaf, GError **error)
{
    g_assert(page < lectern->folio.pages);
    Stored *stored = &lectern->stored[2 * page + by_ocr];
    Order order = {by_ocr ? ORDER_OCR : ORDER_READ, .page = page};
    if (!stored->made && !make_reading(lectern, order, stored, error))
        return false;
    leaf_clear(leaf);
    *leaf =
        (Leaf){g_string_set_size(g_string_new(NULL), stored->bytes),
               g_array_set_size(g_array_new(false, false, sizeof(LetterPlace)), stored->characters),
               stored->scanned, stored->failed};
    return !stored->bytes || (spool_read_at(lectern->readings, leaf->text->str, stored->bytes,
                                            stored->offset, error) &&
                              spool_read_at(lectern->readings, leaf->places->data,
                                            stored->characters * sizeof(LetterPlace),
                                            stored->offset + stored->bytes, error));
}

void leaf_clear(Leaf *leaf)
{
    if (leaf->text)
        g_string_free(g_steal_pointer(&leaf->text), true);
    g_clear_pointer(&leaf->places, g_array_unref);
}

static bool ask_for_html(Lectern *lectern, Archive *archive, OrderKind kind, Spool *page,
                         Proof *proof, GError **error)
{
    g_autoptr(Spool) content = load(lectern, archive, lectern->content, error);
    return content && studio_ask(&lectern->studio, (Order){kind, .charset = lectern->charset},
                                 content, page, proof, error);
}

bool lectern_has_html(Lectern *lectern, Archive *archive, bool *has, GError **error)
{
    g_autofree char *absence = find_absence(lectern, archive);
    Proof proof;
    if (lectern->html == HTML_UNKNOWN && !absence && type_may_have_html(lectern->type)) {
        if (!ask_for_html(lectern, archive, ORDER_PROBE, NULL, &proof, error))
            return false;
        lectern->html = proof.failure ? HTML_UNKNOWN : proof.pages ? HTML_PRESENT : HTML_ABSENT;
    }
    *has = !absence && lectern->html == HTML_PRESENT;
    return true;
}

bool lectern_html(Lectern *lectern, Archive *archive, Sink out, GError **error)
{
    g_autoptr(Spool) page = spool_new(lectern->scratch);
    Proof proof = {0};
    if (type_may_have_html(lectern->type)) {
        g_autofree char *absence = find_absence(lectern, archive);
        if (absence)
            return fail(error, FAULT_OFFLINE, "its HTML cannot be shown: %s", absence);
        if (!ask_for_html(lectern, archive, ORDER_HTML, page, &proof, error))
            return false;
    }
    if (proof.failure)
        return fail(error, FAULT_FAILED, "its HTML cannot be shown: %s", proof.failure);
    return proof.pages ? spool_stream(page, out, error)
                       : fail(error, FAULT_REFUSED, "it has no HTML; ask for its text instead");
}

uint64_t lectern_rest(Lectern *lectern)
{
    studio_clear(&lectern->studio);
    return (lectern->shown ? spool_size(lectern->shown) : 0) + spool_size(lectern->readings);
}

void lectern_free(Lectern *lectern)
{
    studio_clear(&lectern->studio);
    g_clear_pointer(&lectern->shown, spool_free);
    spool_free(lectern->readings);
    g_autoptr(GString) content = lectern->content, text = lectern->text, sizes = lectern->sizes;
    void *owned[] = {lectern->archive,   lectern->scratch, lectern->type,   lectern->charset,
                     lectern->passwords, lectern->trouble, lectern->stored, lectern};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}
