/* A search request, read into a tree. */
#pragma once
#include "discovery/query/lexicon.h"

typedef enum { SYNTAX_DTSEARCH, SYNTAX_KQL } Syntax;

/* How a query is to be read. What it points to must outlive the query. */
typedef struct {
    Syntax syntax;
    const Lexicon *lexicon; /* NULL for none of the site's own */
    GTimeZone *zone;        /* of times that name none; NULL for UTC */
    bool family_dates;      /* `date` and `received` mean those of the family's head */
    bool stem, synonyms;    /* every plain word is read as if it had a ~, or a & */
} Dialect;

/* As lexicon_field, and `date` and `received` may stand for the family's. */
const Field *dialect_field(const Dialect *dialect, const char *name, GError **error);

typedef struct Query Query;

/*
 * `dialect` may be NULL. FAULT_REFUSED, with one line that gives the place, the cause and the cure.
 */
Query *query_parse(const char *text, const Dialect *dialect, GError **error);

/* How many characters of `text` come before the place that query_parse refuses; else -1. */
long query_fault_place(const char *text, const Dialect *dialect);

/*
 * The query as it was understood: one line of dtSearch syntax with every bracket, and times as
 * instants in UTC. Read with the same lexicon and no other option, it gives the same tree.
 */
char *query_reading(const Query *query);

/* Lines about what was probably not meant, such as AND and OR mixed without brackets. */
const GPtrArray *query_warnings(const Query *query);

/* Whether it has a condition on a time. */
bool query_is_dated(const Query *query);

void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)
