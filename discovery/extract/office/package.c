#include "discovery/extract/office/package.h"

#include "base/fault.h"
#include "base/size.h"
#include "discovery/extract/containers/zip_directory.h"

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

typedef void (*Visit)(void *context, const ZipMember *member);

/* False if the directory is missing or damaged, or does not lie where it says. */
static bool visit_listed(const Input *zip, Visit visit, void *context)
{
    g_auto(View) view = {.input = zip};
    ZipDirectory directory;
    if (!zip_find_directory(&view, ZIP_REACH, &directory) || directory.shift)
        return false;
    ZipMember member;
    uint64_t count = 0;
    for (uint64_t at = directory.start; zip_take_record(&view, &directory, &at, &member); count++)
        visit(context, &member);
    return count && zip_count_is_right(&directory, count);
}

static void visit_salvaged(const Input *zip, Visit visit, void *context)
{
    g_auto(View) view = {.input = zip};
    ZipSearch search = {0};
    for (ZipMember member; zip_find_member(&view, &search, zip->size, &member);)
        visit(context, &member);
}

static bool is_readable(const ZipMember *member)
{
    return !(member->flags & ZIP_ENCRYPTED) &&
           (member->method == ZIP_STORED || member->method == ZIP_DEFLATE);
}

static void compare_member(void *context, const ZipMember *member)
{
    Search *search = context;
    Slice path = member->entry.path;
    for (const char *const *name = search->names; *name; name++)
        if (path.size == strlen(*name) && slice_starts_any_case(path, *name))
            search->found |= is_readable(member);
}

bool package_holds(const Input *input, const char *const *names)
{
    Search search = {.names = names};
    if (slice_starts(input->head, "PK\3\4") && !visit_listed(input, compare_member, &search)) {
        Input head = input_of_memory(input, input->head);
        visit_salvaged(&head, compare_member, &search);
    }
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

static void add_member(void *package, const ZipMember *member)
{
    Part *part = add_part(package, member->entry.path);
    if (part)
        part->storage = (Storage){.header = member->header,
                                  .packed_size = member->packed_size,
                                  .checksum = member->crc,
                                  .has_checksum = !member->unsized,
                                  .deflated = member->method == ZIP_DEFLATE,
                                  .unreadable = !is_readable(member)};
}

void package_add(Package *package, const char *name, GBytes *bytes)
{
    Part *part = add_part(package, slice_of_text(name));
    if (part)
        part_replace(part, bytes, false);
    else
        g_bytes_unref(bytes);
}

Package *package_open(const Input *zip, Output *output)
{
    Package *package = package_new(zip, output);
    if (visit_listed(zip, add_member, package))
        return package;
    g_tree_remove_all(package->by_name);
    g_ptr_array_set_size(package->parts, 0);
    if (output)
        output_reason(output, REASON_CORRUPT, "it is cut short, or its list of parts is damaged");
    visit_salvaged(zip, add_member, package);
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

/* Past the end if its header is not there. */
static uint64_t data_offset(const Part *part)
{
    g_auto(View) view = {.input = part->package->input};
    ZipMember member = {.header = part->storage.header};
    return zip_locate_data(&view, &member) ? member.data : UINT64_MAX;
}

static bool stream_part(const void *context, Sink sink, GError **error)
{
    const Part *part = context;
    const Storage *storage = &part->storage;
    Input replaced = {0};
    const Input *input = part->package->input;
    if (part->bytes) {
        replaced = input_of_memory(input, slice_of_bytes(part->bytes));
        input = &replaced;
    }
    if (storage->unreadable)
        return fail(error, FAULT_DAMAGED, "it is encrypted, or packed as no document's parts are");
    g_auto(z_stream) zlib = {0};
    if (inflateInit2(&zlib, -MAX_WBITS) != Z_OK)
        return fail(error, FAULT_FAILED, "cannot unpack it");

    Unpacking unpacking = {.package = part->package, .sink = sink};
    uint64_t at = part->bytes ? 0 : data_offset(part);
    uint64_t left = storage->packed_size;
    while (left && !unpacking.ended) {
        if (at >= input->size)
            return fail(error, FAULT_DAMAGED, "it is cut short");
        size_t size = MIN(MIN(left, input->size - at), PIECE);
        g_autoptr(GBytes) packed = input_load(input, at, size, error);
        if (!packed ||
            !(storage->deflated ? inflate_piece(&unpacking, &zlib, slice_of_bytes(packed), error)
                                : deliver(&unpacking, slice_of_bytes(packed), error)))
            return false;
        at += size;
        left -= size;
    }
    return !storage->has_checksum || unpacking.checksum == storage->checksum ||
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

void part_replace(Part *part, GBytes *bytes, bool deflated)
{
    g_bytes_unref(part->bytes);
    part->bytes = bytes;
    part->storage = (Storage){.packed_size = g_bytes_get_size(bytes), .deflated = deflated};
}

bool part_is_empty(const Part *part)
{
    enum { DEFLATED_NOTHING_MOST = 2 };
    const Storage *storage = &part->storage;
    return storage->checksum == 0 &&
           storage->packed_size <= (storage->deflated ? DEFLATED_NOTHING_MOST : 0);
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
