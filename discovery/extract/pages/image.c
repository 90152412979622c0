#include "discovery/extract/pages/image.h"

#include "base/fault.h"
#include "discovery/extract/pages/ocr.h"

static bool read_pixels(const ImageFormat *format, const Image *image, const Input *input,
                        GError **error)
{
    if (!image->width || !image->height)
        return fail(error, FAULT_FAILED, "its header is damaged");
    output_property(image->output, "pages", "1");
    if (!picture_may_hold_words(image->width, image->height) ||
        !picture_fits(image->width, image->height, image->bits, image->output))
        return true;
    if (image->animated)
        output_reason(image->output, REASON_UNSUPPORTED, "not all of its frames are read");
    g_autoptr(Ocr) ocr = ocr_new(input, image->output);
    if (ocr_admit(ocr, 1)) {
        g_autoptr(Pix) picture = format->decode(image);
        if (!picture)
            return fail(error, FAULT_FAILED, "its pixels cannot be decoded");
        picture_prepare(&picture, image->notes.orientation);
        ocr_read(ocr, 1, picture, NULL);
    }
    ocr_report(ocr);
    return true;
}

bool image_read(const ImageFormat *format, const Input *input, Output *output, GError **error)
{
    setMsgSeverity(L_SEVERITY_NONE);
    Image image = {.bytes = input_map(input), .output = output, .notes.output = output, .bits = 32};
    format->survey(&image);
    output_document_times(output, image.notes.created, image.notes.saved);
    image_notes_clear(&image.notes);
    return read_pixels(format, &image, input, error);
}
