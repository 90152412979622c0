/* gzip on zlib, since libarchive checks no CRC and drops the last 64 KiB before any damage. */
#pragma once
#include "discovery/extract/containers/feed.h"

typedef struct Gzip Gzip;

/* Borrows `packed`. */
Gzip *gzip_new(Feed packed);

/* The content of all the streams that follow one another. */
Feed gzip_content(Gzip *gzip);

/* From the first stream's header, once content has come. Each may be empty or 0. */
const char *gzip_name(const Gzip *gzip);
const char *gzip_comment(const Gzip *gzip);
int64_t gzip_time(const Gzip *gzip);

void gzip_free(Gzip *gzip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gzip, gzip_free)
