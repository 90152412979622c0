#include "discovery/extract/extractor.h"

const Extractor *const OFFICE_FORMATS[] = {
    NULL,
};
