#include "discovery/extract/containers/gzip.h"

#include "base/fault.h"

#define ZLIB_CONST
#include <zlib.h>

enum { PIECE = 64 * 1024, GZIP_WRAPPER = 16 };

struct Gzip {
    Feed packed;
    z_stream stream;
    gz_header header;
    bool between; /* streams */
    const char *damage;
    uint8_t name[PIECE], comment[PIECE], out[PIECE];
};

Gzip *gzip_new(Feed packed)
{
    Gzip *gzip = g_new0(Gzip, 1);
    gzip->packed = packed;
    gzip->header = (gz_header){
        .name = gzip->name, .name_max = PIECE - 1, .comment = gzip->comment, .comm_max = PIECE - 1};
    if (inflateInit2(&gzip->stream, GZIP_WRAPPER + MAX_WBITS) != Z_OK)
        g_error("cannot start zlib");
    inflateGetHeader(&gzip->stream, &gzip->header);
    return gzip;
}

static void inflate_some(Gzip *gzip)
{
    z_stream *stream = &gzip->stream;
    /* Tapes and some programs pad the end with zeros. */
    for (; gzip->between && stream->avail_in && !*stream->next_in; stream->avail_in--)
        stream->next_in++;
    if (gzip->between && !stream->avail_in)
        return;
    int status = inflate(stream, Z_NO_FLUSH);
    gzip->between = status == Z_STREAM_END;
    if (gzip->between)
        inflateReset(stream);
    else if (status != Z_OK && status != Z_BUF_ERROR)
        gzip->damage = stream->msg ? stream->msg : "it is damaged";
}

static bool next_content(void *context, Slice *bytes, GError **error)
{
    Gzip *gzip = context;
    z_stream *stream = &gzip->stream;
    stream->next_out = gzip->out;
    stream->avail_out = PIECE;
    while (stream->avail_out && !gzip->damage) {
        inflate_some(gzip);
        if (stream->avail_in || !stream->avail_out || gzip->damage)
            continue;
        Slice packed;
        if (!feed_next(gzip->packed, &packed, error))
            return false;
        stream->next_in = packed.data;
        stream->avail_in = (uInt)packed.size;
        if (!packed.size && gzip->between)
            break;
        if (!packed.size)
            gzip->damage = "it is cut short";
    }
    *bytes = slice_of(gzip->out, PIECE - stream->avail_out);
    return bytes->size || !gzip->damage || fail(error, FAULT_DAMAGED, "%s", gzip->damage);
}

Feed gzip_content(Gzip *gzip)
{
    return (Feed){next_content, gzip};
}

const char *gzip_name(const Gzip *gzip)
{
    return (const char *)gzip->name;
}

const char *gzip_comment(const Gzip *gzip)
{
    return (const char *)gzip->comment;
}

int64_t gzip_time(const Gzip *gzip)
{
    return (int64_t)gzip->header.time;
}

void gzip_free(Gzip *gzip)
{
    inflateEnd(&gzip->stream);
    g_free(gzip);
}
