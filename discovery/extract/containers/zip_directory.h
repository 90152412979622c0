/*
 * Finding the members of a ZIP (PKWARE's APPNOTE), whether an archive or a document: by its
 * directory, or by their own headers.
 */
#pragma once
#include "discovery/extract/containers/feed.h"
#include "discovery/extract/containers/members.h"

enum { ZIP_ENCRYPTED = 0x1, ZIP_SIZES_FOLLOW = 0x8, ZIP_STRONG_ENCRYPTION = 0x40 };
enum { ZIP_STORED = 0, ZIP_DEFLATE = 8, ZIP_AES = 99, ZIP_AES_FIELD = 0x9901, ZIP_AES_SIZE = 7 };

/* The slices last until the view that they came through is used again. */
typedef struct {
    Entry entry; /* with no number, and a time only if it has a better one than `dos_time` */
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

enum { ZIP_REACH = 256 * 1024 }; /* a comment, and a signature on a program */

/* Looks for the end record in the last `reach` bytes. */
bool zip_find_directory(View *view, size_t reach, ZipDirectory *directory);

/* Reads the record at `*at` and moves past it. It sets all but `data`. */
bool zip_take_record(View *view, const ZipDirectory *directory, uint64_t *at, ZipMember *member);

/* Whether it should have that many records. */
bool zip_count_is_right(const ZipDirectory *directory, uint64_t count);

/* Sets `data`. False if no header is where the record says. */
bool zip_locate_data(View *view, ZipMember *member);

/* Start it as {0}. */
typedef struct {
    uint64_t at;
    unsigned misses; /* members whose end was looked for in vain */
} ZipSearch;

/* Takes the next member that starts before `end`, judged by its own header. */
bool zip_find_member(View *view, ZipSearch *search, uint64_t end, ZipMember *member);

/* Where its data ends, within the input. */
uint64_t zip_member_end(const View *view, const ZipMember *member);
