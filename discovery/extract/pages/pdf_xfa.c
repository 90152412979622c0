#include "discovery/extract/pages/pdf_xfa.h"

#include "discovery/extract/input.h"

#include <gio/gio.h>

enum { OBJECT_STREAM_MOST = 4 * 1024 * 1024 };

static bool has_key(Slice bytes)
{
    while ((bytes = slice_after(bytes, "/XFA")).size > 1)
        if (bytes.data[0] == '[' || (g_ascii_isspace(bytes.data[0]) &&
                                     (g_ascii_isdigit(bytes.data[1]) || bytes.data[1] == '[')))
            return true;
    return false;
}

bool pdf_has_xfa_key(Slice pdf)
{
    if (has_key(pdf))
        return true;
    g_autofree uint8_t *objects = g_malloc(OBJECT_STREAM_MOST);
    while ((pdf = slice_after(slice_after(pdf, "/ObjStm"), "stream")).size) {
        slice_take_line(&pdf);
        g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
        g_autoptr(GError) ignored = NULL;
        size_t used = 0, size = 0;
        if (pdf.size &&
            g_converter_convert(G_CONVERTER(zlib), pdf.data, pdf.size, objects, OBJECT_STREAM_MOST,
                                G_CONVERTER_NO_FLAGS, &used, &size,
                                &ignored) != G_CONVERTER_ERROR &&
            has_key(slice_of(objects, size)))
            return true;
    }
    return false;
}
