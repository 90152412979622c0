/* XMP, the metadata in XML that images and PDF carry. */
#pragma once
#include "discovery/extract/output.h"

/* Any may be NULL. */
typedef struct {
    char *title, *author, *description;
    char *words; /* those, the keywords and all else that a person wrote, a line each */
    GDateTime *created, *saved;
} Xmp;

/* Takes what it can from a malformed packet, which is common and no reason. */
Xmp xmp_read(Slice packet, Output *output);

void xmp_clear(Xmp *xmp);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Xmp, xmp_clear)
