#include "discovery/extract/mail/mapi_text.h"

#include "discovery/extract/charset.h"

enum {
    CONVERSATION_TOPIC = 0x0070,
    NORMALIZED_SUBJECT = 0x0e1d,
    INTERNET_CODE_PAGE = 0x3fde,
    LOCALE = 0x3ff1,
    WESTERN = 1252,
};

/* With each, the Windows code page in which 8-bit strings hold the same script. */
static const struct {
    uint32_t number, windows;
    const char *name;
} CODE_PAGES[] = {
    {437, 1252, "ibm437"},
    {850, 1252, "ibm850"},
    {852, 1250, "ibm852"},
    {866, 1251, "ibm866"},
    {874, 874, "windows-874"},
    {932, 932, "shift_jis"},
    {936, 936, "gbk"},
    {949, 949, "euc-kr"},
    {950, 950, "big5"},
    {1250, 1250, "windows-1250"},
    {1251, 1251, "windows-1251"},
    {1252, 1252, "windows-1252"},
    {1253, 1253, "windows-1253"},
    {1254, 1254, "windows-1254"},
    {1255, 1255, "windows-1255"},
    {1256, 1256, "windows-1256"},
    {1257, 1257, "windows-1257"},
    {1258, 1258, "windows-1258"},
    {10000, 1252, "macintosh"},
    {20866, 1251, "koi8-r"},
    {21866, 1251, "koi8-u"},
    {20932, 932, "euc-jp"},
    {20936, 936, "gb2312"},
    {28591, 1252, "iso-8859-1"},
    {28592, 1250, "iso-8859-2"},
    {28593, 1254, "iso-8859-3"},
    {28594, 1257, "iso-8859-4"},
    {28595, 1251, "iso-8859-5"},
    {28596, 1256, "iso-8859-6"},
    {28597, 1253, "iso-8859-7"},
    {28598, 1255, "iso-8859-8"},
    {28599, 1254, "iso-8859-9"},
    {28603, 1257, "iso-8859-13"},
    {28605, 1252, "iso-8859-15"},
    {38598, 1255, "iso-8859-8"},
    {50220, 932, "iso-2022-jp"},
    {50221, 932, "iso-2022-jp"},
    {50222, 932, "iso-2022-jp"},
    {50225, 949, "iso-2022-kr"},
    {51932, 932, "euc-jp"},
    {51936, 936, "gb2312"},
    {51949, 949, "euc-kr"},
    {52936, 936, "hz-gb-2312"},
    {54936, 936, "gb18030"},
    {65000, 0, "utf-7"},
    {65001, 0, "utf-8"},
};

static const char *name_of(uint32_t code_page)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CODE_PAGES); i++)
        if (CODE_PAGES[i].number == code_page)
            return CODE_PAGES[i].name;
    return NULL;
}

static uint32_t windows_form(uint32_t code_page)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CODE_PAGES); i++)
        if (CODE_PAGES[i].number == code_page)
            return CODE_PAGES[i].windows;
    return 0;
}

/* 0 for a Western or unknown language. */
static uint32_t code_page_of_locale(uint32_t locale)
{
    static const struct {
        uint32_t code_page;
        const char *languages;
    } scripts[] = {
        {1250, "\x05\x0e\x15\x18\x1a\x1b\x1c\x24"},
        {1251, "\x02\x19\x22\x23\x2f\x3f\x40\x44\x50"},
        {1253, "\x08"},
        {1254, "\x1f\x2c\x43"},
        {1255, "\x0d"},
        {1256, "\x01\x20\x29"},
        {1257, "\x25\x26\x27"},
        {1258, "\x2a"},
        {874, "\x1e"},
        {932, "\x11"},
        {949, "\x12"},
        {950, "\x04"},
    };
    if (locale == 0x0804 || locale == 0x1004)
        return 936;
    if (locale == 0x0c1a || locale == 0x1c1a || locale == 0x281a)
        return 1251;
    for (size_t i = 0; i < G_N_ELEMENTS(scripts) && (locale & 0xff); i++)
        if (strchr(scripts[i].languages, (int)(locale & 0xff)))
            return scripts[i].code_page;
    return 0;
}

static const char *declared_charset(const MapiObject *object)
{
    const char *own = name_of(mapi_number(object, MAPI_CODE_PAGE));
    uint32_t internet = windows_form(mapi_number(object, INTERNET_CODE_PAGE));
    uint32_t local = code_page_of_locale(mapi_number(object, LOCALE));
    return own ? own : name_of(local && (!internet || internet == WESTERN) ? local : internet);
}

/* A guess is better from all its strings than from each alone. Empty if they are no help. */
static char *guess_charset(const MapiObject *object)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (unsigned i = 0; i < object->properties->len; i++) {
        const MapiProperty *property = &g_array_index(object->properties, MapiProperty, i);
        Slice bytes = slice_of_bytes(property->value);
        if (property->type == MAPI_STRING8 && bytes.size)
            g_string_append_printf(all, "%.*s\n", (int)MIN(bytes.size, INPUT_HEAD), bytes.data);
    }
    Slice sample = slice_of_buffer(all);
    Charset charset;
    bool found = charset_detect(source_of_slice(&sample), NULL, &charset, NULL) &&
                 !g_str_equal(charset.name, "UTF-8");
    return g_strdup(found ? charset.name : "");
}

static const char *charset_of(MapiObject *object)
{
    if (!object->charset) {
        const char *name = declared_charset(object);
        if (!name && object->owner)
            name = charset_of(object->owner);
        object->charset = name && *name ? g_strdup(name) : guess_charset(object);
    }
    return object->charset;
}

char *mapi_decode(MapiObject *object, MapiType type, Slice bytes)
{
    size_t unit = type == MAPI_UNICODE ? 2 : 1;
    bytes.size -= bytes.size % unit;
    while (bytes.size && number_at(bytes, bytes.size - unit, unit) == 0)
        bytes.size -= unit;

    GString *text = g_string_sized_new(bytes.size);
    if (type == MAPI_UNICODE) {
        /* Half of a pair is left where Outlook cut a string short, and no word is lost by it. */
        charset_convert("UTF-16LE", bytes, text);
    } else if (bytes.size && g_utf8_validate_len((const char *)bytes.data, bytes.size, NULL) &&
               !memchr(bytes.data, '\x1b', bytes.size)) {
        buffer_append(text, bytes);
    } else if (bytes.size) {
        Charset charset;
        charset_detect(source_of_slice(&bytes), charset_of(object), &charset, NULL);
        bool western = charset.doubtful && g_str_equal(charset.name, "UTF-8");
        if (!charset_convert(western ? "CP1252" : charset.name, bytes, text))
            mapi_note_loss(object, "some of its text is not valid %s", charset.name);
    }
    for (char *nul = text->str; (nul += strlen(nul)) < text->str + text->len;)
        *nul = ' ';
    return g_string_free(text, false);
}

char *mapi_text_of(MapiObject *object, const MapiProperty *property)
{
    if (!property || (property->type != MAPI_UNICODE && property->type != MAPI_STRING8))
        return NULL;
    g_autofree char *text = mapi_decode(object, property->type, slice_of_bytes(property->value));
    return *text ? g_steal_pointer(&text) : NULL;
}

char *mapi_text(MapiObject *object, uint32_t key)
{
    return mapi_text_of(object, mapi_find(object, key));
}

char *mapi_first_text(MapiObject *object, const uint32_t *keys)
{
    char *text = NULL;
    for (; *keys && !text; keys++)
        text = mapi_text(object, *keys);
    return text;
}

char *mapi_subject(MapiObject *message)
{
    g_autofree char *subject = mapi_first_text(
        message, (const uint32_t[]){MAPI_SUBJECT, NORMALIZED_SUBJECT, CONVERSATION_TOPIC, 0});
    /* A PST puts a mark and the length of "Re: " first. */
    if (subject && subject[0] == 1 && subject[1])
        return g_strdup(g_utf8_next_char(subject + 1));
    return g_steal_pointer(&subject);
}

const char *mapi_html_charset(const MapiObject *message)
{
    const char *name = name_of(mapi_number(message, INTERNET_CODE_PAGE));
    return name ? name : name_of(mapi_number(message, MAPI_CODE_PAGE));
}
