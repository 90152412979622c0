#include "archive/store/store.h"

#include "archive/store/frames.h"
#include "archive/store/inventory.h"
#include "base/fault.h"
#include "base/file.h"

#include <fcntl.h>

enum { OPEN_PACKS = 8, LARGE_PATCH = 24 * 1000 * 1000 };

typedef struct {
    VolumeId volume;
    uint64_t number;
    char *path; /* NULL while the slot is free */
    int fd;
} OpenPack;

struct Store {
    char *volumes;
    const Keys *keys;
    Decoder *decoder;
    OpenPack packs[OPEN_PACKS];
    unsigned next_slot;
};

Store *store_new(const char *volumes, const Keys *keys)
{
    Store *store = g_new(Store, 1);
    *store = (Store){.volumes = g_strdup(volumes), .keys = keys, .decoder = decoder_new()};
    return store;
}

static void close_pack(OpenPack *pack)
{
    if (pack->path)
        close(pack->fd);
    g_clear_pointer(&pack->path, g_free);
}

static const OpenPack *open_pack(Store *store, const Extent *extent, GError **error)
{
    for (const OpenPack *pack = store->packs; pack < store->packs + OPEN_PACKS; pack++)
        if (pack->path && pack->number == extent->pack &&
            volume_id_equal(pack->volume, extent->volume))
            return pack;
    g_autofree char *path = pack_path(store->volumes, extent->volume, extent->pack);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fault_set_errno(error, "cannot open %s", path);
        return NULL;
    }
    OpenPack *slot = &store->packs[store->next_slot++ % OPEN_PACKS];
    close_pack(slot);
    *slot = (OpenPack){extent->volume, extent->pack, g_steal_pointer(&path), fd};
    return slot;
}

typedef struct {
    Store *store;
    Slice extents;
    Extent current; /* what is left of it */
    Sink out;
    bool others_failed; /* the fault is not in the frames */
} Walk;

static bool fetch(void *context, uint8_t *buffer, size_t size, GError **error)
{
    Walk *walk = context;
    walk->others_failed = true;
    for (Extent *extent = &walk->current; size;) {
        if (extent->length == 0)
            address_take_extent(&walk->extents, extent);
        size_t count = MIN(size, extent->length);
        const OpenPack *pack = open_pack(walk->store, extent, error);
        if (!pack || !file_read_at(pack->fd, buffer, count, extent->offset, pack->path, error))
            return false;
        buffer += count;
        size -= count;
        extent->offset += count;
        extent->length -= count;
    }
    walk->others_failed = false;
    return true;
}

static bool pass_on(void *context, Slice bytes, GError **error)
{
    Walk *walk = context;
    walk->others_failed = !sink_write(walk->out, bytes, error);
    return !walk->others_failed;
}

static bool read_payload(Store *store, const Address *address, Sink out, GError **error)
{
    Walk walk = {.store = store, .extents = address->extents, .out = out};
    if (frames_open(keys_object_key(store->keys), address->stored, fetch, &walk,
                    (Sink){pass_on, &walk}, error))
        return true;
    if (walk.others_failed)
        return false;
    g_autofree char *path = pack_path(store->volumes, walk.current.volume, walk.current.pack);
    return fail_as(error, FAULT_DAMAGED, "%s is damaged: ", path);
}

bool store_read_payload(Store *store, Slice bytes, Sink out, GError **error)
{
    Address address;
    return address_parse(&address, bytes, error) && read_payload(store, &address, out, error);
}

/* One object on its way from payload to plain bytes. */
typedef struct {
    Store *store;
    Sink out;
    uint64_t depth_most;
    bool started;
    Preamble preamble;
    GRecMutexLocker *turn;
    GString *base, *patch;
    uint64_t size;
} Decoding;

static bool load_unchecked(Store *store, Slice address, uint64_t depth_most, GString **out,
                           GError **error);

static bool start_patch(Decoding *decoding, GError **error)
{
    const Preamble *preamble = &decoding->preamble;
    if (preamble->depth == 0 || preamble->depth > decoding->depth_most ||
        decoding->size > PATCH_MOST)
        return fail(error, FAULT_DAMAGED, "a patch is past the limits of the format");
    decoding->turn = store_patch_turn(decoding->size);
    decoding->patch = g_string_new(NULL);
    return load_unchecked(decoding->store, preamble->base, preamble->depth - 1, &decoding->base,
                          error);
}

static bool decode(void *context, Slice bytes, GError **error)
{
    Decoding *decoding = context;
    Decoder *decoder = decoding->store->decoder;
    if (!decoding->started) {
        decoding->started = true;
        if (!preamble_take(&bytes, &decoding->preamble, error) ||
            (decoding->preamble.encoding == ENCODING_PATCH && !start_patch(decoding, error)))
            return false;
        if (decoding->preamble.encoding == ENCODING_ZSTD)
            decoder_begin(decoder, decoding->out);
    }
    Sink next = decoding->patch                                ? buffer_sink(decoding->patch)
                : decoding->preamble.encoding == ENCODING_ZSTD ? decoder_sink(decoder)
                                                               : decoding->out;
    return sink_write(next, bytes, error);
}

/* Streams an object to `out`, except that a patched one is given whole in `*patched`. */
static bool read_object(Store *store, const Address *address, uint64_t depth_most, Sink out,
                        GString **patched, GError **error)
{
    Decoding decoding = {store, out, depth_most, .size = address->size};
    bool read = read_payload(store, address, (Sink){decode, &decoding}, error);
    g_autoptr(GRecMutexLocker) turn = decoding.turn;
    g_autoptr(GString) base = decoding.base;
    g_autoptr(GString) patch = decoding.patch;
    if (!read || !patch)
        return read;
    *patched = g_string_set_size(g_string_new(NULL), address->size);
    return decoder_patch(store->decoder, slice_of_buffer(patch), slice_of_buffer(base), *patched,
                         error);
}

/* A base needs no hash: its frames are authentic, and the hash of what is built on it is checked.
 */
static bool load_unchecked(Store *store, Slice bytes, uint64_t depth_most, GString **out,
                           GError **error)
{
    Address address;
    if (!address_parse(&address, bytes, error))
        return false;
    g_autoptr(GString) streamed = g_string_sized_new(MIN(address.size, PATCH_MOST));
    if (!read_object(store, &address, depth_most, buffer_sink(streamed), out, error))
        return false;
    if (!*out)
        *out = g_steal_pointer(&streamed);
    return true;
}

typedef struct {
    Sink out;
    Hasher *hasher;
    uint64_t size;
} Checking;

static bool write_checked(void *context, Slice bytes, GError **error)
{
    Checking *checking = context;
    hasher_add(checking->hasher, bytes);
    checking->size += bytes.size;
    return !checking->out.write || sink_write(checking->out, bytes, error);
}

bool store_read(Store *store, Slice bytes, Sink out, GError **error)
{
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    g_autoptr(GString) patched = NULL;
    Checking checking = {out, hasher, 0};
    Sink checked = {write_checked, &checking};
    Address address;
    if (!address_parse(&address, bytes, error) ||
        !read_object(store, &address, PATCH_DEPTH_MOST, checked, &patched, error) ||
        (patched && !sink_write(checked, slice_of_buffer(patched), error)))
        return false;
    Digest found = hasher_digest(hasher);
    return (checking.size == address.size && digest_equal(&found, &address.sha256)) ||
           fail(error, FAULT_DAMAGED, "the stored bytes do not have the recorded hash and size");
}

bool store_load(Store *store, Slice address, GString *out, GError **error)
{
    return store_read(store, address, buffer_sink(g_string_truncate(out, 0)), error);
}

bool store_check(Store *store, Slice address, GError **error)
{
    return store_read(store, address, (Sink){0}, error);
}

/* Fails without an error once it has the answer, to end the reading. */
static bool take_depth(void *depth, Slice payload, GError **error)
{
    Preamble preamble;
    if (preamble_take(&payload, &preamble, error))
        *(uint64_t *)depth = preamble.depth;
    return false;
}

bool store_depth(Store *store, Slice address, uint64_t *depth, GError **error)
{
    g_autoptr(GError) cause = NULL;
    store_read_payload(store, address, (Sink){take_depth, depth}, &cause);
    return !cause || fail_with(error, &cause);
}

void store_forget(Store *store)
{
    for (size_t i = 0; i < OPEN_PACKS; i++)
        close_pack(&store->packs[i]);
}

void store_free(Store *store)
{
    store_forget(store);
    decoder_free(store->decoder);
    g_free(store->volumes);
    g_free(store);
}

bool store_fault_is_loss(const GError *error)
{
    return fault_is(error, FAULT_DAMAGED) || fault_is(error, FAULT_MISSING);
}

GRecMutexLocker *store_patch_turn(uint64_t size)
{
    static GRecMutex mutex;
    return size >= LARGE_PATCH ? g_rec_mutex_locker_new(&mutex) : NULL;
}
