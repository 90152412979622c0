#include "archive/store/objects.h"

#include "archive/store/frames.h"

/* A larger file is streamed into a pack of its own, which can be dropped if the file changes. */
enum { BUFFERED_MOST = 16 * 1000 * 1000 };

struct Objects {
    Packer *packer;
    Store *store;
    Encoder *encoder;
    Sealer *sealer;
    GString *payload;
};

Objects *objects_new(Packer *packer, Store *store, const Keys *keys)
{
    Objects *objects = g_new(Objects, 1);
    *objects = (Objects){packer, store, encoder_new(), sealer_new(keys_object_key(keys)),
                         g_string_new(NULL)};
    return objects;
}

static bool write_packed(void *packer, Slice bytes, GError **error)
{
    return packer_write(packer, bytes, error);
}

static bool begin(Objects *objects, VolumeKind kind, uint64_t payload, bool alone, GString *address,
                  GError **error)
{
    sealer_begin(objects->sealer, (Sink){write_packed, objects->packer});
    return packer_begin(objects->packer, kind, frames_bound(payload), alone, address, error);
}

static bool finish(Objects *objects, Slice rest, GError **error)
{
    if (sink_write(sealer_sink(objects->sealer), rest, error) &&
        sealer_end(objects->sealer, error) && packer_end(objects->packer, error))
        return true;
    packer_abandon(objects->packer);
    return false;
}

static bool put_payload(Objects *objects, VolumeKind kind, Slice payload, GString *address,
                        GError **error)
{
    return begin(objects, kind, payload.size, false, address, error) &&
           finish(objects, payload, error);
}

static bool put_streamed(Objects *objects, VolumeKind kind, const Blob *blob, GString *address,
                         GError **error)
{
    if (!begin(objects, kind, payload_bound(blob->size), true, address, error))
        return false;
    if (encoder_begin(objects->encoder, sealer_sink(objects->sealer), error) &&
        blob_reread(blob, encoder_sink(objects->encoder), error) &&
        encoder_end(objects->encoder, error))
        return finish(objects, (Slice){0}, error);
    packer_abandon(objects->packer);
    return false;
}

/* A base that cannot be read back is no reason to fail: the new version then stands alone. */
static GString *make_patch(Objects *objects, Slice base, Slice content, VolumeId *volume)
{
    Address address;
    Extent extent;
    Preamble preamble = {.base = base};
    if (!address_parse(&address, base, NULL) || address.size > PATCH_MOST ||
        !address_take_extent(&address.extents, &extent) || address.extents.size ||
        !store_base(objects->store, base, &preamble.depth, NULL, NULL) ||
        ++preamble.depth > PATCH_DEPTH_MOST)
        return NULL;
    *volume = extent.volume;
    g_autoptr(GString) earlier = g_string_sized_new(address.size);
    g_autoptr(GString) patch = g_string_new(NULL);
    return store_load(objects->store, base, earlier, NULL) &&
                   encoder_patch(objects->encoder, &preamble, slice_of_buffer(earlier), content,
                                 patch)
               ? g_steal_pointer(&patch)
               : NULL;
}

static bool put_buffered(Objects *objects, VolumeKind kind, Slice content, Slice base,
                         GString *address, GError **error)
{
    VolumeId volume;
    g_autoptr(GString) payload = base.size ? make_patch(objects, base, content, &volume) : NULL;
    if (payload) {
        if (!begin(objects, kind, payload->len, false, address, error))
            return false;
        if (packer_lies_in(objects->packer, volume))
            return finish(objects, slice_of_buffer(payload), error);
        packer_abandon(objects->packer);
    }

    /* The buffer that is kept for the many small objects must not grow to a large one's size. */
    if (!payload && content.size > SPOOL_MEMORY)
        payload = g_string_new(NULL);
    GString *whole = payload ? payload : objects->payload;
    encoder_whole(objects->encoder, content, whole);
    return put_payload(objects, kind, slice_of_buffer(whole), address, error);
}

bool objects_put(Objects *objects, VolumeKind kind, const Blob *blob, Slice base, GString *address,
                 GError **error)
{
    address_begin(address, &blob->sha256, blob->size);
    if (blob->size > PATCH_MOST)
        base = (Slice){0};
    g_autoptr(GRecMutexLocker) turn = base.size ? store_patch_turn(blob->size) : NULL;
    if (blob->fd < 0)
        return put_buffered(objects, kind, blob->memory, base, address, error);
    if (blob->size > BUFFERED_MOST && !base.size)
        return put_streamed(objects, kind, blob, address, error);
    g_autoptr(GString) content = g_string_sized_new(blob->size);
    return blob_reread(blob, buffer_sink(content), error) &&
           put_buffered(objects, kind, slice_of_buffer(content), base, address, error);
}

bool objects_put_twin(Objects *objects, VolumeKind kind, const Spool *content,
                      const TwinObject *twin, GString *address, GError **error)
{
    Address known;
    if (!address_parse(&known, twin->address, error))
        return false;
    if (twin->payload.size) {
        address_begin(address, &known.sha256, known.size);
        return put_payload(objects, kind, twin->payload, address, error);
    }
    Blob blob = {.fd = spool_fd(content), .size = known.size, .sha256 = known.sha256};
    if (blob.fd < 0)
        blob.memory = spool_memory(content);
    return objects_put(objects, kind, &blob, (Slice){0}, address, error);
}

void objects_free(Objects *objects)
{
    encoder_free(objects->encoder);
    sealer_free(objects->sealer);
    g_string_free(objects->payload, true);
    g_free(objects);
}
