/* The web application's users and their API tokens, as the ledger last defined each. */
#pragma once
#include "archive/catalog/catalog.h"
#include "discovery/search/stamp.h"

typedef enum {
    ROLE_ADMINISTRATOR,
    ROLE_RECORDS_MANAGER,
    ROLE_COUNSEL,
    ROLE_REVIEWER,
    ROLE_AUDITOR,
    ROLE_EMPLOYEE,
    ROLE_RECEIVER, /* another archive, which takes this one in as a collector */
    ROLES          /* one that only a newer program knows, which may do nothing */
} Role;

const char *role_name(Role role);

/* In any letter case, with a hyphen or a space. ROLES if there is no such one. */
Role role_parse(const char *name);

/* It never changes, so threads may share it. */
typedef struct {
    uint64_t entry; /* that first defined them */
    UserDefinition is;
    Role role;
    NumberSet *matters;
    char *actor;
    int64_t added, changed;
    unsigned barrings; /* how many of their definitions so far have disabled them */
    GString *bytes;    /* what `is` borrows */
} User;

/* Copies the definition. */
User *user_new(uint64_t entry, const UserDefinition *is);

/* Why they may not come in at that time, or NULL if they may. */
const char *user_bar(const User *user, int64_t now);

/* Whether they may know of the matter that this entry first defined. */
bool user_knows_matter(const User *user, uint64_t matter);

User *user_ref(const User *user);
void user_unref(User *user);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(User, user_unref)

typedef struct {
    Stamp issued;
    uint64_t user;
    const char *name;
    Digest sha256;
    int64_t until, revoked; /* each may be TIMESTAMP_UNKNOWN */
} Token;

/* Of every secret. */
#define TOKEN_START "muniment_"

/* As K57. */
IdText token_id(uint64_t entry);

typedef struct {
    GTree *by_name;       /* folded, to User */
    GHashTable *by_entry; /* likewise */
    GPtrArray *tokens;    /* of Token, oldest first */
    uint64_t restored;    /* the entry of the last restore */
    GStringChunk *strings;
} Users;

/* Up to the catalog's horizon. */
Users *users_load(Catalog *catalog, GError **error);

/* Takes in a later `user-defined` or `token-defined` event. */
void users_take(Users *users, const Event *event);

/* Each is NULL if there is none. A name counts in any letter case. */
const User *users_named(const Users *users, const char *name);
const User *users_get(const Users *users, uint64_t entry);

/* The same as users_named, but FAULT_REFUSED. */
const User *users_find(const Users *users, const char *name, GError **error);

/* Good, revoked or expired; or void, since a restore may have lost its revocation. */
const char *token_state(const Users *users, const Token *token, int64_t now);

/* The good token that this is the secret of, or NULL. */
const Token *users_token(const Users *users, const char *secret, int64_t now);

void users_free(Users *users);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Users, users_free)
