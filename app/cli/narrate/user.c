#include "app/cli/narrate/user.h"

#include "app/cli/output.h"
#include "app/cli/visitor.h"

static void tell_user(Story *story, const UserDefinition *user)
{
    tell(story, story->event->entry.subject ? "changed the user " : "added the user ", "name",
         user->name);
    tell(story, ", with the role ", "role", user->role);
    tell_time(story, " until ", "until", user->until);
    json_put(story->facts, "disabled", json_boolean(user->disabled));
    tell(story, ": ", "change", user->change);
    tell(story, "; ", "reason", user->reason);
}

static void tell_token(Story *story, const TokenDefinition *token)
{
    const Entry *entry = &story->event->entry;
    tell(story, entry->subject ? "revoked the token " : "issued the token ", "token",
         token_id(entry->subject ? entry->subject : entry->number).text);
    tell(story, ", called ", "name", token->name);
    g_auto(Event) user = {0};
    bool read = story->archive && archive_event(story->archive, token->user, &user, NULL) &&
                user.entry.action == ACTION_USER_DEFINED;
    tell(story, ", of ", "user", read ? user.as.user.name : NULL);
    tell_time(story, ", until ", "until", token->until);
}

static void tell_location(Story *story, const LocationDefinition *location)
{
    const char *verb = story->event->entry.subject ? "changed" : "added";
    g_string_append(story->words, location->removed ? "removed" : verb);
    tell(story, " the outside location ", "name", location->name);
    json_put(story->facts, "removed", json_boolean(location->removed));
    tell(story, ", at ", "template", location->url);
    tell(story, ", for ", "roles", location->roles);
    tell(story, NULL, "prefix", location->prefix);
    tell(story, NULL, "pattern", location->pattern);
    tell(story, NULL, "query_template", location->query);
    tell(story, NULL, "connection", location->connection);
    tell(story, ": ", "reason", location->reason);
}

bool access_is_search(const AccessDetail *access)
{
    return g_str_equal(access->kind, ACCESS_SEARCH) || g_str_equal(access->kind, ACCESS_OUTSIDE);
}

static const char *access_verb(const char *kind)
{
    static const char *const verbs[][2] = {
        {ACCESS_SEARCH, "searched"},     {ACCESS_VIEW, "viewed"},
        {ACCESS_DOWNLOAD, "downloaded"}, {ACCESS_REFUSAL, "was refused"},
        {ACCESS_LOGIN, "signed in"},     {ACCESS_LOGOUT, "signed out"},
        {ACCESS_ALERT, "sent an alert"}, {ACCESS_OUTSIDE, "searched outside the archive"}};
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (g_str_equal(kind, verbs[i][0]))
            return verbs[i][1];
    return kind;
}

/* As "plans/P57/records"; after an item, as " (trail)". */
static void tell_request(GString *words, const AccessDetail *access, bool of_item,
                         const Json *parameters)
{
    const char *start = strstr(access->request, of_item ? "{id}" : "/api/");
    if (!start) {
        g_string_append_printf(words, " by %s", access->request);
        return;
    }
    g_auto(GStrv) parts = g_strsplit_set(start + strlen(of_item ? "{id}" : "/api"), "{}", -1);
    if (!parts[0])
        return;
    bool changes = !g_str_has_prefix(access->request, "GET");
    g_string_append_printf(words, " %s%.*s", of_item ? "(" : "",
                           changes ? (int)strcspn(access->request, "/") : 0, access->request);
    for (size_t i = 0; parts[i]; i++) {
        const char *value = i % 2 ? json_text_of(parameters, parts[i]) : parts[i] + !i;
        g_string_append(words, value ? value : "…");
    }
    g_string_append(words, of_item ? ")" : "");
}

static void tell_access(Story *story, const AccessDetail *access)
{
    const Entry *entry = &story->event->entry;
    bool searched = access_is_search(access);
    bool of_session = g_str_has_suffix(access->request, "/session");
    /* Any other request outside a matter may have been about a hold or a matter, and name it. */
    bool open = searched || of_session || access->matter || !visitor_is_discreet();
    Json *parameters = open && access->parameters ? json_loads(access->parameters, 0, NULL) : NULL;

    /* So may the misspelt name of one. */
    if (!access->matter && json_object_get(parameters, "matter") && visitor_is_discreet()) {
        g_clear_pointer(&parameters, json_decref);
        open = false;
    }
    const char *query = json_text_of(parameters, "query");
    g_string_append(story->words, access_verb(access->kind));
    tell(story, NULL, "kind", access->kind);
    tell_time(story, NULL, "at", access->time);
    if (entry->subject)
        tell_entry(story, access->item ? " an item in " : " ", "id", entry->subject);
    json_put(story->facts, "item", json_of_count(access->item));
    tell(story, searched ? " for " : NULL, "query", query);
    if (g_str_equal(access->kind, ACCESS_OUTSIDE)) {
        tell(story, " at ", "location", json_text_of(parameters, "location"));
        tell(story, ", ", "server", access->request);
    }
    tell(story, NULL, "request", access->request);
    if (!(searched && query) && !of_session)
        tell_request(story->words, access, entry->subject, parameters);
    json_put(story->facts, "parameters", parameters ? parameters : json_object());
    json_put(story->facts, "hits", access->hits ? json_of_count(access->hits - 1) : json_null());
    if (access->hits)
        g_string_append_printf(story->words, ", with %s",
                               counted(access->hits - 1, "hit", "hits").text);
    tell(story, ", from ", "address", access->address);
    tell(story, ", with the token ", "token", access->token ? token_id(access->token).text : NULL);
    tell(story, ": ", "cause", open ? access->cause : NULL);
}

void tell_serving(Story *story, const EventMessage *as)
{
    Action action = story->event->entry.action;
    if (action == ACTION_USER_DEFINED)
        tell_user(story, &as->user);
    else if (action == ACTION_TOKEN_DEFINED)
        tell_token(story, &as->token);
    else if (action == ACTION_LOCATION_DEFINED)
        tell_location(story, &as->location);
    else
        tell_access(story, &as->access);
}
