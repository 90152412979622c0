#include "app/cli/commands.h"
#include "app/cli/settings_check.h"
#include "archive/writer.h"
#include "base/notice.h"
#include "base/text.h"
#include "discovery/cluster/examination.h"
#include "discovery/premises_of.h"
#include "discovery/search/searcher.h"

static Counted count_entries(const Configuration *configuration, DictionaryKind kind)
{
    static const char *const nouns[DICTIONARY_KINDS][2] = {
        {"site word", "site words"},
        {"thesaurus rule", "thesaurus rules"},
        {"noise word", "noise words"},
        {"field or alias", "fields and aliases"}};
    return counted(text_count_lines(slice_of_text(dictionary_in(configuration, kind))),
                   nouns[kind][0], nouns[kind][1]);
}

static Json *json_of_lines(const char *text)
{
    Json *array = json_array();
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        json_array_append_new(array, json_of_bytes(*line));
    return array;
}

static Json *json_of_configuration(const Settings *settings, const Configuration *configuration)
{
    Json *object = settings_json(settings);
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++)
        json_put(object, dictionary_name(kind), json_of_lines(dictionary_in(configuration, kind)));
    return object;
}

/* `only` is DICTIONARY_KINDS for the settings. */
static bool show(const Invocation *invocation, Archive *archive, DictionaryKind only,
                 GError **error)
{
    g_auto(Event) event = {0};
    Settings settings;
    if (!settings_load(archive, &event, &settings, error))
        return false;
    const Configuration *configuration = &event.as.configuration;
    bool all = only == DICTIONARY_KINDS;
    g_autoptr(Json) object = all ? json_of_configuration(&settings, configuration)
                                 : json_of_lines(dictionary_in(configuration, only));
    if (invocation->json) {
        print_json(object);
        return true;
    }
    for (size_t i = 0; i < json_array_size(object); i++)
        print_line("%s", json_string_value(json_array_get(object, i)));
    g_autofree char *text = all ? settings_format(&settings) : NULL;
    print_raw(all ? text : "");
    for (DictionaryKind kind = 0; all && kind < DICTIONARY_KINDS; kind++)
        if (*dictionary_in(configuration, kind))
            print_line("# In effect too: %s; see 'muniment config show %s'.",
                       count_entries(configuration, kind).text, dictionary_name(kind));
    return true;
}

/* With NULL it only brings the catalog up to the ledger. */
static bool record(Archive *archive, const Configuration *configuration, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    if (!catalog || !configuration)
        return catalog != NULL;
    g_autoptr(Writer) writer = writer_open(catalog, error);
    return writer && writer_add(writer, ACTION_CONFIGURED, 0, configuration, error) &&
           writer_commit(writer, NULL, error);
}

static void report(const Invocation *invocation, const Edits *edits, bool needs_rebuild,
                   const char *move)
{
    if (invocation->json) {
        g_autoptr(Json) object = json_of_configuration(&edits->settings, &edits->configuration);
        json_put(object, "changed", json_boolean(edits->differ));
        json_put(object, "needs_rebuild", json_boolean(needs_rebuild || move));
        print_json(object);
        return;
    }
    print_line("The settings in %s %s.", edits->path,
               edits->differ ? "are now in effect" : "were in effect already");
    for (DictionaryKind kind = 0; kind < DICTIONARY_KINDS; kind++)
        if (edits->changed[kind] || *dictionary_in(&edits->configuration, kind))
            print_line("  %s (%s)", count_entries(&edits->configuration, kind).text,
                       edits->changed[kind] ? "changed" : "as before");
    if (needs_rebuild)
        print_line("The site words need a re-index: run 'muniment rebuild'. Until then, searches "
                   "and new items use the earlier ones.");
    else if (move)
        print_line("Note that %s.", move);
    else if (edits->differ)
        print_line("No re-index is needed.");
}

static bool apply(const Invocation *invocation, Archive *archive, GError **error)
{
    g_auto(Edits) edits = {0};
    if (!edits_read(archive, &edits, error))
        return false;
    for (unsigned i = 0; i < edits.files.remarks->len; i++)
        notice("%s", (const char *)edits.files.remarks->pdata[i]);
    /* Searches take it from the catalog, which a run that was killed may have left behind. */
    if (!record(archive, edits.differ ? &edits.configuration : NULL, error))
        return false;
    g_autoptr(Searcher) searcher = searcher_open(archive, NULL);
    g_autoptr(Premises) premises = premises_of(archive);
    report(invocation, &edits,
           searcher ? searcher_words_wait(searcher) != NULL : edits.changed[DICTIONARY_WORDS],
           cluster_waits(premises));
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, NULL, 0, 2, error))
        return false;
    const char *verb = invocation->count ? invocation->operands[0] : "show";
    const char *name = invocation->count == 2 ? invocation->operands[1] : NULL;
    bool applying = g_str_equal(verb, "apply");
    DictionaryKind kind = 0;
    while (kind < DICTIONARY_KINDS && g_strcmp0(name, dictionary_name(kind)) != 0)
        kind++;
    if ((!applying && !g_str_equal(verb, "show")) ||
        (name && (applying || kind == DICTIONARY_KINDS)))
        return invocation_refuse(invocation, error, "there is no 'config %s%s%s'", verb,
                                 name ? " " : "", name ? name : "");
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    return archive &&
           (applying ? apply(invocation, archive, error) : show(invocation, archive, kind, error));
}

const Command command_config = {
    "config", "apply | show [words|thesaurus|noise|fields]",
    "Show the settings and dictionaries in effect, or apply those in config/\n\n"
    "Put these in the archive's folder config/, and then run 'muniment config apply':\n"
    "  settings.conf   Limits, languages, filters and the cluster\n"
    "  words.txt       Words to keep whole, one a line, such as AT&T; or SharePoint's *.lex\n"
    "  thesaurus.txt   Lines such as 'car, automobile' or 'W2K => Windows 2000'; or\n"
    "                  SharePoint's ts*.xml, or its CSV as thesaurus.csv\n"
    "  noise.txt       Words that count for nothing in ranking; they are still found\n"
    "  fields.conf     Lines such as 'due = date dmy: Due Date' or 'sender = from'\n"
    "Only a change of the words or the cluster needs a re-index, with 'muniment rebuild'.",
    run};
