/* The words on one page of a PDF. */
#pragma once
#include "discovery/extract/output.h"

#include <poppler.h>

/* Puts out `text`, then words broken at line ends joined, and right-to-left lines turned. */
void pdf_page_put_text(const char *text, Output *output);

/* Whether the page shows something that may be words and is not in `text`. */
bool pdf_page_needs_ocr(PopplerPage *page, const char *text);
