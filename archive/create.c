#include "archive/create.h"

#include "archive/settings.h"
#include "archive/writer.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/version.h"

#include <errno.h>
#include <sys/stat.h>

static const char *const FOLDERS[] = {"keys", "config", "ledger", "volumes", "index", "state"};

bool archive_can_create(const char *path, GError **error)
{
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
    g_autoptr(Archive) archive = archive_open(path, keys_verifier(keys), error);
    if (!archive)
        return false;
    archive_use_keys(archive, keys);
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    g_autoptr(Writer) writer = catalog ? writer_open(catalog, error) : NULL;
    g_autofree char *verifier = verifier_text(keys_verifier(keys));
    return writer &&
           writer_add(writer, ACTION_CREATED, 0, &(Creation){verifier, cap, MUNIMENT_VERSION},
                      error) &&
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
    g_autofree char *key_folder = g_build_filename(path, "keys", NULL);
    g_autofree char *ledger = g_build_filename(path, "ledger", NULL);
    g_autofree char *parent = g_build_filename(path, "..", NULL);
    if (!folder_sync(path, error) || (access(parent, R_OK) == 0 && !folder_sync(parent, error)))
        return false;
    return keys_save(keys, key_folder, passphrase, error) &&
           file_replace(config, slice_of_text(settings), error) &&
           ledger_create(ledger, keys, cap, error) && write_first_entry(path, keys, cap, error);
}

bool archive_create(const char *path, Keys *keys, const char *passphrase, uint64_t cap,
                    GError **error)
{
    if (!archive_can_create(path, error))
        return false;

    /* Of two that start at once, only one makes the first folder; the other must clear nothing. */
    g_autofree char *first = g_build_filename(path, FOLDERS[0], NULL);
    if (g_mkdir_with_parents(path, 0700) < 0 || mkdir(first, 0700) < 0) {
        bool wrong_place = errno != ENOSPC && errno != EIO && errno != EDQUOT;
        fault_set_errno(error, "cannot make an archive in %s", path);
        return wrong_place && fail_as(error, FAULT_REFUSED, "choose another folder: ");
    }
    if (fill(path, keys, passphrase, cap, error))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        g_autofree char *folder = g_build_filename(path, FOLDERS[i], NULL);
        folder_remove(folder, NULL);
    }
    return false;
}
