/* Members of a ZIP in methods that libarchive lacks, such as Deflate64: many to a run of 7-Zip. */
#pragma once
#include "discovery/extract/containers/zip_directory.h"

typedef struct ZipBatch ZipBatch;

/* Borrows both. */
ZipBatch *zip_batch_new(Members *members, const GPtrArray *passwords);

/* The member is put out by the next flush at the latest. */
void zip_batch_add(ZipBatch *batch, const ZipMember *member);
void zip_batch_flush(ZipBatch *batch);

void zip_batch_free(ZipBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipBatch, zip_batch_free)
