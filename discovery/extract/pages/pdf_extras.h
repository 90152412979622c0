/* What a PDF holds besides the text and pictures of its pages. */
#pragma once
#include "discovery/extract/output.h"

#include <poppler.h>

/* Annotations, with the files in them, and form fields. `number` counts from 1. */
void pdf_read_page_extras(PopplerPage *page, int number, Output *output);

/* Puts out its properties and times. Returns the other words that describe it, for the text. */
char *pdf_read_properties(PopplerDocument *document, Output *output);

/* Bookmarks and embedded files, which are all that a portfolio is. */
void pdf_read_extras(PopplerDocument *document, Output *output);
