/* Reads a list of search terms as a lawyer would paste or save it. */
#pragma once
#include <glib.h>
#include <stdbool.h>

enum { TERM_LIST_BYTES_MOST = 10 * 1000 * 1000, TERM_LIST_TERMS_MOST = 10 * 1000 };

typedef struct {
    unsigned line;
    char *label; /* the list's own number or name for it, else its place in the list */
    char *text;
    char *fault; /* why the line cannot be taken for one term, or NULL */
} ListedTerm;

typedef struct {
    GArray *terms;
    GPtrArray *passed_over; /* in words: what was taken for no term, and might have been one */
} TermList;

/*
 * `typed` comes from text_load. With `is_csv`, a cell in quotes loses them, as it does where the
 * text shows itself to be CSV. FAULT_REFUSED: there is no term, or there are too many.
 */
TermList *term_list_read(const char *typed, bool is_csv, GError **error);

void term_list_free(TermList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TermList, term_list_free)
