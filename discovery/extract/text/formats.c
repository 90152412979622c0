#include "discovery/extract/extractor.h"

extern const Extractor extractor_rtf, extractor_emf, extractor_wmf, extractor_card, extractor_html,
    extractor_xml, extractor_json, extractor_text;

const Extractor *const TEXT_FORMATS[] = {
    &extractor_rtf,  &extractor_emf,  &extractor_wmf,
    &extractor_card, &extractor_html, &extractor_xml,
    &extractor_json, &extractor_text, NULL,
};
