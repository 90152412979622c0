#include "discovery/extract/text/html_value.h"

#include "discovery/extract/input.h"

#include <libxml/HTMLparser.h>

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

static size_t take_reference(const char *text, GString *words)
{
    size_t size = text[1] == '#' ? 2 : 1;
    while (g_ascii_isalnum(text[size]))
        size++;
    if (text[size] != ';')
        return 0;
    g_autofree char *name = g_strndup(text + 1, size - 1);
    const htmlEntityDesc *entity = htmlEntityLookup((const xmlChar *)name);
    gunichar character = entity ? entity->value : 0;
    if (*name == '#') {
        bool hex = g_ascii_tolower(name[1]) == 'x';
        character = (gunichar)g_ascii_strtoull(name + 1 + hex, NULL, hex ? 16 : 10);
    }
    if (!character || !g_unichar_validate(character))
        return 0;
    g_string_append_unichar(words, character);
    return size + 1;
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
