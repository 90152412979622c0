/* The typed text of a PDF page. */
#pragma once
#include <poppler.h>

/* Valid UTF-8, with the cells of tables and the marks of footnotes set apart. */
char *pdf_text_of(PopplerPage *page);
