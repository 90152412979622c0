#include "discovery/extract/extractor.h"

extern const Extractor extractor_7z, extractor_apple_double, extractor_archive,
    extractor_compressed, extractor_rar, extractor_zip;

/* ZIP is known by its end, and so is last: any of the others may end with one that it stores. */
const Extractor *const CONTAINER_FORMATS[] = {
    &extractor_apple_double,
    &extractor_archive,
    &extractor_compressed,
    &extractor_7z,
    &extractor_rar,
    &extractor_zip,
    NULL,
};
