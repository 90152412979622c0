#include "discovery/query/lexicon.h"

#include "discovery/index/site_words.h"
#include "discovery/query/own_fields.h"
#include "discovery/query/thesaurus.h"

/* What is made when it is first needed, since most searches need none of it. */
typedef struct {
    GMutex lock;
    Thesaurus *thesaurus;
    char *noise; /* folded, with a space before and after each word */
} Lazy;

struct Lexicon {
    GStringChunk *store;
    LexiconTexts texts;
    GStrv languages;
    SiteWords *words;
    OwnFields *fields; /* under the lock */
    Lazy *lazy;
};

static const char *keep(Lexicon *lexicon, const char *text)
{
    return g_string_chunk_insert(lexicon->store, text ? text : "");
}

Lexicon *lexicon_new(const LexiconTexts *texts, GError **error)
{
    g_autoptr(Lexicon) lexicon = g_new0(Lexicon, 1);
    lexicon->store = g_string_chunk_new(256);
    lexicon->lazy = g_new0(Lazy, 1);
    g_mutex_init(&lexicon->lazy->lock);
    bool has_languages = texts->languages && *texts->languages;
    lexicon->texts = (LexiconTexts){keep(lexicon, texts->words), keep(lexicon, texts->thesaurus),
                                    keep(lexicon, texts->noise), keep(lexicon, texts->fields),
                                    keep(lexicon, has_languages ? texts->languages : "en")};
    lexicon->languages = g_strsplit(lexicon->texts.languages, " ", -1);
    if (*lexicon->texts.words) {
        lexicon->words = site_words_new(lexicon->texts.words, error);
        if (!lexicon->words)
            return NULL;
    }
    lexicon->fields = own_fields_parse(lexicon->texts.fields, error);
    return lexicon->fields ? g_steal_pointer(&lexicon) : NULL;
}

const LexiconTexts *lexicon_texts(const Lexicon *lexicon)
{
    static const LexiconTexts none = {"", "", "", "", "en"};
    return lexicon ? &lexicon->texts : &none;
}

const SiteWords *lexicon_words(const Lexicon *lexicon)
{
    return lexicon ? lexicon->words : NULL;
}

const char *const *lexicon_synonyms(const Lexicon *lexicon, const char *phrase)
{
    if (!*lexicon_texts(lexicon)->thesaurus)
        return NULL;
    Lazy *lazy = lexicon->lazy;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lazy->lock);
    if (!lazy->thesaurus)
        lazy->thesaurus = thesaurus_new(lexicon->texts.thesaurus, lexicon->words);
    return thesaurus_find(lazy->thesaurus, phrase);
}

const char *const *lexicon_languages(const Lexicon *lexicon)
{
    static const char *const english[] = {"en", NULL};
    return lexicon ? (const char *const *)lexicon->languages : english;
}

bool lexicon_is_noise(const Lexicon *lexicon, Slice word)
{
    if (!*lexicon_texts(lexicon)->noise)
        return false;
    Lazy *lazy = lexicon->lazy;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lazy->lock);
    if (!lazy->noise) {
        g_autofree char *folded = words_folded(lexicon->texts.noise, lexicon->words);
        lazy->noise = g_strconcat(" ", folded, " ", NULL);
    }
    g_autofree char *sought = g_strdup_printf(" %.*s ", (int)word.size, word.data);
    return strstr(lazy->noise, sought) != NULL;
}

const Field *lexicon_field(const Lexicon *lexicon, const char *name, GError **error)
{
    if (!lexicon)
        return field_find(name, error);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lexicon->lazy->lock);
    return own_fields_find(lexicon->fields, name, error);
}

const char *const *lexicon_own_names(const Lexicon *lexicon)
{
    static const char *const none[] = {NULL};
    return lexicon ? own_fields_names(lexicon->fields) : none;
}

void lexicon_free(Lexicon *lexicon)
{
    g_clear_pointer(&lexicon->lazy->thesaurus, thesaurus_free);
    g_mutex_clear(&lexicon->lazy->lock);
    g_free(lexicon->lazy->noise);
    g_free(lexicon->lazy);
    g_clear_pointer(&lexicon->fields, own_fields_free);
    g_clear_pointer(&lexicon->words, site_words_free);
    g_strfreev(lexicon->languages);
    g_string_chunk_free(lexicon->store);
    g_free(lexicon);
}
