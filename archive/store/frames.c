#include "archive/store/frames.h"

#include "base/fault.h"
#include "base/random_pool.h"

#include <sodium.h>

enum {
    FRAME_PAYLOAD = 256 * 1024,
    ID_SIZE = 16,
    HEADER_SIZE = 4,
    TAG_SIZE = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    FULL_FRAME = HEADER_SIZE + FRAME_PAYLOAD + TAG_SIZE,
};

#define LAST_FRAME 0x80000000U

typedef struct {
    uint8_t id[ID_SIZE];
    uint64_t position; /* little-endian */
} Nonce;
G_STATIC_ASSERT(sizeof(Nonce) == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES);

static void nonce_advance(Nonce *nonce)
{
    nonce->position = GUINT64_TO_LE(GUINT64_FROM_LE(nonce->position) + 1);
}

static void write_header(uint8_t *header, size_t payload, bool last)
{
    uint32_t value = GUINT32_TO_LE((uint32_t)payload | (last ? LAST_FRAME : 0));
    memcpy(header, &value, HEADER_SIZE);
}

uint64_t frames_bound(uint64_t payload)
{
    return ID_SIZE + payload + (payload / FRAME_PAYLOAD + 1) * (HEADER_SIZE + TAG_SIZE);
}

struct Sealer {
    const uint8_t *key;
    Sink out;
    RandomPool ids;
    Nonce nonce;
    size_t filled;
    uint8_t frame[FULL_FRAME];
};

Sealer *sealer_new(const uint8_t *key)
{
    Sealer *sealer = g_new(Sealer, 1);
    sealer->key = key;
    sealer->ids = (RandomPool){0};
    return sealer;
}

void sealer_begin(Sealer *sealer, Sink out)
{
    sealer->out = out;
    sealer->filled = 0;
    sealer->nonce.position = 0;
    random_pool_take(&sealer->ids, sealer->nonce.id, ID_SIZE);
}

static bool emit(Sealer *sealer, bool last, GError **error)
{
    if (sealer->nonce.position == 0 &&
        !sink_write(sealer->out, slice_of(sealer->nonce.id, ID_SIZE), error))
        return false;
    size_t size = sealer->filled;
    uint8_t *payload = sealer->frame + HEADER_SIZE;
    write_header(sealer->frame, size, last);
    crypto_aead_xchacha20poly1305_ietf_encrypt(payload, NULL, payload, size, sealer->frame,
                                               HEADER_SIZE, NULL, (const uint8_t *)&sealer->nonce,
                                               sealer->key);
    nonce_advance(&sealer->nonce);
    sealer->filled = 0;
    return sink_write(sealer->out, slice_of(sealer->frame, HEADER_SIZE + size + TAG_SIZE), error);
}

static bool write_sealed(void *context, Slice bytes, GError **error)
{
    Sealer *sealer = context;
    while (bytes.size) {
        if (sealer->filled == FRAME_PAYLOAD && !emit(sealer, false, error))
            return false;
        Slice fitting = slice_first(bytes, FRAME_PAYLOAD - sealer->filled);
        memcpy(sealer->frame + HEADER_SIZE + sealer->filled, fitting.data, fitting.size);
        sealer->filled += fitting.size;
        bytes = slice_from(bytes, fitting.size);
    }
    return true;
}

Sink sealer_sink(Sealer *sealer)
{
    return (Sink){write_sealed, sealer};
}

bool sealer_end(Sealer *sealer, GError **error)
{
    return emit(sealer, true, error);
}

void sealer_free(Sealer *sealer)
{
    g_free(sealer);
}

void frames_seal(const uint8_t *key, Slice payload, GString *out)
{
    Sealer *sealer = sealer_new(key);
    sealer_begin(sealer, buffer_sink(out));
    write_sealed(sealer, payload, NULL);
    sealer_end(sealer, NULL);
    sealer_free(sealer);
}

/* Decrypts in place. All frames but the last are full, so the header is known beforehand. */
static bool open_frame(const uint8_t *key, const Nonce *nonce, uint8_t *frame, size_t size,
                       bool last)
{
    if (size < HEADER_SIZE + TAG_SIZE)
        return false;
    uint8_t expected[HEADER_SIZE], *payload = frame + HEADER_SIZE;
    write_header(expected, size - HEADER_SIZE - TAG_SIZE, last);
    return memcmp(frame, expected, HEADER_SIZE) == 0 &&
           crypto_aead_xchacha20poly1305_ietf_decrypt(payload, NULL, NULL, payload,
                                                      size - HEADER_SIZE, frame, HEADER_SIZE,
                                                      (const uint8_t *)nonce, key) == 0;
}

bool frames_open(const uint8_t *key, uint64_t stored, FrameSource *source, void *context, Sink out,
                 GError **error)
{
    if (stored <= ID_SIZE)
        return fail(error, FAULT_DAMAGED, "the stored bytes are too few");
    g_autofree uint8_t *buffer = g_malloc(MIN(stored, ID_SIZE + FULL_FRAME));
    Nonce nonce = {0};
    for (size_t lead = ID_SIZE; stored; lead = 0, nonce_advance(&nonce)) {
        size_t size = MIN(stored - lead, FULL_FRAME);
        if (!source(context, buffer, lead + size, error))
            return false;
        stored -= lead + size;
        memcpy(nonce.id, buffer, lead);
        if (!open_frame(key, &nonce, buffer + lead, size, stored == 0))
            return fail(error, FAULT_DAMAGED, "the stored bytes are not the ones that were sealed");
        Slice payload = slice_of(buffer + lead + HEADER_SIZE, size - HEADER_SIZE - TAG_SIZE);
        if (!sink_write(out, payload, error))
            return false;
    }
    return true;
}
