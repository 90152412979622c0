#include "discovery/review/desk.h"

#include "base/fault.h"
#include "base/name.h"
#include "base/size.h"

#include <unistd.h>

#define LOCK_DESK "desk"

Desk *desk_open(Archive *archive, const char *matter, GError **error)
{
    g_autoptr(Desk) desk = g_new0(Desk, 1);
    desk->lock = archive_lock(archive, LOCK_DESK, LOCK_BRIEF, error);
    desk->catalog = desk->lock >= 0 ? catalog_open_writable(archive, NULL, error) : NULL;
    desk->definitions = desk->catalog ? definitions_load(desk->catalog, error) : NULL;
    if (!desk->definitions ||
        !definitions_matter(desk->definitions, matter, &desk->matter, error) ||
        !matter_check_open(desk->matter, error))
        return NULL;
    desk->writer = writer_open(desk->catalog, error);
    return desk->writer ? g_steal_pointer(&desk) : NULL;
}

void desk_free(Desk *desk)
{
    g_clear_pointer(&desk->writer, writer_free);
    g_clear_pointer(&desk->definitions, definitions_free);
    g_clear_pointer(&desk->catalog, catalog_free);
    if (desk->lock >= 0)
        close(desk->lock);
    g_free(desk);
}

bool matter_check_open(const Named *matter, GError **error)
{
    return !matter || !matter->is.ended ||
           fail(error, FAULT_REFUSED,
                "the matter '%s' is closed, so nothing in it can change; 'muniment matter reopen' "
                "opens it",
                matter->is.name);
}

static bool is_queryable(const char *name)
{
    g_autofree char *folded = name_folded(name);
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character) || g_utf8_strchr("*?;\"“”„", -1, character))
            return false;
    }
    return true;
}

char *queryable_name_parse(const char *text, const char *what, GError **error)
{
    g_autofree char *name = name_parse(text, what, error);
    if (!name || is_queryable(name))
        return g_steal_pointer(&name);
    fault_set(error, FAULT_REFUSED,
              "'%s' cannot be %s; leave out * ? ; and double quotes, which searches and lists need",
              name, what);
    return NULL;
}

bool remark_check(const char *text, const char *what, GError **error)
{
    return !text || (strlen(text) <= REMARK_MOST && g_utf8_validate(text, -1, NULL)) ||
           fail(error, FAULT_REFUSED, "%s must be text in UTF-8, of at most %s bytes", what,
                count_text(REMARK_MOST).text);
}

const char *remark_or_none(const char *text)
{
    return text && text[strspn(text, " \t\r\n")] ? text : NULL;
}
