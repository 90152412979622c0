#include "archive/store/payload.h"

#include "base/fault.h"
#include "base/message.h"
#include "base/wire.h"

#include <zstd.h>

enum {
    LEVEL = 3,
    /* A small object has so little to find that this loses 3% of room, in 2/3 of the time. */
    SMALL_LEVEL = 1,
    SMALL_MATCH = 6,
    SMALL_MOST = 64 * 1024,
    PATCH_LEVEL = 3,
    TOO_SHORT_TO_COMPRESS = 512, /* most details: they would gain a few bytes for much time */
    STREAM_BUFFER = 256 * 1024,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)

bool preamble_take(Slice *payload, Preamble *preamble, GError **error)
{
    *preamble = (Preamble){0};
    uint64_t encoding = 0;
    if (!varint_take(payload, &encoding) || encoding > ENCODING_PATCH ||
        (encoding == ENCODING_PATCH &&
         !(varint_take(payload, &preamble->depth) && list_take(payload, &preamble->base))))
        return fail(error, FAULT_DAMAGED, "the stored bytes have an unknown encoding");
    preamble->encoding = (Encoding)encoding;
    return true;
}

uint64_t payload_bound(uint64_t size)
{
    return 1 + ZSTD_compressBound(size);
}

struct Encoder {
    ZSTD_CCtx *context;
    Sink out;
    uint8_t buffer[STREAM_BUFFER];
};

/* With valid parameters and room for the worst case, compression fails only without memory. */
static size_t require(size_t result)
{
    if (ZSTD_isError(result))
        g_error("zstd cannot compress: %s", ZSTD_getErrorName(result));
    return result;
}

Encoder *encoder_new(void)
{
    Encoder *encoder = g_new(Encoder, 1);
    encoder->context = ZSTD_createCCtx();
    return encoder;
}

static ZSTD_CCtx *context_for(const Encoder *encoder, uint64_t size)
{
    ZSTD_CCtx *context = encoder->context;
    require(ZSTD_CCtx_reset(context, ZSTD_reset_session_only));
    bool small = size <= SMALL_MOST;
    require(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, small ? SMALL_LEVEL : LEVEL));
    require(ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, small ? SMALL_MATCH : 0));
    return context;
}

static void append_compressed(ZSTD_CCtx *context, Slice content, GString *out)
{
    size_t start = out->len, bound = ZSTD_compressBound(content.size);
    g_string_set_size(out, start + bound);
    size_t size = ZSTD_compress2(context, out->str + start, bound, content.data, content.size);
    g_string_truncate(out, start + require(size));
}

void encoder_whole(Encoder *encoder, Slice content, GString *out)
{
    g_string_truncate(out, 0);
    bool plain = content.size < TOO_SHORT_TO_COMPRESS;
    varint_append(out, plain ? ENCODING_PLAIN : ENCODING_ZSTD);
    if (plain)
        buffer_append(out, content);
    else
        append_compressed(context_for(encoder, content.size), content, out);
}

static bool compresses_within(Encoder *encoder, Slice content, size_t room)
{
    g_autofree void *trial = g_malloc(room);
    ZSTD_CCtx *context = context_for(encoder, content.size);
    return !ZSTD_isError(ZSTD_compress2(context, trial, room, content.data, content.size));
}

bool encoder_patch(Encoder *encoder, const Preamble *preamble, Slice base, Slice content,
                   GString *out)
{
    if (content.size < TOO_SHORT_TO_COMPRESS || base.size == 0)
        return false;
    g_string_truncate(out, 0);
    varint_append(out, ENCODING_PATCH);
    varint_append(out, preamble->depth);
    list_append(out, preamble->base);

    /* The window spans both, and only the long-distance matcher indexes all of a large base. */
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    int window = (int)g_bit_storage(base.size + content.size);
    require(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, PATCH_LEVEL));
    require(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window));
    require(ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1));
    require(ZSTD_CCtx_refPrefix(context, base.data, base.size));
    append_compressed(context, content, out);
    return out->len < content.size && !compresses_within(encoder, content, out->len);
}

bool encoder_begin(Encoder *encoder, Sink out, GError **error)
{
    context_for(encoder, UINT64_MAX);
    encoder->out = out;
    return sink_write(out, slice_of(&(uint8_t){ENCODING_ZSTD}, 1), error);
}

static bool encode(Encoder *encoder, Slice bytes, ZSTD_EndDirective directive, GError **error)
{
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    for (bool more = true; more;) {
        ZSTD_outBuffer out = {encoder->buffer, STREAM_BUFFER, 0};
        size_t held = require(ZSTD_compressStream2(encoder->context, &out, &in, directive));
        if (!sink_write(encoder->out, slice_of(out.dst, out.pos), error))
            return false;
        more = directive == ZSTD_e_end ? held > 0 : in.pos < in.size;
    }
    return true;
}

static bool write_encoded(void *encoder, Slice bytes, GError **error)
{
    return encode(encoder, bytes, ZSTD_e_continue, error);
}

Sink encoder_sink(Encoder *encoder)
{
    return (Sink){write_encoded, encoder};
}

bool encoder_end(Encoder *encoder, GError **error)
{
    return encode(encoder, (Slice){0}, ZSTD_e_end, error);
}

void encoder_free(Encoder *encoder)
{
    ZSTD_freeCCtx(encoder->context);
    g_free(encoder);
}

struct Decoder {
    ZSTD_DCtx *context;
    Sink out;
    uint8_t buffer[STREAM_BUFFER];
};

Decoder *decoder_new(void)
{
    Decoder *decoder = g_new(Decoder, 1);
    decoder->context = ZSTD_createDCtx();
    return decoder;
}

void decoder_begin(Decoder *decoder, Sink out)
{
    ZSTD_DCtx_reset(decoder->context, ZSTD_reset_session_and_parameters);
    decoder->out = out;
}

static bool fail_decoding(size_t result, GError **error)
{
    return fail(error, FAULT_DAMAGED, "the stored bytes do not decompress (%s)",
                ZSTD_isError(result) ? ZSTD_getErrorName(result) : "wrong size");
}

static bool write_decoded(void *context, Slice bytes, GError **error)
{
    Decoder *decoder = context;
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    for (bool more = true; more;) {
        ZSTD_outBuffer out = {decoder->buffer, STREAM_BUFFER, 0};
        size_t result = ZSTD_decompressStream(decoder->context, &out, &in);
        if (ZSTD_isError(result))
            return fail_decoding(result, error);
        if (out.pos && !sink_write(decoder->out, slice_of(out.dst, out.pos), error))
            return false;
        more = in.pos < in.size || (result && out.pos == out.size);
    }
    return true;
}

Sink decoder_sink(Decoder *decoder)
{
    return (Sink){write_decoded, decoder};
}

bool decoder_patch(Decoder *decoder, Slice patch, Slice base, GString *out, GError **error)
{
    ZSTD_DCtx_reset(decoder->context, ZSTD_reset_session_and_parameters);
    size_t result = ZSTD_DCtx_refPrefix(decoder->context, base.data, base.size);
    if (!ZSTD_isError(result))
        result = ZSTD_decompressDCtx(decoder->context, out->str, out->len, patch.data, patch.size);
    return result == out->len || fail_decoding(result, error);
}

void decoder_free(Decoder *decoder)
{
    ZSTD_freeDCtx(decoder->context);
    g_free(decoder);
}
