#include "base/series.h"

#include "base/fault.h"
#include "base/file.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
    Database *database;
    uint64_t start;
} Part;

struct Series {
    char *folder;
    const SeriesLayout *layout;
    bool writable;
    GArray *parts;
    Mark mark;
};

static char *part_path(const Series *series, size_t index)
{
    return g_strdup_printf("%s/%s-%06zu.db", series->folder, series->layout->stem, index + 1);
}

static Part *last_part(const Series *series)
{
    return series->parts->len ? &g_array_index(series->parts, Part, series->parts->len - 1) : NULL;
}

static bool read_range(Series *series, Part *part, GError **error)
{
    g_auto(Statement) row =
        database_statement(part->database, "SELECT version, start, position, anchor FROM range");
    bool known = statement_step(&row) && statement_count(&row, 0) == series->layout->version &&
                 statement_bytes(&row, 3).size == DIGEST_SIZE;
    if (known) {
        part->start = statement_count(&row, 1);
        series->mark.position = statement_count(&row, 2);
        memcpy(series->mark.anchor.bytes, statement_bytes(&row, 3).data, DIGEST_SIZE);
    }
    return statement_finish(&row, error) &&
           (known || fail(error, FAULT_DAMAGED, "%s was made by another version of the program",
                          database_path(part->database)));
}

static bool open_next(Series *series, const char *path, GError **error)
{
    /* The part before is final now that this one exists, but may have grown since it was read. */
    if (last_part(series) && !read_range(series, last_part(series), error))
        return false;
    uint64_t expected = series->mark.position;
    Part part = {database_open(path, series->writable, error), 0};
    if (!part.database)
        return false;
    g_array_append_val(series->parts, part);
    return read_range(series, last_part(series), error) &&
           (last_part(series)->start == expected ||
            fail(error, FAULT_DAMAGED, "%s does not follow on from the file before it", path));
}

bool series_refresh(Series *series, GError **error)
{
    if (last_part(series) && !read_range(series, last_part(series), error))
        return false;
    for (;;) {
        g_autofree char *path = part_path(series, series->parts->len);
        if (access(path, F_OK) < 0)
            return errno == ENOENT || fail_errno(error, "cannot open %s", path);
        if (!open_next(series, path, error))
            return false;
    }
}

static bool count_files(const Series *series, size_t *count, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) names = folder_list(series->folder, &cause);
    if (!names)
        return fault_is(cause, FAULT_MISSING) || fail_with(error, &cause);
    g_autofree char *pattern = g_strconcat(series->layout->stem, "-??????.db", NULL);
    for (unsigned i = 0; i < names->len; i++)
        *count += (size_t)g_pattern_match_simple(pattern, names->pdata[i]);
    return true;
}

Series *series_open(const char *folder, const SeriesLayout *layout, bool writable, GError **error)
{
    g_autoptr(Series) series = g_new(Series, 1);
    *series = (Series){.folder = g_strdup(folder),
                       .layout = layout,
                       .writable = writable,
                       .parts = g_array_new(false, false, sizeof(Part))};
    size_t files = 0;
    if ((writable && !folder_make(folder, error)) || !count_files(series, &files, error) ||
        !series_refresh(series, error))
        return NULL;
    if (series->parts->len < files) {
        g_autofree char *path = part_path(series, series->parts->len);
        fault_set(error, FAULT_DAMAGED, "%s is missing", path);
        return NULL;
    }
    return g_steal_pointer(&series);
}

size_t series_count(const Series *series)
{
    return series->parts->len;
}

Database *series_part(const Series *series, size_t index)
{
    return g_array_index(series->parts, Part, index).database;
}

uint64_t series_start(const Series *series, size_t index)
{
    return g_array_index(series->parts, Part, index).start;
}

Mark series_mark(const Series *series)
{
    return series->mark;
}

static bool write_empty_part(const Series *series, const char *path, GError **error)
{
    g_autoptr(Database) database = database_open(path, true, error);
    if (!database ||
        !database_run(database, "BEGIN; CREATE TABLE range(version, start, position, anchor)",
                      error) ||
        !database_run(database, series->layout->schema, error))
        return false;
    g_auto(Statement) insert =
        database_statement(database, "INSERT INTO range VALUES (?1, ?2, ?2, ?3)");
    statement_bind_count(&insert, series->layout->version);
    statement_bind_count(&insert, series->mark.position);
    statement_bind_bytes(&insert, digest_slice(&series->mark.anchor));
    return statement_run(&insert, error) && database_run(database, "COMMIT", error) &&
           database_flush(database, error);
}

bool series_roll(Series *series, GError **error)
{
    if (last_part(series) && !database_flush(last_part(series)->database, error))
        return false;

    /* A part gets its name only when whole, so that no reader or later run meets half of one. */
    g_autofree char *path = part_path(series, series->parts->len);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    if (!database_remove(draft, error) || !database_remove(path, error) ||
        !write_empty_part(series, draft, error))
        return false;
    if (rename(draft, path) < 0)
        return fail_errno(error, "cannot create %s", path);
    return database_remove(draft, error) && folder_sync(series->folder, error) &&
           open_next(series, path, error);
}

Database *series_begin(Series *series, GError **error)
{
    if (!last_part(series) && !series_roll(series, error))
        return NULL;
    Database *database = series_part(series, series->parts->len - 1);
    if (!database_in_transaction(database) && !database_run(database, "BEGIN IMMEDIATE", error))
        return NULL;
    return database;
}

bool series_commit(Series *series, Mark mark, GError **error)
{
    Database *database = series_begin(series, error);
    if (!database)
        return false;
    g_auto(Statement) update =
        database_statement(database, "UPDATE range SET position = ?, anchor = ?");
    statement_bind_count(&update, mark.position);
    statement_bind_bytes(&update, digest_slice(&mark.anchor));
    if (!statement_run(&update, error) || !database_run(database, "COMMIT", error))
        return false;
    series->mark = mark;
    return true;
}

void series_free(Series *series)
{
    for (size_t i = 0; i < series->parts->len; i++)
        database_free(series_part(series, i));
    g_array_unref(series->parts);
    g_free(series->folder);
    g_free(series);
}
