#include "discovery/extract/ole/vba.h"

#include "discovery/extract/ole/salvage.h"

enum { CHUNK = 4096, FORM_DEPTH_MOST = 32 };
enum {
    CODE_PAGE = 3,
    VERSION = 9,
    STREAM = 0x1a,
    MODULE_END = 0x2b,
    OFFSET = 0x31,
    WIDE_STREAM = 0x32
};

static bool expand_chunk(Cursor chunk, GString *plain)
{
    size_t start = plain->len;
    for (unsigned flags = 1; chunk.rest.size; flags >>= 1) {
        if (flags == 1)
            flags = cursor_number(&chunk, 1) | 0x100;
        if (!(flags & 1) || !chunk.rest.size) {
            buffer_append(plain, cursor_bytes(&chunk, 1));
            continue;
        }
        size_t done = plain->len - start;
        unsigned length_bits = 16 - CLAMP(g_bit_storage(done - 1), 4, 12);
        uint32_t token = cursor_number(&chunk, 2);
        size_t back = (token >> length_bits) + 1, length = (token & ((1U << length_bits) - 1)) + 3;
        if (back > done || done + length > CHUNK)
            return false;
        while (length--)
            g_string_append_c(plain, plain->str[plain->len - back]);
    }
    return true;
}

/* libgsf has this too, but does not tell when it has met damage. */
static GString *expand(Reader *reader, Slice packed)
{
    GString *plain = g_string_new(NULL);
    Cursor cursor = {.rest = packed};
    bool sound = cursor_number(&cursor, 1) == 1;
    while (sound && cursor.rest.size > 2 && u16_at(cursor.rest, 0) && reader_spend(reader, CHUNK)) {
        uint32_t header = cursor_number(&cursor, 2);
        Slice chunk = cursor_bytes(&cursor, (header & 0xfff) + 1);
        if (header & 0x8000)
            sound = expand_chunk((Cursor){.rest = chunk}, plain);
        else
            buffer_append(plain, chunk);
    }
    if (!sound || cursor.overrun)
        output_reason(reader->output, REASON_CORRUPT, "its macros are cut short or malformed");
    return plain;
}

/* Every sheet and document has a module, which is mostly empty but for its attributes. */
static void put_module(Reader *reader, Slice packed, unsigned code_page)
{
    g_autoptr(GString) source = expand(reader, packed);
    for (Slice rest = slice_of_buffer(source); rest.size;) {
        Slice line = slice_take_line(&rest);
        bool attribute =
            slice_starts(line, "Attribute VB_") && !slice_holds(line, "VB_Description");
        if (attribute || !u8_at(line, 0) || slice_starts(line, "Option Explicit"))
            continue;
        output_hidden(reader->output, HIDDEN_MACROS);
        reader_line(reader, code_page, line);
    }
}

static void put_forms(Reader *reader, GsfInfile *parent, unsigned depth)
{
    salvage_words(reader, reader_load(reader, parent, "o"), SALVAGE_AMONG_FIELDS);
    for (int i = 0, count = gsf_infile_num_children(parent); i < count && depth < FORM_DEPTH_MOST;
         i++) {
        g_autoptr(GsfInput) child = gsf_infile_child_by_index(parent, i);
        if (child && compound_is_storage(child) && compound_lists(GSF_INFILE(child), "f"))
            put_forms(reader, GSF_INFILE(child), depth + 1);
    }
}

bool vba_put(Reader *reader, GsfInfile *project)
{
    g_autoptr(GsfInfile) modules = reader_storage(reader, project, "VBA");
    if (!modules)
        return false;
    g_autoptr(GString) directory = expand(reader, reader_load(reader, modules, "dir"));
    g_autoptr(GString) stream = g_string_new(NULL);
    unsigned code_page = CODE_PAGE_WESTERN;
    uint32_t offset = 0;
    Cursor cursor = {.rest = slice_of_buffer(directory)};
    while (cursor.rest.size >= 6 && reader_spend(reader, 0)) {
        uint32_t id = cursor_number(&cursor, 2);
        Slice body = id == VERSION ? cursor_bytes(&cursor, 10) : cursor_counted(&cursor, 4, 1);
        if (id == CODE_PAGE)
            code_page = u16_at(body, 0);
        else if (id == OFFSET)
            offset = u32_at(body, 0);
        else if (id == STREAM || (id == WIDE_STREAM && body.size))
            reader_decode(reader, id == STREAM ? code_page : CODE_PAGE_UTF16, body,
                          g_string_truncate(stream, 0));
        else if (id == MODULE_END)
            put_module(reader, rest_at(reader_load(reader, modules, stream->str), offset),
                       code_page);
    }
    if (cursor.overrun)
        output_reason(reader->output, REASON_CORRUPT, "its list of macros is malformed");
    put_forms(reader, project, 0);
    return true;
}
