#include "discovery/extract/ole/reader.h"

#include "discovery/extract/office/markup.h"
#include "discovery/extract/ole/salvage.h"
#include "discovery/extract/ole/summary.h"

enum { REREADINGS_MOST = 64, ALLOWANCE_LEAST = 16 * 1000 * 1000 };

/* Office 2007 and later keep here what a DOCX has as custom XML, such as SharePoint's columns. */
static void put_custom_xml(Reader *reader)
{
    g_autoptr(GsfInfile) store = reader_storage(reader, reader->root, "MsoDataStore");
    if (!store)
        return;
    g_autoptr(Markup) markup = markup_new(reader->output);
    markup->is_embedded = true;
    for (int i = 0, count = gsf_infile_num_children(store); i < count; i++) {
        g_autoptr(GsfInput) entry = gsf_infile_child_by_index(store, i);
        g_autoptr(GError) error = NULL;
        Slice xml = entry && compound_is_storage(entry)
                        ? reader_load(reader, GSF_INFILE(entry), "Item")
                        : (Slice){0};
        if (xml.size && !markup_read(markup, source_of_slice(&xml), &error))
            output_reason(reader->output, REASON_CORRUPT, "its custom XML: %s", error->message);
    }
}

bool reader_run(const Input *input, Output *output, void (*read)(Reader *reader))
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GsfInfile) root =
        compound_has_mark(input) ? compound_open_whole(input, output, &error) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {.input = input,
                     .output = output,
                     .root = root,
                     .text = text,
                     .kept = kept,
                     .allowance = ALLOWANCE_LEAST + input->size * REREADINGS_MOST,
                     .salvage = error || (root && !compound_is_intact(root))};
    /* What can be read of such a file is only a notice that says so. */
    if (root && compound_lists(root, "\tDRMContent"))
        output_reason(output, REASON_ENCRYPTED, "it is protected by rights management");
    if (error)
        output_reason(output, REASON_CORRUPT, "%s", error->message);
    else
        read(&reader);
    reader_end_line(&reader);
    put_custom_xml(&reader);
    if (root)
        summary_put(root, output);
    if (reader.salvage)
        salvage_words(&reader, input_map(input), SALVAGE_AMONG_NOISE);
    return true;
}

Slice reader_keep(Reader *reader, Slice bytes)
{
    void *copy = g_memdup2(bytes.data, bytes.size);
    g_ptr_array_add(reader->kept, copy);
    return slice_of(copy, bytes.size);
}

static GsfInput *open_child(Reader *reader, GsfInfile *parent, const char *name)
{
    GsfInput *child = parent ? compound_child(parent, name) : NULL;
    if (parent && !child && compound_lists(parent, name))
        reader_damaged(reader, "one of its streams");
    return child;
}

Slice reader_load(Reader *reader, GsfInfile *storage, const char *name)
{
    g_autoptr(GsfInput) stream = open_child(reader, storage, name);
    if (!stream || compound_is_storage(stream) ||
        !reader_spend(reader, (uint64_t)gsf_input_size(stream)))
        return (Slice){0};
    GString *bytes = g_string_sized_new((size_t)gsf_input_size(stream));
    if (!source_stream(source_of_gsf(stream), buffer_sink(bytes), NULL))
        reader_damaged(reader, "one of its streams");
    Slice loaded = slice_of_buffer(bytes);
    g_ptr_array_add(reader->kept, g_string_free(bytes, false));
    return loaded;
}

GsfInfile *reader_storage(Reader *reader, GsfInfile *parent, const char *name)
{
    g_autoptr(GsfInput) child = open_child(reader, parent, name);
    return child && compound_is_storage(child) ? GSF_INFILE(g_steal_pointer(&child)) : NULL;
}

void reader_damaged(Reader *reader, const char *part)
{
    output_reason(reader->output, REASON_CORRUPT, "%s is cut short or malformed", part);
    reader->salvage = true;
}

void reader_cannot_read(Reader *reader, const char *part)
{
    output_reason(reader->output, REASON_UNSUPPORTED, "there is no reader for %s", part);
}

bool reader_spend(Reader *reader, uint64_t size)
{
    if (size > reader->allowance)
        output_reason(reader->output, REASON_LIMIT, "its parts come to more than %d times its size",
                      REREADINGS_MOST);
    reader->allowance -= MIN(size, reader->allowance);
    return reader->allowance && !output_is_full(reader->output);
}

void reader_end_line(Reader *reader)
{
    GString *text = reader->text;
    while (text->len && g_ascii_isspace(text->str[text->len - 1]))
        text->len--;
    if (text->len)
        output_text(reader->output, slice_of_buffer(g_string_append_c(text, '\n')));
    g_string_truncate(text, 0);
}

/* No unit gives more than three bytes. Half of a surrogate pair gives U+FFFD. */
static void decode_units(Slice bytes, size_t unit, GString *text)
{
    size_t start = text->len;
    g_string_set_size(text, start + bytes.size / unit * 3);
    char *to = text->str + start;
    for (size_t at = 0; at + unit <= bytes.size; at += unit) {
        gunichar c = unit == 1 ? bytes.data[at] : u16_at(bytes, at);
        if (c >= ' ' && c < 0x7f) {
            *to++ = (char)c;
        } else if (c < 0xa0) {
            *to++ = c >= '\n' && c <= '\r' ? '\n' : ' ';
        } else if (c >> 10 == 0x36 && u16_at(bytes, at + 2) >> 10 == 0x37) {
            at += 2;
            to +=
                g_unichar_to_utf8(0x10000 + ((c & 0x3ff) << 10 | (u16_at(bytes, at) & 0x3ff)), to);
        } else {
            to += g_unichar_to_utf8(c >> 11 == 0x1b ? 0xfffd : c, to);
        }
    }
    g_string_truncate(text, (size_t)(to - text->str));
}

void reader_decode(Reader *reader, unsigned code_page, Slice bytes, GString *text)
{
    uint8_t all = 0;
    for (size_t i = 0; i < bytes.size; i++)
        all |= bytes.data[i];
    if (code_page == CODE_PAGE_UTF16 || code_page == CODE_PAGE_LATIN1 || all < 0x80) {
        decode_units(bytes, code_page == CODE_PAGE_UTF16 ? 2 : 1, text);
        return;
    }
    size_t start = text->len;
    /* The few bytes that the Western code page leaves undefined are no letters. */
    if (!code_page_decode(code_page, bytes, text) && code_page != CODE_PAGE_WESTERN)
        output_reason(reader->output, REASON_CORRUPT,
                      "some of its text cannot be read in code page %u", code_page);
    for (char *c = text->str + start; c < text->str + text->len; c++)
        if (g_ascii_iscntrl(*c))
            *c = *c >= '\n' && *c <= '\r' ? '\n' : ' ';
}

void reader_line(Reader *reader, unsigned code_page, Slice bytes)
{
    reader_end_line(reader);
    reader_decode(reader, code_page, bytes, reader->text);
    reader_end_line(reader);
}
