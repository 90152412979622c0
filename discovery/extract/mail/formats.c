#include "discovery/extract/extractor.h"

extern const Extractor extractor_mail;

const Extractor *const MAIL_FORMATS[] = {
    &extractor_mail,
    NULL,
};
