/*
 * Texts on their way from extraction to the indexer of the same run, which then need not decrypt,
 * decompress and hash them again. It holds a bounded amount, in memory, for any threads.
 */
#pragma once
#include "base/spool.h"

typedef struct FreshTexts FreshTexts;

FreshTexts *fresh_texts_new(void);

/* Keeps a copy of what was just stored at `address`, if there is room. `texts` may be NULL. */
void fresh_texts_offer(FreshTexts *texts, Slice address, const Spool *text);

/* Moves the text with the hash of `address` to `out`, if it is there. `texts` may be NULL. */
bool fresh_texts_take(FreshTexts *texts, Slice address, GString *out);

void fresh_texts_free(FreshTexts *texts);
