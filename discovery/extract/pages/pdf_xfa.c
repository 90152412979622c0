#include "discovery/extract/pages/pdf_xfa.h"

#include "discovery/extract/xml.h"

/* What an element's text is. Each stands for its whole subtree, unless a descendant is another. */
enum { INHERITED, UNREAD, WORDS, RUN, PICTURE };

typedef struct {
    Output *output;
    GByteArray *open; /* the kind of each open element */
    GString *picture; /* in base64 */
    unsigned pictures;
    bool in_line;
} Form;

static bool is_among(const char *name, const char *const *names)
{
    return g_strv_contains(names, name);
}

static int classify(const char *name, const char *space)
{
    static const char *const values[] = {"text",    "exData", "toolTip", "date", "dateTime",
                                         "decimal", "float",  "integer", "time", NULL};
    static const char *const runs[] = {"span", "b", "i", "u", "a", "sub", "sup", NULL};
    if (strstr(space, "/xhtml"))
        return is_among(name, runs) ? RUN : WORDS;
    if (strstr(space, "/xfa-template/") || strstr(space, "/xfa-form/"))
        return is_among(name, values) ? WORDS : g_str_equal(name, "image") ? PICTURE : UNREAD;
    return strstr(space, "/xfa-data/") && g_str_equal(name, "datasets") ? WORDS : INHERITED;
}

static int current(const Form *form)
{
    return form->open->len ? form->open->data[form->open->len - 1] : UNREAD;
}

static void end_line(Form *form)
{
    if (form->in_line)
        output_text(form->output, slice_of_text("\n"));
    form->in_line = false;
}

static void on_start(void *context, const XmlTag *tag)
{
    Form *form = context;
    uint8_t kind = (uint8_t)(tag->kind ? tag->kind : current(form));
    if (kind == WORDS && slice_starts(xml_attribute(tag, "contentType"), "image/"))
        kind = PICTURE;
    if (kind != RUN)
        end_line(form);
    g_byte_array_append(form->open, &kind, 1);
}

static void put_picture(Form *form)
{
    size_t size = 0;
    g_autofree uint8_t *decoded = g_base64_decode(form->picture->str, &size);
    g_string_truncate(form->picture, 0);
    if (!size)
        return;
    Slice bytes = slice_of(decoded, size);
    g_autofree char *place = g_strdup_printf("form%u", ++form->pictures);
    output_child(form->output, &(Child){.place = place}, source_of_slice(&bytes));
}

static void on_end(void *context, G_GNUC_UNUSED int kind)
{
    Form *form = context;
    if (current(form) == PICTURE)
        put_picture(form);
    if (current(form) != RUN)
        end_line(form);
    g_byte_array_set_size(form->open, form->open->len - 1);
}

static void on_text(void *context, Slice text)
{
    Form *form = context;
    if (current(form) == PICTURE)
        buffer_append(form->picture, text);
    if (current(form) != WORDS && current(form) != RUN)
        return;
    while (!form->in_line && text.size && g_ascii_isspace(text.data[0]))
        text = slice_from(text, 1);
    form->in_line |= text.size > 0;
    output_text(form->output, text);
}

void pdf_xfa_read(Objects *objects, Output *output)
{
    static const XmlHandlers handlers = {classify, on_start, on_end, on_text, NULL};
    g_autoptr(GString) xml = g_string_new(NULL);
    if (!objects_xfa(objects, xml))
        output_reason(output, REASON_CORRUPT, "part of its XFA form cannot be read");
    g_autoptr(GByteArray) open = g_byte_array_new();
    g_autoptr(GString) picture = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    Form form = {.output = output, .open = open, .picture = picture};
    Slice all = slice_of_buffer(xml);
    if (all.size && !xml_read(source_of_slice(&all), &handlers, &form, output, &error))
        output_reason(output, REASON_CORRUPT, "its XFA form is damaged: %s", error->message);
}
