#include "discovery/extract/containers/archives.h"

#include "discovery/extract/containers/seven_zip.h"
#include "discovery/extract/extractor.h"

enum { TAR_BLOCK = 512, TAR_MARK = 257, ISO_SECTOR = 2048, ISO_DESCRIPTORS = 16 * ISO_SECTOR };

/* The oldest kind has no mark, so the header's checksum decides. */
bool archive_is_tar(Slice head)
{
    enum { SUM = 148, SUM_SIZE = 8 };
    if (head.size < TAR_BLOCK || (head.data[SUM] != '0' && head.data[SUM] != ' ' &&
                                  !has_mark(head, TAR_MARK, MARK("ustar"))))
        return false;
    g_autofree char *stated = slice_dup_text(bytes_at(head, SUM, SUM_SIZE));
    int64_t sum = 0, signed_sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++) {
        uint8_t c = i >= SUM && i < SUM + SUM_SIZE ? ' ' : head.data[i];
        sum += c;
        signed_sum += (int8_t)c;
    }
    int64_t expected = g_ascii_strtoll(stated, NULL, 8);
    return expected && (expected == sum || expected == signed_sum) &&
           memchr(head.data, 0, TAR_BLOCK);
}

static bool is_cpio(Slice head)
{
    enum { TEXT_HEADER = 76, BINARY_MARK = 070707, BINARY_HEADER = 26 };
    uint16_t mark = (uint16_t)number_at(head, 0, 2);
    if (mark == BINARY_MARK || GUINT16_SWAP_LE_BE(mark) == BINARY_MARK) {
        uint16_t stated = (uint16_t)number_at(head, 20, 2);
        size_t size = mark == BINARY_MARK ? (size_t)stated : (size_t)GUINT16_SWAP_LE_BE(stated);
        Slice name = bytes_at(head, BINARY_HEADER, size);
        return size > 1 && name.size == size && memchr(name.data, 0, size) == name.data + size - 1;
    }
    if (head.size < TEXT_HEADER || !slice_starts(head, "07070") || !strchr("127", head.data[5]))
        return false;
    for (size_t i = 0; i < TEXT_HEADER; i++)
        if (!g_ascii_isxdigit(head.data[i]))
            return false;
    return memchr(head.data, 0, head.size);
}

static bool is_lha(Slice head)
{
    return head.size > 21 && has_mark(head, 2, MARK("-l")) && head.data[6] == '-' &&
           (head.data[4] == 'h' || head.data[4] == 'z') && head.data[20] <= 3;
}

static bool has_descriptor(Slice head, const char *mark)
{
    for (size_t at = ISO_DESCRIPTORS; at < head.size; at += ISO_SECTOR)
        if (has_mark(head, at + 1, slice_of_text(mark)))
            return true;
    return false;
}

static bool is_disc(Slice head)
{
    return has_mark(head, ISO_DESCRIPTORS + 1, MARK("CD001\1")) ||
           has_mark(head, ISO_DESCRIPTORS + 1, MARK("BEA01\1"));
}

typedef struct {
    Packing packing;
    const char *type; /* NULL if it is none of these */
} Kind;

static Kind kind_of(Slice head)
{
    if (archive_is_tar(head) || has_mark(head, TAR_MARK, MARK("ustar\0")) ||
        has_mark(head, TAR_MARK, MARK("ustar  \0")))
        return (Kind){PACKING_TAR, "application/x-tar"};
    if (is_cpio(head))
        return (Kind){PACKING_CPIO, "application/x-cpio"};
    if (slice_starts(head, "!<arch>\n"))
        return (Kind){PACKING_AR, "application/x-archive"};
    if (has_mark(head, 0, MARK("MSCF\0\0\0\0")))
        return (Kind){PACKING_CAB, "application/vnd.ms-cab-compressed"};
    if (is_lha(head))
        return (Kind){PACKING_LHA, "application/x-lzh-compressed"};
    return (Kind){PACKING_ISO, is_disc(head) ? "application/x-iso9660-image" : NULL};
}

static Match match_archive(const Input *input)
{
    return kind_of(input->head).type ? MATCH_CONTAINER : MATCH_NONE;
}

static const char *identify_archive(const Input *input)
{
    return kind_of(input->head).type;
}

/* libarchive passes over any damaged header but the first, and does not miss the closing blocks. */
static void check_tar(Window *window, Output *output)
{
    static const uint8_t closing[TAR_BLOCK];
    while (window->at < window->end &&
           !archive_is_tar(view_at(window->view, window->at, TAR_BLOCK)))
        window->at += TAR_BLOCK;
    if (window->at)
        output_reason(output, REASON_CORRUPT, "its first header is damaged");
    else if (!slice_equal(view_at(window->view, window->end - TAR_BLOCK, TAR_BLOCK),
                          slice_of(closing, TAR_BLOCK)))
        output_reason(output, REASON_CORRUPT, "it is cut short, or other bytes follow its end");
}

static bool extract_archive(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    enum { CAB_FLAGS = 30, CAB_HAS_NEIGHBOURS = 3 };
    Slice head = input->head;
    Packing packing = kind_of(head).packing;
    g_auto(Members) members = members_begin(input, output);
    members.backslashes = packing == PACKING_CAB || packing == PACKING_LHA;
    if (packing == PACKING_CAB && number_at(head, CAB_FLAGS, 2) & CAB_HAS_NEIGHBOURS)
        members_split(&members);
    /* Beside UDF, the ISO 9660 part may hold no more than a note that says so. */
    if (packing == PACKING_ISO &&
        (has_descriptor(head, "NSR02") || has_descriptor(head, "NSR03"))) {
        seven_zip_put_udf(&members);
        members_end(&members);
        return true;
    }
    g_auto(View) view = {.input = input};
    Window window = {.view = &view, .end = input->size};
    if (packing == PACKING_TAR)
        check_tar(&window, output);
    g_autoptr(Unpacking) unpacking = packing == PACKING_ISO
                                         ? unpacking_new_seeking(packing, &window)
                                         : unpacking_new(packing, feed_of_window(&window), NULL);
    if (unpacking_put_all(unpacking, &members) &&
        (packing == PACKING_CPIO || packing == PACKING_LHA))
        members_remainder(&members, unpacking_consumed(unpacking));
    return true;
}

const Extractor extractor_archive = {
    .name = "archive",
    .version = 2,
    .type = "application/x-tar",
    .match = match_archive,
    .identify = identify_archive,
    .extract = extract_archive,
};
