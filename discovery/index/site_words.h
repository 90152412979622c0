/* The words with punctuation that a site keeps whole, and the step that joins them in a text. */
#pragma once
#include "discovery/index/words.h"

/* In bytes, once folded. */
enum { SITE_WORD_MOST = 512 };

/*
 * An entry as it is matched; empty if it has no punctuation, and so nothing to keep whole.
 * FAULT_REFUSED: it has a space, has no letter or digit, or is too long.
 */
char *site_word_fold(const char *entry, GError **error);

/* From an entry a line. Fails as site_word_fold does. */
SiteWords *site_words_new(const char *text, GError **error);

/* Whether an entry starts with these folded bytes. */
bool site_words_have_start(const SiteWords *site, Slice start);

void site_words_free(SiteWords *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SiteWords, site_words_free)

/* Takes a text's words and separators in order, and gives its words to `each`, some as one. */
typedef struct Joiner Joiner;

Joiner *joiner_new(const SiteWords *site, WordFunc *each, void *context);
bool joiner_take_word(Joiner *joiner, const Word *word, GError **error);

/* One character as letters_fold gives it, which was at these byte offsets. */
bool joiner_take_separator(Joiner *joiner, gunichar code, uint64_t start, uint64_t end,
                           GError **error);

/* The same for a run of ASCII separators. */
bool joiner_take_ascii(Joiner *joiner, Slice separators, uint64_t start, GError **error);

/* Gives what it holds, and gets ready for another text. */
bool joiner_finish(Joiner *joiner, GError **error);

void joiner_free(Joiner *joiner);
