#include "discovery/extract/ole/inflate.h"

#include "base/fault.h"

#define ZLIB_CONST
#include <zlib.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_stream, inflateEnd)

static bool stream_deflated(const void *context, Sink sink, GError **error)
{
    const Deflated *deflated = context;
    g_auto(z_stream) stream = {.next_in = deflated->packed.data,
                               .avail_in = (uInt)deflated->packed.size};
    int status = inflateInit(&stream);
    while (status == Z_OK) {
        uint8_t piece[32 * 1024];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        if (!sink_write(sink, slice_of(piece, sizeof piece - stream.avail_out), error))
            return false;
    }
    return status == Z_STREAM_END || (stream.total_out && stream.total_out == deflated->size) ||
           fail(error, FAULT_DAMAGED, "its compressed data is cut short or malformed");
}

Source source_of_deflated(const Deflated *deflated)
{
    return (Source){stream_deflated, deflated};
}
