/* Reads a list of hashes in the forms that people have them. Of each file it takes the strongest.
 */
#pragma once
#include "base/progress.h"
#include "discovery/review/hash_sort.h"

typedef struct {
    const char *path;
    uint64_t size;
    HashSort *sort;     /* gets the hashes */
    Progress *progress; /* counts them */
    /* Rows after the first hash that have none, and the line of the first such. */
    uint64_t passed_over, first_passed_over;
} HashFile;

/* Every fault of the file is FAULT_REFUSED. */

/* NSRLFile.txt, what md5sum and its kin print, or a table with or without a header. */
bool hash_file_read_text(HashFile *file, GError **error);

/* NSRL's RDS version 3, which is an SQLite database. */
bool hash_file_read_rds(HashFile *file, GError **error);

/* Whether `text` is all of a hash, in either letter case. */
bool listed_hash_parse(ListedHash *hash, Slice text);
