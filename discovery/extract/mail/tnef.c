/* winmail.dat (MS-OXTNEF), in which Outlook sends what MIME has no place for. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mapi_eml.h"
#include "discovery/extract/mail/mapi_text.h"

enum { HEADER = 6, ATTRIBUTE_HEADER = 9, GUID_SIZE = 16, OBJECTS_MOST = 200000 };

typedef enum {
    ATTRIBUTE_ORIGINAL_CLASS = 0x0600,
    ATTRIBUTE_FROM = 0x8000,
    ATTRIBUTE_CLASS = 0x8008,
    ATTRIBUTE_NEXT_ATTACHMENT = 0x9002,
    ATTRIBUTE_MESSAGE_PROPERTIES = 0x9003,
    ATTRIBUTE_RECIPIENTS = 0x9004,
    ATTRIBUTE_ATTACHMENT_PROPERTIES = 0x9005,
} Attribute;

/* The older attributes that stand for one property each. */
static const struct {
    uint32_t attribute, key;
    MapiType type;
} SIMPLE[] = {
    {0x0006, MAPI_START, MAPI_TIME},         {0x0007, MAPI_END, MAPI_TIME},
    {0x8004, MAPI_SUBJECT, MAPI_STRING8},    {0x8005, MAPI_SENT, MAPI_TIME},
    {0x8006, MAPI_RECEIVED, MAPI_TIME},      {0x800c, MAPI_BODY, MAPI_STRING8},
    {0x800f, MAPI_ATTACH_DATA, MAPI_BINARY}, {0x8010, MAPI_ATTACH_SHORT_NAME, MAPI_STRING8},
    {0x9007, MAPI_CODE_PAGE, MAPI_LONG},
};

static const char SIGNATURE[] = "\x78\x9f\x3e\x22";

typedef struct {
    Output *output;
    size_t objects;
} Tnef;

static void read_stream(Tnef *tnef, Slice bytes, MapiObject *message);

/* Values are padded to four bytes. */
static Slice take(Cursor *cursor, size_t size)
{
    Slice taken = slice_first(cursor->rest, size);
    cursor->overrun |= taken.size < size;
    cursor->rest = bytes_at(cursor->rest, (taken.size + 3) / 4 * 4, SIZE_MAX);
    return taken;
}

static uint32_t take_number(Cursor *cursor)
{
    return (uint32_t)number_at(take(cursor, 4), 0, 4);
}

static void add(MapiObject *object, uint32_t key, const char *name, MapiType type, Slice value)
{
    mapi_add(object, key, name, type, g_bytes_new_static(value.data, value.size));
}

static bool may_add_object(Tnef *tnef)
{
    if (++tnef->objects > OBJECTS_MOST)
        output_reason(tnef->output, REASON_LIMIT, "it has more than %d recipients and attachments",
                      OBJECTS_MOST);
    return tnef->objects <= OBJECTS_MOST;
}

/* After the id of its interface comes a message in this same format, or a compound file. */
static void read_attached_object(Tnef *tnef, Slice value, MapiObject *attachment)
{
    Slice content = bytes_at(value, GUID_SIZE, SIZE_MAX);
    if (!slice_starts(content, SIGNATURE) || attachment->embedded)
        add(attachment, MAPI_ATTACH_DATA, NULL, MAPI_BINARY, content);
    else if (attachment->depth == MAPI_DEPTH_MOST)
        output_reason(tnef->output, REASON_LIMIT, "its messages are nested more than %d deep",
                      MAPI_DEPTH_MOST);
    else
        read_stream(tnef, content, mapi_add_embedded(attachment));
}

static void read_property(Tnef *tnef, Cursor *cursor, MapiObject *object)
{
    uint32_t tag = take_number(cursor), key = tag >> 16;
    g_autofree char *name = NULL;
    if (key >= MAPI_FIRST_NAMED) {
        Slice set = take(cursor, GUID_SIZE);
        bool string = take_number(cursor);
        uint32_t number = take_number(cursor);
        if (string)
            name =
                mapi_decode(NULL, MAPI_UNICODE, slice_first(take(cursor, number), MAPI_NAME_MOST));
        key = mapi_named_key(set, number, name);
    }
    MapiType type = tag & UINT16_MAX & ~(uint32_t)MAPI_MULTIPLE;
    bool varies =
        type == MAPI_STRING8 || type == MAPI_UNICODE || type == MAPI_BINARY || type == MAPI_OBJECT;
    size_t size = type == MAPI_NULL ? 4 : mapi_fixed_size(type);
    cursor->overrun |= !varies && !size;
    uint32_t count = varies || (tag & MAPI_MULTIPLE) ? take_number(cursor) : 1;
    for (; count && !cursor->overrun; count--) {
        Slice value = take(cursor, varies ? take_number(cursor) : size);
        if (type == MAPI_OBJECT && key == MAPI_ATTACH_DATA)
            read_attached_object(tnef, value, object);
        else
            add(object, key, name, type, value);
    }
}

static void read_properties(Tnef *tnef, Cursor *cursor, MapiObject *object)
{
    for (uint32_t count = take_number(cursor); count && !cursor->overrun; count--)
        read_property(tnef, cursor, object);
    if (cursor->overrun)
        mapi_note_loss(object, "a list of its properties is cut short or malformed");
}

/* It has no zone, so it is taken as UTC. A property gives the exact time, if there is one. */
static void add_date(MapiObject *message, uint32_t key, Slice value)
{
    int fields[6];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = (int)number_at(value, 2 * i, 2);
    g_autoptr(GDateTime) date =
        g_date_time_new_utc(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]);
    if (!date || fields[0] < 1601)
        return;
    uint64_t ticks = GUINT64_TO_LE((uint64_t)(g_date_time_to_unix(date) + 11644473600) * 10000000);
    mapi_add(message, key, NULL, MAPI_TIME, g_bytes_new(&ticks, sizeof ticks));
}

static void read_simple(uint32_t attribute, Slice value, MapiObject *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SIMPLE); i++) {
        if (SIMPLE[i].attribute != attribute)
            continue;
        if (SIMPLE[i].type != MAPI_TIME)
            add(object, SIMPLE[i].key, NULL, SIMPLE[i].type, value);
        else
            add_date(object, SIMPLE[i].key, value);
    }
}

static void read_attribute(Tnef *tnef, uint32_t attribute, Slice value, MapiObject *object)
{
    Cursor cursor = {value, false};
    if (attribute == ATTRIBUTE_MESSAGE_PROPERTIES || attribute == ATTRIBUTE_ATTACHMENT_PROPERTIES) {
        read_properties(tnef, &cursor, object);
    } else if (attribute == ATTRIBUTE_RECIPIENTS) {
        for (uint32_t rows = take_number(&cursor); rows && !cursor.overrun && may_add_object(tnef);
             rows--)
            read_properties(tnef, &cursor, mapi_add_recipient(object));
    } else if (attribute == ATTRIBUTE_FROM) {
        size_t size = number_at(value, 4, 2);
        add(object, MAPI_SENDER_NAME, NULL, MAPI_STRING8, bytes_at(value, 8, size));
        add(object, MAPI_SENDER_ADDRESS, NULL, MAPI_STRING8,
            bytes_at(value, 8 + size, number_at(value, 6, 2)));
    } else {
        read_simple(attribute, value, object);
    }
}

static uint16_t sum_of(Slice bytes)
{
    size_t sum = 0;
    for (size_t i = 0; i < bytes.size; i++)
        sum += bytes.data[i];
    return (uint16_t)sum;
}

static bool is_padding(Slice rest)
{
    for (size_t i = 0; i < rest.size; i++)
        if (rest.data[i] && !g_ascii_isspace(rest.data[i]))
            return false;
    return true;
}

static void read_stream(Tnef *tnef, Slice bytes, MapiObject *message)
{
    MapiObject *attachment = NULL;
    for (Slice rest = bytes_at(bytes, HEADER, SIZE_MAX); !is_padding(rest);) {
        uint8_t level = rest.data[0];
        uint32_t attribute = (uint32_t)number_at(rest, 1, 2);
        size_t size = number_at(rest, 5, 4);
        Slice value = bytes_at(rest, ATTRIBUTE_HEADER, size);
        if (rest.size < ATTRIBUTE_HEADER + size + 2 || level < 1 || level > 2)
            mapi_note_loss(message, "it is cut short or malformed");
        /* Old versions of Outlook sum the class wrongly. */
        else if (sum_of(value) != number_at(rest, ATTRIBUTE_HEADER + size, 2) &&
                 attribute != ATTRIBUTE_CLASS && attribute != ATTRIBUTE_ORIGINAL_CLASS)
            mapi_note_loss(message, "a part of it does not match its checksum");
        if (level < 1 || level > 2)
            return;
        if (level == 2 && (!attachment || attribute == ATTRIBUTE_NEXT_ATTACHMENT)) {
            if (!may_add_object(tnef))
                return;
            attachment = mapi_add_attachment(message);
        }
        read_attribute(tnef, attribute, value, level == 2 ? attachment : message);
        rest = bytes_at(rest, ATTRIBUTE_HEADER + size + 2, SIZE_MAX);
    }
}

static bool extract_tnef(const Input *input, Output *output, GError **error)
{
    g_autoptr(MapiObject) message = mapi_new();
    read_stream(&(Tnef){.output = output}, input_map(input), message);
    return mapi_eml_read(message, input, output, error);
}

static Match match_tnef(const Input *input)
{
    return slice_starts(input->head, SIGNATURE) ? MATCH_EXACT : MATCH_NONE;
}

const Extractor extractor_tnef = {
    .name = "tnef",
    .version = 4,
    .type = "application/vnd.ms-tnef",
    .match = match_tnef,
    .extract = extract_tnef,
};
