/* A short passage around a query's first match in an item's text. */
#pragma once
#include "base/slice.h"
#include "discovery/query/query.h"

typedef struct {
    size_t start, end; /* byte offsets into the snippet's text */
} Highlight;

typedef struct {
    GString *text;      /* UTF-8 on one line, with an ellipsis where it is cut; may be empty */
    GArray *highlights; /* of Highlight, ascending and apart */
} Snippet;

/* Sends the text to `sink` from its start, and fails with the sink's error if that fails. */
typedef bool TextSource(void *context, Sink sink, GError **error);

/*
 * About `width` characters. If the text has no match, its beginning. Memory is bounded whatever
 * the text's size, and reading stops once a passage is found. `language` is the text's, or NULL.
 */
Snippet *snippet_make(const Query *query, const char *language, TextSource *source, void *context,
                      size_t width, GError **error);

void snippet_free(Snippet *snippet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snippet, snippet_free)
