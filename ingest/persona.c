#include "ingest/persona.h"

#include "archive/space.h"
#include "base/encoding.h"
#include "base/name.h"
#include "base/text_tree.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>

enum { GUID_LENGTH = 36, GROUPS_USUAL = 64, PASSWD_BYTES = 16 * 1024 };

/* SharePoint's "Everyone" and "Everyone except external users". The latter ends in a tenant's id.
 */
#define CLAIM_EVERYONE "c:0(.s|true"
#define CLAIM_TENANT "c:0-.f|rolemanager|spo-grid-all-users"

/* Nobody who has logged in is this. */
#define SID_ANONYMOUS "s-1-5-7"

struct Persona {
    GTree *everywhere; /* of keys */
    GTree *by_source;  /* to a tree of keys */
    GPtrArray *accounts;

    /* From a directory. */
    GTree *bare, *doubtful; /* of keys */
    bool relies;
    bool (*knows_all)(const void *context, const char *name);
    const void *context;
};

static bool is_claim(const char *name)
{
    return (*name == 'i' || *name == 'c') && name[1] == ':' && strchr(name, '|');
}

/* A bare name means something only to the provider that issued it, and so keeps its wrapping. */
static const char *unwrapped(const char *name)
{
    if (!is_claim(name))
        return name;
    if (g_str_has_prefix(name, CLAIM_TENANT))
        return CLAIM_TENANT;
    const char *value = strrchr(name, '|') + 1;
    return strpbrk(value, "@\\") || g_str_has_prefix(value, "s-1-") ||
                   (strlen(value) == GUID_LENGTH && g_uuid_string_is_valid(value))
               ? value
               : name;
}

char *principal_key(const char *name, bool is_group, bool exact)
{
    if (exact)
        return g_strconcat(is_group ? "G" : "U", name, NULL);
    g_autofree char *folded = name_folded(name);
    /* Graph lists a claim that stands for many people as a user. */
    is_group |= is_claim(folded) && *folded == 'c';
    return g_strconcat(is_group ? "g" : "u", unwrapped(folded), NULL);
}

static void add(GTree *keys, const char *name, bool is_group, bool exact)
{
    g_tree_insert(keys, principal_key(name, is_group, exact), keys);
}

static void add_number(GTree *keys, unsigned number, bool is_group)
{
    g_autofree char *text = g_strdup_printf("%u", number);
    add(keys, text, is_group, true);
}

static void add_local(GTree *keys, const char *account)
{
    g_autofree char *buffer = g_malloc(PASSWD_BYTES);
    struct passwd entry, *found = NULL;
    uint64_t number = 0;
    if (decimal_parse(account, &number) && number < UINT32_MAX)
        getpwuid_r((uid_t)number, &entry, buffer, PASSWD_BYTES, &found);
    else
        getpwnam_r(account, &entry, buffer, PASSWD_BYTES, &found);
    if (!found)
        return;
    add_number(keys, entry.pw_uid, false);
    int count = GROUPS_USUAL;
    g_autofree gid_t *groups = NULL;
    for (int room = 0; room < count;) {
        room = count;
        groups = g_renew(gid_t, groups, (size_t)room);
        getgrouplist(entry.pw_name, entry.pw_gid, groups, &count);
    }
    for (int i = 0; i < count; i++)
        add_number(keys, groups[i], true);
}

static void add_everyone(GTree *keys, const char *account)
{
    static const char *const of_windows[] = {"c:0!.s|windows", "nt authority\\authenticated users"};
    g_autofree char *folded = name_folded(account);
    if (strstr(folded, "#ext#"))
        return;
    if (strpbrk(folded, "@\\|"))
        add(keys, CLAIM_EVERYONE, true, false);
    if (strchr(folded, '@'))
        add(keys, CLAIM_TENANT, true, false);
    for (size_t i = 0; strchr(folded, '\\') && i < G_N_ELEMENTS(of_windows); i++)
        add(keys, of_windows[i], true, false);
}

/* Moves `*line` past the source that it starts with, if it does. */
static GTree *keys_for(Persona *persona, char **line)
{
    char *end = **line == '[' ? strchr(*line, ']') : NULL;
    if (!end)
        return persona->everywhere;
    *end = '\0';
    g_autofree char *source = name_folded(g_strstrip(*line + 1));
    *line = g_strchug(end + 1);
    GTree *keys = g_tree_lookup(persona->by_source, source);
    if (!keys)
        g_tree_insert(persona->by_source, g_steal_pointer(&source), keys = text_tree_new(NULL));
    return keys;
}

static void add_lines(Persona *persona, const char *text, bool of_groups)
{
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        char *name = *line;
        GTree *keys = keys_for(persona, &name);
        if (!*name)
            continue;
        add(keys, name, of_groups, true);
        add(keys, name, of_groups, false);
        if (of_groups)
            continue;
        g_tree_insert(keys, g_strdup(PRINCIPAL_ANYONE), keys);
        add_local(keys, name);
        add_everyone(keys, name);
        g_autofree char *key = principal_key(name, false, false);
        if (keys == persona->everywhere)
            g_ptr_array_add(persona->accounts, g_strdup(key + 1));
    }
}

Persona *persona_new(const char *accounts, const char *groups)
{
    Persona *persona = g_new(Persona, 1);
    *persona = (Persona){text_tree_new(NULL), text_tree_new((GDestroyNotify)g_tree_unref),
                         g_ptr_array_new_with_free_func(g_free), text_tree_new(NULL),
                         .doubtful = text_tree_new(NULL)};
    add_lines(persona, accounts, false);
    add_lines(persona, groups, true);
    return persona;
}

Realm realm_of(const char *space)
{
    static const char *const with_own_names[] = {"sharepoint", "graph", "notes", "slack", "teams"};
    g_autofree char *name = space_name(space);
    Realm realm = {name ? name_folded(name) : NULL, false};
    for (size_t i = 0; i < G_N_ELEMENTS(with_own_names); i++)
        realm.own_names |= space_is_of(space, with_own_names[i]);
    return realm;
}

static bool is_sid(const char *key)
{
    return g_str_has_prefix(key + 1, "s-1-");
}

/* It has no domain, and so may mean somebody else at another server. */
static bool is_bare(const char *key)
{
    return !is_sid(key) && !strpbrk(key, "@\\");
}

bool persona_is(const Persona *persona, const Realm *realm, const char *key)
{
    GTree *own = realm->source ? g_tree_lookup(persona->by_source, realm->source) : NULL;
    return g_tree_lookup(persona->everywhere, key) || (own && g_tree_lookup(own, key)) ||
           (!realm->own_names && g_tree_lookup(persona->bare, key));
}

static bool may_be(const Persona *persona, const Realm *realm, const char *key)
{
    return key && (persona_is(persona, realm, key) || g_tree_lookup(persona->doubtful, key));
}

/* Beside a fuller name, a bare one is only what people call the group. */
static bool rules_out(const Persona *persona, const Realm *realm, const char *key, bool alone)
{
    return key && (g_str_equal(key + 1, SID_ANONYMOUS) ||
                   (persona->knows_all && (!is_bare(key) || (alone && !realm->own_names)) &&
                    persona->knows_all(persona->context, key + 1)));
}

bool persona_is_denied(const Persona *persona, const Realm *realm, const char *key,
                       const char *other)
{
    if (may_be(persona, realm, key) || may_be(persona, realm, other))
        return true;

    /* A SID without a name may be a group's. This machine knows the groups of its own folders. */
    bool of_many = *key == 'g' || (*key == 'u' && is_sid(key) && !other);
    bool kept_by_hand = realm->own_names && is_bare(key) && (!other || is_bare(other));
    return persona->relies && of_many && !kept_by_hand && !rules_out(persona, realm, key, !other) &&
           !rules_out(persona, realm, other, false);
}

const GPtrArray *persona_accounts(const Persona *persona)
{
    return persona->accounts;
}

/* A source may not know whether a name is a group's. */
void persona_add_name(Persona *persona, const char *name, bool is_group, bool sure)
{
    add(persona->doubtful, name, false, false);
    add(persona->doubtful, name, true, false);
    g_autofree char *key = principal_key(name, is_group, false);
    if (sure)
        add(is_bare(key) ? persona->bare : persona->everywhere, name, is_group, false);
    if (sure && is_sid(key))
        add(persona->everywhere, name, !is_group, false);
}

void persona_add_implied(Persona *persona, const char *account, bool sure)
{
    add_everyone(sure ? persona->everywhere : persona->doubtful, account);
}

/* NULL if this machine has none with that number. */
static char *local_name(unsigned number, bool is_group)
{
    g_autofree char *buffer = NULL;
    struct passwd account, *user = NULL;
    struct group entry, *group = NULL;
    int result = ERANGE;
    for (size_t size = PASSWD_BYTES; result == ERANGE; size *= 2) {
        buffer = g_realloc(buffer, size);
        result = is_group ? getgrgid_r(number, &entry, buffer, size, &group)
                          : getpwuid_r(number, &account, buffer, size, &user);
    }
    return g_strdup(group ? group->gr_name : (user ? user->pw_name : NULL));
}

bool persona_add_number(Persona *persona, const char *number, const char *name, bool is_group,
                        bool sure)
{
    uint64_t value = 0;
    if (!decimal_parse(number, &value) || value >= UINT32_MAX)
        return false;
    g_autofree char *local = local_name((unsigned)value, is_group);
    sure &= !local || g_strcmp0(local, name) == 0;
    GTree *keys = sure ? persona->everywhere : persona->doubtful;
    add_number(keys, (unsigned)value, is_group);
    if (!is_group)
        add_local(keys, number);
    return sure;
}

void persona_rely_on(Persona *persona, bool (*knows_all)(const void *context, const char *name),
                     const void *context)
{
    persona->relies = true;
    persona->knows_all = knows_all;
    persona->context = context;
}

void persona_free(Persona *persona)
{
    g_tree_unref(persona->everywhere);
    g_tree_unref(persona->by_source);
    g_ptr_array_unref(persona->accounts);
    g_tree_unref(persona->bare);
    g_tree_unref(persona->doubtful);
    g_free(persona);
}
