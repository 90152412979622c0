#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "app/cli/verb.h"
#include "app/users/user_change.h"
#include "base/notice.h"
#include "base/timestamp.h"

typedef struct {
    const Invocation *invocation;
    const char *user, *until;
    Archive *archive;
} Request;

static Json *token_json(const Users *users, const Token *token)
{
    const User *user = users_get(users, token->user);
    Json *object = json_pack("{ss ss ss? ss so so}", "id", token_id(token->issued.entry).text,
                             "name", token->name, "user", user ? user->is.name : NULL, "state",
                             token_state(users, token, timestamp_now()), "until",
                             json_of_time(token->until), "revoked", json_of_time(token->revoked));
    json_put_stamp(object, "issued", &token->issued);
    return object;
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Users) users = catalog ? users_load(catalog, error) : NULL;
    const User *only = users && request->user ? users_find(users, request->user, error) : NULL;
    if (!users || (request->user && !only))
        return false;
    for (unsigned i = 0; i < users->tokens->len; i++) {
        const Token *token = users->tokens->pdata[i];
        if (only && token->user != only->entry)
            continue;
        g_autoptr(Json) object = token_json(users, token);
        if (request->invocation->json)
            print_json(object);
        else
            print_line("%-9s %-8s %.10s  %-20s %s", json_text_of(object, "id"),
                       json_text_of(object, "state"), json_text_of(object, "issued_at"),
                       json_text_of(object, "user"), token->name);
    }
    return true;
}

static bool issue(void *context, GError **error)
{
    const Request *request = context;
    if (!request->user)
        return invocation_refuse(request->invocation, error, "say whose it is, with --user NAME");
    uint64_t entry = 0;
    g_autoptr(Secret) secret =
        token_issue(request->archive, request->user, request->invocation->operands[1],
                    request->until, &entry, error);
    if (!secret)
        return false;
    g_autoptr(Json) object = json_pack("{ssss}", "id", token_id(entry).text, "secret", secret);
    if (request->invocation->json) {
        print_json(object);
        return true;
    }
    print_line("%s", secret);
    notice("this is the token %s, and it cannot be shown again", token_id(entry).text);
    return true;
}

static bool revoke_one(void *context, GError **error)
{
    const Request *request = context;
    const char *id = request->invocation->operands[1];
    if (!token_revoke(request->archive, id, request->user, error))
        return false;
    g_autoptr(Json) object = json_pack("{ssss}", "id", id, "state", "revoked");
    if (request->invocation->json)
        print_json(object);
    else
        print_line("The token %s is revoked.", id);
    return true;
}

static const Verb VERBS[] = {
    {"list", 0, 0, "user", list},
    {"issue", 1, 1, "user until", issue},
    {"revoke", 1, 1, "user", revoke_one},
    {0},
};

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *user = NULL, *until = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("user", &user, "NAME", "Whose it is"),
        OPTION_TEXT("until", &until, "DATE", "With issue: its last day"),
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, VERBS, error);
    g_autoptr(Archive) archive = verb ? invocation_open(invocation, error) : NULL;
    return archive && verb->run(&(Request){invocation, user, until, archive}, error);
}

const Command command_token = {"token", "list | issue NAME --user USER | revoke ID",
                               "Let a program use the web application's API as a user\n\n"
                               "It sends the token in the header 'Authorization: Bearer TOKEN'.",
                               run};
