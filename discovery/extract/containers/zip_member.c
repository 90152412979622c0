#include "discovery/extract/containers/zip_member.h"

#include "base/fault.h"
#include "discovery/extract/containers/unpacking.h"

#include <zlib.h>

enum { VERSION = 45 };

bool zip_member_is_plain(const ZipMember *member)
{
    enum { BZIP2 = 12, LZMA = 14, ZSTD = 93, XZ = 95, PPMD = 98 };
    unsigned method = member->method == ZIP_AES ? member->aes[5] : member->method;
    if (method == ZIP_STORED || method == ZIP_DEFLATE)
        return true;
    return !(member->flags & ZIP_ENCRYPTED) &&
           (method == BZIP2 || method == LZMA || method == ZSTD || method == XZ || method == PPMD);
}

static void put_number(GString *out, uint64_t number, size_t size)
{
    number = GUINT64_TO_LE(number);
    buffer_append(out, slice_of(&number, size));
}

static void put_common(GString *out, const ZipMember *member, size_t zip64_size)
{
    /* Where the CRC was not known in time, a password is checked against the hour instead. */
    bool by_time = member->flags & ZIP_SIZES_FOLLOW && member->flags & ZIP_ENCRYPTED;
    put_number(out, VERSION, 2);
    put_number(out, member->flags & ~(unsigned)ZIP_SIZES_FOLLOW, 2);
    put_number(out, member->method, 2);
    put_number(out, member->dos_time, 4);
    put_number(out, by_time ? member->dos_time << 16 : member->crc, 4);
    put_number(out, UINT64_MAX, 8);
    put_number(out, 1, 2);
    put_number(out, 4 + zip64_size + (member->method == ZIP_AES ? 4 + ZIP_AES_SIZE : 0), 2);
}

static void put_name_and_extra(GString *out, const ZipMember *member, const uint64_t *offset)
{
    g_string_append_c(out, 'm');
    put_number(out, 1, 2);
    put_number(out, offset ? 24 : 16, 2);
    put_number(out, member->size, 8);
    put_number(out, member->packed_size, 8);
    if (offset)
        put_number(out, *offset, 8);
    if (member->method == ZIP_AES) {
        put_number(out, ZIP_AES_FIELD, 2);
        put_number(out, ZIP_AES_SIZE, 2);
        buffer_append(out, slice_of(member->aes, ZIP_AES_SIZE));
    }
}

void zip_put_header(GString *out, const ZipMember *member)
{
    g_string_append(out, "PK\3\4");
    put_common(out, member, 16);
    put_name_and_extra(out, member, NULL);
}

void zip_put_record(GString *out, const ZipMember *member, uint64_t offset)
{
    g_string_append(out, "PK\1\2");
    put_number(out, VERSION, 2);
    put_common(out, member, 24);
    put_number(out, 0, 6); /* no comment, the first disk, and no attributes */
    put_number(out, 0, 4);
    put_number(out, UINT32_MAX, 4);
    put_name_and_extra(out, member, &offset);
}

void zip_put_end(GString *out, uint64_t count, uint64_t offset)
{
    uint64_t size = out->len;
    buffer_append(out, MARK("PK\6\6\x2c\0\0\0\0\0\0\0\x2d\0\x2d\0\0\0\0\0\0\0\0\0"));
    put_number(out, count, 8);
    put_number(out, count, 8);
    put_number(out, size, 8);
    put_number(out, offset, 8);
    buffer_append(out, MARK("PK\6\7\0\0\0\0"));
    put_number(out, offset + size, 8);
    put_number(out, 1, 4);
    buffer_append(out, MARK("PK\5\6\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0"));
}

static bool write_tally(void *context, Slice bytes, GError **error)
{
    Tally *tally = context;
    tally->size += bytes.size;
    tally->crc = (uint32_t)crc32_z(tally->crc, bytes.data, bytes.size);
    return !tally->next.write || sink_write(tally->next, bytes, error);
}

Sink tally_sink(Tally *tally)
{
    return (Sink){write_tally, tally};
}

bool zip_member_check(const ZipMember *member, const Tally *tally, GError **error)
{
    /* The second form of AES has no CRC, lest it give the content away. */
    bool has_crc = member->method != ZIP_AES || member->aes[0] == 1;
    if (member->unsized)
        return fail(error, FAULT_DAMAGED, "it is cut short");
    return ((uint32_t)tally->size == (uint32_t)member->size &&
            (!has_crc || tally->crc == member->crc)) ||
           fail(error, FAULT_DAMAGED, "its size or its CRC is wrong");
}

static bool stream_content(const void *context, Sink sink, GError **error)
{
    const ZipContent *content = context;
    const ZipMember *member = content->member;
    /* Some programs name a method for an empty file, and write no data. */
    if (!member->packed_size)
        return zip_member_check(member, &(Tally){0}, error);
    g_autoptr(GString) header = g_string_new(NULL);
    zip_put_header(header, member);
    /* Some of libarchive's decoders look beyond the data. */
    Window window = {slice_of_buffer(header), content->view, member->data,
                     member->data + member->packed_size + 32};
    g_autoptr(Unpacking) unpacking =
        unpacking_new(PACKING_ZIP_MEMBER, feed_of_window(&window), content->password);
    if (unpacking_step(unpacking, &(Entry){0}) != STEP_ENTRY)
        return fail(error, FAULT_DAMAGED, "%s", unpacking_message(unpacking));
    Feed feed = unpacking_content(unpacking);
    Tally tally = {.next = sink};
    return source_stream(source_of_feed(&feed), tally_sink(&tally), error) &&
           zip_member_check(member, &tally, error);
}

Source source_of_zip_content(const ZipContent *content)
{
    return (Source){stream_content, content};
}

GPtrArray *zip_passwords(const Input *input)
{
    static const char *const pages[] = {"CP850",  "CP1252", "CP852", "CP1250", "CP866",
                                        "CP1251", "CP932",  "GBK",   "CP949",  "BIG5"};
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *each = input->passwords; *each; each++) {
        if (**each)
            g_ptr_array_add(all, g_strdup(*each));
        for (size_t i = 0; i < G_N_ELEMENTS(pages) && !g_str_is_ascii(*each); i++) {
            char *encoded = g_convert(*each, -1, pages[i], "UTF-8", NULL, NULL, NULL);
            if (encoded)
                g_ptr_array_add(all, encoded);
        }
    }
    return all;
}
