#include "discovery/extract/office/zip_directory.h"

#include "discovery/extract/bytes.h"
#include "discovery/extract/input.h"

enum { LOCAL_SIZE = 30, CENTRAL_SIZE = 46, END_SIZE = 22, LOCATOR_SIZE = 20, COMMENT_MOST = 65535 };
enum { FLAG_ENCRYPTED = 1, FLAG_SIZES_FOLLOW = 8, EXTRA_ZIP64 = 1 };

static const char LOCAL_MARK[] = "PK\3\4";

static bool has_mark(Slice zip, uint64_t offset, const char *mark)
{
    return slice_starts(bytes_at(zip, offset, strlen(mark)), mark);
}

/* The fields that both kinds of header have, from the flags on. */
static ZipEntry entry_of(Slice fields)
{
    return (ZipEntry){.encrypted = number_at(fields, 0, 2) & FLAG_ENCRYPTED,
                      .method = (unsigned)number_at(fields, 2, 2),
                      .has_checksum = true,
                      .checksum = (uint32_t)number_at(fields, 8, 4),
                      .packed_size = number_at(fields, 12, 4)};
}

static void widen(ZipEntry *entry, uint64_t size, Slice extras)
{
    while (extras.size && number_at(extras, 0, 2) != EXTRA_ZIP64)
        extras = bytes_at(extras, 4 + number_at(extras, 2, 2), SIZE_MAX);
    uint64_t *fields[] = {&size, &entry->packed_size, &entry->offset};
    for (size_t i = 0, at = 4; i < G_N_ELEMENTS(fields); i++)
        if (*fields[i] == UINT32_MAX) {
            *fields[i] = number_at(extras, at, 8);
            at += 8;
        }
}

static Slice find_directory(Slice zip)
{
    for (size_t back = END_SIZE; back <= MIN(zip.size, END_SIZE + COMMENT_MOST); back++) {
        size_t end = zip.size - back;
        if (!has_mark(zip, end, "PK\5\6"))
            continue;
        if (end < LOCATOR_SIZE || !has_mark(zip, end - LOCATOR_SIZE, "PK\6\7"))
            return bytes_at(zip, number_at(zip, end + 16, 4), number_at(zip, end + 12, 4));
        Slice wide = bytes_at(zip, number_at(zip, end - LOCATOR_SIZE + 8, 8), SIZE_MAX);
        return bytes_at(zip, number_at(wide, 48, 8), number_at(wide, 40, 8));
    }
    return (Slice){0};
}

static bool walk_directory(Slice rest, ZipVisit visit, void *context)
{
    while (rest.size) {
        size_t name_size = number_at(rest, 28, 2), extras_size = number_at(rest, 30, 2);
        size_t size = CENTRAL_SIZE + name_size + extras_size + number_at(rest, 32, 2);
        if (size > rest.size || !has_mark(rest, 0, "PK\1\2"))
            return false;
        if (visit) {
            ZipEntry entry = entry_of(slice_from(rest, 8));
            entry.name = bytes_at(rest, CENTRAL_SIZE, name_size);
            entry.offset = number_at(rest, 42, 4);
            widen(&entry, number_at(rest, 24, 4),
                  bytes_at(rest, CENTRAL_SIZE + name_size, extras_size));
            visit(context, &entry);
        }
        rest = slice_from(rest, size);
    }
    return true;
}

bool zip_list(Slice zip, ZipVisit visit, void *context)
{
    Slice directory = find_directory(zip);
    return directory.size && walk_directory(directory, NULL, NULL) &&
           walk_directory(directory, visit, context);
}

/* Finds the size that was written after a member. SIZE_MAX if it is not there. */
static size_t measure(Slice data)
{
    for (Slice rest = data; (rest = slice_after(rest, "PK")).data;) {
        size_t size = (size_t)(rest.data - data.data) - strlen("PK");
        if (slice_starts(rest, "\7\10") && number_at(data, size + 8, 4) == (uint32_t)size)
            return size;
    }
    return SIZE_MAX;
}

void zip_salvage(Slice zip, ZipVisit visit, void *context)
{
    bool measurable = true; /* one search in vain is enough */
    for (Slice rest = zip; (rest = slice_after(rest, LOCAL_MARK)).size >= LOCAL_SIZE;) {
        size_t offset = (size_t)(rest.data - zip.data) - strlen(LOCAL_MARK);
        Slice header = slice_from(zip, offset);
        size_t name_size = number_at(header, 26, 2), extras_size = number_at(header, 28, 2);
        ZipEntry entry = entry_of(slice_from(header, 6));
        entry.name = bytes_at(header, LOCAL_SIZE, name_size);
        widen(&entry, number_at(header, 22, 4),
              bytes_at(header, LOCAL_SIZE + name_size, extras_size));
        entry.offset = offset;
        rest = bytes_at(header, LOCAL_SIZE + name_size + extras_size, SIZE_MAX);
        if (number_at(header, 6, 2) & FLAG_SIZES_FOLLOW) {
            entry.has_checksum = false;
            entry.packed_size = measurable ? measure(rest) : SIZE_MAX;
            measurable = entry.packed_size != SIZE_MAX;
            Slice next = measurable ? rest : slice_after(rest, LOCAL_MARK);
            if (!measurable && next.data)
                entry.packed_size = rest.size - next.size - strlen(LOCAL_MARK);
        }
        visit(context, &entry);
        rest = bytes_at(rest, entry.packed_size, SIZE_MAX);
    }
}

uint64_t zip_data_offset(Slice zip, const ZipEntry *entry)
{
    if (!has_mark(zip, entry->offset, LOCAL_MARK))
        return UINT64_MAX;
    return entry->offset + LOCAL_SIZE + number_at(zip, entry->offset + 26, 2) +
           number_at(zip, entry->offset + 28, 2);
}
