/*
 * Cuts text into folded words, for documents and queries alike. docs/queries.md has the rules; a
 * change to them needs a new version of SHARD_LAYOUT.
 */
#pragma once
#include "base/slice.h"

/*
 * A word of more than WORD_MOST folded bytes comes as fragments that share one position and overlap
 * by WORD_OVERLAP bytes or more. Each has the byte WORD_CUT at the ends where the word goes on.
 */
enum { WORD_MOST = 8192, WORD_OVERLAP = 1024, WORD_CUT = 1 };

/* This many bytes can be read from the start of any word, however short. */
enum { WORD_READABLE = 16 };

/* The first byte of the words of markers.h, which no text has. */
enum { WORD_MARKER = 2 };

enum { WORD_BEFORE = 4 };

typedef struct {
    Slice text;               /* UTF-8, borrowed for the call */
    uint32_t position;        /* 1, 2, 3 */
    uint64_t start, end;      /* byte offsets in the input */
    char before[WORD_BEFORE]; /* the characters before it, folded, and made ASCII by their kind */
} Word;

static inline bool word_is_marker(Slice text)
{
    return text.size && *text.data == WORD_MARKER;
}

typedef bool WordFunc(void *context, const Word *word, GError **error);

typedef enum {
    WORDS_PLAIN,
    WORDS_WITH_WILDCARDS, /* `*`, `?` and `=` count as letters */
    WORDS_WITH_MARKERS,   /* as plain, and with markers, which come late and have no offsets */
} WordsMode;

/* Words with punctuation in them, such as `AT&T`, that a site keeps whole. */
typedef struct SiteWords SiteWords;

typedef struct Words Words;

/* Borrows `site`, which is NULL for none. */
Words *words_new(WordsMode mode, const SiteWords *site, WordFunc *each, void *context);

/*
 * Takes text in pieces cut anywhere. Bytes that are not UTF-8 separate words. Fails with the error
 * of `each`, or with FAULT_REFUSED past 2^32 - 1 words.
 */
bool words_write(Words *words, Slice text, GError **error);
Sink words_sink(Words *words);

/* Gives the last word, and gets ready for another text. */
bool words_finish(Words *words, GError **error);

void words_free(Words *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Words, words_free)

/* All of the above, for a text that is in memory. */
bool words_split(Slice text, WordsMode mode, const SiteWords *site, WordFunc *each, void *context,
                 GError **error);

/* The words of `text`, with one space between. */
char *words_folded(const char *text, const SiteWords *site);
