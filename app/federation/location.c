#include "app/federation/location.h"

#include "app/federation/feed_reader.h"
#include "app/federation/template.h"
#include "app/federation/trigger.h"
#include "archive/catalog/acts.h"
#include "archive/writer.h"
#include "base/file.h"
#include "base/name.h"
#include "base/url.h"
#include "discovery/review/desk.h"
#include "ingest/sources/reader.h"

#define LOCK_LOCATIONS "locations"

enum { LOCATIONS_MOST = 20, SECONDS_USUAL = 10, SECONDS_MOST = 60 };

Location *location_new(const LocationDefinition *is)
{
    Location *location = g_new0(Location, 1);
    location->strings = g_string_chunk_new(1024);
    message_keep(LOCATION_DEFINITION_MEMBERS, is, location->strings, &location->is);
    return location;
}

static bool take_definition(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    GPtrArray *all = context;
    const Entry *entry = &event->entry;
    for (unsigned i = 0; i < all->len; i++)
        if (((Location *)all->pdata[i])->entry == entry->subject)
            g_ptr_array_remove_index(all, i);
    if (event->as.location.removed)
        return true;
    Location *location = location_new(&event->as.location);
    location->entry = entry->subject ? entry->subject : entry->number;
    location->version = entry->number;
    g_ptr_array_add(all, location);
    return true;
}

static int compare_names(const char *a, const char *b)
{
    g_autofree char *first = name_folded(a), *second = name_folded(b);
    return strcmp(first, second);
}

static int compare_locations(const void *a, const void *b)
{
    return compare_names((*(Location *const *)a)->is.name, (*(Location *const *)b)->is.name);
}

static GPtrArray *load(Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)location_free);
    if (!catalog_each_act(catalog, ACTION_LOCATION_DEFINED, take_definition, all, error))
        return NULL;
    g_ptr_array_sort(all, compare_locations);
    return g_steal_pointer(&all);
}

GPtrArray *locations_read(Archive *archive, GError **error)
{
    if (!ledger_head(archive->ledger)->actions.has[ACTION_LOCATION_DEFINED])
        return g_ptr_array_new();
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    return catalog ? load(catalog, error) : NULL;
}

const Location *locations_find(const GPtrArray *locations, const char *name, GError **error)
{
    for (unsigned i = 0; i < locations->len; i++)
        if (compare_names(((const Location *)locations->pdata[i])->is.name, name) == 0)
            return locations->pdata[i];
    fault_set(error, FAULT_REFUSED,
              "there is no outside location '%s'; 'muniment location list' shows them", name);
    return NULL;
}

static bool has_key(const char *connection, const char *keys)
{
    g_autofree char *pattern = g_strdup_printf("^(%s) =", keys);
    return g_regex_match_simple(pattern, connection, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

Source *location_source(const char *connection, const char *url, GError **error)
{
    g_autofree char *origin = url_origin(url);
    bool keyed = strstr(url, TEMPLATE_SECRET);
    g_autofree char *text = g_strdup_printf(
        "kind = web\nstart = %s/\ntries = 1\n%s%s", origin,
        keyed && !has_key(connection, "login|user") ? "login = none\n" : "", connection);
    g_autoptr(Source) source = source_parse(NULL, text, NULL, error);
    if (!source)
        return NULL;
    if (!has_key(connection, "timeout"))
        source->timeout = SECONDS_USUAL * G_TIME_SPAN_SECOND;
    if (source->timeout > SECONDS_MOST * G_TIME_SPAN_SECOND)
        fault_set(error, FAULT_REFUSED, "the timeout may be %d seconds at most", SECONDS_MOST);
    else if (keyed && !has_key(connection, "password"))
        fault_set(error, FAULT_REFUSED, "the template has {secret}, so it needs a password");
    else
        return g_steal_pointer(&source);
    return NULL;
}

static bool check_settings(const LocationDefinition *is, GError **error)
{
    g_autoptr(Source) source = location_source(is->connection, is->url, error);
    if (!source || !trigger_check(is, error))
        return false;
    g_autofree char *trial =
        template_fill(is->url, &(Filling){"a", .encoding = is->encoding}, NULL);
    if (!trial)
        return fail(error, FAULT_REFUSED, "there is no encoding '%s'", is->encoding);
    return is->results <= FEED_RESULTS_MOST ||
           fail(error, FAULT_REFUSED, "%d results can be shown at a time", FEED_RESULTS_MOST);
}

static bool check_fit(const GPtrArray *all, const Location *location, GError **error)
{
    const Location *namesake = locations_find(all, location->is.name, NULL);
    if (location->entry)
        return (namesake && namesake->version == location->version) ||
               fail(error, FAULT_REFUSED, "the location has just been changed; try again");
    if (namesake)
        return fail(error, FAULT_REFUSED, "the name '%s' is taken by another location",
                    namesake->is.name);
    return all->len < LOCATIONS_MOST ||
           fail(error, FAULT_REFUSED, "an archive may have %d outside locations", LOCATIONS_MOST);
}

bool locations_define(Archive *archive, const Location *location, GError **error)
{
    const LocationDefinition *is = &location->is;
    if (!remark_check(is->reason, "a reason", error) || !(is->removed || check_settings(is, error)))
        return false;
    g_auto(Fd) turn = archive_lock(archive, LOCK_LOCATIONS, LOCK_BRIEF, error);
    g_autoptr(Catalog) catalog = turn >= 0 ? catalog_open_writable(archive, NULL, error) : NULL;
    g_autoptr(GPtrArray) all = catalog ? load(catalog, error) : NULL;
    return all && check_fit(all, location, error) &&
           writer_record(catalog, ACTION_LOCATION_DEFINED, location->entry, is, NULL, error);
}

char *location_roles_parse(const char *typed, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(typed, ",;", -1);
    unsigned chosen = 0;
    for (char **name = names; *name; name++) {
        Role role = role_parse(g_strstrip(*name));
        bool all = g_ascii_strcasecmp(*name, "all") == 0;
        if (role >= ROLE_RECEIVER && **name && !all) {
            fault_set(error, FAULT_REFUSED,
                      "there is no role '%s'; give all, or some of administrator, records-manager, "
                      "counsel, reviewer, auditor and employee",
                      *name);
            return NULL;
        }
        chosen |= all ? UINT_MAX : 1u << role;
    }
    GString *roles = g_string_new(NULL);
    for (Role role = 0; role < ROLE_RECEIVER; role++)
        if (chosen & 1u << role)
            g_string_append_printf(roles, "%s%s", roles->len ? "," : "", role_name(role));
    return g_string_free(roles, false);
}

bool location_is_for(const Location *location, const User *user)
{
    g_auto(GStrv) roles = g_strsplit(location->is.roles, ",", -1);
    return !user || g_strv_contains((const char *const *)roles, user->is.role);
}

Json *location_json(const Location *location, bool whole)
{
    const LocationDefinition *is = &location->is;
    g_autofree char *origin = url_origin(is->url);
    Json *object = json_pack("{ss ss ss? ss?}", "location", is->name, "server", origin, "prefix",
                             is->prefix, "pattern", is->pattern);
    if (!whole)
        return object;
    g_autoptr(Source) source = location_source(is->connection, is->url, NULL);
    const Login *login = source ? &g_array_index(source->logins, Login, 0) : &(Login){0};
    g_auto(GStrv) names = g_strsplit(is->roles, ",", -1);
    Json *roles = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(roles, json_string(*name));
    json_object_update_new(
        object,
        json_pack("{ss so so ss? ss? so so sf ss ss? ss}", "template", is->url, "index_offset",
                  json_of_count(is->index_offset), "page_offset", json_of_count(is->page_offset),
                  "encoding", is->encoding, "query_template", is->query, "roles", roles, "results",
                  json_of_count(is->results), "timeout",
                  source ? (double)source->timeout / G_USEC_PER_SEC : 0, "login",
                  METHOD_NAMES[login->method], "user", login->user, "connection", is->connection));
    return object;
}

void location_free(Location *location)
{
    g_string_chunk_free(location->strings);
    g_free(location);
}
