/*
 * Asks an annex which rows match queries. A script in the cluster packs each answer into a string,
 * so one request gives millions. Every request also takes a census of the index, and its answers
 * count only if the census shows every row there once.
 */
#pragma once
#include "discovery/cluster/annex.h"

/* A large item may come once for each of its parts. Those of one branch and slot come together. */
typedef void AnswerFunc(void *context, size_t branch, uint32_t slot, uint32_t count);

/* An AnswerFunc that adds to an ItemSet. */
void answer_add(void *found, size_t branch, uint32_t slot, uint32_t count);

typedef struct {
    Json *query;
    Json *branches; /* NULL, or an array of queries, each of which narrows it */
    bool counting;  /* the count is the document's score, and not 1 */
    AnswerFunc *each;
    void *context;
} Question;

/* An array of Question, which owns their queries. */
GArray *questions_new(void);

/* Takes the query. Its answer is added to `found`. */
void questions_add_set(GArray *questions, Json *query, ItemSet *found);

/*
 * Gives the answers among those slots. With no question it takes the census alone.
 * FAULT_DAMAGED: the cluster's index does not fit the rows.
 */
bool inquest_run(Annex *annex, const GArray *questions, const ItemSet *among, GError **error);

/* The census alone. */
bool inquest_check(Annex *annex, GError **error);
