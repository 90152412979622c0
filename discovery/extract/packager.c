#include "discovery/extract/packager.h"

#include "discovery/extract/bytes.h"
#include "discovery/extract/text/code_page.h"

enum { PACKAGE_MARK = 2, PACKAGE_LINK = 1, PACKAGE_FILE = 3 };

static void add_line(GString *words, unsigned code_page, Slice text)
{
    code_page_decode(code_page, text, words);
    g_string_append_c(words, '\n');
}

Slice packager_unwrap(Slice package, unsigned code_page, GString *name, GString *words,
                      Output *output)
{
    Cursor cursor = {.rest = package};
    bool marked = cursor_number(&cursor, 2) == PACKAGE_MARK;
    Slice label = cursor_terminated(&cursor, 1);
    Slice path = cursor_terminated(&cursor, 1);
    uint32_t kind = cursor_number(&cursor, 4) >> 16;
    if (marked && kind == PACKAGE_LINK) {
        add_line(words, code_page, label);
        add_line(words, code_page, path);
        add_line(words, code_page,
                 cursor_terminated(&(Cursor){.rest = rest_at(cursor.rest, 2)}, 1));
        return (Slice){0};
    }
    if (!marked || kind != PACKAGE_FILE)
        return package;
    Cursor saved_as = {.rest = cursor_counted(&cursor, 4, 1)};
    Slice content = cursor_counted(&cursor, 4, 1);
    if (cursor.overrun)
        output_reason(output, REASON_CORRUPT, "a file in it is cut short");
    if (label.size == 0)
        label = cursor_terminated(&saved_as, 1);

    /* Newer versions repeat the three names in UTF-16. */
    cursor_counted(&cursor, 4, 2);
    Slice wide_label = cursor_counted(&cursor, 4, 2);
    Slice wide_path = cursor_counted(&cursor, 4, 2);
    bool wide = !cursor.overrun && wide_label.size;
    add_line(words, wide ? CODE_PAGE_UTF16 : code_page, wide ? wide_path : path);
    code_page_decode(wide ? CODE_PAGE_UTF16 : code_page, wide ? wide_label : label, name);
    const char *folder_end = strrchr(name->str, '\\');
    if (folder_end)
        g_string_erase(name, 0, folder_end + 1 - name->str);
    return content;
}
