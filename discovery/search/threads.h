/* How the messages of an archive hang together in conversations. */
#pragma once
#include "discovery/search/facts.h"

/* A message that is referred to and not held. */
typedef struct {
    uint64_t id;      /* as links_hash_id gives it, if a Message-ID names it */
    uint32_t witness; /* the slot of a message that refers to it */
} Gap;

/*
 * A node is a message, by the slot of its first copy, or a gap, by `messages->bound` plus its place
 * in `gaps`.
 */
typedef struct {
    ItemSet *messages; /* with all copies */
    GArray *gaps;      /* of Gap */
    uint32_t *parent;  /* by node: what it answers, or SLOT_NONE. There are no cycles. */
    uint32_t *thread;  /* by node or a copy's slot: the thread's earliest captured message */
} Threads;

/* Of the whole archive. The searcher keeps it. */
const Threads *threads_of(Searcher *searcher, GError **error);

/* The thread of the item, or of the nearest message that holds it; else SLOT_NONE. */
uint32_t threads_find(const Threads *threads, const Roster *roster, uint32_t slot);

/* The same by an id as typed. FAULT_REFUSED if it has none. */
bool thread_of_id(Searcher *searcher, const char *id, uint32_t *thread, GError **error);

/* The messages in scope that share a thread with one of `items`, or with the head of its family. */
ItemSet *threads_around(Scope *scope, const ItemSet *items, GError **error);

FactReader thread_read;
FactSelector thread_select;
