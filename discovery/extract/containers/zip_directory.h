/* Finding the members of a ZIP (PKWARE's APPNOTE): by its directory, or by their own headers. */
#pragma once
#include "discovery/extract/containers/feed.h"
#include "discovery/extract/containers/members.h"

enum { ZIP_ENCRYPTED = 0x1, ZIP_SIZES_FOLLOW = 0x8, ZIP_STRONG_ENCRYPTION = 0x40 };
enum { ZIP_STORED = 0, ZIP_DEFLATE = 8, ZIP_AES = 99, ZIP_AES_FIELD = 0x9901, ZIP_AES_SIZE = 7 };

/* The slices last until the view that they came through is used again. */
typedef struct {
    Entry entry;
    Slice comment;
    uint64_t header, data; /* offsets in the input */
    uint64_t packed_size, size;
    uint32_t crc, dos_time;
    uint16_t flags, method;
    uint8_t aes[ZIP_AES_SIZE];
    bool link;
    bool unsized; /* it is cut short, and its sizes and CRC were to follow it */
} ZipMember;

typedef struct {
    uint64_t start, end; /* of the directory's records */
    uint64_t shift;      /* to add to their offsets, for data put before the archive */
    uint64_t count;
    uint64_t comment, comment_size;
    bool split, encrypted;
} ZipDirectory;

/* Looks for the end record in the last `reach` bytes. */
bool zip_find_directory(View *view, size_t reach, ZipDirectory *directory);

/* Reads the record at `*at` and moves past it. It sets all but `data` and the entry's number. */
bool zip_take_record(View *view, const ZipDirectory *directory, uint64_t *at, ZipMember *member);

/* Sets `data`. False if no header is where the record says. */
bool zip_locate_data(View *view, ZipMember *member);

/* The first member that starts in [from, end), judged by its own header. */
bool zip_find_member(View *view, uint64_t from, uint64_t end, ZipMember *member);
