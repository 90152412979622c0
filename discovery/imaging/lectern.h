/* One item, open in a confined worker of its own so that a person can page through it. */
#pragma once
#include "archive/archive.h"
#include "discovery/imaging/imager.h"
#include "discovery/worker/imaging.h"

/* Everything is borrowed. */
typedef struct {
    uint64_t record;
    const char *type, *charset; /* either may be NULL */
    Slice content, text;        /* addresses; either may be empty */
} Showpiece;

typedef struct Lectern Lectern;

/* It starts nothing yet, and borrows nothing. `passwords` is a line each. */
Lectern *lectern_new(Archive *archive, const Showpiece *piece, const char *passwords,
                     GError **error);

bool lectern_is_for(const Lectern *lectern, const Archive *archive, const Showpiece *piece,
                    const char *passwords);
Look lectern_look(const Lectern *lectern);
uint64_t lectern_record(const Lectern *lectern);

/* Borrowed from the lectern. */
typedef struct {
    Look look;
    uint64_t pages; /* 0 exactly when there is trouble */
    const PageSize *sizes;
    const char *trouble;
} Folio;

/* In all that follow, `archive` is the lectern's, in any opening. */

/* A document never makes it fail: a crash, a password, a limit or a volume that is away is trouble.
 */
const Folio *lectern_open(Lectern *lectern, Archive *archive, GError **error);

/* A JPEG of a page, from 0, of an open one. Gives notice if a part may be missing. */
bool lectern_draw(Lectern *lectern, uint64_t page, uint64_t width, Sink out, GError **error);

/* The letters of a page. Start with `g_auto(Leaf) leaf = {0}`; it may be read into again. */
typedef struct {
    GString *text;
    GArray *places; /* a LetterPlace for each character */
    bool scanned;   /* it may have more that only OCR can read */
    bool failed;    /* it could not be read, and is empty */
} Leaf;

/* Each reading is made once, and kept. */
bool lectern_read(Lectern *lectern, uint64_t page, bool by_ocr, Leaf *leaf, GError **error);

void leaf_clear(Leaf *leaf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Leaf, leaf_clear)

/* Whether lectern_html has something to send. */
bool lectern_has_html(Lectern *lectern, Archive *archive, bool *has, GError **error);

/* Its HTML as an inert page. FAULT_REFUSED: it has none. */
bool lectern_html(Lectern *lectern, Archive *archive, Sink out, GError **error);

/* Ends its worker, and returns the bytes that it still holds. It can be used again. */
uint64_t lectern_rest(Lectern *lectern);

void lectern_free(Lectern *lectern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lectern, lectern_free)
