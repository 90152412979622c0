#include "discovery/extract/pages/pdf_objects.h"

#include "discovery/extract/input.h"

enum { ANCESTORS_MOST = 100, MANY_OBJECTS = 20 * 1000 };

/* Whether the last call failed. The error is taken, or it would be held against the next. */
static bool failed(Objects *objects)
{
    return qpdf_get_error(objects) != NULL;
}

static Objects *start(void)
{
    Objects *objects = qpdf_init();
    qpdf_silence_errors(objects);
    qpdf_set_suppress_warnings(objects, true);
    return objects;
}

Objects *objects_new(void)
{
    Objects *objects = start();
    qpdf_empty_pdf(objects);
    return objects;
}

static Objects *open_with(Slice bytes, const char *password)
{
    g_autoptr(Objects) objects = start();
    qpdf_read_memory(objects, "", (const char *)bytes.data, bytes.size, password);
    return failed(objects) ? NULL : g_steal_pointer(&objects);
}

Objects *objects_open(Slice bytes, const char *password)
{
    Objects *objects = open_with(bytes, password);
    if (objects || !password)
        return objects;
    /* Before AES-256, a password was in a single-byte encoding. */
    g_autofree char *latin = g_convert(password, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
    return latin ? open_with(bytes, latin) : NULL;
}

void objects_free(Objects *objects)
{
    failed(objects);
    qpdf_cleanup(&objects);
}

GBytes *objects_write(Objects *objects)
{
    failed(objects);
    qpdf_init_write_memory(objects);
    qpdf_set_stream_data_mode(objects, qpdf_s_preserve);
    qpdf_set_object_stream_mode(objects, qpdf_o_disable);
    qpdf_set_preserve_encryption(objects, false);
    qpdf_set_static_ID(objects, true);
    qpdf_write(objects);
    return failed(objects)
               ? NULL
               : g_bytes_new_static(qpdf_get_buffer(objects), qpdf_get_buffer_length(objects));
}

Object object_get(Objects *objects, Object object, const char *key)
{
    if (qpdf_oh_is_stream(objects, object))
        object = qpdf_oh_get_dict(objects, object);
    return qpdf_oh_is_dictionary(objects, object) ? qpdf_oh_get_key(objects, object, key)
                                                  : qpdf_oh_new_null(objects);
}

Object object_inherit(Objects *objects, Object page, const char *key)
{
    Object value = object_get(objects, page, key);
    for (int i = 0; i < ANCESTORS_MOST && qpdf_oh_is_null(objects, value) &&
                    qpdf_oh_is_dictionary(objects, page);
         i++) {
        page = object_get(objects, page, "/Parent");
        value = object_get(objects, page, key);
    }
    return value;
}

bool object_has_name(Objects *objects, Object object, const char *key, const char *name)
{
    return qpdf_oh_is_name_and_equals(objects, object_get(objects, object, key), name);
}

GStrv object_keys(Objects *objects, Object object)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    if (qpdf_oh_is_stream(objects, object))
        object = qpdf_oh_get_dict(objects, object);
    if (qpdf_oh_is_dictionary(objects, object))
        for (qpdf_oh_begin_dict_key_iter(objects, object); qpdf_oh_dict_more_keys(objects);)
            g_strv_builder_add(keys, qpdf_oh_dict_next_key(objects));
    return g_strv_builder_end(keys);
}

int object_length(Objects *objects, Object array)
{
    return qpdf_oh_is_array(objects, array) ? qpdf_oh_get_array_n_items(objects, array) : 0;
}

double object_number(Objects *objects, Object object)
{
    double number = 0;
    qpdf_oh_get_value_as_number(objects, object, &number);
    return number;
}

bool object_numbers(Objects *objects, Object array, double *numbers, int count)
{
    if (object_length(objects, array) != count)
        return false;
    for (int i = 0; i < count; i++)
        numbers[i] = object_number(objects, qpdf_oh_get_array_item(objects, array, i));
    return true;
}

char *object_text(Objects *objects, Object string)
{
    const char *text = NULL;
    size_t size = 0;
    return qpdf_oh_get_value_as_utf8(objects, string, &text, &size) ? g_strndup(text, size) : NULL;
}

GBytes *object_content(Objects *objects, Object stream)
{
    if (!qpdf_oh_is_stream(objects, stream))
        return NULL;
    unsigned char *data = NULL;
    size_t size = 0;
    QPDF_BOOL decoded = false;
    failed(objects);
    qpdf_oh_get_stream_data(objects, stream, qpdf_dl_specialized, &decoded, &data, &size);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(data, size, free, data);
    return failed(objects) || !decoded ? NULL : g_steal_pointer(&bytes);
}

GBytes *object_raw_content(Objects *objects, Object stream)
{
    unsigned char *data = NULL;
    size_t size = 0;
    qpdf_oh_get_stream_data(objects, stream, qpdf_dl_none, NULL, &data, &size);
    return g_bytes_new_with_free_func(data, size, free, data);
}

bool object_is_cut_jpeg(Objects *objects, Object stream)
{
    Object filters = qpdf_oh_wrap_in_array(objects, object_get(objects, stream, "/Filter"));
    if (object_length(objects, filters) != 1 ||
        !qpdf_oh_is_name_and_equals(objects, qpdf_oh_get_array_item(objects, filters, 0),
                                    "/DCTDecode"))
        return false;
    g_autoptr(GBytes) raw = object_raw_content(objects, stream);
    Slice last_scan = {0};
    for (Slice rest = slice_of_bytes(raw); (rest = slice_after(rest, "\xff\xda")).data;)
        last_scan = rest;
    return !slice_holds(last_scan, "\xff\xd9");
}

Object object_new_stream(Objects *objects, Slice content)
{
    Object stream = qpdf_oh_new_stream(objects), none = qpdf_oh_new_null(objects);
    qpdf_oh_replace_stream_data(objects, stream, content.data, content.size, none, none);
    return stream;
}

Object object_appearance(Objects *objects, Object annotation)
{
    Object normal = object_get(objects, object_get(objects, annotation, "/AP"), "/N");
    if (!qpdf_oh_is_dictionary(objects, normal))
        return normal;
    g_autofree char *state =
        g_strdup(qpdf_oh_get_name(objects, object_get(objects, annotation, "/AS")));
    return object_get(objects, normal, state);
}

Object objects_form(Objects *objects)
{
    return object_get(objects, qpdf_get_root(objects), "/AcroForm");
}

bool objects_xfa(Objects *objects, GString *xml)
{
    Object xfa = object_get(objects, objects_form(objects), "/XFA");
    if (qpdf_oh_is_null(objects, xfa))
        return true;
    /* It is one stream, or the names and streams of the parts of one document. */
    Object parts = qpdf_oh_wrap_in_array(objects, xfa);
    bool whole = true;
    for (int i = 0, count = object_length(objects, parts); i < count; i++) {
        Object part = qpdf_oh_get_array_item(objects, parts, i);
        g_autoptr(GBytes) bytes = object_content(objects, part);
        if (bytes)
            buffer_append(xml, slice_of_bytes(bytes));
        whole &= bytes || qpdf_oh_is_string(objects, part);
    }
    return whole;
}

bool objects_are_many(Objects *objects)
{
    Object size = object_get(objects, qpdf_get_trailer(objects), "/Size");
    return object_number(objects, size) > MANY_OBJECTS;
}

static bool is_branch(Objects *objects, Object node)
{
    return qpdf_oh_is_array(objects, object_get(objects, node, "/Kids"));
}

static int pages_below(Objects *objects, Object node)
{
    if (!is_branch(objects, node))
        return 1;
    double count = object_number(objects, object_get(objects, node, "/Count"));
    return count > 0 && count < G_MAXINT ? (int)count : 0;
}

int objects_count_pages(Objects *objects)
{
    return objects_are_many(objects)
               ? pages_below(objects, object_get(objects, qpdf_get_root(objects), "/Pages"))
               : qpdf_get_num_pages(objects);
}

/* The kid that holds page `*index`, which becomes its index there. */
static Object kid_with(Objects *objects, Object node, int *index)
{
    Object kids = object_get(objects, node, "/Kids");
    int count = object_length(objects, kids), first = 0;
    if (count == pages_below(objects, node) && *index < count) {
        first = *index;
        *index = 0;
    }
    for (int i = first; i < count; i++) {
        Object kid = qpdf_oh_get_array_item(objects, kids, i);
        int pages = pages_below(objects, kid);
        if (*index < pages)
            return kid;
        *index -= pages;
    }
    return 0;
}

Object objects_page(Objects *objects, int index)
{
    if (!objects_are_many(objects))
        return qpdf_get_page_n(objects, (size_t)index);
    Object node = object_get(objects, qpdf_get_root(objects), "/Pages");
    for (int depth = 0; node && is_branch(objects, node); depth++)
        node = depth < ANCESTORS_MOST ? kid_with(objects, node, &index) : 0;
    return node;
}
