#include "discovery/extract/ole/object.h"

#include "discovery/extract/extractor.h"
#include "discovery/extract/magic.h"
#include "discovery/extract/ole/salvage.h"
#include "discovery/extract/ole/storage.h"
#include "discovery/extract/ole/vba.h"
#include "discovery/extract/packager.h"

enum { CLASS_SIZE = 16 };

static void put_file(Reader *reader, const char *name, const char *place, Source content)
{
    reader->objects++;
    output_hidden(reader->output, HIDDEN_FILES);
    output_child(reader->output, &(Child){.name = name, .place = place}, content);
}

/* An object of OLE 1: a file wrapped by the Packager, or else whatever its program stored. */
static void put_native(Reader *reader, Slice stream, const char *place)
{
    g_autoptr(GString) name = g_string_new(NULL);
    reader_end_line(reader);
    Slice content = packager_unwrap(bytes_at(stream, 4, u32_at(stream, 0)), CODE_PAGE_WESTERN, name,
                                    reader->text, reader->output);
    reader_end_line(reader);
    if (content.size)
        put_file(reader, name->str, place, source_of_slice(&content));
}

/* Streams whose names start with a control character are OLE's own, such as previews. */
static unsigned count_content(GsfInfile *storage)
{
    unsigned found = 0;
    for (int i = 0, count = gsf_infile_num_children(storage); i < count; i++) {
        const char *name = gsf_infile_name_by_index(storage, i);
        found += name && (uint8_t)*name >= ' ';
    }
    return found;
}

/* The controls of Microsoft Forms, and those that come with a pasted web page. */
static bool is_control_class(Slice class)
{
    static const char ends[][13] = {
        "\x42\xec\xce\x11\x9e\x0d\x00\xaa\x00\x60\x02\xf3", /* boxes, lists and toggles */
        "\x69\xce\xcd\x11\xa7\x77\x00\xdd\x01\x14\x3c\x57", /* a button */
        "\xb0\xd4\xce\x11\xbf\x2d\x00\xaa\x00\x3f\x40\xd0", /* a label */
        "\xf2\xb7\xce\x11\x97\xef\x00\xaa\x00\x6d\x27\x76", /* a spin button */
        "\x2f\x5e\xce\x11\xa4\x49\x00\xaa\x00\x4a\x80\x3d", /* a scroll bar */
        "\xc6\x5c\xcf\x11\x8d\x67\x00\xaa\x00\xbd\xce\x1d", /* HTML's */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (slice_equal(bytes_at(class, 4, CLASS_SIZE - 4), slice_of(ends[i], CLASS_SIZE - 4)))
            return true;
    return false;
}

static bool is_control(Reader *reader, GsfInfile *storage)
{
    uint8_t class[CLASS_SIZE] = {0};
    gsf_infile_msole_get_class_id(GSF_INFILE_MSOLE(storage), class);
    return is_control_class(slice_of(class, sizeof class)) ||
           compound_lists(storage, "\3OCXNAME") ||
           slice_holds(reader_load(reader, storage, "\1CompObj"), "Microsoft Forms 2.0");
}

/* A control that is stored as one stream, which starts with its class. */
static void put_control(Reader *reader, Slice stream)
{
    salvage_words(reader, rest_at(stream, CLASS_SIZE), SALVAGE_AMONG_FIELDS);
}

/* False if the storage is itself the document. */
static bool unwrap(Reader *reader, GsfInfile *storage, const char *place)
{
    static const char *const wrappers[] = {"Package", "package_stream", "CONTENTS",
                                           "think-cellXML"};
    Slice native = reader_load(reader, storage, "\1Ole10Native");
    if (native.size > 4) {
        put_native(reader, native, place);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        Slice file = reader_load(reader, storage, wrappers[i]);
        if (slice_starts(file, "PK") || slice_starts(file, "BM") || slice_starts(file, "{\\rtf") ||
            slice_holds(slice_first(file, 1024), "%PDF-") || magic_type(file) ||
            (slice_starts(file, "<?xml") && count_content(storage) == 1)) {
            put_file(reader, NULL, place, source_of_slice(&file));
            return true;
        }
    }
    if (is_control(reader, storage)) {
        salvage_words(reader, reader_load(reader, storage, "contents"), SALVAGE_AMONG_FIELDS);
        salvage_words(reader, reader_load(reader, storage, "\3OCXDATA"), SALVAGE_AMONG_NOISE);
        return true;
    }
    /* A link has only its target. */
    if (count_content(storage) || !compound_lists(storage, "\1Ole"))
        return false;
    salvage_words(reader, reader_load(reader, storage, "\1Ole"), SALVAGE_AMONG_NOISE);
    return true;
}

static void note_kind(Reader *reader, GsfInfile *storage)
{
    static const char *const known[] = {"WordDocument", "Workbook", "Book", "PowerPoint Document",
                                        "VisioDocument"};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (compound_lists(storage, known[i]))
            return;
    reader->needs_previews = true;
}

void object_put_all(Reader *reader, GsfInfile *parent, const char *prefix)
{
    for (int i = 0, count = parent ? gsf_infile_num_children(parent) : 0; i < count; i++) {
        const char *name = gsf_infile_name_by_index(parent, i);
        if (!name || !g_str_has_prefix(name, prefix))
            continue;
        g_autoptr(GsfInfile) storage = reader_storage(reader, parent, name);
        g_autofree char *place = g_strconcat("object-", name + strlen(prefix), NULL);
        if (!storage || unwrap(reader, storage, place) || !count_content(storage))
            continue;
        note_kind(reader, storage);
        put_file(reader, NULL, place, source_of_storage(storage));
    }
}

void object_put_bytes(Reader *reader, Slice bytes, const char *place)
{
    Input input = input_of_memory(reader->input, bytes);
    g_autoptr(GsfInfile) root = compound_open(&input, NULL);
    bool done = root && (vba_put(reader, root) || unwrap(reader, root, place) ||
                         (!count_content(root) && compound_is_intact(root)));
    if (root && !done)
        note_kind(reader, root);
    if (bytes.size && !done)
        put_file(reader, NULL, place, source_of_slice(&bytes));
}

static void read_compound(Reader *reader)
{
    if (!reader->root)
        put_control(reader, input_map(reader->input));
    else if (!vba_put(reader, reader->root) && !unwrap(reader, reader->root, "object"))
        reader_cannot_read(reader, "this kind of compound file");
}

static bool extract_compound(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    return reader_run(input, output, read_compound);
}

static Match match_compound(const Input *input)
{
    return compound_has_mark(input) || is_control_class(input->head) ? MATCH_CONTAINER : MATCH_NONE;
}

static const char *identify_compound(const Input *input)
{
    if (is_control_class(input->head))
        return "application/vnd.ms-office.activex";
    return compound_holds(input, "VBA") ? "application/vnd.ms-office.vbaproject" : NULL;
}

const Extractor extractor_ole = {
    .name = "ole",
    .version = 2,
    .type = "application/x-ole-storage",
    .match = match_compound,
    .identify = identify_compound,
    .extract = extract_compound,
};
