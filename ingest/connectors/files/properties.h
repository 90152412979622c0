/* What a file system says of a file beside its times: whose it is, its ACL and its extended
 * attributes. */
#pragma once
#include "base/slice.h"

#include <linux/posix_acl.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* Its bits are what the mask leaves. */
typedef struct {
    unsigned tag, bits;
    uint32_t id;
} AclEntry;

static inline bool acl_is_group(const AclEntry *entry)
{
    return entry->tag & (ACL_GROUP | ACL_GROUP_OBJ);
}

/* An array of AclEntry, without the mask, from that attribute's value. NULL if it has none. */
GArray *acl_decode(Slice value, uint32_t owner, uint32_t group);

/* Remembers the names of accounts. */
typedef struct FileProperties FileProperties;

FileProperties *file_properties_new(void);

/* Its number, if this machine has no name for it. Borrowed for the reader's life. */
const char *file_properties_account(FileProperties *reader, bool of_group, uint32_t number);

/* A list of PropertyDetail, borrowed until the next call. What is not text is left out. */
const GString *file_properties_read(FileProperties *reader, int fd, uint32_t owner, uint32_t group);

/* After that, its POSIX ACL as access.h has it, borrowed too. NULL if its mode says it all. */
const char *file_properties_access(FileProperties *reader, int fd, uint32_t owner, uint32_t group);

/* And whether it is sure that the file has no extended attribute at all. */
bool file_properties_are_bare(const FileProperties *reader);

void file_properties_free(FileProperties *reader);
