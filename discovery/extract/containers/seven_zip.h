/* Whole archives that 7-Zip lists and unpacks, where libarchive cannot. */
#pragma once
#include "discovery/extract/containers/members.h"

/* Puts out the entries of a 7z archive but for the first `done`, trying each password. */
void seven_zip_put_7z(Members *members, uint64_t done);

void seven_zip_put_udf(Members *members);
