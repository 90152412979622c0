#include "discovery/review/known_change.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/name.h"
#include "base/path.h"
#include "discovery/review/hash_file.h"
#include "discovery/search/known.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static char *choose_name(Catalog *catalog, const KnownChange *change, GError **error)
{
    const char *file = path_name(change->path), *dot = strrchr(file, '.');
    g_autofree char *stem =
        g_strndup(file, dot && dot > file ? (size_t)(dot - file) : strlen(file));
    g_autofree char *name = name_parse(change->name ? change->name : stem, "a list's name", error);
    g_autoptr(GPtrArray) lists = name ? known_lists(catalog, error) : NULL;
    if (!lists)
        return NULL;
    if (strpbrk(name, "*?\""))
        fault_set(error, FAULT_REFUSED, "a list's name cannot have * ? or \"; give --name NAME");
    else if (known_list_named(lists, name))
        fault_set(error, FAULT_REFUSED,
                  "there is a list called '%s'; remove it first, or give --name NAME", name);
    else
        return g_steal_pointer(&name);
    return NULL;
}

static bool read_file(HashFile *file, Digest *sha256, GError **error)
{
    static const char database[] = "SQLite format 3";
    g_auto(Fd) fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat before, after;
    if (fd < 0 || fstat(fd, &before) < 0)
        return fail(error, FAULT_REFUSED, "cannot open %s: %s", file->path, g_strerror(errno));
    char start[sizeof database] = "";
    if (!S_ISREG(before.st_mode) || pread(fd, start, sizeof start - 1, 0) < 0)
        return fail(error, FAULT_REFUSED, "%s is not a file; give the list itself", file->path);
    file->size = (uint64_t)before.st_size;
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    if (!(g_str_equal(start, database) ? hash_file_read_rds : hash_file_read_text)(file, error) ||
        !file_stream(fd, file->size, hasher_sink(hasher), file->path, error))
        return false;
    if (stat(file->path, &after) < 0 || after.st_ino != before.st_ino ||
        memcmp(&after.st_ctim, &before.st_ctim, sizeof after.st_ctim) != 0)
        return fail(error, FAULT_REFUSED, "%s changed while it was read; try again", file->path);
    *sha256 = hasher_digest(hasher);
    return file->progress->done ||
           fail(error, FAULT_REFUSED, "%s has no MD5, SHA-1 or SHA-256 hash", file->path);
}

char *known_add(Catalog *catalog, KnownChange *change, GError **error)
{
    const char *scratch = catalog_archive(catalog)->scratch;
    g_autofree char *name = choose_name(catalog, change, error);
    g_autoptr(Writer) writer = name ? writer_open(catalog, error) : NULL;
    g_autoptr(HashSort) sort = hash_sort_new(scratch);
    HashFile file = {.path = change->path, .sort = sort, .progress = &change->progress};
    Digest sha256;
    if (!writer || !read_file(&file, &sha256, error))
        return NULL;
    g_autofree char *path = path_resolve(change->path);
    g_autoptr(HashListWriter) list = hash_list_writer_new(writer, scratch);
    HashListing listing = {
        .name = name, .file = path, .file_sha256 = digest_slice(&sha256), .reason = change->reason};
    if (!hash_sort_write(sort, list, error) || !hash_list_finish(list, &listing, error) ||
        !writer_add(writer, ACTION_HASHES_LISTED, 0, &listing, error) ||
        !writer_commit(writer, NULL, error))
        return NULL;
    change->hashes = listing.hashes;
    change->passed_over = file.passed_over;
    change->first_passed_over = file.first_passed_over;
    return g_steal_pointer(&name);
}

char *known_remove(Catalog *catalog, const KnownChange *change, GError **error)
{
    g_autoptr(GPtrArray) lists = known_lists(catalog, error);
    const KnownList *list = lists ? known_list_named(lists, change->name) : NULL;
    if (lists && !list)
        fault_set(error, FAULT_REFUSED, "no list is called '%s'; 'muniment known list' names them",
                  change->name);
    g_autoptr(Writer) writer = list ? writer_open(catalog, error) : NULL;
    return writer &&
                   writer_add(writer, ACTION_HASHES_LISTED, list->entry,
                              &(HashListing){.name = list->name, .reason = change->reason},
                              error) &&
                   writer_commit(writer, NULL, error)
               ? g_strdup(list->name)
               : NULL;
}
