/* A search request, read from dtSearch syntax into a tree. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct Query Query;

/* FAULT_REFUSED, with one line that gives the place, the cause and the cure. */
Query *query_parse(const char *text, GError **error);

/* Lines about what was probably not meant, such as AND and OR mixed without brackets. */
const GPtrArray *query_warnings(const Query *query);

void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)
