#include "discovery/extract/containers/unpacking.h"

#include "base/fault.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <zlib.h>

struct Unpacking {
    struct archive *archive;
    Feed feed;
    bool open;
    locale_t outer_locale;
    struct archive_entry *entry;
    struct {
        uint64_t given, size; /* as its header says, or 0 */
        uint64_t offset;      /* of `block`; beyond `given` after a hole */
        Slice block;
        uint32_t crc, expected;
        bool sparse; /* a hole at the end goes on to `size` */
        bool checked, ended, failed;
    } content;
};

/* libarchive gives names in the locale's encoding, and loses those that do not fit it. */
static locale_t utf8_locale(void)
{
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return locale;
}

void unpacking_preload(void)
{
    utf8_locale();
}

static la_ssize_t on_read(struct archive *archive, void *context, const void **data)
{
    Unpacking *unpacking = context;
    g_autoptr(GError) error = NULL;
    Slice bytes;
    if (!feed_next(unpacking->feed, &bytes, &error)) {
        archive_set_error(archive, EIO, "%s", error->message);
        return -1;
    }
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static la_int64_t on_seek(G_GNUC_UNUSED struct archive *archive, void *context, la_int64_t offset,
                          int whence)
{
    Window *window = ((Unpacking *)context)->feed.context;
    uint64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? window->at : window->end;
    if (base + (uint64_t)offset > window->end)
        return ARCHIVE_FATAL;
    window->at = base + (uint64_t)offset;
    return (la_int64_t)window->at;
}

static bool support(struct archive *archive, Packing packing)
{
    enum { CALLS_MOST = 10 };
    static int (*const calls[][CALLS_MOST])(struct archive *) = {
        [PACKING_ZIP_MEMBER] = {archive_read_support_format_zip_streamable},
        [PACKING_7Z] = {archive_read_support_format_7zip},
        [PACKING_RAR4] = {archive_read_support_format_rar},
        [PACKING_RAR5] = {archive_read_support_format_rar5},
        [PACKING_TAR] = {archive_read_support_format_tar},
        [PACKING_CPIO] = {archive_read_support_format_cpio},
        [PACKING_AR] = {archive_read_support_format_ar},
        [PACKING_CAB] = {archive_read_support_format_cab},
        [PACKING_LHA] = {archive_read_support_format_lha},
        [PACKING_ISO] = {archive_read_support_format_iso9660},
        [PACKING_STREAM] = {archive_read_support_format_raw, archive_read_support_format_empty,
                            archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                            archive_read_support_filter_lzma, archive_read_support_filter_lzip,
                            archive_read_support_filter_zstd, archive_read_support_filter_lz4,
                            archive_read_support_filter_compress},
    };
    static const char *const options[G_N_ELEMENTS(calls)] = {
        [PACKING_ZIP_MEMBER] = "ignorecrc32",
        [PACKING_TAR] = "read_concatenated_archives",
    };
    /* A filter that would start a program answers ARCHIVE_WARN. */
    for (size_t i = 0; calls[packing][i]; i++)
        if (calls[packing][i](archive) != ARCHIVE_OK)
            return false;
    return !options[packing] ||
           archive_read_set_format_option(archive, NULL, options[packing], "1") == ARCHIVE_OK;
}

static Unpacking *start(Packing packing, Feed feed, const char *password, bool seeking)
{
    Unpacking *unpacking = g_new(Unpacking, 1);
    struct archive *archive = archive_read_new();
    *unpacking = (Unpacking){archive, feed, .outer_locale = uselocale(utf8_locale())};
    if (password)
        archive_read_add_passphrase(archive, password);
    if (seeking)
        archive_read_set_seek_callback(archive, on_seek);
    unpacking->open = support(archive, packing) &&
                      archive_read_open(archive, unpacking, NULL, on_read, NULL) == ARCHIVE_OK;
    /* Else the packed bytes would pass for their own content. */
    if (unpacking->open && packing == PACKING_STREAM && archive_filter_count(archive) < 2) {
        archive_set_error(archive, EILSEQ, "its header is damaged");
        unpacking->open = false;
    }
    return unpacking;
}

Unpacking *unpacking_new(Packing packing, Feed feed, const char *password)
{
    return start(packing, feed, password, false);
}

Unpacking *unpacking_new_seeking(Packing packing, Window *window)
{
    return start(packing, feed_of_window(window), NULL, true);
}

Step unpacking_step(Unpacking *unpacking, Entry *entry)
{
    memset(&unpacking->content, 0, sizeof unpacking->content);
    int status = unpacking->open ? archive_read_next_header(unpacking->archive, &unpacking->entry)
                                 : ARCHIVE_FATAL;
    if (status == ARCHIVE_EOF)
        return STEP_END;
    if (status == ARCHIVE_RETRY || status == ARCHIVE_FAILED)
        return STEP_SKIPPED;
    if (status == ARCHIVE_FATAL)
        return STEP_FAILED;
    entry->path = slice_of_text(archive_entry_pathname(unpacking->entry));
    entry->time = archive_entry_mtime(unpacking->entry);
    unpacking->content.sparse = archive_entry_sparse_count(unpacking->entry);
    unpacking->content.size = (uint64_t)MAX(archive_entry_size(unpacking->entry), 0);
    return STEP_ENTRY;
}

void unpacking_expect(Unpacking *unpacking, uint32_t crc)
{
    unpacking->content.checked = true;
    unpacking->content.expected = crc;
}

/* Makes sure of a block, unless the content is at its end. */
static void fill(Unpacking *unpacking)
{
    enum { IDLE_MOST = 1000 * 1000 };
    __auto_type content = &unpacking->content;
    for (unsigned idle = 0; !content->block.size && !content->ended; idle++) {
        const void *data = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        int status = archive_read_data_block(unpacking->archive, &data, &size, &offset);
        content->ended = status != ARCHIVE_OK || idle == IDLE_MOST;
        /* A block that comes with a warning is the last, and its checksum is wrong. */
        if (data && size && status >= ARCHIVE_WARN) {
            content->block = slice_of(data, size);
            content->offset = (uint64_t)MAX(offset, 0);
        }
        /* For what it cannot reach, libarchive may only warn, and then give nothing. */
        bool lacking = !content->sparse && content->given + content->block.size < content->size;
        content->failed = content->ended && (status != ARCHIVE_EOF || lacking);
    }
}

static bool next_content(void *context, Slice *bytes, GError **error)
{
    static uint8_t zeros[64 * 1024];
    Unpacking *unpacking = context;
    __auto_type content = &unpacking->content;
    fill(unpacking);
    if (!content->block.size && content->failed)
        return fail(error, FAULT_DAMAGED, "%s", unpacking_message(unpacking));
    uint64_t hole_end = content->block.size ? MIN(content->offset, content->size) : content->size;
    if (content->sparse && content->given < hole_end) {
        *bytes = slice_of(zeros, MIN(sizeof zeros, hole_end - content->given));
    } else {
        *bytes = content->block;
        content->block = (Slice){0};
    }
    content->given += bytes->size;
    if (content->checked && bytes->size)
        content->crc = (uint32_t)crc32_z(content->crc, bytes->data, bytes->size);
    return bytes->size || content->crc == content->expected ||
           fail(error, FAULT_DAMAGED, "its CRC is wrong");
}

Feed unpacking_content(Unpacking *unpacking)
{
    return (Feed){next_content, unpacking};
}

/* The tables of names and symbols in an ar archive, which libarchive gives as entries. */
static bool is_table(const Unpacking *unpacking, Slice path)
{
    return (archive_format(unpacking->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR &&
           (slice_equal(path, MARK("/")) || slice_equal(path, MARK("//")) ||
            slice_starts(path, "__.SYMDEF"));
}

bool unpacking_put(Unpacking *unpacking, Members *members, const Entry *entry)
{
    struct archive_entry *header = unpacking->entry;
    const char *symlink = archive_entry_symlink(header), *hardlink = archive_entry_hardlink(header);
    mode_t type = archive_entry_filetype(header);
    bool empty = archive_entry_size(header) == 0;
    if (is_table(unpacking, entry->path))
        return true;
    if (type == AE_IFDIR) {
        members_folder(members, entry);
    } else if (symlink && *symlink) {
        members_link(members, entry, slice_of_text(symlink));
    } else if (empty && (hardlink || (type && type != AE_IFREG))) {
        members_link(members, entry, slice_of_text(hardlink));
    } else {
        if (archive_entry_is_data_encrypted(header))
            return false;
        fill(unpacking);
        if (unpacking->content.failed && !unpacking->content.block.size)
            return false;
        Feed content = unpacking_content(unpacking);
        members_file(members, entry, source_of_feed(&content));
    }
    return true;
}

bool unpacking_failed(const Unpacking *unpacking)
{
    return unpacking->content.failed;
}

uint64_t unpacking_consumed(const Unpacking *unpacking)
{
    return (uint64_t)archive_filter_bytes(unpacking->archive, -1);
}

const char *unpacking_message(const Unpacking *unpacking)
{
    const char *message = archive_error_string(unpacking->archive);
    return message && *message ? message : "it is cut short or damaged";
}

/* libarchive has one code for what is damaged and for what it lacks. */
const char *unpacking_reason(const Unpacking *unpacking)
{
    const char *message = unpacking_message(unpacking);
    return strcasestr(message, "support") ? REASON_UNSUPPORTED : REASON_CORRUPT;
}

bool unpacking_put_all(Unpacking *unpacking, Members *members)
{
    Entry entry = {0};
    int64_t skipped_at = -1;
    Step step = STEP_END;
    while ((step = unpacking_step(unpacking, &entry)) != STEP_END) {
        if (step == STEP_ENTRY) {
            entry.number++;
            if (!unpacking_put(unpacking, members, &entry))
                members_unread(members, &entry, unpacking_reason(unpacking),
                               unpacking_message(unpacking));
            continue;
        }
        output_reason(members->output, unpacking_reason(unpacking), "%s",
                      unpacking_message(unpacking));
        if (step == STEP_FAILED || archive_filter_bytes(unpacking->archive, 0) == skipped_at)
            break;
        skipped_at = archive_filter_bytes(unpacking->archive, 0);
    }
    members_end(members);
    return step == STEP_END;
}

void unpacking_free(Unpacking *unpacking)
{
    archive_read_free(unpacking->archive);
    uselocale(unpacking->outer_locale);
    g_free(unpacking);
}
