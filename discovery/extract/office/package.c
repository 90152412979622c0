#include "discovery/extract/office/package.h"

#include "base/fault.h"
#include "base/size.h"

#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

enum { PIECE = 64 * 1024, PARTS_MOST = 1000 * 1000, UNPACKED_FREE = 1000 * 1000 * 1000 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_stream, inflateEnd)

struct Package {
    const Input *input;
    Output *output;
    GPtrArray *parts;
    GTree *by_name;
    uint64_t unpacked;
};

typedef struct {
    const char *const *names;
    bool found;
} Search;

static bool is_readable(const ZipEntry *entry)
{
    return !entry->encrypted && (entry->method == ZIP_STORED || entry->method == ZIP_DEFLATED);
}

static void compare_entry(void *context, const ZipEntry *entry)
{
    Search *search = context;
    for (const char *const *name = search->names; *name; name++)
        if (entry->name.size == strlen(*name) && slice_starts_any_case(entry->name, *name))
            search->found |= is_readable(entry);
}

bool package_holds(const Input *input, const char *const *names)
{
    Search search = {.names = names};
    if (slice_starts(input->head, "PK\3\4") && !zip_list(input_map(input), compare_entry, &search))
        zip_salvage(input->head, compare_entry, &search);
    return search.found;
}

static void part_free(void *data)
{
    Part *part = data;
    g_free(part->name);
    g_bytes_unref(part->bytes);
    g_free(part);
}

static int compare_names(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b);
}

Package *package_new(const Input *input, Output *output)
{
    Package *package = g_new(Package, 1);
    *package = (Package){.input = input, .output = output};
    package->parts = g_ptr_array_new_with_free_func(part_free);
    package->by_name = g_tree_new(compare_names);
    return package;
}

/* NULL if there are too many. */
static Part *add_part(Package *package, Slice stored_name)
{
    if (package->parts->len == PARTS_MOST) {
        if (package->output)
            output_reason(package->output, REASON_LIMIT, "it has more than %s parts",
                          count_text(PARTS_MOST).text);
        return NULL;
    }
    g_autofree char *escaped = g_strdelimit(slice_dup_text(stored_name), "\\", '/');
    g_autofree char *plain = g_uri_unescape_string(escaped, NULL);
    const char *name = plain ? plain : escaped;
    Part *part = g_new(Part, 1);
    *part = (Part){.name = g_strdup(name + strspn(name, "/")),
                   .number = package->parts->len + 1,
                   .package = package};
    g_ptr_array_add(package->parts, part);
    if (!package_find(package, part->name))
        g_tree_insert(package->by_name, part->name, part);
    return part;
}

static void add_entry(void *package, const ZipEntry *entry)
{
    Part *part = add_part(package, entry->name);
    if (part)
        part->entry = *entry;
}

void package_add(Package *package, const char *name, GBytes *bytes)
{
    Part *part = add_part(package, slice_of_text(name));
    if (part)
        part_replace(part, bytes, ZIP_STORED);
    else
        g_bytes_unref(bytes);
}

Package *package_open(const Input *zip, Output *output)
{
    Package *package = package_new(zip, output);
    if (zip_list(input_map(zip), add_entry, package))
        return package;
    if (output)
        output_reason(output, REASON_CORRUPT, "it is cut short, or its list of parts is damaged");
    zip_salvage(input_map(zip), add_entry, package);
    return package;
}

Part *package_find(const Package *package, const char *name)
{
    return g_tree_lookup(package->by_name, name);
}

Part *package_part(const Package *package, size_t index)
{
    return index < package->parts->len ? package->parts->pdata[index] : NULL;
}

void package_free(Package *package)
{
    g_tree_unref(package->by_name);
    g_ptr_array_unref(package->parts);
    g_free(package);
}

typedef struct {
    Package *package;
    Sink sink;
    uLong checksum;
    bool ended;
} Unpacking;

static bool deliver(Unpacking *unpacking, Slice bytes, GError **error)
{
    Package *package = unpacking->package;
    const Input *input = package->input;
    package->unpacked += bytes.size;
    if (package->unpacked > UNPACKED_FREE &&
        (package->unpacked - UNPACKED_FREE) / input->size >= input->setup->expansion) {
        if (package->output)
            output_reason(package->output, REASON_LIMIT, "its parts unpack to more than %s",
                          size_text(package->unpacked).text);
        return fail(error, FAULT_REFUSED, "it is too large");
    }
    unpacking->checksum = crc32_z(unpacking->checksum, bytes.data, bytes.size);
    return bytes.size == 0 || sink_write(unpacking->sink, bytes, error);
}

static bool inflate_piece(Unpacking *unpacking, z_stream *zlib, Slice packed, GError **error)
{
    g_autofree uint8_t *piece = g_malloc(PIECE);
    zlib->next_in = packed.data;
    zlib->avail_in = (uInt)packed.size;
    do {
        zlib->next_out = piece;
        zlib->avail_out = PIECE;
        int status = inflate(zlib, Z_NO_FLUSH);
        if (!deliver(unpacking, slice_of(piece, PIECE - zlib->avail_out), error))
            return false;
        unpacking->ended = status == Z_STREAM_END;
        if (status != Z_OK && status != Z_BUF_ERROR && !unpacking->ended)
            return fail(error, FAULT_DAMAGED, "its compressed bytes are damaged");
    } while (zlib->avail_out == 0 && !unpacking->ended);
    return true;
}

static bool stream_part(const void *context, Sink sink, GError **error)
{
    const Part *part = context;
    const ZipEntry *entry = &part->entry;
    Input replaced = {0};
    const Input *input = part->package->input;
    if (part->bytes) {
        replaced = input_of_memory(input, slice_of_bytes(part->bytes));
        input = &replaced;
    }
    if (!is_readable(entry))
        return fail(error, FAULT_DAMAGED, "it is encrypted, or packed as no document's parts are");
    g_auto(z_stream) zlib = {0};
    if (inflateInit2(&zlib, -MAX_WBITS) != Z_OK)
        return fail(error, FAULT_FAILED, "cannot unpack it");

    Unpacking unpacking = {.package = part->package, .sink = sink};
    uint64_t at = part->bytes ? 0 : zip_data_offset(input_map(input), entry);
    uint64_t left = entry->packed_size;
    while (left && !unpacking.ended) {
        if (at >= input->size)
            return fail(error, FAULT_DAMAGED, "it is cut short");
        size_t size = MIN(MIN(left, input->size - at), PIECE);
        g_autoptr(GBytes) packed = input_load(input, at, size, error);
        if (!packed || !(entry->method == ZIP_STORED
                             ? deliver(&unpacking, slice_of_bytes(packed), error)
                             : inflate_piece(&unpacking, &zlib, slice_of_bytes(packed), error)))
            return false;
        at += size;
        left -= size;
    }
    return !entry->has_checksum || unpacking.checksum == entry->checksum ||
           fail(error, FAULT_DAMAGED, "its checksum is wrong");
}

Source part_source(const Part *part)
{
    return (Source){stream_part, part};
}

typedef struct {
    GString *bytes;
    size_t most;
} Head;

static bool gather_head(void *context, Slice bytes, GError **error)
{
    Head *head = context;
    buffer_append(head->bytes, slice_first(bytes, head->most - head->bytes->len));
    return head->bytes->len < head->most || fail(error, FAULT_INTERRUPTED, "that is enough");
}

GString *part_head(const Part *part, size_t most)
{
    Head head = {g_string_new(NULL), most};
    if (part)
        stream_part(part, (Sink){gather_head, &head}, NULL);
    return head.bytes;
}

const char *part_base_name(const Part *part)
{
    const char *slash = strrchr(part->name, '/');
    return slash ? slash + 1 : part->name;
}

void part_replace(Part *part, GBytes *bytes, unsigned method)
{
    g_bytes_unref(part->bytes);
    part->bytes = bytes;
    part->entry = (ZipEntry){.packed_size = g_bytes_get_size(bytes), .method = method};
}

bool part_is_empty(const Part *part)
{
    enum { DEFLATED_NOTHING_MOST = 2 };
    const ZipEntry *entry = &part->entry;
    return entry->checksum == 0 &&
           entry->packed_size <= (entry->method == ZIP_STORED ? 0 : DEFLATED_NOTHING_MOST);
}

void part_report(const Part *part, const GError *cause)
{
    output_reason(part->package->output, REASON_CORRUPT, "%s: %s", part->name, cause->message);
}

void part_put_out(const Part *part)
{
    if (part_is_empty(part))
        return;
    char place[16];
    snprintf(place, sizeof place, "%u", part->number);
    output_child(part->package->output, &(Child){.name = part_base_name(part), .place = place},
                 part_source(part));
}
