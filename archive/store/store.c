#include "archive/store/store.h"

#include "archive/store/frames.h"
#include "base/fault.h"
#include "base/file.h"

enum { LARGE_PATCH = 24 * 1000 * 1000 };

struct Store {
    OpenPacks packs;
    Decoder *decoder;
    bool base_gone;   /* why the last read failed */
    GString *payload; /* where the read that is under way keeps it, or NULL */
};

Store *store_new(const char *volumes, const Keys *keys)
{
    Store *store = g_new(Store, 1);
    *store = (Store){.packs = {g_strdup(volumes), keys}, .decoder = decoder_new()};
    return store;
}

void store_set_gate(Store *store, GateFunc *gate, void *context)
{
    store->packs.gate = gate;
    store->packs.gate_context = context;
}

typedef struct {
    Store *store;
    Slice extents;
    OpenPack *pack;
    Extent current; /* what is left of it, as it lies in that file */
    Sink out;
    bool others_failed; /* the fault is not in the frames */
} Walk;

/* Adds to `stored` how much longer the extent is than its address says. */
static bool next_extent(Walk *walk, uint64_t *stored, GError **error)
{
    g_clear_pointer(&walk->pack, open_pack_unref);
    address_take_extent(&walk->extents, &walk->current);
    *stored -= walk->current.length;
    walk->pack = open_packs_locate(&walk->store->packs, &walk->current, error);
    *stored += walk->current.length;
    return walk->pack;
}

static bool fetch(void *context, uint8_t *buffer, size_t size, GError **error)
{
    Walk *walk = context;
    walk->others_failed = true;
    for (Extent *extent = &walk->current; size;) {
        if (extent->length == 0 && !next_extent(walk, &(uint64_t){0}, error))
            return false;
        size_t count = MIN(size, extent->length);
        if (!file_read_at(walk->pack->fd, buffer, count, extent->offset, walk->pack->path, error))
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
    uint64_t stored = address->stored;
    if (!next_extent(&walk, &stored, error))
        return false;
    bool read = frames_open(keys_object_key(store->packs.keys), stored, fetch, &walk,
                            (Sink){pass_on, &walk}, error);
    g_autoptr(OpenPack) pack = walk.pack;
    return read ||
           (!walk.others_failed && fail_as(error, FAULT_DAMAGED, "%s is damaged: ", pack->path));
}

static bool read_payload_at(Store *store, Slice bytes, Sink out, GError **error)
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
    g_autoptr(GError) cause = NULL;
    if (load_unchecked(decoding->store, preamble->base, preamble->depth - 1, &decoding->base,
                       &cause))
        return true;
    if (fault_is(cause, FAULT_DESTROYED)) {
        decoding->store->base_gone = true;
        fault_recast(&cause, FAULT_DAMAGED, "the base of a patch is gone: ");
    }
    return fail_with(error, &cause);
}

static bool decode(void *context, Slice bytes, GError **error)
{
    Decoding *decoding = context;
    Decoder *decoder = decoding->store->decoder;
    Slice whole = bytes;
    if (!decoding->started) {
        decoding->started = true;
        if (!preamble_take(&bytes, &decoding->preamble, error) ||
            (decoding->preamble.encoding == ENCODING_PATCH && !start_patch(decoding, error)))
            return false;
        if (decoding->preamble.encoding == ENCODING_ZSTD)
            decoder_begin(decoder, decoding->out);
    }
    if (decoding->store->payload && decoding->depth_most == PATCH_DEPTH_MOST && !decoding->patch)
        buffer_append(decoding->store->payload, whole);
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

static bool read_checked(Store *store, Slice bytes, Sink out, GError **error)
{
    store->base_gone = false;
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

/*
 * A disposal replaces packs one by one, so a patch may be met in an old pack and its base sought in
 * a new one. By then the patch's new pack is in place too, or else is a draft.
 */
bool store_read(Store *store, Slice address, Sink out, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (read_checked(store, address, out, &cause))
        return true;
    bool as_it_was = store->packs.drafts, read = false;
    for (int attempt = 0; attempt < 2 && store->base_gone; attempt++) {
        g_clear_error(&cause);
        store_read_drafts(store, as_it_was || attempt);
        read = read_checked(store, address, out, &cause);
    }
    if (store->packs.drafts != as_it_was)
        store_read_drafts(store, as_it_was);
    return read || (cause && fail_with(error, &cause));
}

bool store_read_keeping(Store *store, Slice address, Sink out, GString *payload, GError **error)
{
    store->payload = g_string_truncate(payload, 0);
    bool read = store_read(store, address, out, error);
    store->payload = NULL;
    return read;
}

bool store_load(Store *store, Slice address, GString *out, GError **error)
{
    return store_read(store, address, buffer_sink(g_string_truncate(out, 0)), error);
}

bool store_check(Store *store, Slice address, GError **error)
{
    return store_read(store, address, (Sink){0}, error);
}

typedef struct {
    uint64_t depth;
    GString *base;
} Pedigree;

/* Fails without an error once it has the answer, to end the reading. */
static bool take_pedigree(void *context, Slice payload, GError **error)
{
    Pedigree *pedigree = context;
    Preamble preamble;
    if (preamble_take(&payload, &preamble, error))
        pedigree->depth = preamble.depth;
    if (pedigree->base)
        buffer_append(g_string_truncate(pedigree->base, 0), preamble.base);
    return false;
}

bool store_base(Store *store, Slice address, uint64_t *depth, GString *base, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Pedigree pedigree = {0, base};
    read_payload_at(store, address, (Sink){take_pedigree, &pedigree}, &cause);
    *depth = pedigree.depth;
    return !cause || fail_with(error, &cause);
}

void store_forget(Store *store)
{
    open_packs_close(&store->packs);
}

void store_read_drafts(Store *store, bool drafts)
{
    store_forget(store);
    store->packs.drafts = drafts;
}

void store_free(Store *store)
{
    store_forget(store);
    decoder_free(store->decoder);
    g_free(store->packs.volumes);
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
