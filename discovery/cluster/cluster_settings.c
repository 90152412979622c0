#include "discovery/cluster/cluster_settings.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/http.h"
#include "base/text_tree.h"

#include <inttypes.h>

#define KEYS "nodes, partitions, mirrors, prefix, user, password, roots and seconds"

static bool is_this_machine(const char *host)
{
    return g_ascii_strcasecmp(host, "localhost") == 0 || g_str_equal(host, "::1") ||
           (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
}

static bool add_node(ClusterSettings *settings, char *address, GError **error)
{
    if (strchr(address, '@'))
        return fail(error, FAULT_REFUSED,
                    "cluster.nodes is recorded for good, so it may hold no login; set cluster.user "
                    "and cluster.password");
    g_autoptr(GUri) uri =
        http_is_url(address) ? g_uri_parse(address, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (!uri || !*g_uri_get_host(uri) || strpbrk(address, "?#"))
        return fail(error, FAULT_REFUSED,
                    "cluster.nodes cannot have '%s'; give addresses such as https://HOST:9200",
                    address);
    if (settings->user && g_str_equal(g_uri_get_scheme(uri), "http") &&
        !is_this_machine(g_uri_get_host(uri)))
        return fail(error, FAULT_REFUSED,
                    "the cluster's password would go to %s in the clear; use https://", address);
    for (size_t end = strlen(address); address[end - 1] == '/';)
        address[--end] = '\0';
    g_ptr_array_add(settings->nodes, g_strdup(address));
    return true;
}

/* NULL if it is empty or not given. */
static char *take_text(GTree *values, const char *key)
{
    const char *value = g_tree_lookup(values, key);
    char *text = value && *value ? g_strdup(value) : NULL;
    g_tree_remove(values, key);
    return text;
}

static bool take_number(GTree *values, const char *key, uint64_t least, uint64_t most,
                        uint64_t *number, GError **error)
{
    g_autofree char *text = take_text(values, key);
    return !text || (decimal_parse(text, number) && *number >= least && *number <= most) ||
           fail(error, FAULT_REFUSED,
                "cluster.%s cannot be '%s'; give a whole number from %" PRIu64 " to %" PRIu64, key,
                text, least, most);
}

static bool gather(const char *text, GTree *values, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) sides = g_strsplit(*line, "=", 2);
        const char *key = g_strstrip(sides[0]);
        if (g_tree_lookup(values, key))
            return fail(error, FAULT_REFUSED, "cluster.%s is set twice; keep one", key);
        g_tree_insert(values, g_strdup(key), g_strdup(sides[1] ? g_strstrip(sides[1]) : ""));
    }
    return true;
}

static bool check_texts(const ClusterSettings *settings, GError **error)
{
    if (!settings->user != !settings->password)
        return fail(error, FAULT_REFUSED, "set both cluster.user and cluster.password, or neither");
    if (settings->user && strchr(settings->user, ':'))
        return fail(error, FAULT_REFUSED, "cluster.user may hold no colon, and no password");
    if (settings->roots && !g_path_is_absolute(settings->roots))
        return fail(error, FAULT_REFUSED, "give the whole path of %s in cluster.roots",
                    settings->roots);
    return g_regex_match_simple("^[a-z0-9][a-z0-9_-]{0,63}$", settings->prefix, G_REGEX_RAW, 0) ||
           fail(error, FAULT_REFUSED,
                "cluster.prefix cannot be '%s'; give up to 64 small letters, digits, - and _",
                settings->prefix);
}

ClusterSettings *cluster_settings_parse(const char *text, GError **error)
{
    g_autoptr(ClusterSettings) settings = g_new(ClusterSettings, 1);
    *settings = (ClusterSettings){g_strdup(text), g_ptr_array_new_with_free_func(g_free),
                                  .partitions = 1, .mirrors = 1, .seconds = 60};
    g_autoptr(GTree) values = text_tree_new(g_free);
    if (!gather(text, values, error))
        return NULL;
    g_autofree char *nodes = take_text(values, "nodes"), *prefix = take_text(values, "prefix");
    settings->prefix = g_strdup(prefix ? prefix : "muniment");
    settings->user = take_text(values, "user");
    settings->password = take_text(values, "password");
    settings->roots = take_text(values, "roots");
    if (!take_number(values, "partitions", 1, 1024, &settings->partitions, error) ||
        !take_number(values, "mirrors", 0, 16, &settings->mirrors, error) ||
        !take_number(values, "seconds", 1, 86400, &settings->seconds, error))
        return NULL;
    if (g_tree_nnodes(values)) {
        fault_set(error, FAULT_REFUSED, "there is no setting 'cluster.%s'; a cluster has " KEYS,
                  (const char *)g_tree_node_key(g_tree_node_first(values)));
        return NULL;
    }
    g_auto(GStrv) addresses = g_strsplit_set(nodes ? nodes : "", " \t,;", -1);
    for (char **address = addresses; *address; address++)
        if (**address && !add_node(settings, *address, error))
            return NULL;
    return !*text || check_texts(settings, error) ? g_steal_pointer(&settings) : NULL;
}

void cluster_settings_free(ClusterSettings *settings)
{
    g_free(settings->text);
    g_ptr_array_unref(settings->nodes);
    g_free(settings->user);
    g_free(settings->password);
    g_free(settings->roots);
    g_free(settings->prefix);
    g_free(settings);
}
