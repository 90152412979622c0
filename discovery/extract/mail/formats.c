#include "discovery/extract/extractor.h"

extern const Extractor extractor_mbox, extractor_mail, extractor_emlx, extractor_msg,
    extractor_tnef, extractor_pst, extractor_smime, extractor_rpmsg;

const Extractor *const MAIL_FORMATS[] = {
    &extractor_mbox, &extractor_mail,  &extractor_emlx,  &extractor_msg, &extractor_tnef,
    &extractor_pst,  &extractor_smime, &extractor_rpmsg, NULL,
};
