#include "archive/settings.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/size.h"
#include "base/text.h"

#include <inttypes.h>

#define MB UINT64_C(1000000)
#define GB (1000 * MB)

typedef struct {
    const char *key;
    size_t offset;
    bool is_size;
    uint64_t least, usual, most;
    const char *meaning;
} Setting;

static const Setting SETTINGS[] = {
    {"extract.seconds", offsetof(Settings, extract_seconds), false, 1, 600, 86400,
     "How long a parser may work on one item."},
    {"extract.memory", offsetof(Settings, extract_memory), true, 64 * MB, 2 * GB, 1000 * GB,
     "How much memory a parser may take for one item."},
    {"extract.text", offsetof(Settings, extract_text), true, 1000, 4 * GB, 4 * GB,
     "How much text is read from one item."},
    {"extract.depth", offsetof(Settings, extract_depth), false, 1, 50, 1000,
     "How deep attachments inside attachments are opened."},
    {"extract.workers", offsetof(Settings, extract_workers), false, 0, 0, 64,
     "How many parsers work at once; 0 is one a core, up to four."},
};

static uint64_t *value_in(const Settings *settings, const Setting *setting)
{
    return (uint64_t *)((const char *)settings + setting->offset);
}

char *settings_path(const char *archive_path)
{
    return g_build_filename(archive_path, "config", "settings.conf", NULL);
}

static char *value_text(const Setting *setting, uint64_t value)
{
    static const char *const units[] = {"", "kB", "MB", "GB"};
    size_t unit = 0;
    for (; setting->is_size && value % 1000 == 0 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    return g_strdup_printf("%" PRIu64 "%s", value, units[unit]);
}

char *settings_format(const Settings *settings)
{
    GString *text = g_string_new("# A change takes effect with 'muniment config apply'.\n");
    for (const Setting *at = SETTINGS; at < SETTINGS + G_N_ELEMENTS(SETTINGS); at++) {
        g_autofree char *value = value_text(at, *value_in(settings, at));
        g_string_append_printf(text, "\n# %s\n%s = %s\n", at->meaning, at->key, value);
    }
    return g_string_free(text, false);
}

Json *settings_json(const Settings *settings)
{
    Json *object = json_object();
    for (const Setting *at = SETTINGS; at < SETTINGS + G_N_ELEMENTS(SETTINGS); at++)
        json_put(object, at->key, json_of_count(*value_in(settings, at)));
    return object;
}

Settings settings_default(void)
{
    Settings settings = {0};
    for (const Setting *at = SETTINGS; at < SETTINGS + G_N_ELEMENTS(SETTINGS); at++)
        *value_in(&settings, at) = at->usual;
    return settings;
}

static bool parse_value(const Setting *setting, const char *text, uint64_t *value, GError **error)
{
    if ((setting->is_size ? size_parse(text, value, NULL) : decimal_parse(text, value)) &&
        *value >= setting->least && *value <= setting->most)
        return true;
    g_autofree char *least = value_text(setting, setting->least);
    g_autofree char *most = value_text(setting, setting->most);
    return fail(error, FAULT_REFUSED, "%s cannot be '%s'; give a %s from %s to %s", setting->key,
                text, setting->is_size ? "size" : "whole number", least, most);
}

static bool parse_line(Settings *settings, char *line, bool *given, GError **error)
{
    line[strcspn(line, "#")] = '\0';
    if (!*g_strstrip(line))
        return true;
    g_auto(GStrv) sides = g_strsplit(line, "=", 2);
    if (!sides[1])
        return fail(error, FAULT_REFUSED, "cannot read '%s'; write KEY = VALUE", line);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        const Setting *setting = &SETTINGS[i];
        g_string_append_printf(keys, "%s%s", i ? ", " : "", setting->key);
        if (g_ascii_strcasecmp(g_strstrip(sides[0]), setting->key) != 0)
            continue;
        if (given[i])
            return fail(error, FAULT_REFUSED, "%s is set twice; keep one", setting->key);
        given[i] = true;
        return parse_value(setting, g_strstrip(sides[1]), value_in(settings, setting), error);
    }
    return fail(error, FAULT_REFUSED, "there is no setting '%s'; there are %s", sides[0],
                keys->str);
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

bool settings_in_effect(Archive *archive, Settings *settings, GError **error)
{
    uint64_t entry = ledger_head(archive->ledger)->settings;
    if (entry == 0) {
        *settings = settings_default();
        return true;
    }
    g_auto(Event) event = {0};
    return archive_event(archive, entry, &event, error) &&
           settings_parse(settings, event.as.configuration.settings, "the settings in the ledger",
                          error);
}
