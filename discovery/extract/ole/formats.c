#include "discovery/extract/extractor.h"

const Extractor *const OLE_FORMATS[] = {
    NULL,
};
