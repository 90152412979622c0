#include "discovery/extract/pages/pdf_annotations.h"

#include "base/text_tree.h"
#include "discovery/extract/pages/pdf_survey.h"
#include "discovery/extract/xml.h"

enum { DEPTH_MOST = 100 };

struct Annotations {
    Sheets *sheets;
    Output *output;
    Objects *objects;   /* during a call */
    GHashTable *fields; /* the numbers of those that have been read */
    GTree *addresses;   /* that have been put out */
};

Annotations *annotations_new(Sheets *sheets, Output *output)
{
    Annotations *annotations = g_new(Annotations, 1);
    *annotations =
        (Annotations){sheets, output, NULL, g_hash_table_new(NULL, NULL), text_tree_new(NULL)};
    return annotations;
}

/* A string, or a stream that stands for a long one. NULL for anything else, or if it is empty. */
static char *text_of(Objects *objects, Object value)
{
    g_autoptr(GBytes) bytes = object_content(objects, value);
    Slice content = bytes ? slice_of_bytes(bytes) : (Slice){0};
    if (content.size)
        value = qpdf_oh_new_binary_string(objects, (const char *)content.data, content.size);
    g_autofree char *text = object_text(objects, value);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

/* Also each string in an array, or in an array of pairs. Returns whether there was any. */
static bool put_texts(const Annotations *annotations, Object value, int depth)
{
    Objects *objects = annotations->objects;
    g_autofree char *text = text_of(objects, value);
    output_line(annotations->output, text);
    bool any = text != NULL;
    for (int i = 0, count = object_length(objects, value); i < count && depth < 2; i++)
        any |= put_texts(annotations, qpdf_oh_get_array_item(objects, value, i), depth + 1);
    return any;
}

static bool put_entry(const Annotations *annotations, Object holder, const char *key)
{
    return put_texts(annotations, object_get(annotations->objects, holder, key), 0);
}

static void on_rich_text(void *output, Slice text)
{
    output_text(output, text);
}

static void on_rich_start(void *output, const XmlTag *tag)
{
    if (g_str_equal(tag->name, "p") || g_str_equal(tag->name, "br"))
        output_text(output, slice_of_text("\n"));
}

/* Rich text says the same as the plain text, if that is there. */
static bool put_plain_or_rich(const Annotations *annotations, Object holder, const char *plain,
                              const char *rich)
{
    static const XmlHandlers handlers = {.start = on_rich_start, .text = on_rich_text};
    if (put_entry(annotations, holder, plain))
        return true;
    Output *output = annotations->output;
    g_autofree char *xml =
        text_of(annotations->objects, object_get(annotations->objects, holder, rich));
    if (!xml)
        return false;
    Slice bytes = slice_of_text(xml);
    g_autoptr(GError) error = NULL;
    if (!xml_read(source_of_slice(&bytes), &handlers, output, output, &error))
        output_text(output, bytes);
    output_text(output, slice_of_text("\n"));
    return true;
}

static bool is_new(GHashTable *numbers, Objects *objects, Object object)
{
    int number = qpdf_oh_get_object_id(objects, object);
    return qpdf_oh_is_dictionary(objects, object) &&
           (!number || g_hash_table_add(numbers, GINT_TO_POINTER(number)));
}

/* Returns whether it has a value in words. */
static bool read_field(const Annotations *annotations, Object field)
{
    static const char *const of_signer[] = {"/Name", "/Reason", "/Location", "/ContactInfo"};
    Objects *objects = annotations->objects;
    put_entry(annotations, field, "/TU");
    bool filled = put_plain_or_rich(annotations, field, "/V", "/RV");
    put_entry(annotations, field, "/Opt");
    Object value = object_get(objects, field, "/V");
    for (size_t i = 0; i < G_N_ELEMENTS(of_signer); i++)
        put_entry(annotations, value, of_signer[i]);
    /* The button that was chosen. */
    if (qpdf_oh_is_name(objects, value) && !qpdf_oh_is_name_and_equals(objects, value, "/Off"))
        output_line(annotations->output, qpdf_oh_get_name(objects, value) + 1);
    return filled;
}

static void read_address(const Annotations *annotations, Object annotation)
{
    static const char *const keys[] = {"/URI", "/UF", "/F", "/UF", "/F"};
    Objects *objects = annotations->objects;
    Object holder = object_get(objects, annotation, "/A");
    if (!qpdf_oh_is_dictionary(objects, holder) || object_has_name(objects, holder, "/S", "/GoTo"))
        return;
    /* A file is named by a string, or by a dictionary that has one. */
    Object file = object_get(objects, holder, "/F");
    char *address = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !address; i++)
        address = text_of(objects, object_get(objects, i < 3 ? holder : file, keys[i]));
    if (!address)
        return;
    if (!g_tree_lookup(annotations->addresses, address))
        output_line(annotations->output, address);
    g_tree_replace(annotations->addresses, address, address);
}

/* It may show what no entry says: a signer's name, a stamp's words, a sum with its commas. */
static void note_appearance(const Annotations *annotations, Object annotation, bool is_widget)
{
    Objects *objects = annotations->objects;
    Object form = object_appearance(objects, annotation);
    if (!qpdf_oh_is_stream(objects, form) || !pdf_survey_finds_text(objects, form))
        return;
    g_autofree char *known =
        text_of(objects, is_widget ? object_inherit(objects, annotation, "/V")
                                   : object_get(objects, annotation, "/Contents"));
    sheets_add_appearance(annotations->sheets, objects, form, known ? known : "");
}

static void read_widget(const Annotations *annotations, Object widget)
{
    Objects *objects = annotations->objects;
    for (Object field = widget; is_new(annotations->fields, objects, field);
         field = object_get(objects, field, "/Parent"))
        read_field(annotations, field);
    /* Those with states are boxes to tick, whose marks are letters of a symbol font. */
    if (!qpdf_oh_is_name(objects, object_get(objects, widget, "/AS")))
        note_appearance(annotations, widget, true);
}

static bool repeats_parent(Objects *objects, Object popup)
{
    g_autofree char *own = text_of(objects, object_get(objects, popup, "/Contents"));
    g_autofree char *parents =
        text_of(objects, object_get(objects, object_get(objects, popup, "/Parent"), "/Contents"));
    return g_strcmp0(own, parents) == 0;
}

static void read_annotation(const Annotations *annotations, Object annotation, const char *kind)
{
    static const char *const no_comments[] = {"/Link",        "/Widget",  "/Popup", "/Watermark",
                                              "/PrinterMark", "/TrapNet", "/Movie", "/Screen",
                                              "/RichMedia",   "/3D",      "",       NULL};
    if (g_str_equal(kind, "/Popup") && repeats_parent(annotations->objects, annotation))
        return;
    put_plain_or_rich(annotations, annotation, "/Contents", "/RC");
    read_address(annotations, annotation);
    if (!g_strv_contains(no_comments, kind)) {
        output_hidden(annotations->output, HIDDEN_COMMENTS);
        put_entry(annotations, annotation, "/T");
        put_entry(annotations, annotation, "/Subj");
        put_entry(annotations, annotation, "/OverlayText");
    }
    if (g_str_equal(kind, "/Widget"))
        read_widget(annotations, annotation);
    else
        note_appearance(annotations, annotation, false);
}

/* A manual has a hundred thousand, and qpdf is slow to give an entry that is not there. */
static bool is_bare_link(Objects *objects, Object annotation, const char *kind)
{
    return g_str_equal(kind, "/Link") && qpdf_oh_is_dictionary(objects, annotation) &&
           !qpdf_oh_has_key(objects, annotation, "/Contents") &&
           !qpdf_oh_has_key(objects, annotation, "/RC") &&
           !qpdf_oh_has_key(objects, annotation, "/AP");
}

bool annotations_read_page(Annotations *annotations, Objects *objects, Object page)
{
    annotations->objects = objects;
    Object list = object_get(objects, page, "/Annots");
    bool files = false;
    for (int i = 0, count = object_length(objects, list); i < count; i++) {
        Object annotation = qpdf_oh_get_array_item(objects, list, i);
        Object subtype = object_get(objects, annotation, "/Subtype");
        g_autofree char *kind =
            g_strdup(qpdf_oh_is_name(objects, subtype) ? qpdf_oh_get_name(objects, subtype) : "");
        if (is_bare_link(objects, annotation, kind))
            read_address(annotations, annotation);
        else
            read_annotation(annotations, annotation, kind);
        files |= g_str_equal(kind, "/FileAttachment");
    }
    return files;
}

static void read_fields(const Annotations *annotations, Object list, GHashTable *visited, int depth)
{
    Objects *objects = annotations->objects;
    int count = object_length(objects, list);
    if (count && depth > DEPTH_MOST) {
        output_reason(annotations->output, REASON_LIMIT, "its form fields are nested too deeply");
        return;
    }
    for (int i = 0; i < count; i++) {
        Object field = qpdf_oh_get_array_item(objects, list, i);
        if (!is_new(visited, objects, field))
            continue;
        if (is_new(annotations->fields, objects, field) && read_field(annotations, field))
            output_hidden(annotations->output, HIDDEN_TEXT);
        Object kids = object_get(objects, field, "/Kids");
        int number = qpdf_oh_get_object_id(objects, kids);
        if (!number || g_hash_table_add(visited, GINT_TO_POINTER(number)))
            read_fields(annotations, kids, visited, depth + 1);
    }
}

void annotations_read_unplaced(Annotations *annotations, Objects *objects)
{
    annotations->objects = objects;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    read_fields(annotations, object_get(objects, objects_form(objects), "/Fields"), visited, 0);
}

void annotations_free(Annotations *annotations)
{
    g_hash_table_unref(annotations->fields);
    g_tree_unref(annotations->addresses);
    g_free(annotations);
}
