#include "discovery/dictionaries.h"

#include "archive/catalog/acts.h"
#include "archive/settings.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/size.h"
#include "base/text.h"
#include "discovery/cluster/premises.h"
#include "discovery/index/site_words.h"
#include "discovery/query/own_fields.h"
#include "discovery/thesaurus_files.h"

#include <inttypes.h>

enum { FILE_MOST = 32 * 1000 * 1000, DICTIONARIES_MOST = 8 * 1000 * 1000, WORDS_MOST = 100 * 1000 };

/* Appends the entries of one file, which is UTF-8. */
typedef bool Reader(const char *text, const char *path, GString *entries, GPtrArray *remarks,
                    GError **error);

/* Without the spaces, quotes and empty cells that a spreadsheet puts around a list's entry. */
static const char *bare_entry(char *line, bool *quoted)
{
    char *end = line + strlen(line);
    line += strspn(line, " \t,;|");
    while (end > line && strchr(" \t,;|", end[-1]))
        end--;
    *quoted = end - line > 1 && *line == '"' && end[-1] == '"';
    end[-*quoted] = '\0';
    return g_strstrip(line + *quoted);
}

static bool add_word(const char *entry, bool exact, GString *entries, unsigned *plain,
                     GError **error)
{
    g_autofree char *folded = site_word_fold(entry, error);
    if (!folded)
        return false;
    if (!exact && strpbrk(folded, ",;|"))
        return fail(
            error, FAULT_REFUSED,
            "'%.60s' may be several words; give each a line of its own, or put it in quotes",
            entry);
    *plain += !*folded;
    g_string_append_printf(entries, "%s\n", folded);
    return true;
}

static bool read_words(const char *text, const char *path, GString *entries, GPtrArray *remarks,
                       GError **error)
{
    g_autofree char *small = g_ascii_strdown(path, -1);
    bool is_lex = g_str_has_suffix(small, ".lex");
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(spaced, g_str_has_prefix(at, "\u00a0") ? ' ' : g_utf8_get_char(at));
    g_auto(GStrv) lines = g_strsplit_set(spaced->str, "\n", -1);
    unsigned plain = 0;
    for (unsigned i = 0; lines[i]; i++) {
        bool quoted = false;
        const char *entry = bare_entry(lines[i], &quoted);
        g_autoptr(GError) cause = NULL;
        if (!*entry || (*entry == '#' && !quoted) ||
            add_word(entry, quoted || is_lex, entries, &plain, &cause))
            continue;
        g_prefix_error(&cause, "%s, line %u: ", path, i + 1);
        /* A file that served SharePoint must serve as it is. */
        if (!is_lex)
            return fail_with(error, &cause);
        g_ptr_array_add(remarks, g_strconcat("passed over ", cause->message, NULL));
    }
    if (plain)
        g_ptr_array_add(remarks, g_strdup_printf("%s: words without punctuation need no entry, and "
                                                 "are passed over: %u",
                                                 path, plain));
    return true;
}

/* Bare, a word could be read as a comment or as several. */
static char *quote_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *quoted = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(quoted, "\"%s\"\n", *line);
    return g_string_free(quoted, false);
}

static bool read_noise(const char *text, G_GNUC_UNUSED const char *path, GString *entries,
                       G_GNUC_UNUSED GPtrArray *remarks, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        g_autofree char *words = words_folded(*line, NULL);
        g_string_append_printf(entries, "%s\n", g_strdelimit(words, " ", '\n'));
    }
    return true;
}

static bool read_fields(const char *text, const char *path, GString *entries,
                        G_GNUC_UNUSED GPtrArray *remarks, GError **error)
{
    g_autoptr(OwnFields) fields = own_fields_parse(text, error);
    if (!fields)
        return fail_as(error, FAULT_REFUSED, "%s, ", path);
    /* Only here: a ledger's copy must stay readable when a later program has more fields. */
    for (const char *const *name = own_fields_names(fields); *name; name++)
        if (field_find(*name, NULL) && !field_find(*name, NULL)->yields)
            return fail(error, FAULT_REFUSED, "%s: '%s' is a built-in field; choose another name",
                        path, *name);
    if (entries->len)
        return fail(error, FAULT_REFUSED, "%s is a second file of fields; keep one", path);
    g_string_append(entries, own_fields_text(fields));
    return true;
}

static const struct {
    const char *name;
    const char *files[7]; /* in any letter case */
    size_t member;
    Reader *read;
    char *(*write)(const char *entries); /* the text of a file that is read as those */
    bool is_set; /* so that the order of its entries makes no other dictionary */
} KINDS[DICTIONARY_KINDS] = {
    {"words",
     {"words*.txt", "*.lex"},
     offsetof(Configuration, words),
     read_words,
     quote_lines,
     true},
    {"thesaurus",
     {"thesaurus*.txt", "thesaurus*.csv", "thesaurus*.xml", "synonyms*.txt", "synonyms*.csv",
      "ts*.xml"},
     offsetof(Configuration, thesaurus),
     thesaurus_file_read,
     thesaurus_file_text,
     false},
    {"noise",
     {"noise*.txt", "noise*.dat", "stopwords*.txt"},
     offsetof(Configuration, noise),
     read_noise,
     g_strdup,
     true},
    {"fields",
     {"fields.conf", "fields.txt"},
     offsetof(Configuration, fields),
     read_fields,
     g_strdup,
     false},
};

const char *dictionary_name(DictionaryKind kind)
{
    return KINDS[kind].name;
}

const char *dictionary_in(const Configuration *configuration, DictionaryKind kind)
{
    const char *text = *(const char *const *)((const char *)configuration + KINDS[kind].member);
    return text ? text : "";
}

static DictionaryKind kind_of_file(const char *name)
{
    g_autofree char *small = g_ascii_strdown(name, -1);
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++)
        for (const char *const *pattern = KINDS[kind].files; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, small))
                return kind;
    return DICTIONARY_KINDS;
}

static bool read_file(DictionaryFiles *files, const char *folder, const char *name, GError **error)
{
    if (*name == '.' || g_str_has_suffix(name, "~") || g_str_has_prefix(name, "settings.conf") ||
        g_str_has_prefix(name, FOOTPRINT_FILE))
        return true;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    DictionaryKind kind = kind_of_file(name);
    if (kind == DICTIONARY_KINDS) {
        g_ptr_array_add(files->remarks,
                        g_strdup_printf("%s is not read; 'muniment config --help' gives the names "
                                        "that dictionaries have",
                                        path));
        return true;
    }
    g_autofree char *text = text_load(path, FILE_MOST, error);
    const char *bad = NULL;
    if (text && !g_utf8_validate(text, -1, &bad))
        return fail(error, FAULT_REFUSED, "%s, line %zu: this is not UTF-8; save the file as UTF-8",
                    path, text_count_lines(slice_of(text, (size_t)(bad - text))) + 1);
    return text && KINDS[kind].read(text, path, files->texts[kind], files->remarks, error);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort_uniquely(GString *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text->str, "\n", -1);
    qsort(lines, g_strv_length(lines), sizeof *lines, compare_lines);
    g_string_truncate(text, 0);
    for (char **line = lines; *line; line++)
        if (**line && g_strcmp0(line[0], line[1]) != 0)
            g_string_append_printf(text, "%s\n", *line);
}

static bool check_size(const Archive *archive, const DictionaryFiles *files, GError **error)
{
    /* They are one row of the catalog. */
    uint64_t size = 0, most = MIN(DICTIONARIES_MOST, ledger_head(archive->ledger)->cap / 8);
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++)
        size += files->texts[kind]->len;
    if (size > most)
        return fail(error, FAULT_REFUSED,
                    "the dictionaries come to %s, and the limit is %s; shorten the thesaurus",
                    size_text(size).text, size_text(most).text);
    return text_count_lines(slice_of_buffer(files->texts[DICTIONARY_WORDS])) <= WORDS_MOST ||
           fail(error, FAULT_REFUSED, "there are more than %s site words; shorten the list",
                count_text(WORDS_MOST).text);
}

bool dictionaries_read(const Archive *archive, DictionaryFiles *files, Configuration *configuration,
                       GError **error)
{
    files->remarks = g_ptr_array_new_with_free_func(g_free);
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++)
        files->texts[kind] = g_string_new(NULL);
    g_autofree char *folder = g_build_filename(archive->path, "config", NULL);
    g_autoptr(GPtrArray) names = folder_list(folder, error);
    if (!names)
        return false;
    for (unsigned i = 0; i < names->len; i++)
        if (!read_file(files, folder, names->pdata[i], error))
            return false;
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++) {
        GString *text = files->texts[kind];
        if (KINDS[kind].is_set && text->len)
            sort_uniquely(text);
        *(const char **)((char *)configuration + KINDS[kind].member) = text->len ? text->str : NULL;
    }
    return check_size(archive, files, error);
}

bool dictionaries_write(const Archive *archive, const Configuration *configuration, GError **error)
{
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++) {
        g_autofree char *text = KINDS[kind].write(dictionary_in(configuration, kind));
        g_autofree char *path =
            g_strdup_printf("%s/config/%s.%s", archive->path, dictionary_name(kind),
                            kind == DICTIONARY_FIELDS ? "conf" : "txt");
        if (*text && !file_replace(path, slice_of_text(text), error))
            return false;
    }
    return true;
}

void dictionary_files_clear(DictionaryFiles *files)
{
    for (DictionaryKind kind = 0; files->remarks && kind < DICTIONARY_KINDS; kind++)
        g_string_free(files->texts[kind], true);
    g_clear_pointer(&files->remarks, g_ptr_array_unref);
}

bool configuration_before(Catalog *catalog, uint64_t position, Event *event, GError **error)
{
    event->entry.number = 0;
    event->as.configuration = (Configuration){.settings = ""};
    return !ledger_head(catalog_archive(catalog)->ledger)->settings ||
           catalog_last_act(catalog, ACTION_CONFIGURED, position, event, error);
}

bool configuration_in(Catalog *catalog, uint64_t entry, Event *event, GError **error)
{
    return configuration_before(catalog, entry + 1, event, error) &&
           (event->entry.number == entry ||
            fail(error, FAULT_DAMAGED, "the catalog lacks the site words of ledger entry %" PRIu64,
                 entry));
}

Lexicon *configuration_lexicon(const Configuration *configuration, const char *words,
                               GError **error)
{
    g_autofree Settings *settings = g_new(Settings, 1);
    if (!settings_parse(settings, configuration->settings, "the settings in the ledger", error))
        return NULL;
    return lexicon_new(&(LexiconTexts){words, configuration->thesaurus, configuration->noise,
                                       configuration->fields, settings->search_languages},
                       error);
}
