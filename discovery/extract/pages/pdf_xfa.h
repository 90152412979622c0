/* XFA forms, whose captions and values are XML that poppler does not read. */
#pragma once
#include "discovery/extract/output.h"
#include "discovery/extract/pages/pdf_objects.h"

/* Puts out the form's words, if there is a form. The pictures in it become children. */
void pdf_xfa_read(Objects *objects, Output *output);
