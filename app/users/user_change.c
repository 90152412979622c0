#include "app/users/user_change.h"

#include "app/users/password.h"
#include "archive/actor.h"
#include "base/encoding.h"
#include "base/fault.h"
#include "base/name.h"
#include "base/timestamp.h"
#include "discovery/review/desk.h"

#include <sodium.h>

enum { LIST_MOST = 1000, TOKEN_SIZE = 32 };

/* A definition being put together, with the text that it borrows. */
typedef struct {
    UserDefinition is;
    GPtrArray *texts;
    GString *matters, *change;
} Draft;

static void draft_clear(Draft *draft)
{
    g_ptr_array_unref(draft->texts);
    g_string_free(draft->matters, true);
    g_string_free(draft->change, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static void note_change(Draft *draft, const char *what)
{
    g_string_append_printf(draft->change, "%s%s", draft->change->len ? ", " : "", what);
}

/* Takes `text`. */
static void set_text(Draft *draft, const char **part, char *text, const char *what)
{
    g_ptr_array_add(draft->texts, text);
    if (g_strcmp0(*part, text) != 0)
        note_change(draft, what);
    *part = text;
}

static bool set_name(Draft *draft, const char **part, const char *typed, const char *what,
                     GError **error)
{
    char *name = remark_or_none(typed) ? name_parse(typed, what, error) : NULL;
    if (typed)
        set_text(draft, part, name, strchr(what, ' ') + 1);
    return name || !remark_or_none(typed);
}

static bool set_list(Draft *draft, const char **part, char **typed, const char *what,
                     GError **error)
{
    if (!typed)
        return true;
    if (g_strv_length(typed) > LIST_MOST)
        return fail(error, FAULT_REFUSED, "a user may have %d %s at most", LIST_MOST, what);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (; *typed; typed++) {
        if (!remark_or_none(*typed))
            continue;
        g_autofree char *name = name_parse(*typed, "an account or a group", error);
        if (!name)
            return false;
        g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", name);
    }
    set_text(draft, part, lines->len ? g_strdup(lines->str) : NULL, what);
    return true;
}

static bool set_role(Draft *draft, const char *typed, GError **error)
{
    Role role = typed ? role_parse(typed) : ROLES;
    if (role < ROLES)
        set_text(draft, &draft->is.role, g_strdup(role_name(role)), "role");
    return role < ROLES || (!typed && draft->is.role) ||
           fail(error, FAULT_REFUSED,
                "give a role: administrator, records-manager, counsel, reviewer, auditor, employee "
                "or receiver");
}

static bool set_matters(Draft *draft, const Definitions *definitions, char **typed, GError **error)
{
    g_autoptr(NumberSet) matters = numberset_new();
    for (char **name = typed; name && *name; name++) {
        const Named *matter = NULL;
        if (!definitions_matter(definitions, remark_or_none(*name), &matter, error))
            return false;
        if (matter)
            numberset_add(matters, named_number(matter));
    }
    bool reviews = role_parse(draft->is.role) == ROLE_REVIEWER;
    if (!reviews && numberset_count(matters))
        return fail(error, FAULT_REFUSED, "only a reviewer is given matters; counsel has them all");
    if (reviews && !typed)
        return true;
    numberset_encode(matters, draft->matters);
    if (!slice_equal(draft->is.matters, slice_of_buffer(draft->matters)))
        note_change(draft, "matters");
    draft->is.matters = slice_of_buffer(draft->matters);
    return true;
}

static bool read_until(const char *typed, int64_t *until, GError **error)
{
    *until = TIMESTAMP_UNKNOWN;
    return !remark_or_none(typed) ||
           (timestamp_parse(typed, &(int64_t){0}, until, error) &&
            (*until > timestamp_now() || fail(error, FAULT_REFUSED, "%s is over already", typed)));
}

static bool set_until(Draft *draft, const char *typed, GError **error)
{
    int64_t before = draft->is.until;
    if (typed && !read_until(typed, &draft->is.until, error))
        return false;
    if (draft->is.until != before)
        note_change(draft, "last day");
    return draft->is.until != TIMESTAMP_UNKNOWN || role_parse(draft->is.role) != ROLE_AUDITOR ||
           fail(error, FAULT_REFUSED, "an auditor needs a last day; give it with --until DATE");
}

static bool check_mail(const char *mail, GError **error)
{
    return !mail || g_regex_match_simple("^[^\\s@<>,;\"]+@[^\\s@<>,;\"]+$", mail, 0, 0) ||
           fail(error, FAULT_REFUSED, "'%s' is not one mail address", mail);
}

/* `hash` is taken before the desk is opened, since making it is slow. */
static bool fill(Draft *draft, const UserOrder *order, const char *hash, const Desk *desk,
                 GError **error)
{
    UserDefinition *is = &draft->is;
    if (order->password) {
        set_text(draft, &is->password, g_strdup(hash), "password");
        is->temporary = hash && order->temporary;
    }
    if (is->disabled ? order->enable : order->disable) {
        is->disabled = !is->disabled;
        note_change(draft, is->disabled ? "disabled" : "enabled");
    }
    is->reason = remark_or_none(order->reason);
    return remark_check(is->reason, "a reason", error) && set_role(draft, order->role, error) &&
           set_name(draft, &is->full_name, order->full_name, "a full name", error) &&
           set_name(draft, &is->mail, order->mail, "a mail address", error) &&
           check_mail(is->mail, error) &&
           set_name(draft, &is->custodian, order->custodian, "a custodian", error) &&
           set_list(draft, &is->accounts, order->accounts, "accounts", error) &&
           set_list(draft, &is->groups, order->groups, "groups", error) &&
           set_matters(draft, desk->definitions, order->matters, error) &&
           set_until(draft, order->until, error);
}

/* In a browser there would be nobody left to undo it. */
static bool check_not_own_downfall(const User *before, const UserDefinition *is, GError **error)
{
    bool own = before && g_strcmp0(actor_assumed(), before->actor) == 0;
    return !own || (!is->disabled && g_str_equal(is->role, before->is.role)) ||
           fail(error, FAULT_REFUSED,
                "only another administrator can disable you or change your role");
}

static char *new_name(const Users *users, const char *typed, GError **error)
{
    g_autofree char *name = name_parse(typed, "a user's name", error);
    if (name && strchr(name, ':'))
        fault_set(error, FAULT_REFUSED, "a user's name cannot have a colon");
    else if (name && users_named(users, name))
        fault_set(error, FAULT_REFUSED, "there is a user '%s' already", name);
    else
        return g_steal_pointer(&name);
    return NULL;
}

static User *define(Archive *archive, const UserOrder *order, bool adds, GError **error)
{
    bool hashes = order->password && *order->password;
    g_autofree char *hash = hashes ? password_hash(order->password, order->name, error) : NULL;
    g_autoptr(Desk) desk = hash || !hashes ? desk_open(archive, NULL, error) : NULL;
    g_autoptr(Users) users = desk ? users_load(desk->catalog, error) : NULL;
    g_autofree char *name = users && adds ? new_name(users, order->name, error) : NULL;
    const User *before = users && !adds ? users_find(users, order->name, error) : NULL;
    if (!name && !before)
        return NULL;
    g_auto(Draft) draft = {before ? before->is : (UserDefinition){name, .until = TIMESTAMP_UNKNOWN},
                           g_ptr_array_new_with_free_func(g_free), g_string_new(NULL),
                           g_string_new(NULL)};
    if (!fill(&draft, order, hash, desk, error) ||
        !check_not_own_downfall(before, &draft.is, error))
        return NULL;
    if (before && draft.change->len == 0)
        return user_ref(before);
    draft.is.change = before ? draft.change->str : NULL;
    uint64_t entry = 0;
    if (!writer_add(desk->writer, ACTION_USER_DEFINED, before ? before->entry : 0, &draft.is,
                    error) ||
        !writer_commit(desk->writer, &entry, error))
        return NULL;
    User *user = user_new(before ? before->entry : entry, &draft.is);
    user->changed = timestamp_now();
    user->added = before ? before->added : user->changed;
    return user;
}

User *user_add(Archive *archive, const UserOrder *order, GError **error)
{
    return define(archive, order, true, error);
}

User *user_change(Archive *archive, const UserOrder *order, GError **error)
{
    return define(archive, order, false, error);
}

Secret *token_issue(Archive *archive, const char *user, const char *name, const char *until,
                    uint64_t *entry, GError **error)
{
    g_autofree char *label = name_parse(name, "a token's name", error);
    TokenDefinition token = {.name = label};
    g_autoptr(Desk) desk =
        label && read_until(until, &token.until, error) ? desk_open(archive, NULL, error) : NULL;
    g_autoptr(Users) users = desk ? users_load(desk->catalog, error) : NULL;
    const User *holder = users ? users_find(users, user, error) : NULL;
    if (!holder)
        return NULL;
    uint8_t random[TOKEN_SIZE];
    randombytes_buf(random, sizeof random);
    g_autoptr(Secret) digits = hex_text(slice_of(random, sizeof random));
    g_autoptr(Secret) secret = g_strconcat(TOKEN_START, digits, NULL);
    Digest hash = digest_of(slice_of_text(secret));
    token.user = holder->entry;
    token.sha256 = digest_slice(&hash);
    return writer_add(desk->writer, ACTION_TOKEN_DEFINED, 0, &token, error) &&
                   writer_commit(desk->writer, entry, error)
               ? g_steal_pointer(&secret)
               : NULL;
}

bool token_revoke(Archive *archive, const char *id, const char *user, GError **error)
{
    g_autoptr(Desk) desk = desk_open(archive, NULL, error);
    g_autoptr(Users) users = desk ? users_load(desk->catalog, error) : NULL;
    const User *holder = users && user ? users_find(users, user, error) : NULL;
    if (!users || (user && !holder))
        return false;
    for (unsigned i = 0; i < users->tokens->len; i++) {
        const Token *token = users->tokens->pdata[i];
        if (g_ascii_strcasecmp(token_id(token->issued.entry).text, id) != 0 ||
            (holder && token->user != holder->entry))
            continue;
        return token->revoked != TIMESTAMP_UNKNOWN ||
               (writer_add(desk->writer, ACTION_TOKEN_DEFINED, token->issued.entry,
                           &(TokenDefinition){token->user, token->name, .until = TIMESTAMP_UNKNOWN},
                           error) &&
                writer_commit(desk->writer, NULL, error));
    }
    return fail(error, FAULT_REFUSED, "there is no token '%s'", id);
}
