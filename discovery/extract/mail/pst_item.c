#include "discovery/extract/mail/pst_item.h"

#include "discovery/extract/mail/pst_node.h"

enum {
    GUID_SIZE = 16,
    MESSAGES_MOST = 20000,
    FLAGS = 0x0e07,
    HAS_ATTACHMENTS = 0x10,
    ATTACHMENT_SIZE = 0x0e20,
    PROPERTIES_SIZE_MOST = 4096
};

typedef libpff_record_set_t Row;

static void row_free(Row *row)
{
    libpff_record_set_free(&row, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, row_free)

typedef struct {
    Output *output;
    const PstIndex *index;
    PstNode node; /* of the message or attachment being read */
    size_t messages;
} Reader;

static bool read_message(Reader *reader, PstItem *item, MapiObject *message);

static uint32_t key_of(libpff_record_entry_t *entry, uint32_t id, char name[MAPI_NAME_MOST])
{
    libpff_name_to_id_map_entry_t *named = NULL;
    uint8_t set[GUID_SIZE], kind = 0;
    uint32_t number = 0;
    if (id < MAPI_FIRST_NAMED)
        return id;
    if (libpff_record_entry_get_name_to_id_map_entry(entry, &named, NULL) != 1 ||
        libpff_name_to_id_map_entry_get_guid(named, set, sizeof set, NULL) != 1 ||
        libpff_name_to_id_map_entry_get_type(named, &kind, NULL) != 1)
        return 0;
    if (kind == LIBPFF_NAME_TO_ID_MAP_ENTRY_TYPE_NUMERIC) {
        libpff_name_to_id_map_entry_get_number(named, &number, NULL);
        return mapi_named_key(slice_of(set, sizeof set), number, NULL);
    }
    if (libpff_name_to_id_map_entry_get_utf8_string(named, (uint8_t *)name, MAPI_NAME_MOST, NULL) !=
        1)
        g_strlcpy(name, "Other", MAPI_NAME_MOST);
    return mapi_named_key(slice_of(set, sizeof set), 0, name);
}

/* A count, an offset for each value, and the values. */
static void add_several(MapiObject *object, uint32_t key, const char *name, MapiType type,
                        GBytes *all)
{
    Slice bytes = slice_of_bytes(all);
    size_t count = mapi_fixed_size(type) ? 0 : MIN(number_at(bytes, 0, 4), bytes.size / 4);
    for (size_t i = 0; i < count; i++) {
        size_t start = number_at(bytes, 4 + 4 * i, 4);
        size_t end = i + 1 < count ? number_at(bytes, 8 + 4 * i, 4) : bytes.size;
        if (start > end || end > bytes.size) {
            mapi_note_loss(object, "a list of values in it is malformed");
            return;
        }
        mapi_add(object, key, name, type, g_bytes_new_from_bytes(all, start, end - start));
    }
}

static bool read_entry(const Reader *reader, libpff_record_entry_t *entry, MapiObject *object)
{
    uint32_t id = 0, type = 0;
    size_t size = 0;
    if (libpff_record_entry_get_entry_type(entry, &id, NULL) < 0 ||
        libpff_record_entry_get_value_type(entry, &type, NULL) < 0 ||
        libpff_record_entry_get_data_size(entry, &size, NULL) != 1)
        return false;
    char buffer[MAPI_NAME_MOST] = "";
    uint32_t key = key_of(entry, id, buffer);
    const char *name = key == MAPI_CUSTOM ? buffer : NULL;
    if (size == 0)
        return !reader->index || !mapi_is_content(key) ||
               pst_node_has_empty(reader->index, &reader->node, id);
    if (!key || type == MAPI_OBJECT)
        return true;
    uint8_t *data = g_malloc(size);
    g_autoptr(GBytes) value = g_bytes_new_take(data, size);
    if (libpff_record_entry_get_data(entry, data, size, NULL) != 1)
        return false;
    if (type & MAPI_MULTIPLE)
        add_several(object, key, name, type & (MAPI_MULTIPLE - 1), value);
    else
        mapi_add(object, key, name, type, g_steal_pointer(&value));
    return true;
}

static bool read_row(const Reader *reader, PstItem *item, int index, MapiObject *object)
{
    g_autoptr(Row) row = NULL;
    int count = 0;
    if (libpff_item_get_record_set_by_index(item, index, &row, NULL) != 1 ||
        libpff_record_set_get_number_of_entries(row, &count, NULL) != 1)
        return false;
    for (int i = 0; i < count; i++) {
        libpff_record_entry_t *entry = NULL;
        if (libpff_record_set_get_entry_by_index(row, i, &entry, NULL) != 1 ||
            !read_entry(reader, entry, object))
            mapi_note_loss(object, "a body, an attachment or a property of it is lost");
        libpff_record_entry_free(&entry, NULL);
    }
    return true;
}

static bool read_recipients(const Reader *reader, PstItem *item, MapiObject *message)
{
    g_autoptr(PstItem) table = NULL;
    int found = libpff_message_get_recipients(item, &table, NULL), count = 0;
    if (found < 0 || (found && libpff_item_get_number_of_record_sets(table, &count, NULL) != 1))
        return false;
    bool whole = true;
    for (int i = 0; i < count; i++)
        whole &= read_row(reader, table, i, mapi_add_recipient(message));
    return whole;
}

/* Moves to the node of `item`, which is within the present one. */
static void enter(Reader *reader, PstItem *item)
{
    uint32_t id = 0;
    libpff_item_get_identifier(item, &id, NULL);
    reader->node = pst_node_within(reader->index, &reader->node, id);
}

static bool read_embedded(Reader *reader, PstItem *item, MapiObject *attachment)
{
    if (attachment->depth == MAPI_DEPTH_MOST || ++reader->messages > MESSAGES_MOST) {
        output_reason(reader->output, REASON_LIMIT,
                      "a message holds more than %d others, or they are nested more than %d deep",
                      MESSAGES_MOST, MAPI_DEPTH_MOST);
        return false;
    }
    g_autoptr(PstItem) inner = NULL;
    if (libpff_attachment_get_item(item, &inner, NULL) != 1)
        return false;
    enter(reader, inner);
    return read_message(reader, inner, mapi_add_embedded(attachment));
}

/* An OLE object is a compound file, in a node that the property only names. */
static bool read_object(PstItem *item, MapiObject *attachment)
{
    size64_t size = 0;
    if (libpff_attachment_get_data_size(item, &size, NULL) != 1 || size == 0)
        return false;
    uint8_t *data = g_malloc(size);
    ssize_t count = libpff_attachment_data_read_buffer(item, data, size, NULL);
    mapi_add(attachment, MAPI_ATTACH_DATA, NULL, MAPI_BINARY,
             g_bytes_new_take(data, (size_t)MAX(count, 0)));
    return count == (ssize_t)size;
}

static bool read_attachment(Reader *reader, PstItem *owner, int index, MapiObject *attachment)
{
    g_autoptr(PstItem) item = NULL;
    if (libpff_message_get_attachment(owner, index, &item, NULL) != 1)
        return false;
    enter(reader, item);
    if (!read_row(reader, item, 0, attachment))
        return false;
    if (mapi_find(attachment, MAPI_ATTACH_DATA))
        return true;
    switch (mapi_number(attachment, MAPI_ATTACH_METHOD)) {
    case MAPI_EMBEDDED_MESSAGE:
        return read_embedded(reader, item, attachment);
    case MAPI_STORAGE:
        return read_object(item, attachment);
    case MAPI_BY_VALUE:
        /* The size counts its other properties too. An OST may never have fetched the data. */
        return mapi_number(attachment, ATTACHMENT_SIZE) <= PROPERTIES_SIZE_MOST;
    default:
        return true;
    }
}

static bool read_message(Reader *reader, PstItem *item, MapiObject *message)
{
    if (!read_row(reader, item, 0, message))
        return false;
    if (!read_recipients(reader, item, message))
        mapi_note_loss(message, "its recipients cannot be read");
    int count = 0;
    if (libpff_message_get_number_of_attachments(item, &count, NULL) != 1 ||
        (count == 0 && mapi_number(message, FLAGS) & HAS_ATTACHMENTS))
        mapi_note_loss(message, "its attachments cannot be read");
    PstNode node = reader->node;
    for (int i = 0; i < count; i++) {
        reader->node = node;
        if (!read_attachment(reader, item, i, mapi_add_attachment(message)))
            mapi_note_loss(message, "its attachment number %d cannot be read", i + 1);
    }
    return true;
}

MapiObject *pst_item_read_folder(PstItem *item)
{
    g_autoptr(MapiObject) folder = mapi_new();
    return read_row(&(Reader){0}, item, 0, folder) ? g_steal_pointer(&folder) : NULL;
}

MapiObject *pst_item_read_message(const PstIndex *index, const PstNode *node, PstItem *item,
                                  Output *output)
{
    g_autoptr(MapiObject) message = mapi_new();
    Reader reader = {.output = output, .index = index, .node = *node};
    return read_message(&reader, item, message) ? g_steal_pointer(&message) : NULL;
}
