#include "discovery/extract/text/rtf_object.h"

#include "discovery/extract/bytes.h"
#include "discovery/extract/packager.h"
#include "discovery/extract/text/code_page.h"

enum { OBJECT_LINKED = 1, OBJECT_EMBEDDED = 2 };

static Slice before_nul(Slice bytes)
{
    return slice_first(bytes, bytes.size ? strnlen((const char *)bytes.data, bytes.size) : 0);
}

static void add_line(GString *words, unsigned code_page, Slice text)
{
    code_page_decode(code_page, before_nul(text), words);
    g_string_append_c(words, '\n');
}

bool rtf_object_read(Slice object, unsigned code_page, const char *place, GString *words,
                     Output *output)
{
    Cursor cursor = cursor_at(object, 4);
    uint32_t format = cursor_number(&cursor, 4);
    Slice class = before_nul(cursor_counted(&cursor, 4, 1));
    Slice topic = cursor_counted(&cursor, 4, 1);
    Slice item = cursor_counted(&cursor, 4, 1);
    if (format == OBJECT_LINKED && !cursor.overrun) {
        add_line(words, code_page, topic);
        add_line(words, code_page, item);
        return false;
    }
    bool embedded = format == OBJECT_EMBEDDED && !cursor.overrun;
    Slice content = embedded ? cursor_counted(&cursor, 4, 1) : object;
    if (embedded && cursor.overrun)
        output_reason(output, REASON_CORRUPT, "an object in it is cut short");

    g_autoptr(GString) name = g_string_new(NULL);
    if (embedded && slice_starts_any_case(class, "Package"))
        content = packager_unwrap(content, code_page, name, words, output);
    if (content.size == 0)
        return false;
    output_hidden(output, HIDDEN_FILES);
    output_child(output, &(Child){.name = name->str, .place = place}, source_of_slice(&content));
    return true;
}
