#include "discovery/produce/pressroom.h"

#include "archive/media/offline.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "discovery/produce/layout.h"
#include "discovery/produce/outlet.h"
#include "discovery/produce/progress_file.h"
#include "discovery/reading/read_options.h"

typedef struct {
    uint64_t offset, size;
} Stretch;

struct Pressroom {
    Shipment *shipment;
    Settings settings;
    WorkerSetup setup;
    int progress; /* -1 while counting */

    GMutex mutex; /* over the rest, and the shipment's searcher */
    uint32_t next;
    Veil veil;
    GError *failure;
    NumberSet *unshown; /* places whose counting has failed */

    /* LibreOffice's PDFs, which might come out otherwise a second time. */
    Spool *converted;
    GHashTable *stretches;
};

/* One thread, and the exhibit that it works on. */
typedef struct {
    Pressroom *room;
    Archive *archive;
    Imager *imager;
    uint32_t place;
    Exhibit *exhibit;
    Layout layout;
    Spool *shown, *converted;
    Hasher *hashes;
    GString *images;
} Hand;

Pressroom *pressroom_new(Shipment *shipment, GError **error)
{
    Archive *archive = shipment->archive;
    g_autoptr(Pressroom) room = g_new(Pressroom, 1);
    *room =
        (Pressroom){shipment, .unshown = numberset_new(), .converted = spool_new(archive->scratch),
                    .stretches = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (!settings_in_effect(archive, &room->settings, error) ||
        !folder_make(archive->state, error) || !folder_make(archive->scratch, error))
        return NULL;
    room->setup =
        read_options_setup(&(ReadOptions){&room->settings, .passwords = shipment->passwords});
    room->setup.archive = archive->path;
    room->setup.scratch = archive->scratch;
    return g_steal_pointer(&room);
}

static bool is_offline(const Archive *archive, const Layout *layout, NumberSet *volumes)
{
    return layout_needs_content(layout) &&
           offline_note(archive, slice_of_buffer(layout->content), volumes);
}

char *pressroom_offline(Pressroom *room, GError **error)
{
    const Shipment *shipment = room->shipment;
    const GArray *sealed = ledger_head(shipment->archive->ledger)->inventory.sealed;
    g_autoptr(NumberSet) volumes = numberset_new();
    g_auto(Veil) veil = {0};
    bool any = false;
    for (unsigned i = 0; i < sealed->len; i++)
        any |= g_array_index(sealed, SealedVolume, i).detached != 0;
    for (uint32_t place = 0; any && place < shipment->exhibits->len; place++) {
        const Exhibit *exhibit = exhibit_at(shipment, place);
        g_auto(Layout) layout = {0};
        if (exhibit->skipped || exhibit->written)
            continue;
        if (!interrupt_check(error) || !layout_make(&layout, shipment, exhibit, &veil, error))
            return NULL;
        is_offline(shipment->archive, &layout, volumes);
    }
    return numberset_count(volumes) ? offline_text(shipment->archive, volumes) : g_strdup("");
}

static bool send_text(Hand *hand, Sink sink, GError **error)
{
    const Layout *layout = &hand->layout;
    return layout->own_text
               ? sink_write(sink, slice_of_buffer(layout->own_text), error)
               : !layout->text->len ||
                     store_read(hand->archive->store, slice_of_buffer(layout->text), sink, error);
}

static bool load_artwork(Hand *hand, Artwork *artwork, GError **error)
{
    const Layout *layout = &hand->layout;
    hand->shown = spool_new(hand->archive->scratch);
    *artwork = (Artwork){.look = layout->look,
                         .content = hand->shown,
                         .type = layout->type,
                         .name = layout->name,
                         .converted = &hand->converted};
    static const char *const none[] = {NULL};
    artwork->lines = layout->lines->len ? (const char *const *)layout->lines->pdata : none;
    if (layout->look == LOOK_TEXT)
        return send_text(hand, spool_sink(hand->shown), error);
    return layout->look == LOOK_NONE ||
           store_read(hand->archive->store, slice_of_buffer(layout->content),
                      spool_sink(hand->shown), error);
}

static bool keep_converted(Hand *hand, GError **error)
{
    Pressroom *room = hand->room;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room->mutex);
    Stretch stretch = {spool_size(room->converted), spool_size(hand->converted)};
    g_hash_table_insert(room->stretches, GUINT_TO_POINTER(hand->place),
                        g_memdup2(&stretch, sizeof stretch));
    return spool_stream(hand->converted, spool_sink(room->converted), error);
}

static bool recall_converted(Hand *hand, GError **error)
{
    Pressroom *room = hand->room;
    const Stretch *stretch = g_hash_table_lookup(room->stretches, GUINT_TO_POINTER(hand->place));
    if (!stretch)
        return true;
    g_autofree char *bytes = g_malloc(SPOOL_MEMORY);
    hand->converted = spool_new(hand->archive->scratch);
    for (uint64_t done = 0; done < stretch->size; done += SPOOL_MEMORY) {
        size_t size = MIN(stretch->size - done, SPOOL_MEMORY);
        if (!spool_read_at(room->converted, bytes, size, stretch->offset + done, error) ||
            !spool_write(hand->converted, slice_of(bytes, size), error))
            return false;
    }
    return true;
}

static void set_trouble(Exhibit *exhibit, const char *trouble)
{
    g_autofree char *before = exhibit->trouble;
    exhibit->trouble = trouble ? g_utf8_make_valid(trouble, -1) : g_steal_pointer(&before);
}

static bool count_pages(Hand *hand, GError **error)
{
    Artwork artwork;
    g_auto(Rendering) rendering = {.pages = 1};
    bool counts = hand->layout.imaged && hand->layout.look != LOOK_NONE;
    if (counts && !(load_artwork(hand, &artwork, error) &&
                    imager_count(hand->imager, &artwork, &rendering, error)))
        return false;
    hand->exhibit->is.pages = (uint32_t)MAX(rendering.pages, 1);
    set_trouble(hand->exhibit, rendering.trouble ? rendering.trouble : hand->layout.trouble);
    if (rendering.pages)
        return !hand->converted || keep_converted(hand, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hand->room->mutex);
    numberset_add(hand->room->unshown, hand->place);
    return true;
}

static bool take_image(void *context, uint64_t page, const char *ending, const Spool *bytes,
                       GError **error)
{
    Hand *hand = context;
    const Shipment *shipment = hand->room->shipment;
    g_autofree char *path = exhibit_image_path(shipment, hand->place, page, *ending);
    g_autoptr(Outlet) outlet = outlet_open(shipment->folder, path, error);
    g_string_append_c(hand->images, *ending);
    return outlet && spool_stream(bytes, outlet_sink(outlet), error) &&
           outlet_close(outlet, hand->hashes, error);
}

static void note_idle_redactions(Hand *hand, const GArray *covered)
{
    const GPtrArray *own = shield_redactions(hand->room->shipment->shield, hand->exhibit->slot);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (unsigned i = 0; covered && i < MIN(covered->len, own->len); i++)
        if (!g_array_index(covered, uint64_t, i))
            g_string_append_printf(
                ids, " %s", redaction_id(((const Redaction *)own->pdata[i])->stamp.entry).text);
    if (ids->len)
        hand->exhibit->warning =
            g_strdup_printf("look at its pages, since nothing was found to cover for%s", ids->str);
}

static bool write_images(Hand *hand, bool *faulty, GError **error)
{
    static const ImageFormat formats[] = {[IMAGING_TIFF] = IMAGES_TIFF,
                                          [IMAGING_COLOUR] = IMAGES_COLOUR,
                                          [IMAGING_PDF] = IMAGES_PDF,
                                          [IMAGING_NONE] = IMAGES_TIFF};
    const Shipment *shipment = hand->room->shipment;
    Layout *layout = &hand->layout;
    g_autoptr(GPtrArray) stamps = g_ptr_array_new_null_terminated(1, g_free, true);
    for (uint64_t page = 0; page < hand->exhibit->is.pages; page++)
        g_ptr_array_add(stamps, g_strdup(exhibit_number(shipment, hand->exhibit, page).text));
    Finish finish = {.format = formats[shipment->profile->imaging],
                     .letter = shipment->profile->letter,
                     .legend = shipment->grant.legend,
                     .stamps = (const char *const *)stamps->pdata,
                     .blackouts = (const Blackout *)layout->blackouts->data,
                     .blackout_count = layout->blackouts->len};
    Artwork artwork;
    g_auto(Rendering) rendering = {0};
    if (!load_artwork(hand, &artwork, error) ||
        (layout->look == LOOK_OFFICE && !recall_converted(hand, error)) ||
        !imager_render(hand->imager, &artwork, &finish, (ImageSink){take_image, hand}, &rendering,
                       error))
        return false;
    *faulty |= rendering.trouble || rendering.missing;
    set_trouble(hand->exhibit, rendering.missing ? "no font has some of its characters" : NULL);
    set_trouble(hand->exhibit, rendering.trouble);
    if (!layout->blackouts->len)
        return true;
    note_idle_redactions(hand, rendering.covered);
    g_autoptr(GString) original = layout->own_text;
    layout->own_text = rendering.text ? g_steal_pointer(&rendering.text) : g_string_new(NULL);
    return true;
}

static bool write_native(Hand *hand, GError **error)
{
    const Shipment *shipment = hand->room->shipment;
    hand->exhibit->native = g_strdup(hand->layout.ending);
    g_autofree char *path = exhibit_native_path(shipment, hand->place);
    g_autoptr(Outlet) outlet = outlet_open(shipment->folder, path, error);
    return outlet &&
           store_read(hand->archive->store, slice_of_buffer(hand->layout.content),
                      outlet_sink(outlet), error) &&
           outlet_close(outlet, hand->hashes, error);
}

/* A redacted document's text never comes from anything but its finished pages. */
static void give_up_showing(Layout *layout)
{
    if (layout->blackouts->len) {
        g_autoptr(GString) original = layout->own_text;
        layout->own_text = g_string_new(NULL);
    }
    layout_slip(layout, "This document could not be shown as images.",
                layout->ending ? "It is produced as a native file." : NULL);
}

static bool write_exhibit(Hand *hand, GError **error)
{
    const Shipment *shipment = hand->room->shipment;
    Layout *layout = &hand->layout;
    Exhibit *exhibit = hand->exhibit;
    g_autoptr(Hasher) hashes = hand->hashes = hasher_new(HASH_SHA256);
    g_autoptr(GString) images = hand->images = g_string_new(NULL);
    bool faulty = exhibit->trouble && numberset_has(hand->room->unshown, hand->place);
    if (faulty)
        give_up_showing(layout);
    else
        set_trouble(exhibit, layout->trouble);
    if ((layout->imaged && !write_images(hand, &faulty, error)) ||
        ((layout->native || (faulty && layout->ending)) && !write_native(hand, error)))
        return false;
    g_autofree char *path = exhibit_text_path(shipment, hand->place);
    g_autoptr(Outlet) outlet = outlet_open(shipment->folder, path, error);
    if (!outlet || !send_text(hand, outlet_sink(outlet), error) ||
        !outlet_close(outlet, hashes, error))
        return false;
    exhibit->images = images->len ? g_strdup(images->str) : NULL;
    exhibit->files = hasher_digest(hashes);
    exhibit->written = true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hand->room->mutex);
    return progress_note(hand->room->progress, shipment, hand->place, error);
}

/* Leaves `hand->exhibit` NULL at the end. */
static bool take_next(Hand *hand, GError **error)
{
    Pressroom *room = hand->room;
    const Shipment *shipment = room->shipment;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room->mutex);
    hand->exhibit = NULL;
    while (!room->failure && !hand->exhibit && room->next < shipment->exhibits->len) {
        Exhibit *exhibit = exhibit_at(shipment, hand->place = room->next++);
        hand->exhibit = exhibit->written || exhibit->skipped ? NULL : exhibit;
    }
    return !hand->exhibit ||
           (interrupt_check(error) &&
            layout_make(&hand->layout, shipment, hand->exhibit, &room->veil, error));
}

/* Only a draft goes on without a volume. */
static bool work_on(Hand *hand, GError **error)
{
    const Shipment *shipment = hand->room->shipment;
    Layout *layout = &hand->layout;
    g_autoptr(NumberSet) volumes = numberset_new();
    if (shipment->purpose == PURPOSE_DRAFT && is_offline(hand->archive, layout, volumes)) {
        layout->native = false;
        g_clear_pointer(&layout->ending, g_free);
        layout->trouble = "its volume is offline";
        give_up_showing(layout);
    }
    bool counting = hand->room->progress < 0;
    (counting ? shipment->counting : shipment->rendering)->done++;
    if ((counting ? count_pages : write_exhibit)(hand, error))
        return true;
    g_prefix_error(error, "%s: ", exhibit_id(hand->exhibit).text);
    return false;
}

static void *work(void *context)
{
    Hand *hand = context;
    Pressroom *room = hand->room;
    g_autoptr(Imager) imager = hand->imager = imager_new(hand->archive->scratch, &room->setup);
    g_autoptr(GError) cause = NULL;
    for (bool going = true; going;) {
        going = take_next(hand, &cause) && hand->exhibit && work_on(hand, &cause);
        layout_clear(&hand->layout);
        hand->layout = (Layout){0};
        g_clear_pointer(&hand->shown, spool_free);
        g_clear_pointer(&hand->converted, spool_free);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room->mutex);
    room->failure = room->failure ? room->failure : g_steal_pointer(&cause);
    return NULL;
}

static bool run(Pressroom *room, int file, Progress *progress, GError **error)
{
    const Shipment *shipment = room->shipment;
    uint64_t count =
        room->settings.extract_workers ? room->settings.extract_workers : g_get_num_processors();
    g_autofree Hand *hands = g_new(Hand, count);
    g_autofree GThread **threads = g_new(GThread *, count);
    room->progress = file;
    room->next = 0;
    progress->total = shipment->exhibits->len;
    for (uint64_t i = 0; i < count; i++)
        hands[i] = (Hand){room, .archive = archive_copy(shipment->archive)};
    for (uint64_t i = 0; i < count; i++)
        threads[i] = g_thread_new("press", work, &hands[i]);
    for (uint64_t i = 0; i < count; i++) {
        g_thread_join(threads[i]);
        archive_free(hands[i].archive);
    }
    veil_clear(&room->veil);
    progress->finished = true;
    return !room->failure || fail_with(error, &room->failure);
}

bool pressroom_count(Pressroom *room, GError **error)
{
    const Shipment *shipment = room->shipment;
    if (!run(room, -1, shipment->counting, error))
        return false;
    uint64_t next = shipment->grant.first;
    for (uint32_t place = 0; place < shipment->exhibits->len; place++) {
        exhibit_at(shipment, place)->is.first = next;
        next += exhibit_at(shipment, place)->is.pages;
    }
    return true;
}

bool pressroom_write(Pressroom *room, int progress, GError **error)
{
    room->shipment->counting->finished = true;
    return run(room, progress, room->shipment->rendering, error);
}

void pressroom_free(Pressroom *room)
{
    numberset_free(room->unshown);
    spool_free(room->converted);
    g_hash_table_unref(room->stretches);
    g_mutex_clear(&room->mutex);
    g_free(room);
}
