#include "discovery/extract/extractor.h"

extern const Extractor extractor_publisher, extractor_visio, extractor_wordperfect;

const Extractor *const FILTER_FORMATS[] = {
    &extractor_wordperfect,
    &extractor_visio,
    &extractor_publisher,
    NULL,
};
