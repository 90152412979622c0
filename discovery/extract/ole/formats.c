#include "discovery/extract/extractor.h"

extern const Extractor extractor_doc, extractor_xls, extractor_ppt, extractor_ole;

const Extractor *const OLE_FORMATS[] = {
    &extractor_doc, &extractor_xls, &extractor_ppt, &extractor_ole, NULL,
};
