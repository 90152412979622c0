#include "discovery/extract/pages/pdf_sheets.h"

#include "discovery/extract/pages/page_text.h"
#include "discovery/extract/pages/pdf_text.h"

enum { DEPTH_MOST = 100 };

/* Enlarged, since poppler drops what follows a page's first 50,000 small letters. */
static const char ENLARGE[] = "10 0 0 10 0 0 cm\n";
static const char BLANK_SHEET[] = "<</Type/Page/MediaBox[-500000 -500000 500000 500000]>>";

typedef struct {
    char *known;
    bool is_page;
} Sheet;

struct Sheets {
    Objects *objects;   /* NULL until there is a sheet */
    GHashTable *copies; /* from an object's number in the original to its number here */
    GArray *list;
};

static void sheet_clear(void *sheet)
{
    g_free(((Sheet *)sheet)->known);
}

Sheets *sheets_new(void)
{
    Sheets *sheets = g_new0(Sheets, 1);
    sheets->copies = g_hash_table_new(NULL, NULL);
    sheets->list = g_array_new(false, false, sizeof(Sheet));
    g_array_set_clear_func(sheets->list, sheet_clear);
    return sheets;
}

/* Its entries, which name its filters, are left to the caller. */
static Object copy_stream(Objects *to, Objects *from, Object stream)
{
    g_autoptr(GBytes) raw = object_raw_content(from, stream);
    return object_new_stream(to, slice_of_bytes(raw));
}

/* Leaves out images. qpdf's own copying would not, and would load every page of the original. */
static Object copy(Sheets *sheets, Objects *from, Object object, int depth)
{
    Objects *to = sheets->objects;
    if (depth > DEPTH_MOST || object_has_name(from, object, "/Subtype", "/Image"))
        return qpdf_oh_new_null(to);
    bool is_array = qpdf_oh_is_array(from, object), is_stream = qpdf_oh_is_stream(from, object);
    if (!is_array && !is_stream && !qpdf_oh_is_dictionary(from, object))
        return qpdf_oh_parse(to, qpdf_oh_unparse_resolved(from, object));

    void *number = GINT_TO_POINTER(qpdf_oh_get_object_id(from, object));
    int copied = GPOINTER_TO_INT(g_hash_table_lookup(sheets->copies, number));
    if (copied)
        return qpdf_get_object_by_id(to, copied, 0);
    Object made = is_stream  ? copy_stream(to, from, object)
                  : is_array ? qpdf_oh_new_array(to)
                             : qpdf_oh_new_dictionary(to);
    Object holder = is_stream ? qpdf_oh_get_dict(to, made) : made;
    if (number) {
        made = is_stream ? made : qpdf_make_indirect_object(to, made);
        g_hash_table_insert(sheets->copies, number,
                            GINT_TO_POINTER(qpdf_oh_get_object_id(to, made)));
    }
    for (int i = 0, count = object_length(from, object); i < count; i++)
        qpdf_oh_append_item(to, holder,
                            copy(sheets, from, qpdf_oh_get_array_item(from, object, i), depth + 1));
    g_auto(GStrv) keys = object_keys(from, object);
    for (char **key = keys; *key; key++)
        if (!g_str_equal(*key, "/Length"))
            qpdf_oh_replace_key(to, holder, *key,
                                copy(sheets, from, object_get(from, object, *key), depth + 1));
    return made;
}

/* Takes `sheet`. */
static void add(Sheets *sheets, Objects *from, Object contents, Object resources, Sheet sheet)
{
    if (!sheets->objects)
        sheets->objects = objects_new();
    Objects *to = sheets->objects;
    Object page = qpdf_oh_parse(to, BLANK_SHEET), steps = qpdf_oh_new_array(to);
    qpdf_oh_append_item(to, steps, object_new_stream(to, slice_of_text(ENLARGE)));
    Object parts = qpdf_oh_wrap_in_array(from, contents);
    for (int i = 0, count = object_length(from, parts); i < count; i++) {
        Object part = qpdf_oh_get_array_item(from, parts, i);
        if (qpdf_oh_is_stream(from, part))
            qpdf_oh_append_item(to, steps, copy(sheets, from, part, 0));
    }
    qpdf_oh_replace_key(to, page, "/Contents", steps);
    qpdf_oh_replace_key(to, page, "/Resources", copy(sheets, from, resources, 0));
    qpdf_add_page(to, to, qpdf_make_indirect_object(to, page), false);
    qpdf_oh_release_all(to);
    g_array_append_val(sheets->list, sheet);
}

void sheets_add_page(Sheets *sheets, Objects *objects, Object page, const char *known)
{
    add(sheets, objects, object_get(objects, page, "/Contents"),
        object_inherit(objects, page, "/Resources"), (Sheet){g_strdup(known), true});
}

void sheets_add_appearance(Sheets *sheets, Objects *objects, Object form, const char *known)
{
    Object resources = object_get(objects, form, "/Resources");
    if (!qpdf_oh_is_dictionary(objects, resources))
        resources = object_get(objects, objects_form(objects), "/DR");
    add(sheets, objects, form, resources, (Sheet){g_strdup(known), false});
}

static void read_sheet(const Sheet *sheet, PopplerPage *page, Output *output)
{
    g_auto(Typed) typed = pdf_text_of(page);
    if (sheet->is_page) {
        size_t letters = page_text_judge(sheet->known).letters;
        if (page_text_judge(typed.text).letters <= letters)
            return;
        if (letters < SMALL_LETTERS_MOST / 2)
            output_hidden(output, HIDDEN_TEXT);
    }
    g_autofree char *news = page_text_without(typed.text, "\n", sheet->known);
    page_text_put(news, output);
}

void sheets_read(Sheets *sheets, Output *output)
{
    if (!sheets->objects)
        return;
    g_autoptr(GBytes) bytes = objects_write(sheets->objects);
    g_autoptr(Document) document =
        bytes ? poppler_document_new_from_bytes(bytes, NULL, NULL) : NULL;
    for (unsigned i = 0; i < sheets->list->len && !output_is_full(output); i++) {
        g_autoptr(Page) page = document ? poppler_document_get_page(document, (int)i) : NULL;
        if (page)
            read_sheet(&g_array_index(sheets->list, Sheet, i), page, output);
        else
            output_reason(output, REASON_CORRUPT,
                          "text in an annotation or beyond a page's edge cannot be read");
    }
}

void sheets_free(Sheets *sheets)
{
    g_clear_pointer(&sheets->objects, objects_free);
    g_hash_table_unref(sheets->copies);
    g_array_unref(sheets->list);
    g_free(sheets);
}
