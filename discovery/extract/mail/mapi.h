/* An Outlook item as MSG, PST and TNEF all keep it: properties, recipients and attachments. */
#pragma once
#include "base/slice.h"
#include "discovery/extract/bytes.h"

/* Of messages within messages. It is above the deepest that is read as items of their own. */
enum { MAPI_DEPTH_MOST = 100 };

/* The bytes that count of a custom field's name. Outlook allows far fewer. */
enum { MAPI_NAME_MOST = 512 };

typedef enum {
    MAPI_NULL = 0x01,
    MAPI_SHORT = 0x02,
    MAPI_LONG = 0x03,
    MAPI_DOUBLE = 0x05,
    MAPI_CURRENCY = 0x06,
    MAPI_BOOLEAN = 0x0b,
    MAPI_OBJECT = 0x0d,
    MAPI_STRING8 = 0x1e,
    MAPI_UNICODE = 0x1f,
    MAPI_TIME = 0x40,
    MAPI_BINARY = 0x102,
    MAPI_MULTIPLE = 0x1000, /* a flag */
} MapiType;

/*
 * A property's key is its id (MS-OXPROPS). From MAPI_FIRST_NAMED on, ids differ from file to file,
 * and the key is one of these sets plus the property's number in that set.
 */
enum {
    MAPI_FIRST_NAMED = 0x8000,
    MAPI_APPOINTMENT = 0x10000,
    MAPI_TASK = 0x20000,
    MAPI_ADDRESS = 0x30000,
    MAPI_COMMON = 0x40000,
    MAPI_JOURNAL = 0x50000,
    MAPI_MEETING = 0x60000,
    MAPI_CUSTOM = 0x70000, /* a field that a person or a form named; it has no number */
};

/* The ids that more than one file needs. */
enum {
    MAPI_CLASS = 0x001a,
    MAPI_SUBJECT = 0x0037,
    MAPI_SENT = 0x0039,
    MAPI_START = 0x0060,
    MAPI_END = 0x0061,
    MAPI_SENDER_NAME = 0x0c1a,
    MAPI_SENDER_ADDRESS = 0x0c1f,
    MAPI_RECEIVED = 0x0e06,
    MAPI_BODY = 0x1000,
    MAPI_BODY_RTF = 0x1009,
    MAPI_BODY_HTML = 0x1013,
    MAPI_DISPLAY_NAME = 0x3001,
    MAPI_ATTACH_DATA = 0x3701,
    MAPI_ATTACH_SHORT_NAME = 0x3704,
    MAPI_ATTACH_METHOD = 0x3705,
    MAPI_CODE_PAGE = 0x3ffd,
};

/* Values of MAPI_ATTACH_METHOD. */
enum { MAPI_BY_VALUE = 1, MAPI_EMBEDDED_MESSAGE = 5, MAPI_STORAGE = 6 };

/* One value. A property with several is as many of these. */
typedef struct {
    uint32_t key;
    char *name; /* only with MAPI_CUSTOM */
    MapiType type;
    GBytes *value;
} MapiProperty;

/* A message, one of its recipients or attachments, or a folder. */
typedef struct MapiObject MapiObject;
struct MapiObject {
    MapiObject *owner; /* NULL at the top */
    unsigned depth;    /* how many messages are around it */
    GArray *properties;
    GPtrArray *recipients, *attachments;
    MapiObject *embedded; /* the message that an attachment holds, or NULL */
    char *loss;           /* the first thing that could not be read of a message, or NULL */
    char *charset;        /* of its 8-bit strings, once that was needed */
};

MapiObject *mapi_new(void);

/* The object that they are added to owns these three. */
MapiObject *mapi_add_recipient(MapiObject *message);
MapiObject *mapi_add_attachment(MapiObject *message);
MapiObject *mapi_add_embedded(MapiObject *attachment);

/* Takes `value`. A key of 0 drops it. */
void mapi_add(MapiObject *object, uint32_t key, const char *name, MapiType type, GBytes *value);

/* The key of a named property, or 0 if it is of no interest. `name` is NULL if it has a number. */
uint32_t mapi_named_key(Slice set, uint32_t number, const char *name);

/* The GUID of the set of custom fields. */
Slice mapi_custom_set(void);

/* The size of one value, or 0 if that varies or the type is unknown. */
size_t mapi_fixed_size(MapiType type);

/* Whether the property is a body, or an attachment's data. */
bool mapi_is_content(uint32_t key);

/* Notes it for the message that `object` is or belongs to, and for those around that. */
void mapi_note_loss(MapiObject *object, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The last one added that is not empty, or NULL. The others give nothing or 0 for none. */
const MapiProperty *mapi_find(const MapiObject *object, uint32_t key);
Slice mapi_bytes(const MapiObject *object, uint32_t key);
uint32_t mapi_number(const MapiObject *object, uint32_t key);
GDateTime *mapi_time(const MapiObject *object, uint32_t key);
GDateTime *mapi_time_of(const MapiProperty *property);

void mapi_free(MapiObject *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MapiObject, mapi_free)

/* The CRC of PST files and compressed RTF. */
uint32_t mapi_checksum(Slice bytes);
