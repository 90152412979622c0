#include "discovery/extract/text/markup.h"

bool markup_opening(const Input *input, Opening *opening)
{
    if (charset_first(input->head) != '<')
        return false;
    charset_opening(input->head, opening);
    return charset_is_text(input->head, input->charset);
}

const char *markup_root(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        const char *end = g_str_has_prefix(text, "<!--") ? strstr(text, "-->")
                          : g_str_has_prefix(text, "<?") ? strchr(text, '>')
                                                         : NULL;
        if (!end)
            return text;
        text = strchr(end, '>') + 1;
    }
}

bool markup_tag_is(const char *tag, const char *name)
{
    size_t size = strlen(name);
    return *tag == '<' && g_ascii_strncasecmp(tag + 1, name, size) == 0 &&
           strchr(" \t\r\n/>", tag[1 + size]);
}

char *markup_encoding(const char *text)
{
    const char *name = markup_tag_is(text, "?xml") ? strstr(text, "encoding") : NULL;
    if (!name || name > text + strcspn(text, ">"))
        return NULL;
    name += strlen("encoding");
    name += strspn(name, "=\"' ");
    return charset_is_wide(name) ? NULL : g_strndup(name, strcspn(name, "\"' ?>"));
}
