#include "discovery/query/thesaurus.h"

#include "base/text_tree.h"

typedef struct {
    GPtrArray *meanings; /* of GStrv: what each line with this phrase gives for it */
    GStrv merged;        /* made when first asked for, so that a long line costs no square */
} Headword;

struct Thesaurus {
    const SiteWords *site;
    GPtrArray *sides; /* owns every phrase */
    GTree *headwords;
};

static void free_headword(void *data)
{
    Headword *headword = data;
    g_ptr_array_unref(headword->meanings);
    g_free(headword->merged);
    g_free(headword);
}

static GStrv add_side(Thesaurus *thesaurus, const char *text)
{
    g_autoptr(GStrvBuilder) phrases = g_strv_builder_new();
    g_auto(GStrv) typed = g_strsplit(text, ",", -1);
    for (char **each = typed; *each; each++) {
        g_autofree char *folded = words_folded(*each, thesaurus->site);
        if (*folded)
            g_strv_builder_add(phrases, folded);
    }
    GStrv side = g_strv_builder_end(phrases);
    g_ptr_array_add(thesaurus->sides, side);
    return side;
}

static void add_line(Thesaurus *thesaurus, const char *line)
{
    g_auto(GStrv) halves = g_strsplit(line, "=>", 2);
    GStrv left = add_side(thesaurus, halves[0]);
    GStrv right = halves[1] ? add_side(thesaurus, halves[1]) : left;
    for (; *left && *right; left++) {
        Headword *headword = g_tree_lookup(thesaurus->headwords, *left);
        if (!headword) {
            headword = g_new0(Headword, 1);
            headword->meanings = g_ptr_array_new();
            g_tree_insert(thesaurus->headwords, *left, headword);
        }
        g_ptr_array_add(headword->meanings, right);
    }
}

Thesaurus *thesaurus_new(const char *text, const SiteWords *site)
{
    Thesaurus *thesaurus = g_new(Thesaurus, 1);
    *thesaurus = (Thesaurus){site, g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                             g_tree_new_full(text_tree_compare, NULL, NULL, free_headword)};
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            add_line(thesaurus, *line);
    return thesaurus;
}

static GStrv merge(const GPtrArray *meanings)
{
    g_autoptr(GTree) seen = g_tree_new_with_data(text_tree_compare, NULL);
    GPtrArray *all = g_ptr_array_new();
    for (unsigned i = 0; i < meanings->len; i++) {
        for (char **phrase = meanings->pdata[i]; *phrase; phrase++) {
            if (!g_tree_lookup(seen, *phrase))
                g_ptr_array_add(all, *phrase);
            g_tree_insert(seen, *phrase, *phrase);
        }
    }
    g_ptr_array_add(all, NULL);
    return (GStrv)g_ptr_array_free(all, false);
}

const char *const *thesaurus_find(Thesaurus *thesaurus, const char *phrase)
{
    g_autofree char *folded = words_folded(phrase, thesaurus->site);
    Headword *headword = g_tree_lookup(thesaurus->headwords, folded);
    if (headword && !headword->merged)
        headword->merged = merge(headword->meanings);
    return headword ? (const char *const *)headword->merged : NULL;
}

void thesaurus_free(Thesaurus *thesaurus)
{
    g_tree_unref(thesaurus->headwords);
    g_ptr_array_unref(thesaurus->sides);
    g_free(thesaurus);
}
