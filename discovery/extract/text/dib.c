#include "discovery/extract/text/dib.h"

#include "discovery/extract/bytes.h"

enum { FILE_HEADER = 14, CORE_HEADER = 12, INFO_HEADER = 40 };
enum { BI_BITFIELDS = 3, BI_JPEG = 4, BI_PNG = 5 };

typedef struct {
    Slice info, pixels;
} Dib;

static uint32_t compression_of(Slice info)
{
    return u32_at(info, 0) < INFO_HEADER ? 0 : u32_at(info, 16);
}

static bool stream_bmp(const void *context, Sink sink, GError **error)
{
    const Dib *dib = context;
    uint32_t start = (uint32_t)(FILE_HEADER + dib->info.size);
    uint32_t fields[] = {GUINT32_TO_LE(start + (uint32_t)dib->pixels.size), 0,
                         GUINT32_TO_LE(start)};
    return sink_write(sink, slice_of_text("BM"), error) &&
           sink_write(sink, slice_of(fields, sizeof fields), error) &&
           sink_write(sink, dib->info, error) && sink_write(sink, dib->pixels, error);
}

void dib_child(Output *output, const char *place, Slice info, Slice pixels)
{
    uint32_t compression = compression_of(info);
    if (compression == BI_JPEG || compression == BI_PNG)
        output_child(output,
                     &(Child){.place = place, .suffix = compression == BI_PNG ? ".png" : ".jpg"},
                     source_of_slice(&pixels));
    else
        output_child(output, &(Child){.place = place, .suffix = ".bmp"},
                     (Source){stream_bmp, &(Dib){info, pixels}});
}

void dib_packed_child(Output *output, const char *place, Slice dib)
{
    uint64_t header = u32_at(dib, 0);
    bool core = header == CORE_HEADER;
    uint32_t depth = u16_at(dib, core ? 10 : 14);
    uint64_t colours = core ? 0 : u32_at(dib, 32);
    if (!colours && depth >= 1 && depth <= 8)
        colours = 1U << depth;
    if (header == INFO_HEADER && compression_of(dib) == BI_BITFIELDS)
        colours += 3;
    Slice info = slice_first(dib, header + colours * (core ? 3 : 4));
    dib_child(output, place, info, slice_from(dib, info.size));
}
