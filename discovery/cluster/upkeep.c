#include "discovery/cluster/upkeep.h"

#include "base/fault.h"
#include "base/notice.h"
#include "discovery/cluster/expunging.h"

static bool is_cluster_of(ClusterLine *line, const Json *note, GError **error)
{
    g_autofree char *uuid = annex_cluster_uuid(line, error);
    return uuid && (g_strcmp0(uuid, json_text_of(note, "cluster")) == 0 ||
                    cluster_fail(error, "another cluster answers at its address"));
}

/* By today's settings if they lead there, since a password may have changed. */
static ClusterLine *reach(const Premises *premises, const Json *note, GError **error)
{
    ClusterSettings *settings = cluster_settings_parse(premises->settings, NULL);
    g_autoptr(ClusterLine) today = settings ? line_new(settings) : NULL;
    const char *noted = json_text_of(note, "settings");
    if (settings && settings->nodes->len && !g_str_equal(settings->text, noted) &&
        is_cluster_of(today, note, NULL))
        return g_steal_pointer(&today);
    settings = cluster_settings_parse(noted, error);
    g_autoptr(ClusterLine) then = settings ? line_new(settings) : NULL;
    return then && is_cluster_of(then, note, error) ? g_steal_pointer(&then) : NULL;
}

static bool delete_index(ClusterLine *line, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(Json) answer = line_ask(line, "DELETE", NULL, &cause, "/%s", name);
    if (!answer)
        return fault_is(cause, FAULT_DAMAGED) || fail_with(error, &cause);
    return json_is_true(json_object_get(answer, "acknowledged")) ||
           cluster_fail(error, "not every node has confirmed its deletion");
}

/* A node that is down deletes its part when it returns, so the note stays until then. */
static bool delete_noted(const Premises *premises, Json *note, bool whoever_writes, GError **error)
{
    const char *name = json_text_of(note, "name");
    g_autoptr(ClusterLine) line = reach(premises, note, error);
    g_autoptr(GString) absent = g_string_new(NULL);
    if (!line || !footprint_call_nodes(note, line, absent, error))
        return false;
    uint64_t strangers = 0;
    if (!whoever_writes && annex_count(line, name, footprint_strangers(note), &strangers, NULL) &&
        strangers)
        return cluster_fail(error, "another copy of this archive writes to it");
    return delete_index(line, name, error) &&
           (absent->len == 0 || expunging_fail_absent(absent, error));
}

static bool delete_earlier(const Premises *premises, Json *note, GError **error)
{
    if (!footprint_is_own(premises, note))
        return footprint_fail_foreign(note, error);
    const char *name = json_text_of(note, "name");
    g_autoptr(GError) cause = NULL;
    if (delete_noted(premises, note, false, &cause))
        return true;
    if (!cluster_is_to_blame(cause))
        return fail_with(error, &cause);
    return cluster_fail(error,
                        "the earlier index %s may still hold words: %s. If that is no concern of "
                        "this archive's, run 'muniment cluster forget %s'",
                        name, cause->message, name);
}

/* All but the one in use. Unless it is `strict`, the cluster's failures are only notices. */
static bool delete_all_earlier(const Premises *premises, uint64_t used, bool strict, GError **error)
{
    g_autoptr(Json) notes = footprint_load(premises, error);
    for (size_t i = json_array_size(notes); i--;) {
        Json *note = json_array_get(notes, i);
        g_autoptr(GError) cause = NULL;
        if (json_count_of(note, "id") == used)
            continue;
        if (delete_earlier(premises, note, &cause)) {
            json_array_remove(notes, i);
            if (!footprint_save(premises, notes, error))
                return false;
        } else if (strict || !cluster_is_to_blame(cause)) {
            return fail_with(error, &cause);
        } else {
            notice("%s", cause->message);
        }
    }
    return notes != NULL;
}

bool cluster_clear_away(const Premises *premises, GError **error)
{
    return delete_all_earlier(premises, 0, false, error);
}

bool cluster_check_reach(const Premises *premises, GError **error)
{
    ClusterSettings *settings = cluster_settings_parse(premises->settings, NULL);
    g_autoptr(ClusterLine) line = settings ? line_new(settings) : NULL;
    if (!settings || settings->nodes->len == 0)
        return true;
    g_autofree char *uuid = annex_cluster_uuid(line, error);
    return uuid != NULL;
}

static bool settle(const Premises *premises, bool expunge, GError **error)
{
    g_autoptr(Index) index = index_open(premises->index, error);
    if (!index || !delete_all_earlier(premises, index_cluster(index), true, error))
        return false;
    if (!index_cluster(index))
        return true;
    g_autoptr(Annex) annex = annex_open(premises, index, error);
    return annex &&
           (expunge ? expunging_run(annex, index, error) : expunging_check(annex, true, error));
}

/* A damaged index is no obstacle, since the purge makes it again. */
bool cluster_prepare_purge(const Premises *premises, GError **error)
{
    g_autoptr(Json) notes = footprint_load(premises, error);
    g_autoptr(GError) cause = NULL;
    return notes && (json_array_size(notes) == 0 || settle(premises, false, &cause) ||
                     fault_is(cause, FAULT_DAMAGED) || fail_with(error, &cause));
}

bool cluster_purge(const Premises *premises, GError **error)
{
    return settle(premises, true, error);
}

/* A copy that was moved still has notes of its original's indexes, which stay the original's. */
bool cluster_adopt(const Premises *premises, GError **error)
{
    g_autoptr(Json) notes = footprint_load(premises, error);
    if (notes && json_array_size(notes) == 0)
        return fail(error, FAULT_REFUSED, "this folder knows of no index in a cluster");
    g_autofree char *former = NULL;
    for (size_t i = json_array_size(notes); i--;) {
        Json *note = json_array_get(notes, i);
        const char *home = json_text_of(note, "home");
        if (!former && !footprint_is_own(premises, note))
            former = g_strdup(home);
        if (g_strcmp0(home, former) == 0 && !footprint_claim(premises, note, error))
            return false;
    }
    return notes && footprint_save(premises, notes, error);
}

static bool forget_node(Json *note, const char *name)
{
    Json *nodes = json_object_get(note, "nodes"), *node = NULL;
    const char *id = NULL;
    void *next = NULL;
    size_t before = json_object_size(nodes);
    json_object_foreach_safe(nodes, next, id, node) if (g_str_equal(id, name) ||
                                                        g_strcmp0(json_string_value(node), name) ==
                                                            0) json_object_del(nodes, id);
    return json_object_size(nodes) < before;
}

/* Its own index in use is the only one that a folder must answer for. */
static bool check_unused(const Premises *premises, const Json *note, GError **error)
{
    g_autoptr(Index) index = index_open(premises->index, NULL);
    return !index || index_cluster(index) != json_count_of(note, "id") ||
           !footprint_is_own(premises, note) ||
           fail(error, FAULT_REFUSED, "the index %s is in use; 'muniment rebuild' replaces it",
                json_text_of(note, "name"));
}

bool cluster_forget(const Premises *premises, const char *name, GError **error)
{
    g_autoptr(Json) notes = footprint_load(premises, error);
    bool known = false;
    for (size_t i = json_array_size(notes); i--;) {
        Json *note = json_array_get(notes, i);
        known |= forget_node(note, name);
        if (!g_str_equal(json_text_of(note, "name"), name))
            continue;
        if (!check_unused(premises, note, error))
            return false;
        known = true;
        json_array_remove(notes, i);
    }
    return notes &&
           (known ? footprint_save(premises, notes, error)
                  : fail(error, FAULT_REFUSED,
                         "this folder knows no index or node '%s'; see 'muniment cluster'", name));
}

bool cluster_drop(const Premises *premises, const char *name, GError **error)
{
    g_autoptr(Json) notes = footprint_load(premises, error);
    for (size_t i = 0; i < json_array_size(notes); i++) {
        Json *note = json_array_get(notes, i);
        if (g_str_equal(json_text_of(note, "name"), name))
            return check_unused(premises, note, error) &&
                   delete_noted(premises, note, true, error) && json_array_remove(notes, i) == 0 &&
                   footprint_save(premises, notes, error);
    }
    ClusterSettings *settings = notes ? cluster_settings_parse(premises->settings, error) : NULL;
    if (!settings)
        return false;
    g_autoptr(ClusterLine) line = line_new(settings);
    g_autofree char *family = footprint_family(premises);
    g_autofree char *pattern = g_strconcat("^[a-z0-9_-]+", family, "[0-9a-f]{12}\\z", NULL);
    if (settings->nodes->len == 0 || !g_regex_match_simple(pattern, name, G_REGEX_RAW, 0))
        return fail(error, FAULT_REFUSED,
                    "'%s' is no index of this archive's in a cluster; see 'muniment cluster'",
                    name);
    return delete_index(line, name, error);
}
