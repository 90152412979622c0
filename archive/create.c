#include "archive/create.h"

#include "archive/settings.h"
#include "archive/writer.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/version.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static const char *const FOLDERS[] = {"config", "ledger", "volumes", "index", "state"};

bool archive_can_create(const char *path, GError **error)
{
    if (archive_is_unfinished(path))
        return true;
    if (archive_is_at(path))
        return fail(error, FAULT_REFUSED, "%s is an archive already; choose another folder", path);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) names = folder_list(path, &cause);
    if (!names)
        return fault_is(cause, FAULT_MISSING) ||
               fail(error, FAULT_REFUSED, "%s; choose a new or empty folder", cause->message);

    /* The root of a fresh file system is as good as empty. */
    return names->len == 0 || (names->len == 1 && g_str_equal(names->pdata[0], "lost+found")) ||
           fail(error, FAULT_REFUSED, "%s is not empty; choose a new or empty folder", path);
}

static bool write_first_entry(const char *path, Keys *keys, uint64_t cap, GError **error)
{
    g_autofree char *draft = g_build_filename(path, KEYS_DRAFT, NULL);
    g_autoptr(Archive) archive = archive_open(path, keys_verifier(keys), error);
    Digest recovery;
    if (!archive || !keys_recovery_hash(&recovery, draft, error))
        return false;
    archive_use_keys(archive, keys);
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    g_autoptr(Writer) writer = catalog ? writer_open(catalog, error) : NULL;
    g_autofree char *verifier = verifier_text(keys_verifier(keys));
    Creation creation = {verifier, cap, MUNIMENT_VERSION, digest_slice(&recovery)};
    return writer && writer_add(writer, ACTION_CREATED, 0, &creation, error) &&
           writer_commit(writer, NULL, error);
}

static bool fill(const char *path, Keys *keys, const char *passphrase, uint64_t cap, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        g_autofree char *folder = g_build_filename(path, FOLDERS[i], NULL);
        if (!folder_make(folder, error))
            return false;
    }
    Settings usual = settings_default();
    g_autofree char *settings = settings_format(&usual);
    g_autofree char *config = settings_path(path);
    g_autofree char *draft = g_build_filename(path, KEYS_DRAFT, NULL);
    g_autofree char *ledger = g_build_filename(path, "ledger", NULL);
    return folder_sync(path, error) && keys_save(keys, draft, passphrase, error) &&
           file_replace(config, slice_of_text(settings), error) &&
           ledger_create(ledger, keys, cap, error) && write_first_entry(path, keys, cap, error);
}

static bool finish(const char *path, GError **error)
{
    g_autofree char *draft = g_build_filename(path, KEYS_DRAFT, NULL);
    g_autofree char *keys = g_build_filename(path, "keys", NULL);
    if (rename(draft, keys) < 0)
        return fail_errno(error, "cannot create %s", keys);
    if (folder_sync(path, error))
        return true;
    rename(keys, draft);
    return false;
}

/* Removes an unfinished archive, but for the draft of its keys. Such a one has no volume yet. */
static bool clear(const char *path, GError **error)
{
    g_autofree char *volumes = g_build_filename(path, "volumes", NULL);
    if (!archive_is_unfinished(path) ||
        (rmdir(volumes) < 0 && (errno == ENOTEMPTY || errno == ENOTDIR)))
        return fail(error, FAULT_REFUSED, "%s is an archive already; choose another folder", path);
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        g_autofree char *folder = g_build_filename(path, FOLDERS[i], NULL);
        if (!folder_remove(folder, error))
            return false;
    }
    return true;
}

/* Makes a folder and those above it, each with a durable name. */
static bool make_place(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (access(parent, F_OK) < 0 && errno == ENOENT && !make_place(parent, error))
        return false;
    if (mkdir(path, 0700) < 0 && errno != EEXIST) {
        bool wrong_place = errno != ENOSPC && errno != EIO && errno != EDQUOT;
        fault_set_errno(error, "cannot create %s", path);
        return wrong_place && fail_as(error, FAULT_REFUSED, "choose another folder: ");
    }
    g_autofree char *above = g_build_filename(path, "..", NULL);
    return access(above, R_OK) < 0 || folder_sync(above, error);
}

bool archive_create(const char *path, Keys *keys, const char *passphrase, uint64_t cap,
                    GError **error)
{
    g_autofree char *draft = g_build_filename(path, KEYS_DRAFT, NULL);
    if (!archive_can_create(path, error) || !make_place(path, error) || !make_place(draft, error))
        return false;

    /* Of two that start at once, the second must clear nothing. */
    g_auto(Fd) lock = lock_take_folder(draft, LOCK_AT_ONCE, error);
    if (lock < 0)
        return false;
    if (!clear(path, error)) {
        if (!archive_is_unfinished(path))
            rmdir(draft);
        return false;
    }
    if (fill(path, keys, passphrase, cap, error) && finish(path, error))
        return true;
    if (clear(path, NULL))
        folder_remove(draft, NULL);
    return false;
}
