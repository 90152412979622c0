/* What each language's stemmer needs beside libstemmer's rules. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef enum {
    ROOT_FIRST,    /* a word starts with its stem */
    ROOT_ANYWHERE, /* prefixes are taken off */
    ROOT_RESPELT,  /* the stem may be in other letters than the word */
} RootPlace;

/*
 * What is written joined to a word. Each text is choices with spaces between. A word may start
 * with one from each of `prefixes`, in this order.
 */
typedef struct {
    const char *prefixes[5];
    const char *articles; /* the prefixes that are also taken off a query's word */
    const char *endings;  /* for a language that libstemmer lacks */
} Clitics;

typedef struct {
    const char *code;
    const char *algorithm; /* NULL if libstemmer has none */
    GUnicodeScript script;
    /*
     * Rules for endings need the accents that folding has taken. So up to `most` of a word's last
     * `reach` letters are tried with them. Each group is a folded letter and what it may have been.
     */
    const char *accents;
    unsigned reach, most;
    RootPlace root;
    bool ash; /* ae may have been æ */
    const Clitics *clitics;
} StemLanguage;

/* Ends with a NULL code. The first of each script is its most common. */
extern const StemLanguage STEM_LANGUAGES[];
