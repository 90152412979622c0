/* Outlook's file of one item (MS-OXMSG): a compound file with a stream for each long property. */
#include "discovery/extract/compound.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mapi_eml.h"
#include "discovery/extract/mail/mapi_text.h"
#include "discovery/extract/ole/storage.h"

enum { ENTRY_SIZE = 16, GUID_SIZE = 16, TAG_DIGITS = 8 };

static const char PROPERTIES[] = "__properties_version1.0";
static const char VALUE[] = "__substg1.0_";

typedef struct {
    Output *output;
    GBytes *sets, *entries, *strings; /* the three streams that give named properties their ids */
    uint64_t room;                    /* streams that overlap could hold more than the file */
} Msg;

static void read_object(Msg *msg, GsfInfile *storage, MapiObject *object, bool message);

/* What can be read of it. */
static GBytes *load(Msg *msg, GsfInput *stream, MapiObject *object)
{
    GString *bytes = g_string_new(NULL);
    bool storage = stream && compound_is_storage(stream);
    if (!stream || !msg->room ||
        !source_stream(storage ? source_of_storage(GSF_INFILE(stream)) : source_of_gsf(stream),
                       buffer_sink(bytes), NULL))
        mapi_note_loss(object, "a part of it is cut short or malformed");
    msg->room -= MIN(bytes->len, msg->room);
    return g_string_free_to_bytes(bytes);
}

/* Empty if it is not there. */
static GBytes *load_named(Msg *msg, GsfInfile *storage, const char *name, MapiObject *object)
{
    g_autoptr(GsfInput) stream = storage ? compound_child(storage, name) : NULL;
    return stream ? load(msg, stream, object) : g_bytes_new(NULL, 0);
}

static uint32_t key_of(const Msg *msg, uint32_t id, char **name)
{
    if (id < MAPI_FIRST_NAMED)
        return id;
    Slice entry = bytes_at(slice_of_bytes(msg->entries), (size_t)(id - MAPI_FIRST_NAMED) * 8, 8);
    size_t value = number_at(entry, 0, 4), kind = number_at(entry, 4, 2), index = kind >> 1;
    if (index < 2)
        return 0;
    Slice set = index == 2
                    ? mapi_custom_set()
                    : bytes_at(slice_of_bytes(msg->sets), (index - 3) * GUID_SIZE, GUID_SIZE);
    Slice string = bytes_at(slice_of_bytes(msg->strings), value, SIZE_MAX);
    if (kind & 1)
        *name = mapi_decode(NULL, MAPI_UNICODE,
                            bytes_at(string, 4, MIN(number_at(string, 0, 4), MAPI_NAME_MOST)));
    return mapi_named_key(set, (uint32_t)value, *name);
}

static void read_embedded(Msg *msg, GsfInfile *storage, MapiObject *attachment)
{
    if (attachment->depth == MAPI_DEPTH_MOST)
        output_reason(msg->output, REASON_LIMIT, "its messages are nested more than %d deep",
                      MAPI_DEPTH_MOST);
    else if (!attachment->embedded)
        read_object(msg, storage, mapi_add_embedded(attachment), true);
}

/* `digits` is the tag, and for one of several values a dash and its number. */
static void read_value(Msg *msg, GsfInfile *storage, int index, const char *digits,
                       MapiObject *object)
{
    char *end = NULL;
    uint32_t tag = (uint32_t)g_ascii_strtoull(digits, &end, 16);
    g_autofree char *name = NULL;
    uint32_t key = end == digits + TAG_DIGITS ? key_of(msg, tag >> 16, &name) : 0;
    if (!key || ((tag & MAPI_MULTIPLE) && digits[TAG_DIGITS] != '-'))
        return;
    g_autoptr(GsfInput) child = gsf_infile_child_by_index(storage, index);
    bool inner = child && compound_is_storage(child) && key == MAPI_ATTACH_DATA;
    g_autoptr(GsfInput) properties = inner ? compound_child(GSF_INFILE(child), PROPERTIES) : NULL;
    if (properties)
        read_embedded(msg, GSF_INFILE(child), object);
    else
        mapi_add(object, key, name, tag & (MAPI_MULTIPLE - 1), load(msg, child, object));
}

static void read_member(Msg *msg, GsfInfile *storage, int index, MapiObject *member)
{
    g_autoptr(GsfInput) child = gsf_infile_child_by_index(storage, index);
    if (child && compound_is_storage(child))
        read_object(msg, GSF_INFILE(child), member, false);
    else
        mapi_note_loss(member, "one of its recipients or attachments cannot be opened");
}

/* The table holds the short values, and the sizes of the others. */
static void read_table(Msg *msg, Slice table, MapiObject *object)
{
    bool missing = false;
    for (; table.size >= ENTRY_SIZE; table = slice_from(table, ENTRY_SIZE)) {
        MapiType type = (MapiType)number_at(table, 0, 2);
        g_autofree char *name = NULL;
        uint32_t key = key_of(msg, (uint32_t)number_at(table, 2, 2), &name);
        size_t size = mapi_fixed_size(type);
        if (size && size <= 8)
            mapi_add(object, key, name, type, g_bytes_new(table.data + 8, size));
        else if (mapi_is_content(key) && !missing && !object->embedded &&
                 number_at(table, 8, 4) > 4)
            missing = !mapi_find(object, key);
    }
    if (missing)
        mapi_note_loss(object, "a body or an attachment is missing from it");
}

typedef struct {
    const char *name;
    int index;
} Entry;

static int compare_entries(const void *a, const void *b)
{
    return g_ascii_strcasecmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

static void read_object(Msg *msg, GsfInfile *storage, MapiObject *object, bool message)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    for (int i = 0, count = gsf_infile_num_children(storage); i < count; i++) {
        Entry entry = {gsf_infile_name_by_index(storage, i), i};
        if (entry.name)
            g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    for (unsigned i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        Slice name = slice_of_text(entry.name);
        if (slice_starts_any_case(name, VALUE))
            read_value(msg, storage, entry.index, entry.name + strlen(VALUE), object);
        else if (message && slice_starts_any_case(name, "__recip_version1.0_"))
            read_member(msg, storage, entry.index, mapi_add_recipient(object));
        else if (message && slice_starts_any_case(name, "__attach_version1.0_"))
            read_member(msg, storage, entry.index, mapi_add_attachment(object));
    }

    /* A message's header has 32 bytes at the top of a file, and 24 within another. */
    g_autoptr(GBytes) loaded = load_named(msg, storage, PROPERTIES, object);
    Slice table = slice_of_bytes(loaded);
    size_t header = !message ? 8 : table.size % ENTRY_SIZE == 8 ? 24 : 32;
    read_table(msg, bytes_at(table, header, SIZE_MAX), object);
    if (table.size == 0)
        mapi_note_loss(object, "a table of its properties is missing");
    if (message && (number_at(table, 16, 4) > object->recipients->len ||
                    number_at(table, 20, 4) > object->attachments->len))
        mapi_note_loss(object, "some of its recipients or attachments are missing");
}

static bool extract_msg(const Input *input, Output *output, GError **error)
{
    g_autoptr(GsfInfile) root = compound_open_whole(input, output, error);
    if (!root)
        return false;
    g_autoptr(MapiObject) message = mapi_new();
    /* An object's storage grows when it becomes a file of its own. */
    Msg msg = {.output = output, .room = 64 * input->size};
    g_autoptr(GsfInput) child = compound_child(root, "__nameid_version1.0");
    GsfInfile *names = child && compound_is_storage(child) ? GSF_INFILE(child) : NULL;
    g_autoptr(GBytes) sets = msg.sets = load_named(&msg, names, "__substg1.0_00020102", message);
    g_autoptr(GBytes) entries = msg.entries =
        load_named(&msg, names, "__substg1.0_00030102", message);
    g_autoptr(GBytes) strings = msg.strings =
        load_named(&msg, names, "__substg1.0_00040102", message);
    read_object(&msg, root, message, true);
    return mapi_eml_read(message, input, output, error);
}

static Match match_msg(const Input *input)
{
    g_autoptr(GsfInfile) root = compound_has_mark(input) ? compound_open(input, NULL) : NULL;
    for (int i = 0, count = root ? gsf_infile_num_children(root) : 0; i < count; i++) {
        Slice name = slice_of_text(gsf_infile_name_by_index(root, i));
        if (slice_starts_any_case(name, VALUE) || slice_starts_any_case(name, PROPERTIES))
            return MATCH_EXACT;
    }
    return MATCH_NONE;
}

const Extractor extractor_msg = {
    .name = "msg",
    .version = 4,
    .type = "application/vnd.ms-outlook",
    .match = match_msg,
    .extract = extract_msg,
};
