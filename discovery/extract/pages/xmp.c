#include "discovery/extract/pages/xmp.h"

#include "discovery/extract/xml.h"

enum { OTHER, TITLE, AUTHOR, DESCRIPTION, WORDS, CREATED, SAVED };

typedef struct {
    Xmp xmp;
    GString *words, *value;
    int field;    /* the one that is open */
    size_t depth; /* of elements within it */
} Reader;

static int classify(const char *name, const char *space)
{
    static const struct {
        const char *space, *name;
        int kind;
    } fields[] = {
        {"/dc/", "title", TITLE},
        {"/dc/", "creator", AUTHOR},
        {"/dc/", "description", DESCRIPTION},
        {"/dc/", "subject", WORDS},
        {"/dc/", "rights", WORDS},
        {"/dc/", "contributor", WORDS},
        {"/dc/", "publisher", WORDS},
        {"/pdf/", "Keywords", WORDS},
        {"/exif/", "UserComment", WORDS},
        {"/photoshop/", "Headline", WORDS},
        {"/photoshop/", "Instructions", WORDS},
        {"/photoshop/", "Credit", WORDS},
        {"/photoshop/", "City", WORDS},
        {"/photoshop/", "LayerText", WORDS},
        {"/xap/1.0/", "CreateDate", CREATED},
        {"/xap/1.0/", "ModifyDate", SAVED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (g_str_equal(name, fields[i].name) && strstr(space, fields[i].space))
            return fields[i].kind;
    return OTHER;
}

static void take_value(Reader *reader, int field, Slice bytes)
{
    g_autofree char *value = g_strstrip(slice_dup_text(bytes));
    Xmp *xmp = &reader->xmp;
    if (!*value || field == OTHER)
        return;
    if (field == CREATED || field == SAVED) {
        GDateTime **time = field == CREATED ? &xmp->created : &xmp->saved;
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        if (!*time)
            *time = g_date_time_new_from_iso8601(value, utc);
        return;
    }
    g_string_append_printf(reader->words, "%s%s", reader->words->len ? "\n" : "", value);
    char **text = field == TITLE ? &xmp->title : field == AUTHOR ? &xmp->author : &xmp->description;
    if (field != WORDS && !*text)
        *text = g_steal_pointer(&value);
}

static void on_start(void *context, const XmlTag *tag)
{
    Reader *reader = context;
    if (reader->field) {
        reader->depth++;
        return;
    }
    reader->field = tag->kind;
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        take_value(reader, classify(attribute.name, attribute.space), attribute.value);
    }
}

static void on_end(void *context, G_GNUC_UNUSED int kind)
{
    Reader *reader = context;
    take_value(reader, reader->field, slice_of_buffer(reader->value));
    g_string_truncate(reader->value, 0);
    if (reader->depth)
        reader->depth--;
    else
        reader->field = OTHER;
}

static void on_text(void *context, Slice text)
{
    Reader *reader = context;
    if (reader->field)
        buffer_append(reader->value, text);
}

Xmp xmp_read(Slice packet, Output *output)
{
    static const XmlHandlers handlers = {classify, on_start, on_end, on_text, NULL};
    g_autoptr(GString) value = g_string_new(NULL);
    Reader reader = {.words = g_string_new(NULL), .value = value};
    g_autoptr(GError) ignored = NULL;
    if (packet.size)
        xml_read(source_of_slice(&packet), &handlers, &reader, output, &ignored);
    reader.xmp.words = g_string_free(reader.words, false);
    return reader.xmp;
}

void xmp_clear(Xmp *xmp)
{
    g_free(xmp->title);
    g_free(xmp->author);
    g_free(xmp->description);
    g_free(xmp->words);
    g_clear_pointer(&xmp->created, g_date_time_unref);
    g_clear_pointer(&xmp->saved, g_date_time_unref);
}
