/* Finds the runs of words that a node matches in one field of one item. */
#pragma once
#include "discovery/query/tree.h"

typedef struct {
    const uint32_t *at; /* ascending, no two alike */
    size_t count;
} Positions;

typedef struct {
    /* Where the term's words are. They are borrowed until the next call. */
    bool (*find)(void *context, const Term *term, Positions *positions, GError **error);
    void *context;
} PositionSource;

typedef struct {
    uint32_t first, last;
} Span;

/* Start with {0}. Results are ordered by `first` and then `last`, and no two are alike. */
typedef struct {
    Span *at;
    size_t count, room;
} Spans;

void spans_add(Spans *spans, Span span);
void spans_clear(Spans *spans);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spans, spans_clear)

/* A proximity can have a match for every pair of words, so ask for no more than will be used. */
typedef enum {
    NEED_ANY,   /* some match, if there is one */
    NEED_EDGES, /* enough matches to show every place where one starts or ends */
    NEED_ALL,
} Need;

/*
 * `node` must have spans, and `out` be empty. FAULT_REFUSED: proximities nested three or more deep
 * have many millions of matches here.
 */
bool spans_find(const Node *node, PositionSource source, Need need, Spans *out, GError **error);

/* Adds to `words` the matches of phrases from which `matches`, some of the node's, are made. */
bool spans_trace(const Node *node, PositionSource source, const Spans *matches, Spans *words,
                 GError **error);
