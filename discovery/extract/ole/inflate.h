/* The zlib streams that hold metafiles, and PowerPoint's objects. */
#pragma once
#include "discovery/extract/input.h"

typedef struct {
    Slice packed;
    uint64_t size; /* as declared; some programs leave the stream's end out */
} Deflated;

/* Borrows its argument. */
Source source_of_deflated(const Deflated *deflated);
