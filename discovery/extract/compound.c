#include "discovery/extract/compound.h"

#include "base/fault.h"
#include "discovery/extract/bytes.h"

/* Set only where the leak checker is linked. */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

enum { PIECE = 64 * 1024, SECTOR = 64, ENTRY = 128, TABLES_IN_HEADER = 109 };

static const uint32_t LAST_SECTOR = 0xfffffffa;

static const char FILE_SIZE[] = "file-size", DAMAGED[] = "damaged", GSF_LOG[] = "libgsf:msole";

GsfInput *input_as_gsf(const Input *input)
{
    Slice bytes = input_map(input);
    return gsf_input_memory_new(bytes.data, (gsf_off_t)bytes.size, false);
}

bool compound_has_mark(const Input *input)
{
    return slice_starts(input->head, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
}

/* A walk along the directory's sectors, without libgsf. */
typedef struct {
    Slice file;
    uint64_t sector_size, left;
    uint32_t sector;
    Slice entries;
    bool lost; /* the way on is beyond the tables that the header lists */
    bool cut;  /* the file ends before the directory does */
} Glance;

static Glance glance_start(Slice file)
{
    uint64_t size = UINT64_C(1) << MIN(number_at(file, 30, 2), 16);
    return (Glance){file, size, file.size / size, u32_at(file, 48), .lost = size < 512};
}

static bool glance_next(Glance *glance)
{
    uint64_t size = glance->sector_size, links = size / 4, sector = glance->sector;
    if (glance->lost || sector > LAST_SECTOR || !glance->left--)
        return false;
    glance->entries = bytes_at(glance->file, (sector + 1) * size, size);
    glance->cut = glance->entries.size < size;
    glance->lost = sector / links >= TABLES_IN_HEADER;
    uint64_t table = number_at(glance->file, 76 + sector / links * 4, 4);
    glance->sector =
        glance->cut ? UINT32_MAX : u32_at(glance->file, (table + 1) * size + sector % links * 4);
    return true;
}

static bool is_directory_cut(Slice file)
{
    Glance glance = glance_start(file);
    while (glance_next(&glance))
        continue;
    return glance.cut;
}

/* Entries beside the root are in no storage: libgsf drops them, and leaks them. */
static bool has_strays(Slice file)
{
    Glance glance = glance_start(file);
    return glance_next(&glance) &&
           MIN(number_at(glance.entries, 68, 4), number_at(glance.entries, 72, 4)) != UINT32_MAX;
}

static void note_complaint(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           G_GNUC_UNUSED const char *message, void *complained)
{
    *(bool *)complained = true;
}

GsfInfile *compound_open(const Input *input, GError **error)
{
    g_autoptr(GsfInput) bytes = input_as_gsf(input);
    g_autoptr(GError) cause = NULL;
    /* It tells of a malformed entry that it drops only in its log. */
    bool complained = false;
    unsigned handler = g_log_set_handler(GSF_LOG, G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING,
                                         note_complaint, &complained);
    bool strays = has_strays(input_map(input));
    if (strays && __lsan_disable)
        __lsan_disable();
    GsfInfile *root = gsf_infile_msole_new(bytes, &cause);
    if (strays && __lsan_enable)
        __lsan_enable();
    g_log_remove_handler(GSF_LOG, handler);
    if (root && (complained || strays || is_directory_cut(input_map(input))))
        g_object_set_data(G_OBJECT(root), DAMAGED, root);
    if (!root)
        fault_set(error, FAULT_DAMAGED, "its compound file cannot be opened: %s",
                  cause ? cause->message : "it is malformed");
    else
        g_object_set_data(G_OBJECT(root), FILE_SIZE, GSIZE_TO_POINTER(input->size));
    return root;
}

bool compound_is_intact(GsfInfile *root)
{
    return !g_object_get_data(G_OBJECT(root), DAMAGED);
}

static int find_child(GsfInfile *storage, const char *name)
{
    /* libgsf walks a list for each index, so the exact name is tried first by the callers. */
    for (int i = 0, count = gsf_infile_num_children(storage); i < count; i++) {
        const char *found = gsf_infile_name_by_index(storage, i);
        if (found && g_ascii_strcasecmp(found, name) == 0)
            return i;
    }
    return -1;
}

GsfInput *compound_child(GsfInfile *storage, const char *name)
{
    GsfInput *child = gsf_infile_child_by_name(storage, name);
    int index = child ? -1 : find_child(storage, name);
    return index < 0 ? child : gsf_infile_child_by_index(storage, index);
}

bool compound_lists(GsfInfile *storage, const char *name)
{
    return find_child(storage, name) >= 0;
}

static bool is_named(Slice entry, const char *name)
{
    for (size_t i = 0;; i++) {
        uint32_t c = u16_at(entry, 2 * i);
        if (c > 0x7f || g_ascii_tolower((char)c) != g_ascii_tolower(name[i]))
            return false;
        if (!c)
            return true;
    }
}

/* Far quicker than opening the file. */
static bool may_hold(Slice file, const char *name)
{
    Glance glance = glance_start(file);
    while (glance_next(&glance))
        for (Cursor entries = {.rest = glance.entries}; entries.rest.size;)
            if (is_named(cursor_bytes(&entries, ENTRY), name))
                return true;
    return glance.lost;
}

bool compound_holds(const Input *input, const char *name)
{
    if (!compound_has_mark(input) || !may_hold(input_map(input), name))
        return false;
    g_autoptr(GsfInfile) root = compound_open(input, NULL);
    return root && compound_lists(root, name);
}

bool compound_is_storage(GsfInput *child)
{
    return gsf_infile_num_children(GSF_INFILE(child)) >= 0;
}

uint64_t compound_file_size(GsfInfile *storage)
{
    while (gsf_input_container(GSF_INPUT(storage)))
        storage = gsf_input_container(GSF_INPUT(storage));
    return GPOINTER_TO_SIZE(g_object_get_data(G_OBJECT(storage), FILE_SIZE));
}

static bool stream_gsf(const void *context, Sink sink, GError **error)
{
    GsfInput *stream = (GsfInput *)context;
    size_t most = PIECE;
    for (gsf_off_t done = 0; done < gsf_input_size(stream);) {
        size_t size = (size_t)MIN(gsf_input_size(stream) - done, (gsf_off_t)most);
        bool lost = gsf_input_tell(stream) != done && gsf_input_seek(stream, done, G_SEEK_SET);
        const uint8_t *bytes = lost ? NULL : gsf_input_read(stream, size, NULL);
        if (!bytes && most == SECTOR)
            return fail(error, FAULT_DAMAGED, "a part of it is cut short or malformed");
        if (!bytes)
            most = SECTOR;
        else if (sink_write(sink, slice_of(bytes, size), error))
            done += (gsf_off_t)size;
        else
            return false;
    }
    return true;
}

Source source_of_gsf(GsfInput *stream)
{
    return (Source){stream_gsf, stream};
}

GsfInfile *compound_open_whole(const Input *input, Output *output, GError **error)
{
    GsfInfile *root = compound_open(input, error);
    if (root && !compound_is_intact(root))
        output_reason(output, REASON_CORRUPT, "its directory is damaged, and may have lost parts");
    return root;
}
