/*
 * An archive opened for one change to a matter's work. Only one desk is open at a time, so what it
 * has read stays true until it commits. An ingest does not wait for it, nor it for an ingest.
 */
#pragma once
#include "archive/writer.h"
#include "discovery/search/definitions.h"

enum { REMARK_MOST = 10 * 1000 };

typedef struct {
    int lock;
    Catalog *catalog;
    Definitions *definitions;
    const Named *matter; /* NULL for archive-wide work */
    Writer *writer;
} Desk;

/* `matter` may be NULL. FAULT_REFUSED: there is no such matter, or it is closed. */
Desk *desk_open(Archive *archive, const char *matter, GError **error);

void desk_free(Desk *desk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Desk, desk_free)

/* FAULT_REFUSED if the matter, which may be NULL, is closed. */
bool matter_check_open(const Named *matter, GError **error);

/* As name_parse, for a name that a query can give. */
char *queryable_name_parse(const char *text, const char *what, GError **error);

/* FAULT_REFUSED unless a note, description or reason is NULL, or UTF-8 of at most REMARK_MOST. */
bool remark_check(const char *text, const char *what, GError **error);

/* NULL for one that is blank. */
const char *remark_or_none(const char *text);
