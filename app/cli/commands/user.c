#include "app/cli/commands.h"
#include "app/cli/output/user_output.h"
#include "app/cli/passphrase.h"
#include "app/cli/verb.h"
#include "app/cli/visitor.h"
#include "app/users/user_change.h"
#include "base/notice.h"

#include <unistd.h>

typedef struct {
    const Invocation *invocation;
    char *role, *full_name, *mail, *custodian, *until, *password_file, *reason;
    char **accounts, **groups, **matters;
    gboolean temporary, no_password, disable, enable;
    Archive *archive;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->archive, archive_free);
    char *texts[] = {request->role,  request->full_name,     request->mail,  request->custodian,
                     request->until, request->password_file, request->reason};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(request->accounts);
    g_strfreev(request->groups);
    g_strfreev(request->matters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* Of one user, or with NULL of all. */
static bool print_users(const Request *request, const char *name, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Users) users = catalog ? users_load(catalog, error) : NULL;
    g_autoptr(Definitions) definitions = users ? visitor_definitions(catalog, error) : NULL;
    const User *only = definitions && name ? users_find(users, name, error) : NULL;
    if (!definitions || (name && !only))
        return false;
    for (GTreeNode *at = g_tree_node_first(users->by_name); at; at = g_tree_node_next(at)) {
        const User *user = g_tree_node_value(at);
        g_autoptr(Json) object = !only || user == only ? user_json(user, definitions) : NULL;
        if (object)
            (request->invocation->json ? print_json : print_user)(object);
    }
    if (g_tree_nnodes(users->by_name) == 0)
        notice("there is no user yet; 'muniment user add NAME --role administrator' adds one");
    return true;
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    return print_users(request, request->invocation->operands[1], error);
}

static bool carry_out(const Request *request, bool adds, bool asks, GError **error)
{
    if (request->disable && request->enable)
        return fail(error, FAULT_REFUSED, "give --disable or --enable, not both");
    if (request->no_password && request->password_file)
        return fail(error, FAULT_REFUSED, "give --password-file or --no-password, not both");
    bool reads = request->password_file || (asks && !request->no_password);
    g_autoptr(Secret) password = reads ? password_choose(request->password_file, error) : NULL;
    if (reads && !password)
        return false;
    UserOrder order = {request->invocation->operands[1],
                       request->role,
                       request->full_name,
                       request->mail,
                       request->custodian,
                       request->until,
                       request->accounts,
                       request->groups,
                       request->matters,
                       request->no_password ? "" : password,
                       request->temporary,
                       request->disable,
                       request->enable,
                       request->reason};
    g_autoptr(User) user = (adds ? user_add : user_change)(request->archive, &order, error);
    if (user && user->role == ROLE_EMPLOYEE && !user->is.accounts && !user->is.groups)
        notice("with no account or group at the sources, they see only what everybody may");
    if (user && adds && !reads && !request->no_password)
        notice("with no terminal, no password was asked for; 'muniment user password' sets one");
    return user && print_users(request, user->is.name, error);
}

static bool add(void *request, GError **error)
{
    return carry_out(request, true, isatty(STDIN_FILENO), error);
}

static bool change(void *request, GError **error)
{
    return carry_out(request, false, false, error);
}

static bool set_password(void *request, GError **error)
{
    return carry_out(request, false, true, error);
}

#define OF_PASSWORD "password-file temporary no-password reason"
#define OF_USER "role full-name mail custodian until account group matter " OF_PASSWORD

static const Verb VERBS[] = {
    {"list", 0, 0, "", list},
    {"show", 1, 1, "", list},
    {"add", 1, 1, OF_USER, add},
    {"change", 1, 1, OF_USER " disable enable", change},
    {"password", 1, 1, OF_PASSWORD, set_password},
    {0},
};

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("role", &request.role, "ROLE", "What they may see and do"),
        OPTION_TEXT("full-name", &request.full_name, "NAME", "As their approvals are to give it"),
        OPTION_TEXT("mail", &request.mail, "ADDRESS", "Where their alerts go"),
        OPTION_TEXT("custodian", &request.custodian, "NAME", "Whose hold notices are theirs"),
        OPTION_TEXT("until", &request.until, "DATE", "Their last day; an auditor must have one"),
        OPTION_TEXTS("account", &request.accounts, "NAME", "Theirs at a source; repeatable"),
        OPTION_TEXTS("group", &request.groups, "NAME", "One that they are in there; repeatable"),
        OPTION_TEXTS("matter", &request.matters, "NAME", "A reviewer's matter; repeatable"),
        OPTION_TEXT("password-file", &request.password_file, "FILE",
                    "Their password; else it is asked for"),
        OPTION_FLAG("temporary", &request.temporary, "They must change it when they sign in"),
        OPTION_FLAG("no-password", &request.no_password, "They come by a proxy or a token alone"),
        OPTION_FLAG("disable", &request.disable, "With change: keep them out"),
        OPTION_FLAG("enable", &request.enable, "With change: let them in again"),
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why, for the ledger"),
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, VERBS, error);
    request.archive = verb ? invocation_open(invocation, error) : NULL;
    return request.archive && verb->run(&request, error);
}

const Command command_user = {
    "user", "list | add|change|password|show NAME",
    "Say who may use the web application, and in which role\n\n"
    "  muniment user add ana --role counsel --full-name 'Ana Lee'\n"
    "  muniment user change bo --matter Acme --matter Bolt\n\n"
    "The roles are administrator, records-manager, counsel, reviewer, auditor and employee. With\n"
    "change, an option replaces all that it gave before, and an empty value takes it out.",
    run};
