/* What a PDF holds besides the text and pictures of its pages. */
#pragma once
#include "discovery/extract/output.h"
#include "discovery/extract/pages/pdf_objects.h"

#include <poppler.h>

/* The files in a page's annotations. `number` counts from 1. */
void pdf_read_page_files(PopplerPage *page, int number, Output *output);

/* The values that its makers gave it beyond the standard properties, such as a company. */
void pdf_read_custom_properties(Objects *objects, Output *output);

/* Puts out its properties and times. Returns the other words that describe it, for the text. */
char *pdf_read_properties(PopplerDocument *document, Output *output);

/* Bookmarks and embedded files, which are all that a portfolio is. */
void pdf_read_extras(PopplerDocument *document, Output *output);
