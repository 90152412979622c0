#include "base/database.h"

#include "base/fault.h"
#include "base/guarded_pages.h"

#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

enum { BUSY_WAIT_MS = 60 * 1000 };
G_STATIC_ASSERT(GUARDED_PAGE_SIZE == 4096);

struct Database {
    sqlite3 *handle;
    char *path;
    GHashTable *statements; /* address of the SQL to its compiled form */
    int64_t changes;        /* of rows, before the open erasure */
};

static bool fail_sqlite(const Database *database, int result, GError **error)
{
    int primary = result & 0xff, number = sqlite3_system_errno(database->handle);
    if (primary == SQLITE_CORRUPT || primary == SQLITE_NOTADB || primary == SQLITE_ERROR)
        return fail(error, FAULT_DAMAGED, "%s is damaged (%s)", database->path,
                    sqlite3_errmsg(database->handle));
    bool has_cause = number && (primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN);
    return fail(error, FAULT_FAILED, "cannot use %s: %s", database->path,
                has_cause ? g_strerror(number) : sqlite3_errstr(result));
}

static void finalize(void *compiled)
{
    sqlite3_finalize(compiled);
}

static const char SET_TYPE[] = "NumberSet";

static void set_has(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const NumberSet *set = sqlite3_value_pointer(values[0], SET_TYPE);
    sqlite3_result_int(context,
                       set && numberset_has(set, (uint64_t)sqlite3_value_int64(values[1])));
}

Database *database_open(const char *path, bool writable, GError **error)
{
    static gsize configured;
    static const char *layer;
    if (g_once_init_enter(&configured)) {
        /* Counting memory takes a lock that all threads share. */
        sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
        layer = guarded_pages_register();
        g_once_init_leave(&configured, 1);
    }
    g_autoptr(Database) database = g_new0(Database, 1);
    database->path = g_strdup(path);
    database->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int flags = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    int result = sqlite3_open_v2(path, &database->handle, flags | SQLITE_OPEN_NOMUTEX, layer);
    if (result == SQLITE_OK)
        result = sqlite3_create_function(
            database->handle, "has", 2, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, set_has, NULL, NULL);
    if (result != SQLITE_OK) {
        fail_sqlite(database, result, error);
        return NULL;
    }
    sqlite3_busy_timeout(database->handle, BUSY_WAIT_MS);

    /* A reader that cannot create the log's two files needs to find them there. */
    int persist = 1;
    sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);

    int reserve = GUARDED_PAGE_RESERVE;
    sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserve);

    /* NORMAL may lose the last commits to a power cut; the ledger gives them again. */
    if (writable && !database_run(database,
                                  "PRAGMA page_size = 4096;"
                                  "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                                  "PRAGMA journal_size_limit = 0; PRAGMA temp_store = MEMORY",
                                  error))
        return NULL;
    return g_steal_pointer(&database);
}

bool database_run(Database *database, const char *sql, GError **error)
{
    int result = sqlite3_exec(database->handle, sql, NULL, NULL, NULL);
    return result == SQLITE_OK || fail_sqlite(database, result, error);
}

bool database_size(Database *database, uint64_t *size, GError **error)
{
    g_auto(Statement) pages = database_statement(database, "PRAGMA page_count");
    *size = statement_step(&pages) ? statement_count(&pages, 0) * GUARDED_PAGE_SIZE : 0;
    return statement_finish(&pages, error);
}

bool database_flush(Database *database, GError **error)
{
    int result =
        sqlite3_wal_checkpoint_v2(database->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    return result == SQLITE_OK || fail_sqlite(database, result, error);
}

bool database_begin_erasure(Database *database, GError **error)
{
    database->changes = sqlite3_total_changes64(database->handle);
    return database_run(database, "PRAGMA synchronous = FULL; BEGIN IMMEDIATE", error);
}

bool database_commit_erasure(Database *database, GError **error)
{
    return (database->changes == sqlite3_total_changes64(database->handle) ||
            database_run(database, "PRAGMA user_version = 1", error)) &&
           database_run(database, "COMMIT; PRAGMA synchronous = NORMAL", error);
}

bool database_needs_scrub(Database *database, bool *needs, GError **error)
{
    g_auto(Statement) row = database_statement(database, "PRAGMA user_version");
    *needs = statement_step(&row) && statement_count(&row, 0);
    return statement_finish(&row, error);
}

/* Zeroing what is deleted is not enough: keys and old copies of rows stay on other pages. */
static bool vacuum(Database *database, const char *scratch, GError **error)
{
    sqlite3_temp_directory = sqlite3_mprintf("%s", scratch);
    bool done = database_run(database,
                             "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY", error);
    sqlite3_free(g_steal_pointer(&sqlite3_temp_directory));
    return done;
}

bool database_scrub(Database *database, const char *scratch, GError **error)
{
    bool needs = false;
    return database_flush(database, error) && database_needs_scrub(database, &needs, error) &&
           (!needs || (vacuum(database, scratch, error) && database_flush(database, error) &&
                       database_run(database, "PRAGMA user_version = 0", error) &&
                       database_flush(database, error)));
}

bool database_in_transaction(const Database *database)
{
    return !sqlite3_get_autocommit(database->handle);
}

const char *database_path(const Database *database)
{
    return database->path;
}

void database_free(Database *database)
{
    g_hash_table_unref(database->statements);
    sqlite3_close(database->handle);
    g_free(database->path);
    g_free(database);
}

bool database_remove(const char *path, GError **error)
{
    static const char *const endings[] = {"-wal", "-shm", "-journal", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *name = g_strconcat(path, endings[i], NULL);
        if (unlink(name) < 0 && errno != ENOENT)
            return fail_errno(error, "cannot remove %s", name);
    }
    return true;
}

Statement database_statement(Database *database, const char *sql)
{
    Statement statement = {.database = database,
                           .compiled = g_hash_table_lookup(database->statements, sql)};
    if (statement.compiled) {
        g_assert(!sqlite3_stmt_busy(statement.compiled));
        return statement;
    }
    statement.result = sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                          &statement.compiled, NULL);
    if (statement.compiled)
        g_hash_table_insert(database->statements, (void *)sql, statement.compiled);
    return statement;
}

void statement_bind_number(Statement *statement, int64_t value)
{
    if (statement->result == SQLITE_OK)
        statement->result = sqlite3_bind_int64(statement->compiled, ++statement->bound, value);
}

void statement_bind_count(Statement *statement, uint64_t value)
{
    statement_bind_number(statement, (int64_t)MIN(value, INT64_MAX));
}

void statement_bind_bytes(Statement *statement, Slice value)
{
    if (statement->result == SQLITE_OK)
        statement->result =
            sqlite3_bind_blob64(statement->compiled, ++statement->bound,
                                value.size ? (const void *)value.data : "", value.size, NULL);
}

void statement_bind_set(Statement *statement, const NumberSet *set)
{
    if (statement->result == SQLITE_OK)
        statement->result = sqlite3_bind_pointer(statement->compiled, ++statement->bound,
                                                 (void *)set, SET_TYPE, NULL);
}

void statement_bind_text(Statement *statement, const char *value)
{
    if (statement->result == SQLITE_OK)
        statement->result =
            sqlite3_bind_text(statement->compiled, ++statement->bound, value, -1, NULL);
}

bool statement_step(Statement *statement)
{
    if (statement->result == SQLITE_OK || statement->result == SQLITE_ROW)
        statement->result = sqlite3_step(statement->compiled);
    return statement->result == SQLITE_ROW;
}

int64_t statement_number(const Statement *statement, int column)
{
    return sqlite3_column_int64(statement->compiled, column);
}

uint64_t statement_count(const Statement *statement, int column)
{
    return (uint64_t)statement_number(statement, column);
}

const char *statement_text(const Statement *statement, int column)
{
    return (const char *)sqlite3_column_text(statement->compiled, column);
}

Slice statement_bytes(const Statement *statement, int column)
{
    const void *data = sqlite3_column_blob(statement->compiled, column);
    return slice_of(data, (size_t)sqlite3_column_bytes(statement->compiled, column));
}

bool statement_finish(Statement *statement, GError **error)
{
    int result = statement->result;
    bool done = result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE ||
                fail_sqlite(statement->database, result, error);
    statement_clear(statement);
    return done;
}

bool statement_run(Statement *statement, GError **error)
{
    statement_step(statement);
    return statement_finish(statement, error);
}

void statement_clear(Statement *statement)
{
    sqlite3_reset(g_steal_pointer(&statement->compiled));
}
