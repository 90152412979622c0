/*
 * A libFuzzer target for the parser that FUZZ_FORMAT names. The first line of an input is a query,
 * and the rest a text. The query's reading must give the same tree, which then scans the text.
 */
#include "discovery/query/snippet.h"
#include "discovery/query/tree.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* So that shared nodes, which are visited once for each parent, cannot make a run long. */
enum { NODES_COMPARED_MOST = 300 };

static Dialect plain, typed;

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    static const LexiconTexts texts = {.words = "AT&T\nC++\nC#\n.NET\n",
                                       .thesaurus = "car, motor vehicle\nnt => and\n",
                                       .languages = "en fr"};
    plain.lexicon = typed.lexicon = lexicon_new(&texts, NULL);
    typed.syntax = g_strcmp0(g_getenv("FUZZ_FORMAT"), "kql") == 0 ? SYNTAX_KQL : SYNTAX_DTSEARCH;
    return 0;
}

static bool same_tree(const Node *a, const Node *b)
{
    if (a->kind != b->kind || a->field != b->field || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->children ? !same_tree(a->children[i], b->children[i])
                        : term_compare(a->terms[i], b->terms[i]) != 0)
            return false;
    const Condition *first = &a->condition, *second = &b->condition;
    switch (a->kind) {
    case NODE_NEAR:
    case NODE_NOT_NEAR:
        return a->distance == b->distance && a->ordered == b->ordered;
    case NODE_RANGE:
        return a->low == b->low && a->high == b->high;
    case NODE_HASH:
        return digest_equal(&a->hash, &b->hash);
    case NODE_CONDITION:
        return first->low == second->low && first->high == second->high &&
               g_strcmp0(first->whole, second->whole) == 0 &&
               (first->words ? second->words && same_tree(first->words, second->words)
                             : !second->words);
    default:
        return true;
    }
}

static void check_reading(const Query *query)
{
    g_autofree char *reading = query_reading(query);
    g_autoptr(GError) error = NULL;
    g_autoptr(Query) again = query_parse(reading, &plain, &error);
    if (again ? same_tree(query->root, again->root) : strstr(error->message, "; split") != NULL)
        return;
    g_autofree char *second = again ? query_reading(again) : g_strdup(error->message);
    /* libFuzzer does not catch the trap of g_error, and so would not save the input. */
    g_printerr("the reading %s gives %s\n", reading, second);
    g_abort();
}

static bool send_text(void *text, Sink sink, GError **error)
{
    return sink_write(sink, *(const Slice *)text, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *newline = memchr(data, '\n', size);
    Slice line = slice_of(data, newline ? (size_t)(newline - data) : size);
    Slice text = slice_from(slice_of(data, size), line.size);
    g_autofree char *asked = slice_dup_text(line);
    typed.stem = text.size % 4 == 2;
    typed.synonyms = text.size % 8 >= 6;
    g_autoptr(GError) error = NULL;
    g_autoptr(Query) query = query_parse(asked, &typed, &error);
    if (!query) {
        g_assert(fault_is(error, FAULT_REFUSED) && !strchr(error->message, '\n'));
        g_assert(query_fault_place(asked, &typed) <= (long)strlen(asked));
    } else if (query->nodes->len <= NODES_COMPARED_MOST) {
        check_reading(query);
        g_autoptr(Snippet) snippet = snippet_make(query, "tr", send_text, &text, 40, &error);
        g_assert(snippet && g_utf8_validate(snippet->text->str, -1, NULL));
    }
    return 0;
}
