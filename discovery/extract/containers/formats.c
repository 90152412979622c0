#include "discovery/extract/extractor.h"

const Extractor *const CONTAINER_FORMATS[] = {
    NULL,
};
