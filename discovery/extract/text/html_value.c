#include "discovery/extract/text/html_value.h"

#include "discovery/extract/charset.h"

#include <libxml/HTMLparser.h>
#include <libxml/chvalid.h>

bool html_breaks_text(const char *name)
{
    static const char *const blocks[] = {
        "address", "article",  "aside",      "blockquote", "body",   "br",     "button",
        "caption", "center",   "dd",         "details",    "dialog", "div",    "dl",
        "dt",      "fieldset", "figcaption", "figure",     "footer", "form",   "h1",
        "h2",      "h3",       "h4",         "h5",         "h6",     "header", "hr",
        "iframe",  "img",      "input",      "label",      "legend", "li",     "main",
        "nav",     "noscript", "ol",         "option",     "p",      "pre",    "q",
        "rt",      "section",  "select",     "summary",    "sup",    "table",  "td",
        "text",    "textarea", "th",         "title",      "tr",     "ul",     NULL};
    return g_strv_contains(blocks, name);
}

/* Each returns how many bytes it took, or 0 if `text` does not start with what it looks for. */

static size_t take_tag(const char *text, GString *words)
{
    const char *name = text + 1 + (text[1] == '/');
    size_t size = g_ascii_isalpha(*name) ? 1 + strcspn(text + 1, "<>") : 0;
    if (text[size] != '>')
        return 0;
    g_autofree char *lower = g_ascii_strdown(name, (gssize)strcspn(name, " \t\r\n/>"));
    if (html_breaks_text(lower))
        g_string_append_c(words, ' ');
    return size + 1;
}

static size_t take_number(const char *text, gunichar *number)
{
    if (text[0] != '&' || text[1] != '#')
        return 0;
    bool hex = g_ascii_tolower(text[2]) == 'x';
    const char *digits = text + 2 + hex;
    char *end = NULL;
    if (!(hex ? g_ascii_isxdigit(*digits) : g_ascii_isdigit(*digits)))
        return 0;
    uint64_t value = g_ascii_strtoull(digits, &end, hex ? 16 : 10);
    *number = (gunichar)MIN(value, UINT32_MAX);
    return (size_t)(end - text) + (*end == ';');
}

static size_t take_numbered(const char *text, GString *words)
{
    gunichar number = 0, low = 0;
    size_t size = take_number(text, &number), more = size ? take_number(text + size, &low) : 0;
    if (number >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
        number = 0x10000 + ((number & 0x3ff) << 10) + (low & 0x3ff);
        size += more;
    }
    if (number >= 0x80 && number < 0xa0)
        charset_convert("CP1252", slice_of(&(uint8_t){(uint8_t)number}, 1), words);
    else if (size)
        g_string_append_unichar(words, xmlIsCharQ(number) ? number : ' ');
    return size;
}

static size_t take_reference(const char *text, GString *words)
{
    if (text[1] == '#')
        return take_numbered(text, words);
    size_t size = 1;
    while (g_ascii_isalnum(text[size]))
        size++;
    g_autofree char *name = g_strndup(text + 1, size - 1);
    const htmlEntityDesc *entity =
        text[size] == ';' ? htmlEntityLookup((const xmlChar *)name) : NULL;
    if (!entity)
        return 0;
    g_string_append_unichar(words, entity->value);
    return size + 1;
}

static size_t take_flaw(const char *text, GString *mended)
{
    gunichar number = 0;
    if (take_number(text, &number))
        return xmlIsCharQ(number) && (number < 0x80 || number >= 0xa0)
                   ? 0
                   : take_numbered(text, mended);
    if (*text == '&') {
        bool open = strncmp(text, "&nbsp", strlen("&nbsp")) == 0 && text[strlen("&nbsp")] != ';';
        g_string_append(mended, open ? "&nbsp;" : "");
        return open ? strlen("&nbsp") : 0;
    }
    if (*text != '<') {
        g_string_append_c(mended, ' ');
        return 1;
    }
    if (text[1] != '!')
        return 0;
    if (strncmp(text, "<![if ", strlen("<![if ")) != 0 &&
        strncmp(text, "<![endif]", strlen("<![endif]")) != 0)
        return 0;
    size_t size = 1 + strcspn(text + 1, "<>");
    /* Not the end of a comment, as in <![endif]-->. */
    return text[size] == '>' && text[size - 1] == ']' ? size + 1 : 0;
}

void html_mend(GString *html)
{
    static const bool marks[256] = {[0 ... '\b'] = 1,    ['\v'] = 1, ['\f'] = 1,
                                    [0x0e ... 0x1f] = 1, ['&'] = 1,  ['<'] = 1};
    g_autoptr(GString) mended = g_string_new(NULL);
    g_autoptr(GString) piece = g_string_new(NULL);
    const char *done = html->str;
    for (const char *at = done; at < html->str + html->len;) {
        size_t taken = marks[(uint8_t)*at] ? take_flaw(at, piece) : 0;
        if (taken) {
            g_string_append_len(mended, done, at - done);
            buffer_append(mended, slice_of_buffer(piece));
            g_string_truncate(piece, 0);
            done = at + taken;
        }
        at += MAX(taken, 1);
    }
    g_string_erase(html, 0, done - html->str);
    g_string_prepend_len(html, mended->str, (gssize)mended->len);
}

void html_append_second_form(Slice value, GString *text)
{
    if (!slice_holds(value, ">") && !slice_holds(value, "&"))
        return;
    g_autofree char *copy = slice_dup_text(value);
    g_autoptr(GString) words = g_string_new(NULL);
    bool marked = false;
    for (const char *at = copy; *at;) {
        size_t taken = *at == '<'   ? take_tag(at, words)
                       : *at == '&' ? take_reference(at, words)
                                    : 0;
        if (taken == 0)
            g_string_append_c(words, *at);
        marked |= taken > 0;
        at += MAX(taken, 1);
    }
    if (marked)
        g_string_append_printf(text, "\n%s\n", words->str);
}
