/* One piece of work for extraction: a new record, or an item that was read before. */
#pragma once
#include "archive/catalog/records.h"
#include "base/spool.h"
#include "discovery/outline.h"

/* Why an item is read again. These words are stored. */
#define CAUSE_OCR "ocr"
#define CAUSE_REPROCESS "reprocess"
#define CAUSE_ATTACH "attach"

typedef struct {
    uint64_t record;
    char *name;                  /* the record's */
    GString *content;            /* the record's address */
    Outline *outline;            /* NULL for a new record */
    uint64_t number;             /* of the item to read */
    struct Delivered *delivered; /* NULL unless the record is of a received production */
} Assignment;

/* An array of Assignment that clears its elements. */
GArray *assignments_new(void);

void assignments_add(GArray *assignments, const Record *record, Outline *outline, uint64_t number);

/* The bytes of the items together. */
uint64_t assignments_size(const GArray *assignments);
