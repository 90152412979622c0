#include "discovery/extract/mail/mapi.h"

#include <zlib.h>

enum { GUID_SIZE = 16 };

#define OUTLOOK_SET(first) first "\x20\x06\0\0\0\0\0\xc0\0\0\0\0\0\0\x46"

static const char CUSTOM_SET[] = "\x29\x03\x02\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";

static const struct {
    const char *guid;
    uint32_t key;
} SETS[] = {
    {OUTLOOK_SET("\x02"), MAPI_APPOINTMENT},
    {OUTLOOK_SET("\x03"), MAPI_TASK},
    {OUTLOOK_SET("\x04"), MAPI_ADDRESS},
    {OUTLOOK_SET("\x08"), MAPI_COMMON},
    {OUTLOOK_SET("\x0a"), MAPI_JOURNAL},
    {"\x90\xda\xd8\x6e\x0b\x45\x1b\x10\x98\xda\x00\xaa\x00\x3f\x13\x05", MAPI_MEETING},
};

static void clear_property(void *element)
{
    MapiProperty *property = element;
    g_free(property->name);
    g_bytes_unref(property->value);
}

static void free_object(void *object)
{
    mapi_free(object);
}

MapiObject *mapi_new(void)
{
    MapiObject *object = g_new0(MapiObject, 1);
    object->properties = g_array_new(false, false, sizeof(MapiProperty));
    g_array_set_clear_func(object->properties, clear_property);
    object->recipients = g_ptr_array_new_with_free_func(free_object);
    object->attachments = g_ptr_array_new_with_free_func(free_object);
    return object;
}

static MapiObject *new_within(MapiObject *owner, GPtrArray *list)
{
    MapiObject *object = mapi_new();
    object->owner = owner;
    object->depth = owner->depth + !list;
    if (list)
        g_ptr_array_add(list, object);
    return object;
}

MapiObject *mapi_add_recipient(MapiObject *message)
{
    return new_within(message, message->recipients);
}

MapiObject *mapi_add_attachment(MapiObject *message)
{
    return new_within(message, message->attachments);
}

MapiObject *mapi_add_embedded(MapiObject *attachment)
{
    g_assert(!attachment->embedded);
    attachment->embedded = new_within(attachment, NULL);
    return attachment->embedded;
}

void mapi_add(MapiObject *object, uint32_t key, const char *name, MapiType type, GBytes *value)
{
    if (!key) {
        g_bytes_unref(value);
        return;
    }
    MapiProperty property = {key, g_strdup(name), type, value};
    g_array_append_val(object->properties, property);
}

Slice mapi_custom_set(void)
{
    return slice_of(CUSTOM_SET, GUID_SIZE);
}

uint32_t mapi_named_key(Slice set, uint32_t number, const char *name)
{
    /* Exchange keeps its own workings there too, under names that are URIs. */
    if (name)
        return slice_equal(set, mapi_custom_set()) && !g_str_has_prefix(name, "urn:") &&
                       !strstr(name, "://")
                   ? MAPI_CUSTOM
                   : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SETS) && number <= UINT16_MAX; i++)
        if (slice_equal(set, slice_of(SETS[i].guid, GUID_SIZE)))
            return SETS[i].key + number;
    return 0;
}

size_t mapi_fixed_size(MapiType type)
{
    static const uint8_t sizes[] = {
        [MAPI_SHORT] = 2,    [MAPI_LONG] = 4, [0x04] = 4,         [MAPI_DOUBLE] = 8,
        [MAPI_CURRENCY] = 8, [0x07] = 8,      [0x0a] = 4,         [MAPI_BOOLEAN] = 1,
        [0x14] = 8,          [MAPI_TIME] = 8, [0x48] = GUID_SIZE,
    };
    return type < G_N_ELEMENTS(sizes) ? sizes[type] : 0;
}

bool mapi_is_content(uint32_t key)
{
    return key == MAPI_BODY || key == MAPI_BODY_RTF || key == MAPI_BODY_HTML ||
           key == MAPI_ATTACH_DATA;
}

void mapi_note_loss(MapiObject *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *loss = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (; object && !object->loss; object = object->owner)
        object->loss = g_strdup(loss);
}

const MapiProperty *mapi_find(const MapiObject *object, uint32_t key)
{
    for (unsigned i = object->properties->len; i-- > 0;) {
        const MapiProperty *property = &g_array_index(object->properties, MapiProperty, i);
        if (property->key == key && g_bytes_get_size(property->value))
            return property;
    }
    return NULL;
}

Slice mapi_bytes(const MapiObject *object, uint32_t key)
{
    const MapiProperty *property = mapi_find(object, key);
    return property ? slice_of_bytes(property->value) : (Slice){0};
}

uint32_t mapi_number(const MapiObject *object, uint32_t key)
{
    Slice bytes = mapi_bytes(object, key);
    return (uint32_t)number_at(bytes, 0, MIN(bytes.size, 4));
}

GDateTime *mapi_time_of(const MapiProperty *property)
{
    static const int64_t year_1601 = -11644473600, year_1602 = -11612937600,
                         year_4500 = 79839129600;
    if (!property || property->type != MAPI_TIME)
        return NULL;
    int64_t time =
        year_1601 + (int64_t)(number_at(slice_of_bytes(property->value), 0, 8) / 10000000);
    /* Outlook writes a year of 1601 or 4501 for no date. */
    return time >= year_1602 && time < year_4500 ? g_date_time_new_from_unix_utc(time) : NULL;
}

GDateTime *mapi_time(const MapiObject *object, uint32_t key)
{
    return mapi_time_of(mapi_find(object, key));
}

void mapi_free(MapiObject *object)
{
    g_array_unref(object->properties);
    g_ptr_array_unref(object->recipients);
    g_ptr_array_unref(object->attachments);
    if (object->embedded)
        mapi_free(object->embedded);
    g_free(object->loss);
    g_free(object->charset);
    g_free(object);
}

uint32_t mapi_checksum(Slice bytes)
{
    /* It is CRC-32 without the inversions at the start and the end. */
    return bytes.size ? ~(uint32_t)crc32_z(UINT32_MAX, bytes.data, bytes.size) : 0;
}
