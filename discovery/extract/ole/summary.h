/* The property sets of a compound file (MS-OLEPS). */
#pragma once
#include "discovery/extract/compound.h"
#include "discovery/extract/output.h"

/* Puts out author, title, subject, pages and times, and as text the other properties' words. */
void summary_put(GsfInfile *storage, Output *output);

/* The same from the bytes of its two streams, either of which may be empty. */
void summary_put_streams(const Slice streams[2], Output *output);
