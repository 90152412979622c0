/* The tokens of a PDF content stream, which qpdf's interface for C does not give. */
#pragma once
#include "base/slice.h"

enum { PDF_HEADER_WITHIN = 1024 };

/*
 * Takes the next token off `rest`; it is empty at the end. A string comes with its brackets, and a
 * name with its slash. The brackets of arrays and dictionaries are passed over.
 */
Slice pdf_take_token(Slice *rest);

/* Takes an inline image's data, which follows the token ID, and its closing EI. */
void pdf_skip_inline_image(Slice *rest);

static inline bool pdf_token_is(Slice token, const char *text)
{
    return slice_equal(token, slice_of_text(text));
}

/* A file less any junk before its header, from which its offsets count. */
Slice pdf_from_header(Slice file);

/* 0 if it is no number. */
double pdf_token_number(Slice token);

/* A name as qpdf spells it. */
char *pdf_token_name(Slice token);
