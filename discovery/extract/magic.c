#include "discovery/extract/magic.h"

#define MARK(offset, bytes, type)                                                                  \
    {                                                                                              \
        offset, bytes, sizeof(bytes) - 1, type                                                     \
    }

static const struct {
    size_t offset;
    const char *bytes;
    size_t size;
    const char *type;
} MARKS[] = {
    MARK(257, "ustar\0", "application/x-tar"),
    MARK(257, "ustar  \0", "application/x-tar"),
    MARK(0, "PK\3\4", "application/zip"),
    MARK(0, "PK\5\6", "application/zip"),
    MARK(0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "application/x-ole-storage"),
    MARK(0, "!BDN", "application/vnd.ms-outlook-pst"),
    MARK(0, "\x78\x9f\x3e\x22", "application/vnd.ms-tnef"),
    MARK(0, "\xffWPC", "application/vnd.wordperfect"),
    MARK(0, "\x1f\x8b", "application/gzip"),
    MARK(0, "BZh", "application/x-bzip2"),
    MARK(0, "\3757zXZ\0", "application/x-xz"),
    MARK(0, "\x28\xb5\x2f\xfd", "application/zstd"),
    MARK(0, "7z\xbc\xaf\x27\x1c", "application/x-7z-compressed"),
    MARK(0, "Rar!\x1a\x07", "application/vnd.rar"),
    MARK(4, "ftypheic", "image/heic"),
    MARK(4, "ftyp", "video/mp4"),
    MARK(8, "WAVEfmt", "audio/wav"),
    MARK(0, "ID3\3", "audio/mpeg"),
    MARK(0, "ID3\4", "audio/mpeg"),
    MARK(0, "OggS\0", "application/ogg"),
    MARK(0, "SQLite format 3\0", "application/vnd.sqlite3"),
    MARK(0, "\177ELF", "application/x-executable"),
    MARK(0, "MZ\x90\0", "application/vnd.microsoft.portable-executable"),
};

const char *magic_type(Slice head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++)
        if (head.size >= MARKS[i].offset + MARKS[i].size &&
            memcmp(head.data + MARKS[i].offset, MARKS[i].bytes, MARKS[i].size) == 0)
            return MARKS[i].type;
    return NULL;
}
