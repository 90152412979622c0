/* A site's own words, synonyms and fields. Each call takes NULL for a site that has none. */
#pragma once
#include "discovery/query/fields.h"

typedef struct SiteWords SiteWords;
typedef struct Lexicon Lexicon;

/* In the plain forms of docs/dictionaries.md. NULL is the same as an empty text. */
typedef struct {
    const char *words;     /* "AT&T\nC++\n" */
    const char *thesaurus; /* "car, motor vehicle\nW2K, NT5 => Windows 2000\n" */
    const char *noise;     /* "the\nof\n" */
    const char *fields;    /* "due = date dmy: Due date, Deadline\n" */
    const char *languages; /* "en de" */
} LexiconTexts;

/* Copies the texts. FAULT_REFUSED, naming the line. Several threads may use the result at once. */
Lexicon *lexicon_new(const LexiconTexts *texts, GError **error);

/* What it was made from; no member is NULL. A receipt names a dictionary by its text's hash. */
const LexiconTexts *lexicon_texts(const Lexicon *lexicon);

/* For words_new. NULL if it has none. */
const SiteWords *lexicon_words(const Lexicon *lexicon);

/*
 * The phrases that stand for a word or phrase, itself among them unless it is replaced; they end
 * with NULL. Each is folded words with one space between, and has no wildcard. `phrase` may be
 * folded or as typed. NULL if the thesaurus does not have it.
 */
const char *const *lexicon_synonyms(const Lexicon *lexicon, const char *phrase);

/* The site's usual languages, as ISO 639 codes: at least one, and then NULL. */
const char *const *lexicon_languages(const Lexicon *lexicon);

/* Whether a folded word is to count for nothing in ranking. */
bool lexicon_is_noise(const Lexicon *lexicon, Slice word);

/* As field_find, with the site's own fields and aliases, and `property.NAME`. */
const Field *lexicon_field(const Lexicon *lexicon, const char *name, GError **error);

/* The names of those, and then NULL. */
const char *const *lexicon_own_names(const Lexicon *lexicon);

void lexicon_free(Lexicon *lexicon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lexicon, lexicon_free)
