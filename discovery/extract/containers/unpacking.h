/* libarchive, told of one format at a time, so that it never looks for an outside program. */
#pragma once
#include "discovery/extract/containers/feed.h"
#include "discovery/extract/containers/members.h"

typedef enum {
    PACKING_ZIP_MEMBER, /* a local header and its data, whose CRC the caller checks */
    PACKING_7Z,
    PACKING_RAR4,
    PACKING_RAR5,
    PACKING_TAR,
    PACKING_CPIO,
    PACKING_AR,
    PACKING_CAB,
    PACKING_LHA,
    PACKING_ISO,
    PACKING_STREAM, /* one nameless member, in any compressor but gzip */
} Packing;

typedef struct Unpacking Unpacking;

/* Loads what names outside ASCII need, for when no file can be opened later. */
void unpacking_preload(void);

/* Both borrow their source, and 7z and ISO need the second. A failure shows at the first step. */
Unpacking *unpacking_new(Packing packing, Feed feed, const char *password);
Unpacking *unpacking_new_seeking(Packing packing, Window *window);

typedef enum {
    STEP_ENTRY,
    STEP_END,
    STEP_SKIPPED, /* a damaged header; more may follow */
    STEP_FAILED,
} Step;

/* Goes to the next entry, and sets its path, which lasts until the next step, and its time. */
Step unpacking_step(Unpacking *unpacking, Entry *entry);

/* Has its content checked against a CRC-32, where libarchive would not. */
void unpacking_expect(Unpacking *unpacking, uint32_t crc);

/* The content of that entry. */
Feed unpacking_content(Unpacking *unpacking);

/* Puts that entry out. False, with nothing put out, if not even its start can be unpacked. */
bool unpacking_put(Unpacking *unpacking, Members *members, const Entry *entry);

/* Whether the content of that entry could not be read to its end. */
bool unpacking_failed(const Unpacking *unpacking);

/* How many bytes of its source it has used. */
uint64_t unpacking_consumed(const Unpacking *unpacking);

/* The last failure, in words and as an item's reason. */
const char *unpacking_message(const Unpacking *unpacking);
const char *unpacking_reason(const Unpacking *unpacking);

/* Puts out every entry that can be reached, and a reason if any cannot. True if it came to the end.
 */
bool unpacking_put_all(Unpacking *unpacking, Members *members);

void unpacking_free(Unpacking *unpacking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacking, unpacking_free)
