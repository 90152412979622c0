#include "base/text.h"

#include "base/fault.h"
#include "base/file.h"

char *text_decode(const GString *bytes, const char *path, GError **error)
{
    bool wide =
        g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff");
    size_t size = bytes->len;
    g_autofree char *converted =
        wide ? g_convert(bytes->str, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    const char *from = wide ? converted : bytes->str;
    if (!from || strlen(from) != size) {
        fault_set(error, FAULT_REFUSED, "%s is not a text file; save it as text in UTF-8", path);
        return NULL;
    }
    from += g_str_has_prefix(from, "\ufeff") ? strlen("\ufeff") : 0;
    char *text = g_malloc(size + 1), *to = text;
    for (; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = (char)(*from == '\r' ? '\n' : *from);
    *to = '\0';
    return text;
}

char *text_load(const char *path, size_t limit, GError **error)
{
    g_autoptr(GString) bytes = file_load(path, limit, error);
    if (!bytes) {
        fault_recast(error, FAULT_REFUSED, "%s", "");
        return NULL;
    }
    return text_decode(bytes, path, error);
}

size_t text_count_lines(Slice text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

char *text_trim(char *text)
{
    while (g_ascii_isspace(*text) || g_str_has_prefix(text, "\u00a0"))
        text += g_ascii_isspace(*text) ? 1 : 2;
    char *end = text + strlen(text);
    while (end > text &&
           (g_ascii_isspace(end[-1]) || (end - text > 1 && memcmp(end - 2, "\u00a0", 2) == 0)))
        end -= g_ascii_isspace(end[-1]) ? 1 : 2;
    *end = '\0';
    return text;
}
