#include "app/users/users.h"

#include "archive/actor.h"
#include "archive/catalog/acts.h"
#include "base/fault.h"
#include "base/name.h"
#include "base/text_tree.h"
#include "base/timestamp.h"

#include <inttypes.h>
#include <stdio.h>

const char *role_name(Role role)
{
    static const char *const names[ROLES] = {"administrator", "records-manager", "counsel",
                                             "reviewer",      "auditor",         "employee",
                                             "receiver"};
    return names[role];
}

Role role_parse(const char *name)
{
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), " _", '-');
    Role role = 0;
    while (role < ROLES && !g_str_equal(role_name(role), plain))
        role++;
    return role;
}

User *user_new(uint64_t entry, const UserDefinition *is)
{
    User *user = g_atomic_rc_box_new0(User);
    *user = (User){entry, .role = role_parse(is->role), .actor = actor_of_user(is->name, entry),
                   .bytes = g_string_new(NULL)};
    message_encode(USER_DEFINITION_MEMBERS, is, user->bytes);
    message_decode(USER_DEFINITION_MEMBERS, slice_of_buffer(user->bytes), &user->is);
    user->matters = numberset_decode(user->is.matters, UINT32_MAX);
    if (!user->matters)
        user->matters = numberset_new();
    return user;
}

const char *user_bar(const User *user, int64_t now)
{
    if (user->is.disabled)
        return "the account is disabled";
    if (user->is.until != TIMESTAMP_UNKNOWN && now > user->is.until)
        return "the account has expired";
    return user->role == ROLES ? "the account has a role that only a newer Muniment knows" : NULL;
}

bool user_knows_matter(const User *user, uint64_t matter)
{
    return user->role == ROLE_ADMINISTRATOR || user->role == ROLE_COUNSEL ||
           (user->role == ROLE_REVIEWER && numberset_has(user->matters, matter));
}

User *user_ref(const User *user)
{
    return g_atomic_rc_box_acquire((User *)user);
}

static void clear_user(void *data)
{
    User *user = data;
    numberset_free(user->matters);
    g_free(user->actor);
    g_string_free(user->bytes, true);
}

void user_unref(User *user)
{
    g_atomic_rc_box_release_full(user, clear_user);
}

IdText token_id(uint64_t entry)
{
    IdText id;
    snprintf(id.text, sizeof id.text, "K%" PRIu64, entry);
    return id;
}

static void take_user(Users *users, const Entry *entry, const UserDefinition *is)
{
    User *user = user_new(entry->subject ? entry->subject : entry->number, is);
    const User *before = users_get(users, user->entry);
    user->added = before ? before->added : entry->time;
    user->changed = entry->time;
    user->barrings = (before ? before->barrings : 0) + (is->disabled != 0);
    g_tree_replace(users->by_name, name_folded(is->name), user);
    g_hash_table_replace(users->by_entry, &user->entry, user);
}

static void take_token(Users *users, const Entry *entry, const TokenDefinition *is)
{
    for (unsigned i = 0; entry->subject && i < users->tokens->len; i++) {
        Token *token = users->tokens->pdata[i];
        if (token->issued.entry == entry->subject)
            token->revoked = entry->time;
    }
    if (entry->subject || is->sha256.size != DIGEST_SIZE)
        return;
    Token token = {stamp_of(entry, users->strings), is->user,
                   g_string_chunk_insert(users->strings, is->name), .until = is->until,
                   .revoked = TIMESTAMP_UNKNOWN};
    memcpy(&token.sha256, is->sha256.data, DIGEST_SIZE);
    g_ptr_array_add(users->tokens, g_memdup2(&token, sizeof token));
}

void users_take(Users *users, const Event *event)
{
    if (event->entry.action == ACTION_USER_DEFINED)
        take_user(users, &event->entry, &event->as.user);
    else
        take_token(users, &event->entry, &event->as.token);
}

static bool take(void *users, const Event *event, G_GNUC_UNUSED GError **error)
{
    users_take(users, event);
    return true;
}

static void release_user(void *user)
{
    user_unref(user);
}

Users *users_load(Catalog *catalog, GError **error)
{
    g_autoptr(Users) users = g_new(Users, 1);
    *users = (Users){
        text_tree_new(NULL), g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, release_user),
        g_ptr_array_new_with_free_func(g_free),
        ledger_head(catalog_archive(catalog)->ledger)->restored, g_string_chunk_new(1024)};
    return catalog_each_act(catalog, ACTION_USER_DEFINED, take, users, error) &&
                   catalog_each_act(catalog, ACTION_TOKEN_DEFINED, take, users, error)
               ? g_steal_pointer(&users)
               : NULL;
}

const User *users_named(const Users *users, const char *name)
{
    g_autofree char *folded = name_folded(name);
    return g_tree_lookup(users->by_name, folded);
}

const User *users_get(const Users *users, uint64_t entry)
{
    return g_hash_table_lookup(users->by_entry, &entry);
}

const User *users_find(const Users *users, const char *name, GError **error)
{
    const User *user = users_named(users, name);
    if (!user)
        fault_set(error, FAULT_REFUSED, "there is no user '%s'; 'muniment user list' shows them",
                  name);
    return user;
}

const char *token_state(const Users *users, const Token *token, int64_t now)
{
    if (token->revoked != TIMESTAMP_UNKNOWN)
        return "revoked";
    if (token->issued.entry < users->restored)
        return "void";
    return token->until != TIMESTAMP_UNKNOWN && now > token->until ? "expired" : "good";
}

const Token *users_token(const Users *users, const char *secret, int64_t now)
{
    Digest hash = digest_of(slice_of_text(secret));
    for (unsigned i = 0; i < users->tokens->len; i++) {
        const Token *token = users->tokens->pdata[i];
        if (digest_equal(&token->sha256, &hash))
            return g_str_equal(token_state(users, token, now), "good") ? token : NULL;
    }
    return NULL;
}

void users_free(Users *users)
{
    g_tree_unref(users->by_name);
    g_hash_table_unref(users->by_entry);
    g_ptr_array_unref(users->tokens);
    g_string_chunk_free(users->strings);
    g_free(users);
}
