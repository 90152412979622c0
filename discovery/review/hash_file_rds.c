#include "base/fault.h"
#include "base/path.h"
#include "discovery/review/hash_file.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* A view can be made to run for ever, but no real one takes this many steps for a byte. */
enum { STEPS_A_BYTE_MOST = 10, STEPS_A_CALL = 10 * 1000 };

static int count_steps(void *calls_left)
{
    return (*(uint64_t *)calls_left)-- == 0;
}

static bool take_row(HashFile *file, sqlite3_stmt *row, uint64_t number, GError **error)
{
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        ListedHash hash;
        const void *text = sqlite3_column_text(row, i);
        if (listed_hash_parse(&hash, slice_of(text, (size_t)sqlite3_column_bytes(row, i)))) {
            file->progress->done++;
            return hash_sort_add(file->sort, &hash, error);
        }
    }
    if (file->passed_over++ == 0)
        file->first_passed_over = number;
    return true;
}

bool hash_file_read_rds(HashFile *file, GError **error)
{
    /* As immutable, so that nothing is written beside it. */
    g_autofree char *absolute = path_resolve(file->path);
    g_autofree char *escaped = g_uri_escape_string(absolute, "/", false);
    g_autofree char *address = g_strconcat("file:", escaped, "?immutable=1", NULL);
    g_autoptr(sqlite3) database = NULL;
    g_autoptr(sqlite3_stmt) row = NULL;
    uint64_t calls_left = file->size * STEPS_A_BYTE_MOST / STEPS_A_CALL;
    if (sqlite3_open_v2(address, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL) ||
        sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) ||
        sqlite3_prepare_v2(database, "SELECT sha256, sha1, md5 FROM FILE", -1, &row, NULL))
        return fail(error, FAULT_REFUSED, "%s is a database, but not a whole NSRL RDS (%s)",
                    file->path, sqlite3_errmsg(database));
    sqlite3_progress_handler(database, STEPS_A_CALL, count_steps, &calls_left);
    int result = 0;
    for (uint64_t number = 1; (result = sqlite3_step(row)) == SQLITE_ROW; number++)
        if (!take_row(file, row, number, error))
            return false;
    return result == SQLITE_DONE ||
           fail(error, FAULT_REFUSED, "cannot read all of %s: %s", file->path,
                result == SQLITE_INTERRUPT ? "its table FILE has no end"
                                           : sqlite3_errmsg(database));
}
