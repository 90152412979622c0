#include "archive/settings.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/size.h"
#include "base/text.h"

#include <inttypes.h>

#define MB UINT64_C(1000000)
#define GB (1000 * MB)

#define KIND_PATTERN "^(\\.[^/*]+|[a-z0-9]+/([a-z0-9.+_-]+|[a-z0-9.+_-]*\\*))$"
#define KIND_ADVICE "a media type such as image/png or image/*, or an ending such as .dwg"
#define FILTER_KEY "filter"
#define CLUSTER_KEY "cluster."

typedef enum {
    SETTING_NUMBER,
    SETTING_SIZE,
    SETTING_KINDS,
    SETTING_LANGUAGES,
    SETTING_CODES
} SettingType;

typedef struct {
    const char *key;
    size_t offset;
    SettingType type;
    uint64_t least, usual, most; /* of a number or a size */
    const char *meaning;
} Setting;

#define AT(member) offsetof(Settings, member)

static const Setting SETTINGS[] = {
    {"extract.seconds", AT(extract_seconds), SETTING_NUMBER, 1, 600, 86400,
     "How long a parser may work on one item, or on one scanned page."},
    {"extract.memory", AT(extract_memory), SETTING_SIZE, 64 * MB, 2 * GB, 1000 * GB,
     "How much memory a parser may take for one item."},
    {"extract.text", AT(extract_text), SETTING_SIZE, 1000, 4 * GB, 4 * GB,
     "How much text is read from one item."},
    {"extract.depth", AT(extract_depth), SETTING_NUMBER, 1, 50, 1000,
     "How deep attachments inside attachments are opened."},
    {"extract.children", AT(extract_children), SETTING_NUMBER, 1, 10 * MB, GB,
     "How many items one file may hold, at all depths together."},
    {"extract.expansion", AT(extract_expansion), SETTING_NUMBER, 1, 200, MB,
     "What one file holds may unpack to 1 GB plus so many times its size."},
    {"extract.workers", AT(extract_workers), SETTING_NUMBER, 0, 0, 64,
     "How many parsers work at once; 0 is one a core, up to four."},
    {"extract.off", AT(extract_off), SETTING_KINDS,
     .meaning = "Kinds of file that are stored but not read, such as: video/* image/gif .dwg"},
    {"ocr.languages", AT(ocr_languages), SETTING_LANGUAGES,
     .meaning = "The languages of scans, as tesseract names them, such as: eng deu"},
    {"search.languages", AT(search_languages), SETTING_CODES,
     .meaning = "The usual languages of documents, for word stems, such as: en de"},
};

static void *value_in(const Settings *settings, const Setting *setting)
{
    return (char *)settings + setting->offset;
}

static bool is_list(const Setting *setting)
{
    return setting->type >= SETTING_KINDS;
}

char *settings_path(const char *archive_path)
{
    return g_build_filename(archive_path, "config", "settings.conf", NULL);
}

static char *number_text(const Setting *setting, uint64_t value)
{
    static const char *const units[] = {"", "kB", "MB", "GB"};
    size_t unit = 0;
    for (; setting->type == SETTING_SIZE && value % 1000 == 0 && unit + 1 < G_N_ELEMENTS(units);
         unit++)
        value /= 1000;
    return g_strdup_printf("%" PRIu64 "%s", value, units[unit]);
}

/* Each kind of file, followed by its command. */
static GStrv filters_of(const Settings *settings)
{
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    g_auto(GStrv) lines = g_strsplit(settings->filters, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) pair = g_strsplit(*line, " ", 2);
        g_strv_builder_addv(pairs, (const char **)pair);
    }
    return g_strv_builder_end(pairs);
}

char *settings_format(const Settings *settings)
{
    GString *text = g_string_new("# A change takes effect with 'muniment config apply'.\n");
    for (const Setting *at = SETTINGS; at < SETTINGS + G_N_ELEMENTS(SETTINGS); at++) {
        const void *value = value_in(settings, at);
        g_autofree char *shown =
            is_list(at) ? g_strdup(value) : number_text(at, *(const uint64_t *)value);
        g_string_append_printf(text, "\n# %s\n%s =%s%s\n", at->meaning, at->key, *shown ? " " : "",
                               shown);
    }
    g_string_append(text,
                    "\n# OpenSearch nodes that keep the postings, after a 'muniment rebuild':\n"
                    "# " CLUSTER_KEY "nodes = https://one.example:9200 https://two.example:9200\n");
    g_auto(GStrv) cluster = g_strsplit(settings->cluster, "\n", -1);
    for (char **line = cluster; *line && **line; line++)
        g_string_append_printf(text, CLUSTER_KEY "%s\n", *line);
    g_string_append(text, "\n# Commands that print the text of a kind of file, which {} names:\n"
                          "# " FILTER_KEY " .djvu = djvutxt {}\n");
    g_auto(GStrv) filters = filters_of(settings);
    for (char **pair = filters; *pair; pair += 2)
        g_string_append_printf(text, FILTER_KEY " %s = %s\n", pair[0], pair[1]);
    return g_string_free(text, false);
}

static Json *json_of_list(const char *list)
{
    Json *array = json_array();
    g_auto(GStrv) words = g_strsplit(list, " ", -1);
    for (char **word = words; *word; word++)
        json_array_append_new(array, json_of_bytes(*word));
    return array;
}

Json *settings_json(const Settings *settings)
{
    Json *object = json_object(), *commands = json_object();
    for (const Setting *at = SETTINGS; at < SETTINGS + G_N_ELEMENTS(SETTINGS); at++) {
        const void *value = value_in(settings, at);
        json_put(object, at->key,
                 is_list(at) ? json_of_list(value) : json_of_count(*(const uint64_t *)value));
    }
    g_auto(GStrv) filters = filters_of(settings);
    for (char **pair = filters; *pair; pair += 2)
        json_put(commands, pair[0], json_of_bytes(pair[1]));
    json_put(object, FILTER_KEY, commands);
    g_auto(GStrv) cluster = g_strsplit(settings->cluster, "\n", -1);
    for (char **line = cluster; *line && **line; line++) {
        g_auto(GStrv) sides = g_strsplit(*line, " = ", 2);
        g_autofree char *key = g_strconcat(CLUSTER_KEY, sides[0], NULL);
        json_put(object, key, json_of_bytes(sides[1]));
    }
    return object;
}

Settings settings_default(void)
{
    Settings settings = {.ocr_languages = "eng", .search_languages = "en"};
    for (const Setting *at = SETTINGS; at < SETTINGS + G_N_ELEMENTS(SETTINGS); at++)
        if (!is_list(at))
            *(uint64_t *)value_in(&settings, at) = at->usual;
    return settings;
}

static bool parse_number(const Setting *setting, const char *text, uint64_t *value, GError **error)
{
    bool is_size = setting->type == SETTING_SIZE;
    if ((is_size ? size_parse(text, value, NULL) : decimal_parse(text, value)) &&
        *value >= setting->least && *value <= setting->most)
        return true;
    g_autofree char *least = number_text(setting, setting->least);
    g_autofree char *most = number_text(setting, setting->most);
    return fail(error, FAULT_REFUSED, "%s cannot be '%s'; give a %s from %s to %s", setting->key,
                text, is_size ? "size" : "whole number", least, most);
}

static char *parse_kind(const char *typed, GError **error)
{
    g_autofree char *kind = g_ascii_strdown(typed + g_str_has_prefix(typed, "*."), -1);
    if (g_regex_match_simple(KIND_PATTERN, kind, G_REGEX_RAW, 0) && !strpbrk(kind, " \t"))
        return g_steal_pointer(&kind);
    fault_set(error, FAULT_REFUSED, "'%s' is no kind of file; give " KIND_ADVICE, typed);
    return NULL;
}

static char *parse_language(const char *typed, GError **error)
{
    if (g_regex_match_simple("^[a-z]{3}(_[a-z]+)*$", typed, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return g_ascii_strdown(typed, -1);
    fault_set(error, FAULT_REFUSED,
              "'%s' is no language of tesseract's; give names such as eng, deu or chi_sim", typed);
    return NULL;
}

/* A region, as in en-GB, is dropped. */
static char *parse_code(const char *typed, GError **error)
{
    if (g_ascii_isalpha(typed[0]) && g_ascii_isalpha(typed[1]) && strchr("-_", typed[2]))
        return g_ascii_strdown(typed, 2);
    fault_set(error, FAULT_REFUSED,
              "'%s' is no language code; give ISO 639 codes of two letters, such as en, de or fr",
              typed);
    return NULL;
}

static bool parse_list(const Setting *setting, const char *text, char *list, GError **error)
{
    static char *(*const parse[])(const char *, GError **) = {[SETTING_KINDS] = parse_kind,
                                                              [SETTING_LANGUAGES] = parse_language,
                                                              [SETTING_CODES] = parse_code};
    bool of_kinds = setting->type == SETTING_KINDS;
    memset(list, 0, SETTING_WORDS_MOST);
    g_auto(GStrv) words = g_strsplit_set(text, of_kinds ? " \t,;" : " \t,;+", -1);
    for (char **typed = words; *typed; typed++) {
        if (!**typed)
            continue;
        g_autofree char *word = parse[setting->type](*typed, error);
        if (!word)
            return false;
        if (*list)
            g_strlcat(list, " ", SETTING_WORDS_MOST);
        if (g_strlcat(list, word, SETTING_WORDS_MOST) >= SETTING_WORDS_MOST)
            return fail(error, FAULT_REFUSED, "%s is longer than %d bytes; shorten it",
                        setting->key, SETTING_WORDS_MOST);
    }
    return *list || of_kinds ||
           fail(error, FAULT_REFUSED, "%s is empty; give at least one, such as %s", setting->key,
                setting->type == SETTING_CODES ? "en" : "eng");
}

static bool parse_filter(Settings *settings, const char *typed, const char *command, GError **error)
{
    g_autofree char *kind = parse_kind(typed, error);
    if (!kind)
        return false;
    g_auto(GStrv) filters = filters_of(settings);
    for (char **pair = filters; *pair; pair += 2)
        if (g_str_equal(*pair, kind))
            return fail(error, FAULT_REFUSED, "%s has two filters; keep one", kind);
    if (!g_shell_parse_argv(command, NULL, NULL, NULL))
        return fail(error, FAULT_REFUSED,
                    "the filter of %s is empty or has an open quote; write PROGRAM ARGUMENT... {}",
                    kind);
    g_autofree char *line = g_strdup_printf("%s %s\n", kind, command);
    return g_strlcat(settings->filters, line, SETTING_FILTERS_MOST) < SETTING_FILTERS_MOST ||
           fail(error, FAULT_REFUSED, "the filters are longer than %d bytes; put some in scripts",
                SETTING_FILTERS_MOST);
}

/* Their meaning is for discovery/cluster/cluster_settings.h to judge. */
static bool note_cluster(Settings *settings, const char *typed, char *value, GError **error)
{
    char *end = value;
    while (*end && !(*end == '#' && (end == value || g_ascii_isspace(end[-1]))))
        end++;
    *end = '\0';
    g_autofree char *key = g_ascii_strdown(typed, -1);
    g_autofree char *line = g_strdup_printf("%s = %s\n", key, g_strstrip(value));
    if (!g_utf8_validate(line, -1, NULL))
        return fail(error, FAULT_REFUSED, "it is not UTF-8; save the file as that");
    return g_strlcat(settings->cluster, line, SETTING_FILTERS_MOST) < SETTING_FILTERS_MOST ||
           fail(error, FAULT_REFUSED, "the cluster's settings are longer than %d bytes",
                SETTING_FILTERS_MOST);
}

static bool parse_setting(Settings *settings, const char *key, char *text, bool *given,
                          GError **error)
{
    text[strcspn(text, "#")] = '\0';
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        const Setting *setting = &SETTINGS[i];
        g_string_append_printf(keys, "%s, ", setting->key);
        if (g_ascii_strcasecmp(key, setting->key) != 0)
            continue;
        if (given[i])
            return fail(error, FAULT_REFUSED, "%s is set twice; keep one", setting->key);
        given[i] = true;
        void *value = value_in(settings, setting);
        return is_list(setting) ? parse_list(setting, text, value, error)
                                : parse_number(setting, g_strstrip(text), value, error);
    }
    return fail(error, FAULT_REFUSED,
                "there is no setting '%s'; there are %s" CLUSTER_KEY "*, " FILTER_KEY " KIND", key,
                keys->str);
}

static bool parse_line(Settings *settings, char *line, bool *given, GError **error)
{
    if (!*g_strstrip(line) || *line == '#')
        return true;
    g_auto(GStrv) sides = g_strsplit(line, "=", 2);
    if (!sides[1])
        return fail(error, FAULT_REFUSED, "cannot read '%s'; write KEY = VALUE", line);
    char *key = g_strstrip(sides[0]);
    size_t word = strcspn(key, " \t");
    if (word == strlen(FILTER_KEY) && g_ascii_strncasecmp(key, FILTER_KEY, word) == 0)
        return parse_filter(settings, g_strchug(key + word), g_strstrip(sides[1]), error);
    if (g_ascii_strncasecmp(key, CLUSTER_KEY, strlen(CLUSTER_KEY)) == 0)
        return note_cluster(settings, key + strlen(CLUSTER_KEY), sides[1], error);
    return parse_setting(settings, key, sides[1], given, error);
}

bool settings_parse(Settings *settings, const char *text, const char *origin, GError **error)
{
    *settings = settings_default();
    bool given[G_N_ELEMENTS(SETTINGS)] = {0};
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_auto(GStrv) lines = g_strsplit(plain->str, "\n", -1);
    for (unsigned i = 0; lines[i]; i++)
        if (!parse_line(settings, lines[i], given, error))
            return fail_as(error, FAULT_REFUSED, "%s, line %u: ", origin, i + 1);
    return true;
}

char *settings_file_text(const Archive *archive, GError **error)
{
    g_autofree char *path = settings_path(archive->path);
    return text_load(path, MB / 10, error);
}

bool settings_load(Archive *archive, Event *event, Settings *settings, GError **error)
{
    uint64_t entry = ledger_head(archive->ledger)->settings;
    if (entry == 0) {
        *settings = settings_default();
        return true;
    }
    return archive_event(archive, entry, event, error) &&
           settings_parse(settings, event->as.configuration.settings, "the settings in the ledger",
                          error);
}

bool settings_in_effect(Archive *archive, Settings *settings, GError **error)
{
    g_auto(Event) event = {0};
    return settings_load(archive, &event, settings, error);
}
