#include "discovery/query/scan.h"

struct Scan {
    const Query *query;
    GPtrArray *inexact; /* the terms that must be tried on every word */
    GArray **positions; /* by a term's number; NULL with none */
};

Scan *scan_new(const Query *query)
{
    Scan *scan = g_new(Scan, 1);
    *scan = (Scan){query, g_ptr_array_new(), g_new0(GArray *, query->terms->len)};
    for (unsigned i = 0; i < query->terms->len; i++)
        if (!((const Term *)query->terms->pdata[i])->exact)
            g_ptr_array_add(scan->inexact, query->terms->pdata[i]);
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

bool scan_take_word(void *context, const Word *word, G_GNUC_UNUSED GError **error)
{
    Scan *scan = context;
    const Term *same = g_tree_lookup(scan->query->terms_by_text, &word->text);
    if (same && same->exact)
        note(scan, same, word->position);
    for (unsigned i = 0; i < scan->inexact->len; i++)
        if (term_matches(scan->inexact->pdata[i], word->text))
            note(scan, scan->inexact->pdata[i], word->position);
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
    g_ptr_array_unref(scan->inexact);
    g_free(scan);
}
