/* An Office package written as one file of XML, as "Word XML Document" is. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/office/cipher.h"
#include "discovery/extract/office/ooxml_parts.h"
#include "discovery/extract/office/xml_root.h"
#include "discovery/extract/xml.h"

enum { DEPTH_PART = 2, DEPTH_DATA = 3 };

/* Each part is written out again as a document that declares its own namespaces. */
typedef struct {
    Package *package;
    char *name;
    GString *content;
    bool is_binary;
    size_t depth;
    GPtrArray *open; /* the names of the part's open elements */
} Unpacker;

static void append_escaped(GString *xml, Slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == '&' || byte == '<' || byte == '>' || byte == '"' || byte == '\n')
            g_string_append_printf(xml, "&#%u;", byte);
        else
            g_string_append_c(xml, (char)byte);
    }
}

static void append_value(GString *xml, Slice value)
{
    g_string_append(xml, "=\"");
    append_escaped(xml, value);
    g_string_append_c(xml, '"');
}

static void append_tag(GString *xml, const XmlTag *tag)
{
    g_string_append_printf(xml, "<%s xmlns", tag->name);
    append_value(xml, slice_of_text(tag->space));
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        /* Readers ask only whether an attribute has a namespace. */
        if (*attribute.space)
            g_string_append_printf(xml, " xmlns:n%zu=\"n:%zu\" n%zu:%s", i, i, i, attribute.name);
        else
            g_string_append_printf(xml, " %s", attribute.name);
        append_value(xml, attribute.value);
    }
    g_string_append_c(xml, '>');
}

static void on_start(void *context, const XmlTag *tag)
{
    Unpacker *unpacker = context;
    unpacker->depth = tag->depth;
    if (tag->depth == DEPTH_PART) {
        g_free(unpacker->name);
        unpacker->name = slice_dup_text(xml_attribute(tag, "name"));
    } else if (tag->depth == DEPTH_DATA) {
        unpacker->is_binary = g_str_equal(tag->name, "binaryData");
    } else if (tag->depth > DEPTH_DATA) {
        append_tag(unpacker->content, tag);
        g_ptr_array_add(unpacker->open, g_strdup(tag->name));
    }
}

static void on_text(void *context, Slice text)
{
    Unpacker *unpacker = context;
    if (unpacker->depth > DEPTH_DATA)
        append_escaped(unpacker->content, text);
    else if (unpacker->depth == DEPTH_DATA && unpacker->is_binary)
        buffer_append(unpacker->content, text);
}

static void on_end(void *context, G_GNUC_UNUSED int kind)
{
    Unpacker *unpacker = context;
    GString *content = unpacker->content;
    if (unpacker->depth > DEPTH_DATA) {
        g_autofree char *name = g_ptr_array_steal_index(unpacker->open, unpacker->open->len - 1);
        g_string_append_printf(content, "</%s>", name);
    } else if (unpacker->depth == DEPTH_DATA) {
        package_add(unpacker->package, unpacker->name,
                    unpacker->is_binary ? cipher_parse_base64(slice_of_buffer(content))
                                        : g_bytes_new(content->str, content->len));
        g_string_truncate(content, 0);
    }
    unpacker->depth--;
}

static bool extract_flat_package(const Input *input, Output *output, GError **error)
{
    static const XmlHandlers handlers = {.start = on_start, .end = on_end, .text = on_text};
    g_autoptr(Package) package = package_new(input, output);
    g_autoptr(GString) content = g_string_new(NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    Unpacker unpacker = {.package = package, .content = content, .open = open};
    bool whole = xml_read(source_of_input(input), &handlers, &unpacker, output, error);
    g_free(unpacker.name);
    ooxml_read_parts(package, output);
    return whole;
}

static Match match_flat_package(const Input *input)
{
    g_autofree char *root = xml_root_tag(input->head);
    return xml_root_is(root, "package", "/office/2006/xmlPackage") ? MATCH_EXACT : MATCH_NONE;
}

const Extractor extractor_ooxml_flat = {
    .name = "ooxml-flat",
    .version = 2,
    .type = "application/x-ooxml-flat",
    .match = match_flat_package,
    .extract = extract_flat_package,
};
