/* The earlier states of a PDF that was saved by appending to it. */
#pragma once
#include "discovery/extract/output.h"

/*
 * Puts out as a child the latest revision that holds something which the file has since lost, if
 * there is one. Those before it are found when it is read in turn. `password` may be NULL.
 */
void pdf_revisions_read(Slice file, const char *password, Output *output);
