#include "discovery/extract/extractor.h"

extern const Extractor extractor_pdf, extractor_png, extractor_jpeg, extractor_tiff, extractor_gif,
    extractor_bmp, extractor_webp, extractor_jpeg2000, extractor_pnm;

const Extractor *const PAGE_FORMATS[] = {
    &extractor_pdf, &extractor_png,  &extractor_jpeg,     &extractor_tiff, &extractor_gif,
    &extractor_bmp, &extractor_webp, &extractor_jpeg2000, &extractor_pnm,  NULL,
};
