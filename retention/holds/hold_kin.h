/* Which records a hold keeps together: versions of a document, and members of a received family. */
#pragma once
#include "archive/catalog/catalog.h"

typedef struct HoldKin HoldKin;

/* Up to the catalog's horizon, which is below 2^32. It borrows the catalog. */
HoldKin *hold_kin_new(Catalog *catalog);

/* Families are not looked up, and so must be told. */
void hold_kin_add_family(HoldKin *kin, uint64_t first, uint64_t member);

/*
 * The records, and all that are joined to them through any rename and past destroyed versions;
 * with `families`, through those too. It reads the catalog's links of a few records, or all.
 */
NumberSet *hold_kin_reach(HoldKin *kin, const NumberSet *records, bool families, GError **error);

void hold_kin_free(HoldKin *kin);
