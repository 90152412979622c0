#include "ingest/net/servers.h"

#include "base/text_tree.h"
#include "base/url.h"

enum { LOOK_EVERY = 50 * 1000 };

/* Times are of the monotonic clock. */
typedef struct {
    uint64_t most, busy;
    int64_t pause, not_before;
    GCond freed;
    GQueue line; /* those who wait to enter */
} Host;

struct Server {
    Servers *servers;
    const char *origin;
    Host *host;
    GStrv cookies;
    uint64_t jar;
    char *trouble;
    int64_t down_until;
    uint64_t requests, bytes, failures, retries, throttled;
    int64_t first, last, spent; /* `spent` has the ends of its requests, less their starts */
};

struct Servers {
    const Source *source;
    Pace *pace;
    GMutex mutex;
    GTree *hosts, *by_origin;
};

static void free_host(void *host)
{
    g_cond_clear(&((Host *)host)->freed);
    g_free(host);
}

static void free_server(void *pointer)
{
    Server *server = pointer;
    g_strfreev(server->cookies);
    g_free(server->trouble);
    g_free(server);
}

Servers *servers_new(const Source *source, Pace *pace)
{
    Servers *servers = g_new(Servers, 1);
    *servers = (Servers){source, pace, .hosts = text_tree_new(free_host),
                         .by_origin = text_tree_new(free_server)};
    return servers;
}

static Host *find_host(Servers *servers, const char *url)
{
    g_autofree char *name = url_host(url);
    Host *host = g_tree_lookup(servers->hosts, name);
    if (!host) {
        const Impact *impact = source_impact(servers->source, name);
        host = g_new(Host, 1);
        *host = (Host){impact->pause ? 1 : impact->requests, .pause = impact->pause};
        g_tree_insert(servers->hosts, g_steal_pointer(&name), host);
    }
    return host;
}

Server *servers_find(Servers *servers, const char *url)
{
    g_autofree char *origin = url_origin(url);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&servers->mutex);
    Server *server = g_tree_lookup(servers->by_origin, origin);
    if (!server) {
        server = g_new(Server, 1);
        *server = (Server){servers, origin, .host = find_host(servers, url)};
        g_tree_insert(servers->by_origin, g_steal_pointer(&origin), server);
    }
    return server;
}

const char *server_origin(const Server *server)
{
    return server->origin;
}

static bool await_turn(Server *server, const GList *place, GError **error)
{
    Servers *servers = server->servers;
    Host *host = server->host;
    while (pace_check(servers->pace, error)) {
        int64_t now = g_get_monotonic_time();
        if (now < server->down_until)
            return fail(error, FAULT_OFFLINE, "%s", server->trouble);
        if (host->line.head == place && host->busy < host->most && now >= host->not_before) {
            host->busy++;
            server->first = server->first ? server->first : now;
            server->spent -= now;
            return true;
        }
        g_cond_wait_until(
            &host->freed, &servers->mutex,
            MIN(now + LOOK_EVERY, now < host->not_before ? host->not_before : INT64_MAX));
    }
    return false;
}

/* First come, first served, or an urgent errand could wait while later ones pass it. */
bool server_enter(Server *server, GError **error)
{
    Host *host = server->host;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    GList place = {0};
    g_queue_push_tail_link(&host->line, &place);
    bool entered = await_turn(server, &place, error);
    g_queue_unlink(&host->line, &place);
    if (host->busy < host->most)
        g_cond_broadcast(&host->freed);
    return entered;
}

void server_leave(Server *server, const Passage *passage)
{
    Host *host = server->host;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    server->last = g_get_monotonic_time();
    server->spent += server->last;
    server->requests++;
    server->bytes += passage->bytes;
    server->failures += passage->failed;
    server->retries += passage->retried;
    server->throttled += passage->throttled;
    host->busy--;
    host->not_before = MAX(host->not_before, server->last + MAX(host->pause, passage->wait));
    g_cond_broadcast(&host->freed);
}

void server_hold_off(Server *server, int64_t wait)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    server->throttled++;
    server->host->not_before = MAX(server->host->not_before, g_get_monotonic_time() + wait);
}

void server_count_bytes(Server *server, uint64_t bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    server->bytes += bytes;
}

void server_set_down(Server *server, const char *cause, int64_t duration)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    g_free(server->trouble);
    server->trouble = g_strdup(cause);
    server->down_until = g_get_monotonic_time() + duration;
}

bool server_is_down(Server *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    return g_get_monotonic_time() < server->down_until;
}

GStrv server_cookies(Server *server, uint64_t *jar)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    *jar = server->jar;
    return g_strdupv(server->cookies);
}

void server_set_cookies(Server *server, uint64_t jar, GStrv cookies)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    if (jar != server->jar)
        return;
    g_strfreev(server->cookies);
    server->cookies = g_strdupv(cookies);
}

void server_clear_cookies(Server *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->servers->mutex);
    g_clear_pointer(&server->cookies, g_strfreev);
    server->jar++;
}

Json *servers_traffic(Servers *servers, uint64_t *requests)
{
    Json *list = json_array();
    *requests = 0;
    for (GTreeNode *node = g_tree_node_first(servers->by_origin); node;
         node = g_tree_node_next(node)) {
        const Server *server = g_tree_node_value(node);
        *requests += server->requests;
        json_array_append_new(
            list, json_pack("{so so so so so so so so}", "host", json_of_bytes(server->origin),
                            "requests", json_of_count(server->requests), "bytes",
                            json_of_count(server->bytes), "errors", json_of_count(server->failures),
                            "retries", json_of_count(server->retries), "throttled",
                            json_of_count(server->throttled), "active_ms",
                            json_of_count((uint64_t)(server->last - server->first) / 1000),
                            "waited_ms", json_of_count((uint64_t)server->spent / 1000)));
    }
    return list;
}

void servers_free(Servers *servers)
{
    g_tree_unref(servers->by_origin);
    g_tree_unref(servers->hosts);
    g_mutex_clear(&servers->mutex);
    g_free(servers);
}
