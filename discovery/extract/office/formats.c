#include "discovery/extract/extractor.h"

extern const Extractor extractor_ooxml, extractor_ooxml_locked, extractor_ooxml_flat, extractor_odf,
    extractor_office_xml;

const Extractor *const OFFICE_FORMATS[] = {
    &extractor_odf,        &extractor_ooxml,      &extractor_ooxml_locked,
    &extractor_ooxml_flat, &extractor_office_xml, NULL,
};
