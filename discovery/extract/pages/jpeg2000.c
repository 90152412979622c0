/* JPEG 2000, in its boxes or as a bare codestream. */
#include "discovery/extract/pages/image.h"

static const char CODESTREAM[] = "\xff\x4f\xff\x51";

static void read_size(Image *image, Slice stream)
{
    if (!slice_starts(stream, CODESTREAM) || image->width)
        return;
    image->width = image_number(stream, 8, 4, true) - image_number(stream, 16, 4, true);
    image->height = image_number(stream, 12, 4, true) - image_number(stream, 20, 4, true);
    /* OpenJPEG takes four bytes for each sample. */
    image->bits = 32 * MAX(image_number(stream, 40, 2, true), 1);
}

static void survey(Image *image)
{
    static const char XMP[] = "\xbe\x7a\xcf\xcb\x97\xa9\x42\xe8", EXIF[] = "JpgTiffExif->JP2";
    read_size(image, image->bytes);
    for (Slice rest = image->bytes; rest.size >= 8 && image->bytes.data[0] == 0;) {
        uint32_t size = image_number(rest, 0, 4, true), header = size == 1 ? 16 : 8;
        size = size == 1 ? image_number(rest, 12, 4, true) : size;
        Slice type = slice_from(rest, 4), box = size < header ? rest : slice_first(rest, size);
        Slice data = bytes_at(box, header, box.size), named = bytes_at(data, 16, data.size);
        if (slice_starts(type, "jp2c"))
            read_size(image, data);
        else if (slice_starts(type, "uuid") && slice_starts(data, XMP))
            image_notes_xmp(&image->notes, named);
        else if (slice_starts(type, "uuid") && slice_starts(data, EXIF))
            image_notes_exif(&image->notes, named, 0);
        rest = slice_from(rest, box.size);
    }
}

static Pix *decode(const Image *image)
{
    return pixReadMemJp2k(image->bytes.data, image->bytes.size, 1, NULL, 0, false);
}

static bool extract_jpeg2000(const Input *input, Output *output, GError **error)
{
    return image_read(&(ImageFormat){survey, decode}, input, output, error);
}

static Match match_jpeg2000(const Input *input)
{
    return slice_starts(input->head, CODESTREAM) ||
                   slice_starts(bytes_at(input->head, 3, 9), "\fjP  \r\n\x87\n")
               ? MATCH_EXACT
               : MATCH_NONE;
}

const Extractor extractor_jpeg2000 = {
    .name = "jpeg2000",
    .version = 1,
    .type = "image/jp2",
    .match = match_jpeg2000,
    .extract = extract_jpeg2000,
};
