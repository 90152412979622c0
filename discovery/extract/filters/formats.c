#include "discovery/extract/extractor.h"

const Extractor *const FILTER_FORMATS[] = {
    NULL,
};
