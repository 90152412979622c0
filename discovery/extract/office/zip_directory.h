/* Where the members of a ZIP lie. A document's parts are read out of order, unlike an archive's. */
#pragma once
#include "base/slice.h"

enum { ZIP_STORED = 0, ZIP_DEFLATED = 8 };

typedef struct {
    Slice name;
    uint64_t offset; /* of its own header */
    uint64_t packed_size;
    unsigned method;
    bool encrypted;
    bool has_checksum;
    uint32_t checksum;
} ZipEntry;

typedef void (*ZipVisit)(void *context, const ZipEntry *entry);

/* False, without a visit, if the central directory is missing or damaged. */
bool zip_list(Slice zip, ZipVisit visit, void *context);

/* Finds the members by their own headers instead. */
void zip_salvage(Slice zip, ZipVisit visit, void *context);

/* Where its packed bytes start. Past the end of `zip` if its header is not there. */
uint64_t zip_data_offset(Slice zip, const ZipEntry *entry);
