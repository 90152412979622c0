/* OCR of one item's pages, and the reason that the item gets by it. */
#pragma once
#include "discovery/extract/pages/picture.h"

typedef struct Ocr Ocr;

/* Borrows both. */
Ocr *ocr_new(const Input *input, Output *output);

/* Says that a page, counted from 1, needs OCR. False if that must wait. */
bool ocr_admit(Ocr *ocr, int page);

/*
 * Puts out the words of an admitted page, whose picture has been through picture_prepare.
 * Paragraphs that are in `typed`, which may be NULL, are left out.
 */
void ocr_read(Ocr *ocr, int page, Pix *picture, const char *typed);

/* Gives the reason for the pages that wait or are illegible, if there are any. */
void ocr_report(const Ocr *ocr);

void ocr_free(Ocr *ocr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ocr, ocr_free)

/* Loads the engine now, for when no file can be opened later. */
void ocr_preload(const WorkerSetup *setup);
