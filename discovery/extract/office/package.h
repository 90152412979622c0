/* A document that is made of named parts, as those of Office and OpenDocument are. */
#pragma once
#include "discovery/extract/output.h"

typedef struct Package Package;

/* Where and how a part is stored. */
typedef struct {
    uint64_t header, packed_size;
    uint32_t checksum;
    bool has_checksum, deflated, unreadable;
} Storage;

typedef struct {
    char *name;      /* with slashes, but none at its start */
    unsigned number; /* from 1, in the order of storage */
    bool taken;      /* for the reader, which must account for every part */
    Storage storage;
    GBytes *bytes; /* see part_replace */
    Package *package;
} Part;

/* Whether it is a ZIP with a readable member of one of these names. Quick for any ZIP. */
bool package_holds(const Input *input, const char *const *names);

/* Both borrow their arguments. Without `output`, damage and limits are not reported. */
Package *package_open(const Input *zip, Output *output);
Package *package_new(const Input *input, Output *output);

/* Takes `bytes`. */
void package_add(Package *package, const char *name, GBytes *bytes);

/* The first of that name, in any letter case; or NULL. */
Part *package_find(const Package *package, const char *name);

/* NULL past the last. */
Part *package_part(const Package *package, size_t index);

void package_free(Package *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Package, package_free)

/* It fails after the last byte that can be read. */
Source part_source(const Part *part);

/* As much of its first `most` bytes as can be read. `part` may be NULL. */
GString *part_head(const Part *part, size_t most);

/* Its name without the folders. */
const char *part_base_name(const Part *part);

/* Takes `bytes`, which may be deflated, to stand for what is in the ZIP. */
void part_replace(Part *part, GBytes *bytes, bool deflated);

/* As a folder's entry is. */
bool part_is_empty(const Part *part);

/* Says that it is corrupt. */
void part_report(const Part *part, const GError *cause);

/* Puts it out as a child, unless it is empty. */
void part_put_out(const Part *part);
