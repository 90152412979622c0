#include "discovery/query/scan.h"

#include "discovery/query/matcher.h"

/* A term that must be tried on every word. */
typedef struct {
    const Term *term;
    Matcher *matcher;
} Inexact;

struct Scan {
    const Query *query;
    GArray *inexact;
    GArray **positions; /* by a term's number; NULL with none */
};

static void clear_inexact(void *inexact)
{
    matcher_free(((Inexact *)inexact)->matcher);
}

Scan *scan_new(const Query *query, const char *language)
{
    Scan *scan = g_new(Scan, 1);
    *scan = (Scan){query, g_array_new(false, false, sizeof(Inexact)),
                   g_new0(GArray *, query->terms->len)};
    g_array_set_clear_func(scan->inexact, clear_inexact);
    for (unsigned i = 0; i < query->terms->len; i++) {
        const Term *term = query->terms->pdata[i];
        if (term->exact)
            continue;
        Inexact both[] = {{term, matcher_new(term)}, {term, matcher_for_language(term, language)}};
        g_array_append_vals(scan->inexact, both, both[1].matcher ? 2 : 1);
    }
    return scan;
}

static void note(Scan *scan, const Term *term, uint32_t position)
{
    GArray **list = &scan->positions[term->number];
    if (!*list)
        *list = g_array_new(false, false, sizeof position);
    /* The fragments of a long word share a position. */
    if ((*list)->len == 0 || g_array_index(*list, uint32_t, (*list)->len - 1) != position)
        g_array_append_val(*list, position);
}

bool scan_take_word(void *context, const Word *word, GError **error)
{
    Scan *scan = context;
    const Term *same =
        g_tree_lookup(scan->query->terms_by_text, &(Term){TERM_WORD, .text = word->text});
    if (same)
        note(scan, same, word->position);
    for (unsigned i = 0; i < scan->inexact->len; i++) {
        const Inexact *inexact = &g_array_index(scan->inexact, Inexact, i);
        bool matches = false;
        if (!matcher_try(inexact->matcher, word->text, &matches, error))
            return false;
        if (matches)
            note(scan, inexact->term, word->position);
    }
    return true;
}

static bool find(void *context, const Term *term, Positions *positions,
                 G_GNUC_UNUSED GError **error)
{
    const GArray *list = ((const Scan *)context)->positions[term->number];
    *positions = list ? (Positions){(const uint32_t *)list->data, list->len} : (Positions){0};
    return true;
}

PositionSource scan_source(Scan *scan)
{
    return (PositionSource){find, scan};
}

bool scan_judge(Scan *scan, const Node *node, bool *matches, GError **error)
{
    if (node->has_spans) {
        g_auto(Spans) spans = {0};
        bool found = spans_find(node, scan_source(scan), NEED_ANY, &spans, error);
        *matches = spans.count > 0;
        return found;
    }
    g_assert(node->children);
    bool decisive = node->kind == NODE_OR;
    *matches = !decisive;
    for (size_t i = 0; node->kind != NODE_OPTIONAL && i < node->count && *matches != decisive; i++)
        if (!scan_judge(scan, node->children[i], matches, error))
            return false;
    *matches ^= node->kind == NODE_NOT;
    return true;
}

void scan_free(Scan *scan)
{
    for (unsigned i = 0; i < scan->query->terms->len; i++)
        g_clear_pointer(&scan->positions[i], g_array_unref);
    g_free(scan->positions);
    g_array_unref(scan->inexact);
    g_free(scan);
}
