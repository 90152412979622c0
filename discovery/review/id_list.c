#include "discovery/review/id_list.h"

#include "base/table.h"
#include "base/text.h"

static const char SEPARATORS[] = " \t,;|\"'\xc2\xa0\n";

/* The others only tell a header from a title, such as "ID". */
static const TableColumn COLUMNS[] = {
    {"id ids munimentid itemid itemids documentid docid identifier", COLUMN_KEY},
    {"name path family custodian date type note notes", COLUMN_NOTICED},
};

static bool add_id(const char *text, const char *path, unsigned line, GArray *ids, GError **error)
{
    /* Without its letter, 1-12 may be a date that a spreadsheet has made. */
    g_autofree char *word = g_strndup(text + (*text == '\''), sizeof(IdText));
    Id id;
    if (g_ascii_toupper(*word) != 'M' || !id_parse(&id, word, NULL))
        return fail(error, FAULT_REFUSED,
                    "%s, line %u: '%s' is not an id such as M1-42.3; give only ids, or put them "
                    "in a column under the heading 'id'",
                    path, line, word);
    g_array_append_val(ids, id);
    return true;
}

static bool read_bare(const char *text, const char *path, GArray *ids, GError **error)
{
    unsigned line = 1;
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, SEPARATORS);
        g_autofree char *word = length ? g_strndup(at, length) : NULL;
        if (word && !add_id(word, path, line, ids, error))
            return false;
        line += *at == '\n';
        at += MAX(length, 1);
    }
    return true;
}

static bool read_table(const char *text, const char *path, GArray *ids, GError **error)
{
    g_autoptr(Table) table = table_open(text, path, COLUMNS, G_N_ELEMENTS(COLUMNS), error);
    for (bool found = false; table && table_next(table, &found, error);) {
        if (!found)
            return true;
        const char *cell = table_cell(table, 0);
        if (!cell)
            return fail(error, FAULT_REFUSED,
                        "%s, line %u: the row has no id; give one, or delete it", path,
                        table_line(table));
        if (!add_id(cell, path, table_line(table), ids, error))
            return false;
    }
    return false;
}

bool id_list_load(const char *path, GArray *ids, GError **error)
{
    g_autofree char *text = text_load(path, ID_LIST_MOST, error);
    if (!text)
        return false;
    const char *start = text + strspn(text, SEPARATORS);
    g_autofree char *first = g_strndup(start, strcspn(start, SEPARATORS));
    unsigned before = ids->len;
    bool bare = !*first || id_parse(&(Id){0}, first, NULL);
    return (bare ? read_bare : read_table)(text, path, ids, error) &&
           (ids->len > before || fail(error, FAULT_REFUSED, "%s holds no id", path));
}
