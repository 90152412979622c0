/*
 * RAR 4 and 5. libarchive unpacks, but the headers are walked here too: it skips comments, stops
 * at a bad member, leaves some CRCs unchecked, and takes an encrypted member of RAR 5 for a plain
 * one.
 */
#include "base/fault.h"
#include "discovery/extract/containers/stub.h"
#include "discovery/extract/containers/unpacking.h"
#include "discovery/extract/extractor.h"

#include <zlib.h>

#define RAR_MARK MARK("Rar!\x1a\x07")
#define RAR4_MARK MARK("Rar!\x1a\x07\0")
#define RAR5_MARK MARK("Rar!\x1a\x07\x01\0")

enum { HEADER_MOST = 2 * 1024 * 1024, COMMENT_MOST = 1024 * 1024 };

typedef enum { BLOCK_OTHER, BLOCK_MAIN, BLOCK_FILE, BLOCK_COMMENT, BLOCK_END } BlockKind;

typedef struct {
    BlockKind kind;
    Slice header, name;
    uint64_t data_size;
    uint32_t crc;
    bool has_crc, encrypted, split, solid, stored;
    bool old_comment; /* within the header, as before RAR 3 */
} Block;

typedef struct {
    Members *members;
    bool five;
    View headers, data;
    Window window;
    Unpacking *unpacking; /* its next entry is the next file; or NULL */
    bool solid;
} Rar;

static uint32_t crc_of(Slice bytes)
{
    return (uint32_t)crc32_z(0, bytes.data, bytes.size);
}

static bool parse_block4(View *view, uint64_t at, Block *block)
{
    enum { MAIN = 0x73, FILE_HEADER = 0x74, OLD_COMMENT = 0x75, SERVICE = 0x7a, END = 0x7b };
    size_t size = number_at(view_at(view, at, 7), 5, 2);
    Slice header = view_at(view, at, size);
    if (size < 7 || header.size < size)
        return false;
    uint64_t type = header.data[2], flags = number_at(header, 3, 2);
    *block = (Block){.header = header, .data_size = flags & 0x8000 ? number_at(header, 7, 4) : 0};
    if (type == MAIN) {
        block->kind = BLOCK_MAIN;
        block->split = flags & 0x1;
        block->old_comment = flags & 0x2;
        block->solid = flags & 0x8;
        block->encrypted = flags & 0x80;
    } else if (type == FILE_HEADER || type == SERVICE) {
        bool large = flags & 0x100;
        Slice name = bytes_at(header, large ? 40 : 32, number_at(header, 26, 2));
        block->name = slice_first(name, strnlen((const char *)name.data, name.size));
        block->data_size = number_at(header, 7, 4) | (large ? number_at(header, 32, 4) << 32 : 0);
        block->split = flags & 0x3;
        block->encrypted = flags & 0x4;
        block->old_comment = flags & 0x8;
        block->has_crc = true;
        block->crc = (uint32_t)number_at(header, 16, 4);
        block->stored = number_at(header, 25, 1) == '0';
        block->kind = type == FILE_HEADER              ? BLOCK_FILE
                      : slice_equal(name, MARK("CMT")) ? BLOCK_COMMENT
                                                       : BLOCK_OTHER;
    } else {
        block->kind = type == END ? BLOCK_END : BLOCK_OTHER;
        block->old_comment = type == OLD_COMMENT;
    }
    return type >= MAIN && type <= END;
}

static uint64_t take_number(Slice *rest)
{
    uint64_t number = 0;
    for (unsigned shift = 0; rest->size && shift < 64; shift += 7) {
        uint8_t byte = rest->data[0];
        *rest = slice_from(*rest, 1);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

static void parse_file5(Slice rest, Slice extra, Block *block)
{
    enum { HAS_TIME = 2, HAS_CRC = 4, EXTRA_ENCRYPTION = 1 };
    uint64_t flags = take_number(&rest);
    take_number(&rest); /* the size */
    take_number(&rest); /* the attributes */
    rest = bytes_at(rest, flags & HAS_TIME ? 4 : 0, rest.size);
    block->has_crc = flags & HAS_CRC;
    block->crc = (uint32_t)number_at(rest, 0, 4);
    rest = bytes_at(rest, block->has_crc ? 4 : 0, rest.size);
    block->stored = (take_number(&rest) >> 7 & 7) == 0;
    take_number(&rest); /* the system */
    uint64_t name_size = take_number(&rest);
    block->name = bytes_at(rest, 0, name_size <= rest.size ? name_size : 0);
    while (extra.size) {
        uint64_t size = take_number(&extra);
        block->encrypted |= size && number_at(extra, 0, 1) == EXTRA_ENCRYPTION;
        extra = bytes_at(extra, size, extra.size);
    }
}

static bool parse_block5(View *view, uint64_t at, Block *block)
{
    enum { MAIN = 1, FILE_HEADER, SERVICE, ENCRYPTION, END };
    Slice start = view_at(view, at + 4, 3), rest = start;
    uint64_t size = take_number(&rest), lead = 4 + start.size - rest.size;
    Slice header = view_at(view, at, lead + MIN(size, HEADER_MOST));
    if (!size || header.size < lead + size ||
        crc_of(slice_from(header, 4)) != number_at(header, 0, 4))
        return false;
    rest = slice_from(header, lead);
    uint64_t type = take_number(&rest), flags = take_number(&rest);
    uint64_t extra_size = flags & 0x1 ? take_number(&rest) : 0;
    *block = (Block){.header = header, .split = flags & 0x18, .encrypted = type == ENCRYPTION};
    block->data_size = flags & 0x2 ? take_number(&rest) : 0;
    if (type == MAIN || type == ENCRYPTION) {
        uint64_t archive_flags = type == MAIN ? take_number(&rest) : 0;
        block->kind = BLOCK_MAIN;
        block->split = archive_flags & 0x1;
        block->solid = archive_flags & 0x4;
    } else if (type == FILE_HEADER || type == SERVICE) {
        parse_file5(rest, slice_from(rest, rest.size - MIN(extra_size, rest.size)), block);
        block->kind = type == FILE_HEADER                     ? BLOCK_FILE
                      : slice_equal(block->name, MARK("CMT")) ? BLOCK_COMMENT
                                                              : BLOCK_OTHER;
    } else if (type == END) {
        block->kind = BLOCK_END;
    }
    return true;
}

/* The start of an archive that has no more than libarchive needs to know. */
static Slice opening(const Rar *rar)
{
    if (!rar->five)
        return MARK("Rar!\x1a\x07\0\xcf\x90\x73\0\0\x0d\0\0\0\0\0\0\0");
    return rar->solid ? MARK("Rar!\x1a\x07\x01\0\xdc\xde\x5e\x35\x03\x01\0\x04")
                      : MARK("Rar!\x1a\x07\x01\0\xc5\x1a\x33\x32\x03\x01\0\0");
}

static void put_file(Rar *rar, const Block *block, uint64_t at, uint64_t number)
{
    Members *members = rar->members;
    /* libarchive would read on past such a header, and ask for as much memory as it found there. */
    if (!block->name.size) {
        output_reason(members->output, REASON_CORRUPT, "a header in it is damaged");
        g_clear_pointer(&rar->unpacking, unpacking_free);
        return;
    }
    if (!rar->unpacking) {
        rar->window = (Window){opening(rar), &rar->data, at, members->input->size};
        rar->unpacking = unpacking_new(rar->five ? PACKING_RAR5 : PACKING_RAR4,
                                       feed_of_window(&rar->window), NULL);
    }
    Entry entry = {block->name, number, 0};
    bool found = unpacking_step(rar->unpacking, &entry) == STEP_ENTRY;
    if (block->has_crc)
        unpacking_expect(rar->unpacking, block->crc);
    if (block->encrypted)
        members_unread(members, &entry, REASON_ENCRYPTED, "RAR's encryption cannot be opened");
    else if (block->split)
        members_unread(members, &entry, REASON_UNSUPPORTED, "part of it is in another file");
    else if (!found || !unpacking_put(rar->unpacking, members, &entry))
        members_unread(members, &entry, unpacking_reason(rar->unpacking),
                       unpacking_message(rar->unpacking));
    else if (rar->solid && !unpacking_failed(rar->unpacking))
        return;
    g_clear_pointer(&rar->unpacking, unpacking_free);
}

/* RAR 4 packs a comment as it does a file, and the headers differ only in their type. */
static bool unpack_comment4(Rar *rar, const Block *block, Window data, GString *comment)
{
    g_autoptr(GString) start = g_string_new(NULL);
    buffer_append(start, opening(rar));
    size_t at = start->len;
    buffer_append(start, block->header);
    start->str[at + 2] = 0x74;
    uint16_t crc = GUINT16_TO_LE((uint16_t)crc_of(slice_from(slice_of_buffer(start), at + 2)));
    memcpy(start->str + at, &crc, sizeof crc);
    data.prefix = slice_of_buffer(start);
    data.end = rar->members->input->size;
    g_autoptr(Unpacking) unpacking = unpacking_new(PACKING_RAR4, feed_of_window(&data), NULL);
    Feed content = unpacking_content(unpacking);
    return number_at(block->header, 11, 4) <= COMMENT_MOST &&
           unpacking_step(unpacking, &(Entry){0}) == STEP_ENTRY &&
           source_stream(source_of_feed(&content), buffer_sink(comment), NULL);
}

static bool put_comment(Rar *rar, const Block *block, uint64_t at)
{
    if (block->encrypted || block->data_size > COMMENT_MOST)
        return false;
    g_auto(View) view = {.input = rar->members->input};
    g_autoptr(GString) comment = g_string_new(NULL);
    if (block->stored)
        buffer_append(comment, view_at(&view, at, block->data_size));
    else if (rar->five || !unpack_comment4(rar, block, (Window){.view = &view, .at = at}, comment))
        return false;
    bool utf16 = !rar->five && number_at(block->header, 28, 1) & 1;
    g_autofree char *converted =
        utf16 ? g_convert(comment->str, (gssize)comment->len, "UTF-8", "UTF-16LE", NULL, NULL, NULL)
              : NULL;
    members_comment(rar->members, converted ? slice_of_text(converted) : slice_of_buffer(comment));
    return true;
}

static bool walk(Rar *rar, uint64_t at, GError **error)
{
    Members *members = rar->members;
    uint64_t size = members->input->size, files = 0;
    bool comments_lost = false;
    Block block = {0};
    /* The oldest archives have no block to end them. */
    while (block.kind != BLOCK_END && (at != size || rar->five || !files)) {
        if (!(rar->five ? parse_block5 : parse_block4)(&rar->headers, at, &block))
            return fail(error, FAULT_DAMAGED, "it is cut short, or a header in it is damaged");
        uint64_t data = at + block.header.size;
        if (block.kind == BLOCK_MAIN && block.encrypted) {
            output_reason(members->output, REASON_ENCRYPTED, "RAR's encryption cannot be opened");
            return true;
        }
        if (block.split)
            members_split(members);
        if (block.kind == BLOCK_MAIN)
            rar->solid = block.solid;
        else if (block.kind == BLOCK_FILE)
            put_file(rar, &block, at, ++files);
        else if (block.kind == BLOCK_COMMENT)
            comments_lost |= !put_comment(rar, &block, data);
        comments_lost |= block.old_comment;
        if (block.data_size > size - data)
            return fail(error, FAULT_DAMAGED, "it is cut short");
        at = data + block.data_size;
    }
    if (!stub_is_program(members->input->head))
        members_remainder(members, at);
    if (comments_lost)
        output_reason(members->output, REASON_UNSUPPORTED, "a comment in it cannot be read");
    return true;
}

/* Whether the mark is followed by a main header with the right CRC. */
static bool is_start(Slice start)
{
    if (has_mark(start, 0, RAR5_MARK))
        return crc_of(bytes_at(start, 12, 1 + number_at(start, 12, 1))) == number_at(start, 8, 4);
    return number_at(start, 9, 1) == 0x73 &&
           (uint16_t)crc_of(bytes_at(start, 9, 11)) == number_at(start, 7, 2);
}

static Match match_rar(const Input *input)
{
    uint64_t start = 0;
    return stub_find_archive(input, RAR_MARK, is_start, &start) ? MATCH_CONTAINER : MATCH_NONE;
}

static bool extract_rar(const Input *input, Output *output, GError **error)
{
    g_auto(Members) members = members_begin(input, output);
    Rar rar = {&members, .headers.input = input, .data.input = input};
    uint64_t start = 0;
    stub_find_archive(input, RAR_MARK, is_start, &start);
    rar.five = has_mark(view_at(&rar.headers, start, RAR5_MARK.size), 0, RAR5_MARK);
    members.backslashes = !rar.five;
    bool whole = walk(&rar, start + (rar.five ? RAR5_MARK.size : RAR4_MARK.size), error);
    members_end(&members);
    g_clear_pointer(&rar.unpacking, unpacking_free);
    view_clear(&rar.headers);
    view_clear(&rar.data);
    return whole;
}

const Extractor extractor_rar = {
    .name = "rar",
    .version = 2,
    .type = "application/vnd.rar",
    .match = match_rar,
    .extract = extract_rar,
};
