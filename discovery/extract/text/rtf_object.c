#include "discovery/extract/text/rtf_object.h"

#include "discovery/extract/text/code_page.h"
#include "discovery/extract/text/cursor.h"

enum {
    OBJECT_LINKED = 1,
    OBJECT_EMBEDDED = 2,
    PACKAGE_MARK = 2,
    PACKAGE_LINK = 1,
    PACKAGE_FILE = 3
};

static Slice take_counted(Cursor *cursor, uint64_t unit)
{
    return cursor_bytes(cursor, unit * cursor_number(cursor, 4));
}

static Slice before_nul(Slice bytes)
{
    return slice_first(bytes, bytes.size ? strnlen((const char *)bytes.data, bytes.size) : 0);
}

static Slice take_terminated(Cursor *cursor)
{
    return before_nul(cursor_bytes(cursor, before_nul(cursor->rest).size + 1));
}

static void add_line(GString *words, unsigned code_page, Slice text)
{
    code_page_decode(code_page, before_nul(text), words);
    g_string_append_c(words, '\n');
}

/* Leaves in `content` the file that the Packager wrapped, or nothing if it was a link. */
static void unwrap_package(Slice *content, unsigned code_page, GString *name, GString *words,
                           Output *output)
{
    Cursor cursor = {.rest = *content};
    bool marked = cursor_number(&cursor, 2) == PACKAGE_MARK;
    Slice label = take_terminated(&cursor);
    Slice path = take_terminated(&cursor);
    uint32_t kind = cursor_number(&cursor, 4) >> 16;
    if (marked && kind == PACKAGE_LINK) {
        add_line(words, code_page, label);
        add_line(words, code_page, path);
        add_line(words, code_page, cursor_at(cursor.rest, 2).rest);
        *content = (Slice){0};
    }
    if (!marked || kind != PACKAGE_FILE)
        return;
    take_counted(&cursor, 1);
    *content = take_counted(&cursor, 1);
    add_line(words, code_page, path);
    if (cursor.overrun)
        output_reason(output, REASON_CORRUPT, "a file in it is cut short");

    /* Newer versions repeat the names in UTF-16. */
    Cursor wide = cursor;
    take_counted(&wide, 2);
    Slice wide_label = take_counted(&wide, 2);
    if (wide_label.size && !wide.overrun)
        code_page_decode(CODE_PAGE_UTF16, wide_label, name);
    else
        code_page_decode(code_page, label, name);
}

bool rtf_object_read(Slice object, unsigned code_page, const char *place, GString *words,
                     Output *output)
{
    Cursor cursor = cursor_at(object, 4);
    uint32_t format = cursor_number(&cursor, 4);
    Slice class = before_nul(take_counted(&cursor, 1));
    Slice topic = take_counted(&cursor, 1);
    Slice item = take_counted(&cursor, 1);
    if (format == OBJECT_LINKED && !cursor.overrun) {
        add_line(words, code_page, topic);
        add_line(words, code_page, item);
        return false;
    }
    bool embedded = format == OBJECT_EMBEDDED && !cursor.overrun;
    Slice content = embedded ? take_counted(&cursor, 1) : object;
    if (embedded && cursor.overrun)
        output_reason(output, REASON_CORRUPT, "an object in it is cut short");

    g_autoptr(GString) name = g_string_new(NULL);
    if (embedded && slice_starts_any_case(class, "Package"))
        unwrap_package(&content, code_page, name, words, output);
    if (content.size == 0)
        return false;
    const char *folder_end = strrchr(name->str, '\\');
    output_hidden(output, HIDDEN_FILES);
    output_child(output, &(Child){.name = folder_end ? folder_end + 1 : name->str, .place = place},
                 source_of_slice(&content));
    return true;
}
