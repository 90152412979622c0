/* Writes the blocks of a paper from facts in JSON. All text that it returns belongs to the draft.
 */
#pragma once
#include "app/cli/invocation.h"
#include "discovery/worker/paper.h"

typedef struct {
    const Json *facts;
    GString *blocks;
    GPtrArray *texts;
} Draft;

/* Borrows `facts`. */
Draft draft_of(const Json *facts);

void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Takes `text`. */
const char *draft_keep(const Draft *draft, char *text);

#define SAY(draft, ...) draft_keep(draft, g_strdup_printf(__VA_ARGS__))

/* People's text, or NULL. It keeps its lines, and cannot reorder or hide what stands around it. */
const char *draft_shown(const Draft *draft, const char *text);

/* The same for one of the facts. */
const char *draft_stated(const Draft *draft, const char *key);

const char *draft_time(const Draft *draft, const Json *object, const char *key);
const char *draft_count(const Draft *draft, const Json *object, const char *key);

/* The `place`th line, from 0, of a fact that is a signed note. */
const char *draft_note_line(const Draft *draft, const char *key, unsigned place);

#define OPTION_PAPER(variable)                                                                     \
    OPTION_TEXT("paper", variable, "SIZE", "The size of the PDF's pages: a4 or letter")

/* NULL is A4. */
bool paper_parse(const char *size, bool *letter, GError **error);
