#include "discovery/cluster/examination.h"

#include "base/size.h"
#include "discovery/cluster/expunging.h"
#include "discovery/cluster/inquest.h"

static void G_GNUC_PRINTF(3, 4)
    add_trouble(Json *report, const char *about, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(report, "troubles"),
                          json_pack("{ss so}", "about", about, "reason", json_of_bytes(reason)));
}

/* Either may be NULL. */
static const char *waiting_move(const ClusterSettings *settings, const Index *index)
{
    if (!settings || !index || !index_words_entry(index, &(uint64_t){0}) ||
        !settings->nodes->len == !index_cluster(index))
        return NULL;
    return settings->nodes->len ? "the settings name a cluster, but the index stays embedded until "
                                  "'muniment rebuild'"
                                : "the settings name no cluster, but the index stays in one until "
                                  "'muniment rebuild'";
}

const char *cluster_waits(const Premises *premises)
{
    g_autoptr(ClusterSettings) settings = cluster_settings_parse(premises->settings, NULL);
    g_autoptr(Index) index = index_open(premises->index, NULL);
    return waiting_move(settings, index);
}

static void add_figures(Json *report, Annex *annex)
{
    g_autoptr(Json) rows =
        line_ask(annex->line, "GET", NULL, NULL,
                 "/_cat/indices/%s?format=json&bytes=b&h=pri,rep,store.size", annex->name);
    static const char *const keys[][2] = {
        {"pri", "partitions"}, {"rep", "mirrors"}, {"store.size", "bytes"}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *text = json_text_of(json_array_get(rows, 0), keys[i][0]);
        if (text)
            json_put(report, keys[i][1], json_of_count(g_ascii_strtoull(text, NULL, 10)));
    }
}

static void examine_annex(Json *report, const Premises *premises, const Index *index)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(Annex) annex = annex_open(premises, index, &cause);
    if (!annex || !inquest_check(annex, &cause)) {
        json_put(report, "searchable", json_false());
        add_trouble(report, "searches", "%s", cause->message);
        return;
    }
    if (annex->expected > annex->kept && !premises->disposing)
        add_trouble(report, "destroyed",
                    "the cluster has the words of destroyed items again (%s of them); run "
                    "'muniment rebuild'",
                    count_text(annex->expected - annex->kept).text);
    if (expunging_check(annex, false, &cause))
        add_figures(report, annex);
    else
        add_trouble(report, "nodes", "%s", cause->message);
    const char *id = NULL;
    Json *node = NULL;
    json_object_foreach(json_object_get(annex->note, "nodes"), id, node)
        json_array_append(json_object_get(report, "nodes"), node);
}

static void add_other(Json *report, const char *name, const char *what)
{
    Json *others = json_object_get(report, "others");
    bool known = g_strcmp0(name, json_text_of(report, "index")) == 0;
    for (size_t i = 0; i < json_array_size(others); i++)
        known |= g_strcmp0(name, json_string_value(json_array_get(others, i))) == 0;
    if (known)
        return;
    json_array_append_new(others, json_string(name));
    if (what)
        add_trouble(report, name, "the index %s %s", name, what);
}

/* Those of copies, and of the folder from which this one was restored, are not noted here. */
static void add_unnoted(Json *report, const Premises *premises, ClusterSettings *settings)
{
    g_autoptr(ClusterLine) line = line_new(settings);
    if (settings->nodes->len == 0 || json_is_false(json_object_get(report, "searchable")))
        return;
    g_autofree char *family = footprint_family(premises);
    g_autoptr(Json) all =
        line_ask(line, "GET", NULL, NULL, "/%s%s*/_alias?expand_wildcards=all&local=true",
                 settings->prefix, family);
    const char *name = NULL;
    Json *aliases = NULL;
    json_object_foreach(all, name, aliases)
        add_other(report, name,
                  "has the words of another copy of this archive, which no disposal here reaches; "
                  "if that copy is gone, run 'muniment cluster drop' on it");
}

Json *cluster_examine(const Premises *premises, GError **error)
{
    g_autoptr(Index) index = index_open(premises->index, NULL);
    g_autoptr(Json) notes = footprint_load(premises, error);
    ClusterSettings *settings = notes ? cluster_settings_parse(premises->settings, error) : NULL;
    if (!settings)
        return NULL;
    uint64_t used = index ? index_cluster(index) : 0;
    Json *report = json_pack("{ss? sb s[] s[] s[]}", "index",
                             json_text_of(footprint_find(notes, used), "name"), "searchable", true,
                             "nodes", "others", "troubles");
    if (used)
        examine_annex(report, premises, index);
    const char *waits = waiting_move(settings, index);
    if (waits)
        add_trouble(report, "settings", "%s", waits);
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const Json *note = json_array_get(notes, i);
        add_other(
            report, json_text_of(note, "name"),
            footprint_is_own(premises, note)
                ? "is no longer used, and may still hold words; run 'muniment cluster drop' or "
                  "'muniment cluster forget' on it"
                : "was made by another folder of this archive, which may still use it; run "
                  "'muniment cluster forget' on it, or 'muniment cluster drop' if that "
                  "folder is gone");
    }
    add_unnoted(report, premises, settings);
    return report;
}
