/* Takes the numbers, letters and bullets of a list off its lines. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct Numbering Numbering;

/*
 * `text` is the whole list. A mark that could as well start a term, as in "A. Smith" or
 * "1 percent", is one only where the list counts that way: 1 and 2, a and b, or i and ii.
 */
Numbering *numbering_new(const char *text);

/* For each line in turn. Gives its number or letter, or NULL; and `*rest`, within `line`. */
char *numbering_take(Numbering *numbering, const char *line, const char **rest);

/* Whether a number was taken that had neither a dot nor a bracket after it. */
bool numbering_took_bare(const Numbering *numbering);

void numbering_free(Numbering *numbering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Numbering, numbering_free)
