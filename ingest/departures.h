/* What a complete crawl did not find: documents that have vanished or were renamed. */
#pragma once
#include "ingest/accounts.h"

/* Whether the archive knows documents at or below the crawl's address; if `present`, still there.
 */
bool departures_any_known(Accounts *accounts, bool present, bool *any, GError **error);

/* Adds their events. All that the crawl has counted must be committed. */
bool departures_record(Accounts *accounts, GError **error);
