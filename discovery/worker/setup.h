/* What a worker is told once, before its first job. */
#pragma once
#include "base/message.h"

/* Text is borrowed, and may be NULL. */
typedef struct {
    /* Limits for one item. Passing one gives REASON_LIMIT and keeps what was read so far. */
    uint64_t seconds;   /* without finishing a child or a scanned page */
    uint64_t memory;    /* bytes that a parser may allocate */
    uint64_t text;      /* bytes of text */
    uint64_t children;  /* items inside it, at all depths */
    uint64_t expansion; /* those may hold 1 GB plus so many times its size */

    const char *languages; /* for OCR, as tesseract names them, with spaces between */
    const char *off;       /* kinds of file that are not read, with spaces between */
    const char *filters;   /* a line each: a kind of file, a space and a command */
    const char *passwords; /* a line each, in UTF-8 */

    const char *archive; /* the folder that no parser or filter may read */
    const char *scratch; /* the folder for a filter's files */
} WorkerSetup;

extern const Member WORKER_SETUP_MEMBERS[];

/* How many bytes may be unpacked from an item of `size` bytes. */
uint64_t setup_unpacked_most(const WorkerSetup *setup, uint64_t size);

/*
 * A kind of file is a media type, which may end in `*`, or a name's ending, such as `.dwg`.
 * In both calls `type` and `name` may be NULL.
 */
bool setup_is_off(const WorkerSetup *setup, const char *type, const char *name);

/* Which line of `filters`, from 0, is the first for this file; -1 if none. */
int setup_find_filter(const WorkerSetup *setup, const char *type, const char *name);
