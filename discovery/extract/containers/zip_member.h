/* Unpacking one member of a ZIP by itself, so that no other can spoil it. */
#pragma once
#include "discovery/extract/containers/zip_directory.h"

/* Whether libarchive has its method. */
bool zip_member_is_plain(const ZipMember *member);

/* Such a member, with a password if it is encrypted. */
typedef struct {
    const ZipMember *member;
    View *view;
    const char *password;
} ZipContent;

/* It fails, after the last byte, if the content is not what the member's header says. */
Source source_of_zip_content(const ZipContent *content);

/* Passes bytes on to `next`, if that has a function, and sums them. Start the rest as 0. */
typedef struct {
    Sink next;
    uint64_t size;
    uint32_t crc;
} Tally;

Sink tally_sink(Tally *tally);

bool zip_member_check(const ZipMember *member, const Tally *tally, GError **error);

/* Appends a local header that states all about the member, under a name of no meaning. */
void zip_put_header(GString *out, const ZipMember *member);

/* The same as a record of the directory, for the header at `offset`. */
void zip_put_record(GString *out, const ZipMember *member, uint64_t offset);

/* Ends a directory of `count` records, which are all of `out` and start at `offset`. */
void zip_put_end(GString *out, uint64_t count, uint64_t offset);

/* The passwords, and those outside ASCII also in the code pages that ZIP programs use. */
GPtrArray *zip_passwords(const Input *input);
