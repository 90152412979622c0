#include "discovery/extract/office/xml_root.h"

enum { LOOKED_AT = 16 * 1024 };

/* Or part of a byte-order mark, or half of a character in UTF-16. */
static bool is_space(uint8_t byte)
{
    return g_ascii_isspace(byte) || byte == 0 || byte >= 0xbb;
}

char *xml_root_tag(Slice head)
{
    head = slice_first(head, LOOKED_AT);
    while (head.size && is_space(head.data[0]))
        head = slice_from(head, 1);
    if (!head.size || head.data[0] != '<')
        return NULL;
    g_autofree char *text = g_malloc(head.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i])
            text[size++] = (char)head.data[i];
    text[size] = '\0';

    const char *tag = text;
    while (tag && (tag[1] == '?' || tag[1] == '!')) {
        const char *end = strstr(tag, g_str_has_prefix(tag, "<!--") ? "-->" : ">");
        tag = end ? strchr(end, '<') : NULL;
    }
    return tag ? g_strndup(tag + 1, strcspn(tag + 1, ">")) : NULL;
}

bool xml_root_is(const char *tag, const char *name, const char *space)
{
    if (!tag)
        return false;
    size_t size = strcspn(tag, " \t\r\n");
    const char *colon = memchr(tag, ':', size), *local = colon ? colon + 1 : tag;
    return slice_equal(slice_of(local, size - (size_t)(local - tag)), slice_of_text(name)) &&
           strstr(tag, space);
}
