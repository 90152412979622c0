/* The commands `matter`, `scope` and `saved`, which differ in little but their options. */
#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/labels.h"
#include "app/cli/narrate/journal.h"
#include "app/cli/visitor.h"
#include "archive/catalog/history.h"
#include "base/notice.h"
#include "discovery/review/defining.h"
#include "discovery/search/inquiry_parts.h"
#include "retention/holds/hold.h"

typedef struct {
    Action action;
    const Invocation *invocation;
    InquiryOptions asked;
    char *description, *reason, *rename, *unset;

    /* For the verbs that only read. */
    Catalog *catalog;
    Definitions *definitions;
    uint64_t matter;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->definitions, definitions_free);
    g_clear_pointer(&request->catalog, catalog_free);
    inquiry_options_clear(&request->asked);
    g_free(request->description);
    g_free(request->reason);
    g_free(request->rename);
    g_free(request->unset);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool is_matter(const Request *request)
{
    return request->action == ACTION_MATTER_DEFINED;
}

static Json *named_json(const Definitions *definitions, const Named *named)
{
    const Named *matter = definitions_get(definitions, named->is.matter);
    Json *object = json_object();
    json_put(object, "name", json_of_bytes(named->is.name));
    if (named->action == ACTION_MATTER_DEFINED)
        json_put(object, "state", json_string(named->is.ended ? "closed" : "open"));
    else
        json_put(object, "matter", json_of_bytes(matter ? matter->is.name : NULL));
    json_put(object, "description", json_of_bytes(named->is.description));
    json_object_update_new(object, inquiry_json(&named->inquiry));
    json_put_stamp(object, "created", &named->made);
    json_put_stamp(object, "changed", &named->changed);
    return object;
}

static void print_row(const Request *request, const Named *named)
{
    g_autofree char *text = inquiry_text(&named->inquiry);
    const char *description = named->is.description;
    if (is_matter(request))
        print_line("%-24s %-6s  %s", named->is.name, named->is.ended ? "closed" : "open",
                   description ? description : "");
    else
        print_line("%-24s %-12s  %s%s%s", named->is.name,
                   named->is.matter ? "this matter" : "archive-wide", text,
                   description ? "  # " : "", description ? description : "");
}

static bool list(Request *request, GError **error)
{
    g_autoptr(GPtrArray) visible =
        definitions_visible(request->definitions, request->action, request->matter);
    unsigned shown = 0;
    for (unsigned i = 0; i < visible->len; i++) {
        const Named *named = visible->pdata[i];
        if (named->is.ended && !is_matter(request))
            continue;
        shown++;
        g_autoptr(Json) object = named_json(request->definitions, named);
        if (request->invocation->json)
            print_json(object);
        else
            print_row(request, named);
    }
    if (!shown)
        notice("there is no %s%s", request->matter || is_matter(request) ? "" : "archive-wide ",
               named_kind(request->action));
    return output_check(error);
}

static bool show(Request *request, GError **error)
{
    const Named *named = definitions_find(request->definitions, request->action, request->matter,
                                          request->invocation->operands[1], error);
    if (!named)
        return false;
    g_autoptr(Json) object = named_json(request->definitions, named);
    if (request->invocation->json) {
        print_json(object);
        return true;
    }
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const Json *value = json_object_iter_value(at);
        g_autofree char *label = g_strdelimit(g_strdup(json_object_iter_key(at)), "_", '-');
        if (!json_is_null(value))
            print_line("%-13s %s", label, json_is_true(value) ? "yes" : json_string_value(value));
    }
    return true;
}

/* Of all that have had the name, since one that was removed has a history too. */
static bool history(Request *request, GError **error)
{
    const char *name = request->invocation->operands[1];
    g_autoptr(GPtrArray) visible =
        definitions_visible(request->definitions, request->action, request->matter);
    g_autoptr(NumberSet) entries = numberset_new();
    for (unsigned i = 0; i < visible->len; i++) {
        const Named *named = visible->pdata[i];
        if (!named_is_called(named, name))
            continue;
        g_autoptr(GArray) links = catalog_links(request->catalog, named->made.entry, error);
        if (!links)
            return false;
        numberset_add(entries, named->made.entry);
        numberset_add(entries, named->changed.entry);
        for (unsigned j = 0; j < links->len; j++)
            numberset_add(entries, g_array_index(links, Link, j).entry);
    }
    if (numberset_count(entries) == 0)
        return definitions_find(request->definitions, request->action, request->matter, name,
                                error);
    g_auto(Journal) journal = {request->asked.archive, request->invocation->json,
                               .all_matters = true};
    for (uint64_t entry = 0; numberset_next(entries, &entry); entry++)
        if (!journal_print(&journal, entry, error))
            return false;
    return journal_end(&journal, error);
}

static void report(const Request *request, const char *done, const Edited *edited)
{
    const Named *named = edited->named;
    for (unsigned i = 0; edited->warnings && i < edited->warnings->len; i++)
        notice("%s", (const char *)edited->warnings->pdata[i]);
    g_autoptr(Json) object = named_json(edited->definitions, named);
    if (request->invocation->json) {
        json_put(object, "items", edited->counted ? json_of_count(edited->items) : json_null());
        json_put(object, "recorded", json_boolean(edited->changed));
        print_json(object);
        return;
    }
    const char *matter = json_text_of(object, "matter");
    g_autoptr(GString) line = g_string_new(edited->changed ? done : "Nothing changed in");
    g_string_append_printf(line, " the %s%s '%s'",
                           matter || is_matter(request) ? "" : "archive-wide ",
                           named_kind(named->action), named->is.name);
    if (matter)
        g_string_append_printf(line, " in the matter '%s'", matter);
    if (edited->counted)
        g_string_append_printf(line, "; it %s %s now",
                               named->action == ACTION_SEARCH_DEFINED ? "finds" : "covers",
                               counted(edited->items, "item", "items").text);
    print_line("%s.", line->str);
}

typedef struct {
    const char *words[2]; /* for a scope or a search, and for a matter */
    bool (*read)(Request *request, GError **error);
    EditKind kind;
    const char *done[2];
} Verb;

static const Verb VERBS[] = {
    {{"list", "list"}, .read = list},
    {{"show", "show"}, .read = show},
    {{"history", "history"}, .read = history},
    {{"add", "create"}, .kind = EDIT_ADD, .done = {"Added", "Created"}},
    {{"create", "add"}, .kind = EDIT_ADD, .done = {"Added", "Created"}},
    {{"change", "change"}, .kind = EDIT_CHANGE, .done = {"Changed", "Changed"}},
    {{"remove", "close"}, .kind = EDIT_END, .done = {"Removed", "Closed"}},
    {{NULL, "reopen"}, .kind = EDIT_REOPEN, .done = {NULL, "Reopened"}},
};

static bool check_arguments(const Request *request, const Verb *verb, GError **error)
{
    const Invocation *invocation = request->invocation;
    const char *word = invocation->operands[0];
    bool defines = !verb->read && (verb->kind == EDIT_ADD || verb->kind == EDIT_CHANGE);
    unsigned needed = verb->read == list ? 1 : 2;
    if (invocation->count < needed)
        return invocation_refuse(invocation, error, "'%s' needs a name", word);
    if (invocation->count > needed && (!defines || is_matter(request)))
        return invocation_refuse(invocation, error, "'%s' is one argument too many",
                                 invocation->operands[needed]);
    if (request->asked.saved)
        return fail(error, FAULT_REFUSED,
                    "to build on a saved search, write search:NAME in the query");
    bool alters = request->rename || request->unset;
    bool describes = request->description || inquiry_has_options(&request->asked.inquiry);
    if ((verb->read && request->reason) || (!defines && describes) ||
        (alters && (verb->read || verb->kind != EDIT_CHANGE)))
        return invocation_refuse(invocation, error, "'%s' does not take these options", word);
    return verb->read || verb->kind != EDIT_CHANGE || alters || describes || request->asked.query ||
           invocation_refuse(invocation, error, "say what is to change");
}

/* One who knows only some matters changes nothing that they cannot see, and counts what they can.
 */
static bool confine_edit(Request *request, Edit *edit, GError **error)
{
    InquiryOptions *asked = &request->asked;
    if (!visitor_is_discreet())
        return true;
    if (is_matter(request))
        return fail(error, FAULT_DENIED, "only counsel and administrators change matters");
    if ((!edit->matter && !visitor_check_whole("work outside a matter", error)) ||
        !(edit->confined = asked->searcher = visitor_searcher(asked->archive, error)))
        return false;
    Catalog *catalog = searcher_catalog(asked->searcher);
    return edit->kind == EDIT_ADD ||
           ((request->definitions = visitor_definitions(catalog, error)) &&
            matter_option_number(&asked->matter, catalog, &request->matter, error) &&
            definitions_find(request->definitions, edit->action, request->matter, edit->name,
                             error));
}

static bool carry_out(Request *request, const Verb *verb, GError **error)
{
    InquiryOptions *asked = &request->asked;
    if (verb->read) {
        request->catalog = catalog_open(asked->archive, error);
        request->definitions =
            request->catalog ? visitor_definitions(request->catalog, error) : NULL;
        return request->definitions &&
               matter_option_number(&asked->matter, request->catalog, &request->matter, error) &&
               verb->read(request, error) &&
               (catalog_totals(request->catalog)->gaps == 0 ||
                catalog_check_current(request->catalog, error));
    }
    Edit edit = {verb->kind,
                 request->action,
                 asked->inquiry.matter,
                 request->invocation->operands[1],
                 request->rename,
                 request->description,
                 request->reason,
                 asked->inquiry,
                 request->unset,
                 verb->kind == EDIT_END && is_matter(request) ? holds_allow_closing : NULL,
                 NULL};
    g_auto(Edited) edited = {0};
    if (!confine_edit(request, &edit, error) || !define(asked->archive, &edit, &edited, error))
        return false;
    report(request, verb->done[is_matter(request)], &edited);
    return true;
}

static bool run(Invocation *invocation, Request *request, const GOptionEntry *options,
                GError **error)
{
    request->invocation = invocation;
    if (!invocation_parse(invocation, options, 1, UINT_MAX, error))
        return false;
    const Verb *verb = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(VERBS); i++)
        if (g_strcmp0(VERBS[i].words[is_matter(request)], invocation->operands[0]) == 0)
            verb = &VERBS[i];
    if (!verb)
        return invocation_refuse(invocation, error, "there is no '%s'", invocation->operands[0]);
    InquiryOptions *asked = &request->asked;
    if (!inquiry_read(asked, invocation->operands + MIN(invocation->count, 2), error) ||
        !check_arguments(request, verb, error))
        return false;
    asked->archive = invocation_open(invocation, error);
    return asked->archive && carry_out(request, verb, error);
}

#define OPTIONS_EDIT(request)                                                                      \
    OPTION_TEXT("description", &(request)->description, "TEXT", "What it is for"),                 \
        OPTION_TEXT("rename", &(request)->rename, "NAME", "With change: its new name"),            \
        OPTION_TEXT("unset", &(request)->unset, "OPTIONS",                                         \
                    "With change: drop these, as in within,zone"),                                 \
        OPTION_TEXT("reason", &(request)->reason, "TEXT", "Why, for the ledger")

static bool run_matter(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {ACTION_MATTER_DEFINED, .asked.matter.none = true};
    InquiryOptions *asked = &request.asked;
    const GOptionEntry options[] = {
        OPTIONS_EDIT(&request),
        OPTION_TEXT("zone", &asked->zone, "ZONE", "The zone of its dates, such as Europe/London"),
        OPTION_FLAG("family-dates", &asked->family_dates,
                    "Date an attachment by the head of its family"),
        OPTION_TEXT("within", &asked->within, "QUERY", "Its scope: only what this query finds"),
        OPTION_TEXT("syntax", &asked->syntax, "NAME", "The syntax of --within: dtsearch or kql"),
        OPTION_TEXT("scope", &asked->scope, "NAME", "Its scope: only this named scope"),
        OPTION_FLAG("latest", &asked->latest, "Its scope: only each document's newest version"),
        OPTION_FLAG("skip-known", &asked->skip_known, "Its scope: without the known files"),
        OPTION_TEXT("as-of", &asked->as_of, "TIME", "Its scope: only what was at its source then"),
        {0},
    };
    return run(invocation, &request, options, error);
}

static bool run_scope(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.action = ACTION_SCOPE_DEFINED};
    const GOptionEntry options[] = {OPTIONS_EDIT(&request), OPTIONS_SCOPE(&request.asked), {0}};
    return run(invocation, &request, options, error);
}

static bool run_saved(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.action = ACTION_SEARCH_DEFINED};
    const GOptionEntry options[] = {OPTIONS_EDIT(&request), OPTIONS_INQUIRY(&request.asked), {0}};
    return run(invocation, &request, options, error);
}

const Command command_matter = {
    "matter", "list | create|show|change|close|reopen|history NAME",
    "Keep a case's scope, zone, searches and tags together\n\n"
    "  muniment matter create Acme --zone America/New_York --within 'custodian:(lee OR ruiz)'\n"
    "  muniment search --matter Acme 'price W/5 fix*'\n\n"
    "With --matter NAME, or $MUNIMENT_MATTER, a command searches only the matter's scope, reads\n"
    "dates in its zone, and sees its tags, scopes and saved searches. A closed matter can be\n"
    "searched, and not changed.",
    run_matter};

const Command command_scope = {
    "scope", "list | add|change NAME [QUERY] | show|remove|history NAME",
    "Name a part of the archive to search in\n\n"
    "  muniment scope add Board 'custodian:(lee OR ruiz) AND date:2019..2020' --matter Acme\n"
    "  muniment search --scope Board --matter Acme merger\n\n"
    "In a query, write scope:Board. Without a matter, a scope is archive-wide: every matter sees "
    "it.",
    run_scope};

const Command command_saved = {
    "saved", "list | add|change NAME [QUERY] | show|remove|history NAME",
    "Save a search, with its options, under a name\n\n"
    "  muniment saved add Pricing 'price W/5 fix*' --families --matter Acme\n"
    "  muniment search --saved Pricing --matter Acme\n\n"
    "In a query, write search:Pricing. It is run afresh each time. Without a matter, a saved "
    "search\n"
    "is archive-wide: every matter sees it.",
    run_saved};
