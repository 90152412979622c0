#include "app/web/access/directory.h"

#include "app/cli/output/user_output.h"
#include "base/timestamp.h"
#include "discovery/review/desk.h"

struct Directory {
    GMutex mutex;
    Archive *archive;
    uint64_t seen; /* entries */
    Users *users;
    Definitions *definitions;
};

#define LOCKED(directory) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(directory)->mutex)

Directory *directory_open(const Archive *archive, GError **error)
{
    g_autoptr(Directory) directory = g_new0(Directory, 1);
    directory->archive = archive_copy(archive);
    g_autoptr(Catalog) catalog = catalog_open(directory->archive, error);
    if (!catalog)
        return NULL;
    directory->seen = ledger_size(directory->archive->ledger);
    catalog_set_horizon(catalog, directory->seen);
    directory->users = users_load(catalog, error);
    directory->definitions = directory->users ? definitions_load(catalog, error) : NULL;
    return directory->definitions ? g_steal_pointer(&directory) : NULL;
}

bool directory_follow(Directory *directory, GError **error)
{
    LOCKED(directory);
    Archive *archive = directory->archive;
    g_auto(Event) event = {0};
    if (!ledger_refresh(archive->ledger, error))
        return false;
    for (; directory->seen < ledger_size(archive->ledger); directory->seen++) {
        if (!archive_entry(archive, directory->seen, &event, error))
            return false;
        Action action = event.entry.action;
        bool of_users = action == ACTION_USER_DEFINED || action == ACTION_TOKEN_DEFINED;
        if (!of_users && action != ACTION_MATTER_DEFINED)
            continue;
        /* A copy of its own, so that no pack stays open after a disposal has replaced it. */
        g_autoptr(Archive) reader = archive_copy(archive);
        if (!archive_detail(reader, &event, error))
            return false;
        if (of_users)
            users_take(directory->users, &event);
        else
            definitions_take(directory->definitions, &event.entry, &event.as.definition);
    }
    return true;
}

static User *shared(const User *user)
{
    return user ? user_ref(user) : NULL;
}

User *directory_named(Directory *directory, const char *name)
{
    LOCKED(directory);
    return shared(users_named(directory->users, name));
}

User *directory_user(Directory *directory, uint64_t entry)
{
    LOCKED(directory);
    return shared(users_get(directory->users, entry));
}

User *directory_bearer(Directory *directory, const char *secret, uint64_t *token)
{
    LOCKED(directory);
    const Token *good = users_token(directory->users, secret, timestamp_now());
    *token = good ? good->issued.entry : 0;
    return good ? shared(users_get(directory->users, good->user)) : NULL;
}

bool directory_has_users(Directory *directory)
{
    LOCKED(directory);
    return g_tree_nnodes(directory->users->by_name) > 0;
}

uint64_t directory_matter(Directory *directory, const char *name)
{
    LOCKED(directory);
    return named_number(definitions_lookup(directory->definitions, ACTION_MATTER_DEFINED, 0, name));
}

bool directory_check_open(Directory *directory, uint64_t matter, GError **error)
{
    LOCKED(directory);
    return matter_check_open(definitions_get(directory->definitions, matter), error);
}

Json *directory_user_json(Directory *directory, const User *user)
{
    LOCKED(directory);
    return user_json(user, directory->definitions);
}

Json *directory_matters_json(Directory *directory, const User *user)
{
    LOCKED(directory);
    g_autoptr(GPtrArray) all =
        definitions_visible(directory->definitions, ACTION_MATTER_DEFINED, 0);
    Json *known = json_array();
    for (unsigned i = 0; i < all->len; i++) {
        const Named *matter = all->pdata[i];
        if (user_knows_matter(user, named_number(matter)))
            json_array_append_new(known, json_pack("{ss ss? ss}", "name", matter->is.name,
                                                   "description", matter->is.description, "state",
                                                   matter->is.ended ? "closed" : "open"));
    }
    return known;
}

void directory_free(Directory *directory)
{
    g_clear_pointer(&directory->users, users_free);
    g_clear_pointer(&directory->definitions, definitions_free);
    archive_free(directory->archive);
    g_mutex_clear(&directory->mutex);
    g_free(directory);
}
