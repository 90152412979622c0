/* The crawl of a source that is a collector. It keeps no place but the ledger's. */
#pragma once
#include "ingest/crawl.h"

/* The request needs `terms` and a `pace`. */
CrawlFunc receiver_run;

/* Checks what the source has to give, and stores nothing. Gives a few words on that. */
char *receiver_probe(Archive *archive, const Source *source, GError **error);
