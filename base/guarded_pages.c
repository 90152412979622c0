#include "base/guarded_pages.h"

#include <glib.h>
#include <sqlite3.h>
#include <string.h>
#include <xxhash.h>

enum { CONTENT_SIZE = GUARDED_PAGE_SIZE - GUARDED_PAGE_RESERVE };
G_STATIC_ASSERT(GUARDED_PAGE_RESERVE == sizeof(XXH64_hash_t));

/* Lies after the system layer's own part of an open file, whose other methods stay in use. */
typedef struct {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *inner;
} Guard;

static sqlite3_vfs *system_layer;

static const sqlite3_io_methods *inner_methods(const sqlite3_file *file)
{
    return ((const Guard *)file->pMethods)->inner;
}

/* Seeded with the offset, so that a sound page in the wrong place fails too. */
static void checksum(uint8_t *out, const void *page, sqlite3_int64 offset)
{
    uint64_t sum = GUINT64_TO_LE(XXH3_64bits_withSeed(page, CONTENT_SIZE, (uint64_t)offset));
    memcpy(out, &sum, sizeof sum);
}

static int read_guarded(sqlite3_file *file, void *page, int size, sqlite3_int64 offset)
{
    int result = inner_methods(file)->xRead(file, page, size, offset);

    /* Anything smaller than a page is a look at the header, which is read again with its page. */
    if (size < 512 || (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ))
        return result;
    if (size != GUARDED_PAGE_SIZE)
        return SQLITE_CORRUPT;
    uint8_t expected[GUARDED_PAGE_RESERVE];
    checksum(expected, page, offset);
    return memcmp(expected, (uint8_t *)page + CONTENT_SIZE, sizeof expected) == 0 ? result
                                                                                  : SQLITE_CORRUPT;
}

static int write_guarded(sqlite3_file *file, const void *page, int size, sqlite3_int64 offset)
{
    if (size != GUARDED_PAGE_SIZE)
        return SQLITE_CORRUPT;
    uint8_t copy[GUARDED_PAGE_SIZE];
    memcpy(copy, page, CONTENT_SIZE);
    checksum(copy + CONTENT_SIZE, page, offset);
    return inner_methods(file)->xWrite(file, copy, size, offset);
}

/* The log is left alone, since its frames have checksums of their own. */
static int open_guarded(G_GNUC_UNUSED sqlite3_vfs *layer, const char *name, sqlite3_file *file,
                        int flags, int *given)
{
    int result = system_layer->xOpen(system_layer, name, file, flags, given);
    if (result != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return result;
    Guard *guard = (Guard *)((char *)file + system_layer->szOsFile);
    *guard = (Guard){*file->pMethods, file->pMethods};
    guard->methods.iVersion = 2; /* the third maps the file, and would go round the check */
    guard->methods.xRead = read_guarded;
    guard->methods.xWrite = write_guarded;
    file->pMethods = &guard->methods;
    return SQLITE_OK;
}

const char *guarded_pages_register(void)
{
    static sqlite3_vfs layer;
    system_layer = sqlite3_vfs_find(NULL);
    layer = *system_layer;
    layer.zName = "guarded";
    layer.szOsFile += (int)sizeof(Guard);
    layer.xOpen = open_guarded;
    sqlite3_vfs_register(&layer, 0);
    return layer.zName;
}
