#include "app/net/key_options.h"

#include "base/path.h"
#include "base/text.h"
#include "base/url.h"
#include "ingest/sources/reader.h"
#include "policy/sections.h"

void key_options_init(KeyOptions *keys, const char *others, bool (*wanted)(const SourceKey *key))
{
    *keys = (KeyOptions){g_array_new(true, true, sizeof(GOptionEntry)), g_string_chunk_new(1024),
                         g_string_new(others), NULL, 0};
    while (SOURCE_KEYS[keys->count].name)
        keys->count++;
    keys->values = g_new0(GStrv, keys->count + 1);
    for (size_t i = 0; i < keys->count; i++) {
        const SourceKey *key = &SOURCE_KEYS[i];
        if (wanted && !wanted(key))
            continue;
        const char *name = g_strdelimit(g_string_chunk_insert(keys->names, key->name), " ", '-');
        GOptionEntry entry = OPTION_TEXTS(name, &keys->values[i], key->value, key->help);
        g_array_append_val(keys->entries, entry);
        g_string_append_printf(keys->all, " %s", name);
    }
}

/* The daemon will not run in the folder where a relative path was typed. */
static char *absolute_value(const SourceKey *key, const char *value)
{
    char *held = g_str_equal(key->name, "public key") ? text_load(value, 4096, NULL) : NULL;
    if (held)
        return g_strstrip(held);
    bool secret_file =
        (g_str_has_suffix(key->name, "password") || g_str_equal(key->name, "token")) &&
        g_str_has_prefix(value, "file ");
    bool path =
        source_key_is_path(key) || (g_str_equal(key->name, "start") && !url_has_scheme(value) &&
                                    !g_str_has_prefix(value, UNC_PREFIX));
    if (!path && !secret_file)
        return g_strdup(value);
    g_autofree char *whole =
        g_str_equal(key->name, "start")
            ? path_resolve(value)
            : g_canonicalize_filename(value + (secret_file ? strlen("file ") : 0), NULL);
    return g_strconcat(secret_file ? "file " : "", whole, NULL);
}

static void add_lines(GPtrArray *values, const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_ptr_array_add(values, g_strdup(*line));
}

/* `more` are further values. */
static bool apply_option(GString *text, const SourceKey *key, char **given, char **more,
                         GError **error)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_null_terminated(1, g_free, true);
    for (char **list = more ? more : given; list; list = list == more ? given : NULL)
        for (char **value = list; *value; value++)
            if (**value && key_is_verbatim(key->name))
                add_lines(values, *value);
            else if (**value)
                g_ptr_array_add(values, absolute_value(key, *value));
    if (values->len > 1 && !key->several && (!key_is_verbatim(key->name) || !given || given[1]))
        return fail(error, FAULT_REFUSED, "'%s' takes one value", key->name);
    return (!given && !more) || source_text_set(text, key->name, (char **)values->pdata, error);
}

bool key_options_apply(GString *text, GStrv *values, char **starts, GError **error)
{
    for (const SourceKey *key = SOURCE_KEYS; key->name; key++)
        if (!apply_option(text, key, values[key - SOURCE_KEYS],
                          g_str_equal(key->name, "start") ? starts : NULL, error))
            return false;
    return true;
}

void key_options_clear(KeyOptions *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        g_strfreev(keys->values[i]);
    g_free(keys->values);
    g_array_unref(keys->entries);
    g_string_chunk_free(keys->names);
    g_string_free(keys->all, true);
}
