/* The words that terms stand for, from the shards' dictionaries, and queries for their items. */
#pragma once
#include "discovery/cluster/inquest.h"
#include "discovery/query/sweep.h"
#include "discovery/query/term.h"

/* Some of a term's words. */
typedef struct {
    GPtrArray *words; /* of Slice; the likeliest to be common come first */
    ItemSet *only;    /* the items in which they count; NULL for all */
} Sense;

typedef struct Glossary Glossary;

/* For the items of `among`. Borrows all three. */
Glossary *glossary_new(Annex *annex, Sweep *sweep, const ItemSet *among);

/*
 * A borrowed array of Sense. The first counts in all items, and may have no word. The others are
 * for the languages of a stem.
 */
const GPtrArray *glossary_find(Glossary *glossary, const char *field, const Term *term,
                               GError **error);

void glossary_free(Glossary *glossary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glossary, glossary_free)

/* A word's token, as a string. */
Json *token_json(const char *field, const Slice *word);

/* Adds questions for the items that have one of the sense's words: anywhere, or only loose. */
void sense_ask(const Sense *sense, const char *field, bool loose, GArray *questions,
               AnswerFunc *each, void *context);

/* Takes an array of tokens, and gives a query for the documents that have one anywhere. */
Json *documents_with(Json *tokens);
