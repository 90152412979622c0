/* Which pages of a PDF need OCR, and their pictures for it. */
#pragma once
#include "discovery/extract/pages/ocr.h"
#include "discovery/extract/pages/pdf_survey.h"

#include <poppler.h>

typedef struct {
    Area area;    /* the part to read; empty for the whole page */
    double scale; /* pixels to a point; 0 if the page needs no OCR */
} ScanPlan;

/*
 * `text` is the page's own. `seen` holds, as GBytes, the images that earlier pages have had read,
 * so that a letterhead or a slide's background is read once; it is added to.
 */
ScanPlan pdf_scan_plan(PopplerPage *page, const char *text, const Survey *survey, GHashTable *seen);

/* NULL on failure. */
Pix *pdf_scan_render(PopplerPage *page, const Survey *survey, ScanPlan plan);
