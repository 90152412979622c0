/*
 * How items stand in the cluster. An item is one document, or several parts if it is large:
 *   row    the item's place among the rows of all shards
 *   run    its writer's number
 *   w      a token for each position, field after field
 *   l      the loose tokens: markers, and words whose position already has a token
 *   parts  only in a large item: -1 in each document but the last, which has the number of those
 *   seam   true in a document that repeats the tokens on both sides of a cut between parts
 * Tokens name their field, so the mapping never grows and no match spans two fields.
 */
#pragma once
#include "base/json.h"
#include "discovery/cluster/cluster_settings.h"

enum {
    SEAM_WORDS = 1024, /* on each side */
    ROWS_A_BLOCK = 30, /* so many rows in a run go to one partition, and come back as one number */
};

/* Bulk requests go to an index by this alias, so that none can make it anew if it was deleted. */
#define ALIAS_ENDING "-in"

/* Appends the token for a word of a field. It needs no escapes in JSON. */
void token_append(GString *out, const char *field, Slice word);

/* The body of the request that makes the index `name`. */
Json *documents_layout(const ClusterSettings *settings, const char *name);

/* Queries. */
Json *rows_between(uint64_t first, uint64_t end);
Json *documents_of_large_items(void);

/* Takes both. */
Json *documents_in_both(Json *one, Json *other);

/* Takes both: those of `one` that are not in `other`. */
Json *documents_but_not(Json *one, Json *other);
