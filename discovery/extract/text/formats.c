#include "discovery/extract/extractor.h"

extern const Extractor extractor_rtf, extractor_html, extractor_text;

const Extractor *const TEXT_FORMATS[] = {
    &extractor_rtf,
    &extractor_html,
    &extractor_text,
    NULL,
};
