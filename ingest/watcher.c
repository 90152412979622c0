#include "ingest/watcher.h"

#include "base/notice.h"
#include "base/path.h"
#include "base/text_tree.h"
#include "ingest/sources/rules.h"

#include <dirent.h>
#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    PATHS_MOST = 200,
    QUIET = G_USEC_PER_SEC / 2,
    WAIT_MOST = 3 * QUIET,
    RETRY = 10 * G_USEC_PER_SEC
};

#define EVENTS                                                                                     \
    (IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR | IN_DONT_FOLLOW |  \
     IN_EXCL_UNLINK)

/* Times are of the monotonic clock. */
struct Watcher {
    const Source *source;
    char *avoid;
    int fd;
    GHashTable *folders; /* a watch to its path */
    GTree *changed;
    bool lost; /* some news was */
    bool full; /* the system allows no more watches */
    int64_t first, last, next_retry;
};

static void note(Watcher *watcher, const char *path)
{
    watcher->last = g_get_monotonic_time();
    watcher->first = watcher->first ? watcher->first : watcher->last;
    watcher->lost |= !path || g_tree_nnodes(watcher->changed) >= PATHS_MOST;
    if (!watcher->lost)
        g_tree_insert(watcher->changed, g_strdup(path), NULL);
}

/* False if it was watched already, or cannot be. */
static bool watch_one(Watcher *watcher, const char *path)
{
    g_autofree char *pruned = rules_prune(watcher->source, path);
    int watch = pruned || path_is_within(path, watcher->avoid)
                    ? 0
                    : inotify_add_watch(watcher->fd, path, EVENTS);
    if (watch < 0 && errno == ENOSPC && !watcher->full) {
        watcher->full = true;
        notice("not all folders of %s can be watched, so changes in some wait for the next walk; "
               "raise fs.inotify.max_user_watches",
               watcher->source->name);
    }
    if (watch <= 0 ||
        g_strcmp0(g_hash_table_lookup(watcher->folders, GINT_TO_POINTER(watch)), path) == 0)
        return false;
    g_hash_table_insert(watcher->folders, GINT_TO_POINTER(watch), g_strdup(path));
    return true;
}

static bool watch_tree(Watcher *watcher, const char *top)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func(g_free);
    if (watch_one(watcher, top))
        g_ptr_array_add(waiting, g_strdup(top));
    bool any = waiting->len;
    while (waiting->len) {
        g_autofree char *path = g_ptr_array_steal_index(waiting, waiting->len - 1);
        DIR *folder = opendir(path);
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            bool inner = (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                         !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
            g_autofree char *below = inner ? g_build_filename(path, entry->d_name, NULL) : NULL;
            if (below && watch_one(watcher, below))
                g_ptr_array_add(waiting, g_steal_pointer(&below));
        }
        if (folder)
            closedir(folder);
    }
    return any;
}

/* A folder that has moved is watched again where it arrives, if that is within the source. */
static void forget_tree(Watcher *watcher, const char *top)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, watcher->folders);
    for (void *watch, *path; g_hash_table_iter_next(&all, &watch, &path);) {
        if (path_is_within(path, top)) {
            inotify_rm_watch(watcher->fd, GPOINTER_TO_INT(watch));
            g_hash_table_iter_remove(&all);
        }
    }
}

/* Whether any is newly watched, as after a mount. */
static bool watch_starts(Watcher *watcher)
{
    bool any = false;
    for (unsigned i = 0; i < watcher->source->starts->len; i++)
        any |= watch_tree(watcher, watcher->source->starts->pdata[i]);
    watcher->next_retry = g_get_monotonic_time() + RETRY;
    return any;
}

Watcher *watcher_new(const Source *source, const char *avoid)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (fd < 0) {
        notice("%s cannot be watched, so its changes wait for the next walk: %s", source->name,
               g_strerror(errno));
        return NULL;
    }
    Watcher *watcher = g_new(Watcher, 1);
    *watcher =
        (Watcher){source, g_strdup(avoid), fd, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                  .changed = text_tree_new(NULL)};
    watch_starts(watcher);
    return watcher;
}

static void take_event(Watcher *watcher, const struct inotify_event *event)
{
    const char *folder = g_hash_table_lookup(watcher->folders, GINT_TO_POINTER(event->wd));
    if (event->mask & IN_Q_OVERFLOW) {
        g_hash_table_remove_all(watcher->folders);
        watch_starts(watcher);
        note(watcher, NULL);
    }
    if (event->mask & IN_IGNORED)
        g_hash_table_remove(watcher->folders, GINT_TO_POINTER(event->wd));
    if (!folder || !event->len || event->mask & (IN_IGNORED | IN_Q_OVERFLOW))
        return;
    g_autofree char *path = g_build_filename(folder, event->name, NULL);
    g_auto(Ruling) ruling =
        event->mask & IN_ISDIR ? (Ruling){0} : rules_judge(watcher->source, path, true);
    if (event->mask & IN_ISDIR && event->mask & IN_MOVED_FROM)
        forget_tree(watcher, path);
    if (event->mask & IN_ISDIR && event->mask & (IN_CREATE | IN_MOVED_TO | IN_ATTRIB))
        watch_tree(watcher, path);
    if (ruling.take == TAKE_IT && !path_is_within(path, watcher->avoid))
        note(watcher, path);
}

void watcher_listen(Watcher *watcher)
{
    _Alignas(struct inotify_event) char buffer[64 * 1024];
    for (ssize_t size; (size = read(watcher->fd, buffer, sizeof buffer)) > 0;)
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            take_event(watcher, event);
            at += sizeof *event + event->len;
        }
    if (g_get_monotonic_time() >= watcher->next_retry && watch_starts(watcher))
        note(watcher, NULL);
}

bool watcher_is_ripe(const Watcher *watcher)
{
    int64_t now = g_get_monotonic_time();
    return watcher->first && (now - watcher->last >= QUIET || now - watcher->first >= WAIT_MOST);
}

GPtrArray *watcher_take(Watcher *watcher)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *node = watcher->lost ? NULL : g_tree_node_first(watcher->changed); node;
         node = g_tree_node_next(node))
        g_ptr_array_add(paths, g_strdup(g_tree_node_key(node)));
    g_tree_remove_all(watcher->changed);
    watcher->lost = false;
    watcher->first = 0;
    return paths;
}

void watcher_free(Watcher *watcher)
{
    close(watcher->fd);
    g_hash_table_unref(watcher->folders);
    g_tree_unref(watcher->changed);
    g_free(watcher->avoid);
    g_free(watcher);
}
