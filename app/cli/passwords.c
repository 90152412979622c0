#include "app/cli/passwords.h"

#include "base/text.h"

/* Each try on an Office file is slow by design: 100,000 rounds of a hash. */
enum { FILE_MOST = 500 * 1000, PASSWORDS_MOST = 10000 };

static void add(GPtrArray *list, GHashTable *known, const char *password)
{
    if (!*password || g_hash_table_contains(known, password))
        return;
    g_ptr_array_add(list, g_strdup(password));
    g_hash_table_add(known, list->pdata[list->len - 1]);
}

char *passwords_load(const char *path, GError **error)
{
    g_autofree char *text = path ? text_load(path, FILE_MOST, error) : g_strdup("");
    if (!text)
        return NULL;
    g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0, count = 0; lines[i]; i++) {
        if (!g_utf8_validate(lines[i], -1, NULL)) {
            fault_set(error, FAULT_REFUSED, "%s, line %u, is not UTF-8; save the list as UTF-8",
                      path, i + 1);
            return NULL;
        }
        count += *lines[i] != '\0';
        if (count > PASSWORDS_MOST) {
            fault_set(error, FAULT_REFUSED, "%s has more than %d passwords; split it", path,
                      PASSWORDS_MOST);
            return NULL;
        }
        /* A space at an end may be a slip or a part of the password, so both are tried. */
        add(list, known, lines[i]);
        add(list, known, g_strstrip(lines[i]));
    }
    if (path && list->len == 0) {
        fault_set(error, FAULT_REFUSED, "%s holds no password; write one on each line", path);
        return NULL;
    }
    return g_strjoinv("\n", (char **)list->pdata);
}
