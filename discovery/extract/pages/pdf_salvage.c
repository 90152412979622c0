#include "discovery/extract/pages/pdf_salvage.h"

#include "discovery/extract/input.h"
#include "discovery/extract/pages/pdf_objects.h"
#include "discovery/extract/pages/pdf_tokens.h"

enum { NUMBER_MOST = 8388607 /* of an object, by the standard */, LOST_PAGE = 2000 /* points */ };

/* The numbers of the objects that start in `file`, in their order there. */
static GArray *find_numbers(Slice file)
{
    GArray *numbers = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (Slice rest = file; (rest = slice_after(rest, " 0 obj")).data;) {
        size_t end = file.size - rest.size - strlen(" 0 obj"), start = end;
        while (start && g_ascii_isdigit(file.data[start - 1]))
            start--;
        double value = pdf_token_number(slice_of(file.data + start, end - start));
        int number = value <= NUMBER_MOST ? (int)value : 0;
        if (number && g_hash_table_add(found, GINT_TO_POINTER(number)))
            g_array_append_val(numbers, number);
    }
    return numbers;
}

/* qpdf rebuilds the table of objects from what it finds, if it also finds a trailer. */
static Objects *open_closed(GString *file)
{
    g_string_append_printf(file,
                           "\nendstream\nendobj\n%d 0 obj\n<</Type/Catalog/Pages<<>>>>\nendobj\n"
                           "trailer\n<</Root %d 0 R/Size 1>>\nstartxref\n0\n%%%%EOF\n",
                           NUMBER_MOST, NUMBER_MOST);
    return objects_open(slice_of_buffer(file), NULL);
}

static void unpack(Objects *objects, Object stream, GString *loose)
{
    g_autoptr(GBytes) bytes = object_content(objects, stream);
    Slice all = bytes ? slice_of_bytes(bytes) : (Slice){0};
    double first = object_number(objects, object_get(objects, stream, "/First"));
    if (!(first > 0 && first < (double)all.size))
        return;
    Slice table = slice_first(all, (size_t)first), bodies = slice_from(all, (size_t)first);
    Slice number = pdf_take_token(&table);
    double start = pdf_token_number(pdf_take_token(&table));
    while (number.size) {
        Slice next = pdf_take_token(&table);
        double end = next.size ? pdf_token_number(pdf_take_token(&table)) : (double)bodies.size;
        if (!(start >= 0 && start <= end && end <= (double)bodies.size))
            return;
        buffer_append(loose, number);
        g_string_append(loose, " 0 obj\n");
        buffer_append(loose, slice_from(slice_first(bodies, (size_t)end), (size_t)start));
        g_string_append(loose, "\nendobj\n");
        number = next;
        start = end;
    }
}

/* The objects that are inside object streams, which qpdf's rebuilding passes over. */
static GString *loose_objects(Slice remains)
{
    GString *loose = g_string_new(NULL);
    if (!slice_holds(remains, "/ObjStm"))
        return loose;
    g_autoptr(GString) file = g_string_new_len((const char *)remains.data, (gssize)remains.size);
    g_autoptr(Objects) objects = open_closed(file);
    g_autoptr(GArray) numbers = find_numbers(remains);
    for (size_t i = 0; objects && i < numbers->len; i++) {
        Object object = qpdf_get_object_by_id(objects, g_array_index(numbers, int, i), 0);
        if (object_has_name(objects, object, "/Type", "/ObjStm"))
            unpack(objects, object, loose);
    }
    return loose;
}

typedef struct {
    Objects *objects;
    Object tree, kids;
    GHashTable *used; /* the numbers of the streams that some page has */
} Salvage;

static Object dictionary_in(Objects *objects, Object holder, const char *key)
{
    if (!qpdf_oh_is_dictionary(objects, object_get(objects, holder, key)))
        qpdf_oh_replace_key(objects, holder, key, qpdf_oh_new_dictionary(objects));
    return object_get(objects, holder, key);
}

/* Stands in for each font that the stream names and that is lost. False if it names none. */
static bool supply_fonts(Objects *objects, Object page, Object stream)
{
    g_autoptr(GBytes) bytes = object_content(objects, stream);
    Slice rest = bytes ? slice_of_bytes(bytes) : (Slice){0}, name = {0};
    Object fonts = dictionary_in(objects, dictionary_in(objects, page, "/Resources"), "/Font");
    bool named = false, begun = false;
    for (Slice token; (token = pdf_take_token(&rest)).size;) {
        name = token.data[0] == '/' ? token : name;
        begun |= pdf_token_is(token, "BT");
        if (!begun || !name.size || !pdf_token_is(token, "Tf"))
            continue;
        named = true;
        g_autofree char *key = pdf_token_name(name);
        if (!qpdf_oh_is_dictionary(objects, object_get(objects, fonts, key)))
            qpdf_oh_replace_key(objects, fonts, key,
                                qpdf_oh_parse(objects, "<</Type/Font/Subtype/Type1/BaseFont"
                                                       "/Helvetica/Encoding/WinAnsiEncoding>>"));
    }
    return named;
}

static void use(Salvage *salvage, Object object)
{
    g_hash_table_add(salvage->used,
                     GINT_TO_POINTER(qpdf_oh_get_object_id(salvage->objects, object)));
}

static void add_page(Salvage *salvage, Object page)
{
    qpdf_oh_replace_key(salvage->objects, page, "/Parent", salvage->tree);
    qpdf_oh_append_item(salvage->objects, salvage->kids, page);
}

static void keep_page(Salvage *salvage, Object page)
{
    static const char *const inherited[] = {"/Resources", "/MediaBox", "/Rotate"};
    Objects *objects = salvage->objects;
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        qpdf_oh_replace_or_remove_key(objects, page, inherited[i],
                                      object_inherit(objects, page, inherited[i]));
    Object parts = qpdf_oh_wrap_in_array(objects, object_get(objects, page, "/Contents"));
    bool drawn = false;
    for (int i = 0, count = object_length(objects, parts); i < count; i++) {
        Object part = qpdf_oh_get_array_item(objects, parts, i);
        drawn |= qpdf_oh_is_stream(objects, part) != 0;
        supply_fonts(objects, page, part);
        use(salvage, part);
    }
    if (!drawn)
        return;
    Object images = dictionary_in(objects, dictionary_in(objects, page, "/Resources"), "/XObject");
    qpdf_oh_begin_dict_key_iter(objects, images);
    while (qpdf_oh_dict_more_keys(objects))
        use(salvage, object_get(objects, images, qpdf_oh_dict_next_key(objects)));
    add_page(salvage, page);
}

static Object show_image(Objects *objects, Object page, Object image)
{
    /* As if it were scanned at 288 dots to the inch. */
    double width = object_number(objects, object_get(objects, image, "/Width")) / 4;
    double height = object_number(objects, object_get(objects, image, "/Height")) / 4;
    g_autofree char *box = g_strdup_printf("[0 0 %.2f %.2f]", width, height);
    g_autofree char *steps = g_strdup_printf("%.2f 0 0 %.2f 0 0 cm /I Do", width, height);
    qpdf_oh_replace_key(objects, page, "/MediaBox", qpdf_oh_parse(objects, box));
    qpdf_oh_replace_key(
        objects, dictionary_in(objects, dictionary_in(objects, page, "/Resources"), "/XObject"),
        "/I", image);
    return object_new_stream(objects, slice_of_text(steps));
}

static void adopt_stream(Salvage *salvage, Object stream)
{
    Objects *objects = salvage->objects;
    Object page = qpdf_oh_parse(objects, "<</Type/Page>>");
    if (object_has_name(objects, stream, "/Subtype", "/Image"))
        stream = show_image(objects, page, stream);
    else if (!supply_fonts(objects, page, stream))
        return;
    qpdf_oh_replace_key(objects, page, "/Contents", stream);
    add_page(salvage, qpdf_make_indirect_object(objects, page));
}

static bool rebuild_pages(Objects *objects, const GArray *numbers)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autofree char *tree =
        g_strdup_printf("<</Type/Pages/Kids[]/MediaBox[0 0 %d %d]>>", LOST_PAGE, LOST_PAGE);
    Salvage salvage = {objects, qpdf_make_indirect_object(objects, qpdf_oh_parse(objects, tree)), 0,
                       used};
    salvage.kids = object_get(objects, salvage.tree, "/Kids");
    for (size_t i = 0; i < numbers->len; i++) {
        Object object = qpdf_get_object_by_id(objects, g_array_index(numbers, int, i), 0);
        if (qpdf_oh_is_dictionary_of_type(objects, object, "/Page", ""))
            keep_page(&salvage, object);
    }
    for (size_t i = 0; i < numbers->len; i++) {
        int number = g_array_index(numbers, int, i);
        Object object = qpdf_get_object_by_id(objects, number, 0);
        if (qpdf_oh_is_stream(objects, object) &&
            !g_hash_table_contains(used, GINT_TO_POINTER(number)))
            adopt_stream(&salvage, object);
    }
    int count = object_length(objects, salvage.kids);
    qpdf_oh_replace_key(objects, salvage.tree, "/Count", qpdf_oh_new_integer(objects, count));
    qpdf_oh_replace_key(objects, qpdf_get_root(objects), "/Pages", salvage.tree);
    return count > 0;
}

GBytes *pdf_salvage(Slice remains)
{
    g_autoptr(GString) loose = loose_objects(remains);
    g_autoptr(GString) file = g_string_new("%PDF-1.7\n");
    buffer_append(file, slice_of_buffer(loose));
    buffer_append(file, remains);
    g_autoptr(GArray) numbers = find_numbers(slice_of_buffer(file));
    g_autoptr(Objects) objects = open_closed(file);
    g_autoptr(GBytes) written =
        objects && rebuild_pages(objects, numbers) ? objects_write(objects) : NULL;
    return written ? g_bytes_new(g_bytes_get_data(written, NULL), g_bytes_get_size(written)) : NULL;
}
