#include "discovery/extract/extractor.h"

extern const Extractor extractor_pdf;

const Extractor *const PAGE_FORMATS[] = {
    &extractor_pdf,
    NULL,
};
