#include "discovery/extract/containers/zip_directory.h"

#include <sys/stat.h>
#include <zlib.h>

#define LOCAL_MARK MARK("PK\3\4")
#define RECORD_MARK MARK("PK\1\2")
#define END64_MARK MARK("PK\6\6")

enum { LOCAL_SIZE = 30, RECORD_SIZE = 46, END_SIZE = 22, END64_SIZE = 56, LOCATOR_SIZE = 20 };

/* Takes what the ZIP64 records before `*end` say, and moves `*end` to before them. */
static void read_end64(View *view, uint64_t *end, uint64_t *size, ZipDirectory *directory)
{
    enum { CIPHER = 74 };
    if (*end < LOCATOR_SIZE + END64_SIZE)
        return;
    Slice locator = view_at(view, *end - LOCATOR_SIZE, LOCATOR_SIZE);
    if (!slice_starts(locator, "PK\6\7"))
        return;
    uint64_t at = number_at(locator, 8, 8);
    if (!has_mark(view_at(view, at, END64_SIZE), 0, END64_MARK))
        at = *end - LOCATOR_SIZE - END64_SIZE;
    Slice record = view_at(view, at, END64_SIZE);
    if (!has_mark(record, 0, END64_MARK))
        return;
    *end = at;
    *size = number_at(record, 40, 8);
    directory->split = number_at(record, 16, 4) != 0;
    directory->count = number_at(record, 32, 8);
    directory->start = number_at(record, 48, 8);
    /* The second form of the record may name a cipher. */
    directory->encrypted = number_at(record, 4, 8) > END64_SIZE && number_at(record, 14, 1) >= 62 &&
                           number_at(view_at(view, at + CIPHER, 2), 0, 2);
}

static bool read_end(View *view, uint64_t end, ZipDirectory *directory)
{
    Slice record = view_at(view, end, END_SIZE);
    uint64_t size = number_at(record, 12, 4);
    *directory = (ZipDirectory){.start = number_at(record, 16, 4),
                                .count = number_at(record, 10, 2),
                                .comment = end + END_SIZE,
                                .comment_size = number_at(record, 20, 2),
                                .split = number_at(record, 4, 2) != 0};
    read_end64(view, &end, &size, directory);
    if (size > end || (!size && directory->count))
        return false;
    if (size && has_mark(view_at(view, end - size, 4), 0, RECORD_MARK)) {
        directory->shift = directory->split ? 0 : end - size - directory->start;
        directory->start = end - size;
    } else if (directory->start > end - size || (!size && directory->start != end)) {
        return false;
    }
    directory->end = directory->start + size;
    return true;
}

bool zip_find_directory(View *view, size_t reach, ZipDirectory *directory)
{
    uint64_t size = view->input->size, from = size - MIN(size, reach);
    g_auto(View) tail_view = {.input = view->input};
    Slice tail = view_at(&tail_view, from, reach);
    size_t left = tail.size < END_SIZE ? 0 : tail.size - END_SIZE + 1;
    for (const uint8_t *six; left && (six = memrchr(tail.data + 3, 6, left));) {
        left = (size_t)(six - tail.data) - 3;
        if (has_mark(tail, left, MARK("PK\5\6")) && read_end(view, from + left, directory))
            return true;
    }
    return false;
}

static void read_zip64(Slice field, ZipMember *member)
{
    uint64_t *numbers[] = {&member->size, &member->packed_size, &member->header};
    for (size_t i = 0, at = 0; i < G_N_ELEMENTS(numbers) && at + 8 <= field.size; i++) {
        if (*numbers[i] == UINT32_MAX) {
            *numbers[i] = number_at(field, at, 8);
            at += 8;
        }
    }
}

/* A field in UTF-8 counts only while the CRC in it is that of the plain one. */
static void read_unicode(Slice field, Slice *text)
{
    if (field.size > 5 && number_at(field, 1, 4) == crc32_z(0, text->data, text->size))
        *text = slice_from(field, 5);
}

static void read_extra(Slice extra, ZipMember *member)
{
    enum { ZIP64 = 1, NTFS = 10, UNIX_TIMES = 0x5455, PATH = 0x7075, COMMENT = 0x6375 };
    const int64_t ticks = 10000000, seconds_from_1601 = 11644473600;
    while (extra.size >= 4) {
        uint64_t id = number_at(extra, 0, 2);
        Slice field = bytes_at(extra, 4, number_at(extra, 2, 2));
        extra = slice_from(extra, 4 + field.size);
        if (id == ZIP64)
            read_zip64(field, member);
        else if (id == NTFS && number_at(field, 4, 2) == 1 && number_at(field, 8, 8))
            member->entry.time = (int64_t)number_at(field, 8, 8) / ticks - seconds_from_1601;
        else if (id == UNIX_TIMES && field.size >= 5 && field.data[0] & 1)
            member->entry.time = (int64_t)number_at(field, 1, 4);
        else if (id == PATH)
            read_unicode(field, &member->entry.path);
        else if (id == COMMENT)
            read_unicode(field, &member->comment);
        else if (id == ZIP_AES_FIELD && field.size >= ZIP_AES_SIZE)
            memcpy(member->aes, field.data, ZIP_AES_SIZE);
    }
}

/* What both kinds of header have, from the flags on. */
static ZipMember read_common(Slice common)
{
    return (ZipMember){.flags = (uint16_t)number_at(common, 0, 2),
                       .method = (uint16_t)number_at(common, 2, 2),
                       .dos_time = (uint32_t)number_at(common, 4, 4),
                       .crc = (uint32_t)number_at(common, 8, 4),
                       .packed_size = number_at(common, 12, 4),
                       .size = number_at(common, 16, 4)};
}

bool zip_take_record(View *view, const ZipDirectory *directory, uint64_t *at, ZipMember *member)
{
    enum { UNIX = 3 };
    *at = view_find(view, *at, directory->end, RECORD_MARK);
    Slice record = view_at(view, *at, RECORD_SIZE);
    size_t name = number_at(record, 28, 2), extra = number_at(record, 30, 2);
    size_t size = RECORD_SIZE + name + extra + number_at(record, 32, 2);
    if (size > directory->end - *at || (record = view_at(view, *at, size)).size < size)
        return false;
    *at += size;
    *member = read_common(slice_from(record, 8));
    member->entry.path = bytes_at(record, RECORD_SIZE, name);
    member->comment = slice_from(record, RECORD_SIZE + name + extra);
    member->header = number_at(record, 42, 4);
    member->link = record.data[5] == UNIX && S_ISLNK(number_at(record, 40, 2));
    read_extra(bytes_at(record, RECORD_SIZE + name, extra), member);
    member->header += directory->shift;
    return true;
}

bool zip_count_is_right(const ZipDirectory *directory, uint64_t count)
{
    /* Before ZIP64, programs let the count wrap. */
    return (uint16_t)count == (uint16_t)directory->count || directory->count == UINT16_MAX;
}

bool zip_locate_data(View *view, ZipMember *member)
{
    Slice header = view_at(view, member->header, LOCAL_SIZE);
    member->data =
        member->header + LOCAL_SIZE + number_at(header, 26, 2) + number_at(header, 28, 2);
    return header.size == LOCAL_SIZE && has_mark(header, 0, LOCAL_MARK);
}

/* Takes a descriptor at `at`, after its mark if it has one, that fits the data ending at `end`. */
static bool take_descriptor(View *view, uint64_t end, uint64_t at, ZipMember *member)
{
    Slice descriptor = view_at(view, at, 22);
    uint64_t packed = end - member->data;
    if (descriptor.size < 12 || number_at(descriptor, 4, 4) != (uint32_t)packed)
        return false;
    bool wide = number_at(descriptor, 4, 8) == packed && !has_mark(descriptor, 12, MARK("PK"));
    member->crc = (uint32_t)number_at(descriptor, 0, 4);
    member->packed_size = packed;
    member->size = wide ? number_at(descriptor, 12, 8) : number_at(descriptor, 8, 4);
    return true;
}

static void find_sizes(View *view, uint64_t end, ZipMember *member)
{
    for (uint64_t at = member->data; (at = view_find(view, at, end, MARK("PK"))) < end; at++) {
        uint64_t kind = number_at(view_at(view, at, 4), 2, 2);
        if (kind == 0x0807 && take_descriptor(view, at, at + 4, member))
            return;
        if ((kind == 0x0403 || kind == 0x0201) && at >= member->data + 12 &&
            take_descriptor(view, at - 12, at - 12, member))
            return;
    }
    member->unsized = true;
    member->size = member->packed_size = end - MIN(end, member->data);
}

/* Programs that unpack themselves have the mark in their code, with nothing like this after it. */
static bool is_plausible(Slice header, size_t name_size)
{
    enum { VERSION_MOST = 63, NAME_MOST = 4096 };
    Slice name = bytes_at(header, LOCAL_SIZE, name_size);
    if (!name_size || name_size > NAME_MOST || name.size < name_size ||
        header.data[4] > VERSION_MOST || number_at(header, 8, 2) > ZIP_AES)
        return false;
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] < '\t')
            return false;
    return true;
}

uint64_t zip_member_end(const View *view, const ZipMember *member)
{
    uint64_t size = view->input->size;
    return MIN(size, member->data + MIN(size, member->packed_size));
}

bool zip_find_member(View *view, ZipSearch *search, uint64_t end, ZipMember *member)
{
    enum { MISSES_MOST = 8 }; /* each costs a pass over all the rest */
    for (uint64_t from = search->at; (from = view_find(view, from, end, LOCAL_MARK)) < end;
         from++) {
        Slice header = view_at(view, from, LOCAL_SIZE);
        size_t name = number_at(header, 26, 2), extra = number_at(header, 28, 2);
        header = view_at(view, from, LOCAL_SIZE + name + extra);
        if (!is_plausible(header, name))
            continue;
        *member = read_common(slice_from(header, 6));
        member->entry.path = bytes_at(header, LOCAL_SIZE, name);
        read_extra(bytes_at(header, LOCAL_SIZE + name, extra), member);
        member->header = from;
        member->data = from + header.size;
        if (member->flags & ZIP_SIZES_FOLLOW) {
            g_auto(View) ahead = {.input = view->input};
            find_sizes(&ahead, end, member);
        }
        /* Bytes may be lost from a packed one, and others follow. A stored one may be a ZIP. */
        bool open_ended =
            member->unsized && member->method != ZIP_STORED && search->misses++ < MISSES_MOST;
        search->at = open_ended ? member->data : zip_member_end(view, member);
        return true;
    }
    return false;
}
