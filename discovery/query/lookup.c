/* Finds a term's words in a shard's dictionaries. */
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/text_tree.h"
#include "discovery/query/lookup_state.h"
#include "discovery/query/matcher.h"

static void free_matched(void *data)
{
    Matched *matched = data;
    g_array_unref(matched->words);
    g_array_unref(matched->runs);
    g_string_free(matched->bytes, true);
    g_free(matched);
}

static void free_dictionary(void *dictionary)
{
    dictionary_free(dictionary);
}

Lookup *lookup_open(const Shard *shard, GError **error)
{
    g_autoptr(Lookup) lookup = g_new(Lookup, 1);
    *lookup = (Lookup){.shard = shard,
                       .blocks = block_reader_new(shard),
                       .dictionaries = g_ptr_array_new_with_free_func(free_dictionary),
                       .matched = g_hash_table_new_full(NULL, NULL, NULL, free_matched),
                       .scratch = g_string_new(NULL),
                       .positions = g_array_new(false, false, sizeof(uint32_t))};
    for (unsigned i = 0; i < shard->segments->len; i++) {
        Dictionary *dictionary =
            dictionary_open(shard, lookup->blocks, extent_at(lookup, i), error);
        if (!dictionary)
            return NULL;
        g_ptr_array_add(lookup->dictionaries, dictionary);
    }
    return g_steal_pointer(&lookup);
}

void lookup_select(Lookup *lookup, const char *field)
{
    lookup->field = field;
    g_hash_table_remove_all(lookup->matched);
}

/* A walk through the dictionaries for the words that a matcher passes. */
typedef struct {
    const char *field;
    Matcher *matcher; /* NULL for all */
    bool exact;
    const ItemSet *only;
    GArray *words;       /* of Posted */
    GStringChunk *texts; /* for their words, if those are wanted */
} Walk;

static bool walk_segment(Lookup *lookup, const Walk *walk, unsigned segment, GError **error)
{
    Slice prefix = walk->matcher ? matcher_prefix(walk->matcher) : (Slice){0};
    key_set(lookup->scratch, walk->field, prefix);
    Slice start = slice_of_buffer(lookup->scratch);
    Dictionary *dictionary = lookup->dictionaries->pdata[segment];
    DictionaryEntry entry;
    if (!dictionary_seek(dictionary, start, &entry, error))
        return false;
    while (slice_equal(slice_first(entry.key, start.size), start)) {
        Slice word = slice_from(entry.key, start.size - prefix.size);
        bool matches = true;
        if (walk->matcher && !matcher_try(walk->matcher, word, &matches, error))
            return false;
        if (matches) {
            Posted posted = {extent_at(lookup, segment), entry.postings, walk->only, NULL};
            if (walk->texts)
                posted.word = g_string_chunk_insert_len(walk->texts, (const char *)word.data,
                                                        (gssize)word.size);
            g_array_append_val(walk->words, posted);
        }
        if (walk->exact)
            break;
        if (!dictionary_next(dictionary, &entry, error))
            return false;
    }
    return true;
}

static bool walk_segments(Lookup *lookup, const Walk *walk, GError **error)
{
    for (unsigned i = 0; i < lookup->dictionaries->len; i++)
        if (!interrupt_check(error) || !walk_segment(lookup, walk, i, error))
            return false;
    return true;
}

static bool load_languages(Lookup *lookup, GError **error)
{
    if (lookup->languages)
        return true;
    g_autoptr(GTree) languages = text_tree_new(g_free);
    g_autoptr(GArray) codes = g_array_new(false, false, sizeof(Posted));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autoptr(ItemSet) all = itemset_new_full(lookup->shard->items);
    if (!walk_segments(lookup, &(Walk){"language", .words = codes, .texts = texts}, error))
        return false;
    for (unsigned i = 0; i < codes->len; i++) {
        const Posted *code = &g_array_index(codes, Posted, i);
        ItemSet *items = g_tree_lookup(languages, code->word);
        if (!items)
            g_tree_insert(languages, g_strdup(code->word), items = itemset_new(all->bound));
        if (!add_items(lookup, code, all, items, error))
            return false;
    }
    lookup->languages = g_steal_pointer(&languages);
    return true;
}

bool lookup_find_words(Lookup *lookup, const Term *term, GArray *words, GStringChunk *texts,
                       GError **error)
{
    g_autoptr(Matcher) usual = matcher_new(term);
    if (!walk_segments(lookup, &(Walk){lookup->field, usual, term->exact, NULL, words, texts},
                       error))
        return false;
    if (term->kind != TERM_STEM)
        return true;
    if (!load_languages(lookup, error))
        return false;
    for (GTreeNode *at = g_tree_node_first(lookup->languages); at; at = g_tree_node_next(at)) {
        g_autoptr(Matcher) own = matcher_for_language(term, g_tree_node_key(at));
        Walk walk = {lookup->field, own, false, g_tree_node_value(at), words, texts};
        if (own && !walk_segments(lookup, &walk, error))
            return false;
    }
    return true;
}

bool lookup_each_spelling(Lookup *lookup, const Term *term, const char *language,
                          SpellingFunc *each, void *context, GError **error)
{
    g_autoptr(Matcher) matcher = NULL;
    if (term && !(matcher = language ? matcher_for_language(term, language) : matcher_new(term)))
        return true;
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Posted));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    Walk walk = {lookup->field, matcher, term && term->exact, NULL, words, texts};
    if (!walk_segments(lookup, &walk, error))
        return false;
    for (unsigned i = 0; i < words->len; i++)
        each(context, slice_of_text(g_array_index(words, Posted, i).word));
    return true;
}

Matched *lookup_expand(Lookup *lookup, const Term *term, GError **error)
{
    Matched *matched = g_hash_table_lookup(lookup->matched, term);
    if (matched)
        return matched;
    matched = g_new(Matched, 1);
    *matched = (Matched){.words = g_array_new(false, false, sizeof(Posted)),
                         .runs = g_array_new(false, false, sizeof(Run)),
                         .bytes = g_string_new(NULL)};
    g_hash_table_insert(lookup->matched, (void *)term, matched);
    return lookup_find_words(lookup, term, matched->words, NULL, error) ? matched : NULL;
}

void lookup_free(Lookup *lookup)
{
    g_hash_table_unref(lookup->matched);
    g_ptr_array_unref(lookup->dictionaries);
    g_clear_pointer(&lookup->languages, g_tree_unref);
    block_reader_free(lookup->blocks);
    g_string_free(lookup->scratch, true);
    g_array_unref(lookup->positions);
    g_free(lookup);
}
