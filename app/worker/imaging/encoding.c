#include "app/worker/imaging/encoding.h"

#include "app/worker/imaging/bilevel.h"
#include "discovery/worker/imaging.h"

#include <stdio.h>
#include <tiffio.h>

#include <jpeglib.h>

enum { JPEG_QUALITY = 80, SCREEN_QUALITY = 88 };

typedef struct {
    GString *bytes;
    size_t at;
} File;

static tmsize_t file_write(thandle_t handle, void *bytes, tmsize_t size)
{
    File *file = handle;
    while (file->bytes->len < file->at)
        g_string_append_c(file->bytes, 0);
    g_string_overwrite_len(file->bytes, file->at, bytes, size);
    file->at += (size_t)size;
    return size;
}

static tmsize_t file_read(G_GNUC_UNUSED thandle_t handle, G_GNUC_UNUSED void *bytes,
                          G_GNUC_UNUSED tmsize_t size)
{
    return 0;
}

static toff_t file_size(thandle_t handle)
{
    return ((File *)handle)->bytes->len;
}

static toff_t file_seek(thandle_t handle, toff_t offset, int whence)
{
    File *file = handle;
    file->at = offset + (whence == SEEK_CUR ? file->at : whence == SEEK_END ? file_size(file) : 0);
    return file->at;
}

static int file_close(G_GNUC_UNUSED thandle_t handle)
{
    return 0;
}

static void describe(TIFF *tiff, int width, int height)
{
    const struct {
        uint32_t tag;
        int value;
    } fields[] = {
        {TIFFTAG_IMAGEWIDTH, width},
        {TIFFTAG_IMAGELENGTH, height},
        {TIFFTAG_ROWSPERSTRIP, height},
        {TIFFTAG_BITSPERSAMPLE, 1},
        {TIFFTAG_SAMPLESPERPIXEL, 1},
        {TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4},
        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE},
        {TIFFTAG_FILLORDER, FILLORDER_MSB2LSB},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT},
        {TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        TIFFSetField(tiff, fields[i].tag, fields[i].value);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, (double)IMAGING_DPI);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, (double)IMAGING_DPI);
}

GBytes *encode_group4(cairo_surface_t *surface, bool bare)
{
    g_autoptr(Pix) bits = bilevel_of(surface, NULL);
    g_autoptr(GString) bytes = g_string_new(NULL);
    File file = {bytes, 0};
    TIFF *tiff = TIFFClientOpen("", "wl", &file, file_read, file_write, file_seek, file_close,
                                file_size, NULL, NULL);
    if (!tiff)
        return NULL;
    describe(tiff, pixGetWidth(bits), pixGetHeight(bits));
    pixEndianByteSwap(bits);
    bool written = true;
    for (uint32_t y = 0; written && y < (uint32_t)pixGetHeight(bits); y++)
        written =
            TIFFWriteScanline(tiff, pixGetData(bits) + y * (size_t)pixGetWpl(bits), y, 0) == 1;
    written = written && TIFFFlushData(tiff);
    size_t start = TIFFGetStrileOffset(tiff, 0), size = TIFFGetStrileByteCount(tiff, 0);
    TIFFClose(tiff);
    if (!written)
        return NULL;
    return bare ? g_bytes_new(bytes->str + start, size) : g_bytes_new(bytes->str, bytes->len);
}

/* It can fail only for want of memory, and libjpeg then ends the process. */
GBytes *encode_jpeg(cairo_surface_t *surface, bool for_screen)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = (JDIMENSION)cairo_image_surface_get_width(surface);
    jpeg.image_height = (JDIMENSION)cairo_image_surface_get_height(surface);
    jpeg.input_components = 4;
    jpeg.in_color_space = G_BYTE_ORDER == G_LITTLE_ENDIAN ? JCS_EXT_BGRX : JCS_EXT_XRGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, for_screen ? SCREEN_QUALITY : JPEG_QUALITY, true);
    if (for_screen)
        jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    jpeg.density_unit = 1;
    jpeg.X_density = jpeg.Y_density = IMAGING_DPI;
    jpeg_start_compress(&jpeg, true);
    while (jpeg.next_scanline < jpeg.image_height) {
        JSAMPROW row = cairo_image_surface_get_data(surface) +
                       jpeg.next_scanline * (size_t)cairo_image_surface_get_stride(surface);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return g_bytes_new_with_free_func(bytes, size, free, bytes);
}
