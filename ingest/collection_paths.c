#include "ingest/collection_paths.h"

#include "base/file.h"
#include "base/text_tree.h"

#include <limits.h>
#include <sys/stat.h>

struct CollectionPaths {
    char *root;   /* ends in a slash */
    char *name;   /* the root's own, between slashes */
    GTree *names; /* "folder//" once listed; "folder/loose name" -> the name, or "" for several */
};

CollectionPaths *collection_paths_new(const char *root)
{
    g_autofree char *name = g_path_get_basename(root);
    CollectionPaths *paths = g_new(CollectionPaths, 1);
    *paths = (CollectionPaths){g_build_filename(root, "/", NULL), g_strconcat("/", name, "/", NULL),
                               text_tree_new(g_free)};
    return paths;
}

static Presence presence_of(const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return PRESENCE_MISSING;
    return S_ISDIR(status.st_mode) ? PRESENCE_FOLDER : PRESENCE_FILE;
}

/* Normal form and outer spaces are what a name loses on its way through a spreadsheet. */
static char *loose_key(const char *folder, const char *name)
{
    g_autofree char *loose = g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL)
                                 ? g_strdup(name)
                                 : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    return g_strconcat(folder, "/", g_strstrip(loose), NULL);
}

static const char *name_on_disk(CollectionPaths *paths, const char *folder, const char *name)
{
    g_autofree char *mark = g_strconcat(folder, "//", NULL), *wanted = loose_key(folder, name);
    if (!g_tree_lookup_node(paths->names, mark)) {
        /* The crawl reports a folder that cannot be read. */
        g_autoptr(GPtrArray) names = folder_list(folder, NULL);
        for (unsigned i = 0; names && i < names->len; i++) {
            char *key = loose_key(folder, names->pdata[i]);
            const char *only = g_tree_lookup(paths->names, key) ? "" : names->pdata[i];
            g_tree_insert(paths->names, key, g_strdup(only));
        }
        g_tree_insert(paths->names, g_steal_pointer(&mark), NULL);
    }
    return g_tree_lookup(paths->names, wanted);
}

/* Spells `*path` as the disk does, if the disk has it. */
static bool respell(CollectionPaths *paths, char **path, bool *respelled, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(*path + strlen(paths->root), "/", 0);
    g_autofree char *found = g_strdup(paths->root);
    for (char **part = parts; *part; part++) {
        g_autofree char *folder = g_steal_pointer(&found);
        const char *name = name_on_disk(paths, folder, *part);
        if (!name)
            return true;
        found = g_build_filename(folder, *name ? name : *part, NULL);
        if (!*name && presence_of(found) == PRESENCE_MISSING)
            return fail(error, FAULT_REFUSED,
                        "several names in %s look like '%s'; spell it as the disk does", folder,
                        *part);
    }
    g_free(*path);
    *path = g_steal_pointer(&found);
    *respelled = true;
    return true;
}

static void add_reading(const CollectionPaths *paths, GPtrArray *readings, const char *text)
{
    g_autofree char *path = g_canonicalize_filename(text, paths->root);
    size_t size = strlen(paths->root) - 1;
    if (strncmp(path, paths->root, size) == 0 && (path[size] == '/' || !path[size]))
        g_ptr_array_add(readings, path[size] ? g_steal_pointer(&path) : g_strdup(paths->root));
}

/* The plainest comes first. False if they hold only where they exist. */
static bool add_readings(const CollectionPaths *paths, GPtrArray *readings, const char *written)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(written), "\\", '/');
    const char *text = slashed + (g_str_has_prefix(slashed, "//?/") ? 4 : 0);
    bool drive = g_ascii_isalpha(text[0]) && text[1] == ':' && text[2] == '/';
    bool windows = drive || *written == '\\';
    text += drive ? 2 : 0;
    const char *relative = text + strspn(text, "/");
    add_reading(paths, readings, windows ? relative : text);
    bool inside = readings->len > 0;
    if (strcmp(text, written) != 0)
        add_reading(paths, readings, written);
    if (inside && !windows && *text == '/')
        return true;
    if (!windows && *text == '/') {
        /* The root may have been named through a link. */
        g_autofree char *folder = g_path_get_dirname(text), *real = realpath(folder, NULL);
        g_autofree char *path = real ? g_build_filename(real, strrchr(text, '/'), NULL) : NULL;
        if (path)
            add_reading(paths, readings, path);
        inside = readings->len > 0;
        add_reading(paths, readings, relative);
    }
    while (g_str_has_prefix(relative, "./"))
        relative += 2;
    g_autofree char *rooted = g_strconcat("/", relative, NULL);
    /* On another machine, any folders may have stood above the root. */
    for (char *at = rooted; (at = strstr(at, paths->name)); at++)
        if (windows || at == rooted)
            add_reading(paths, readings, at + strlen(paths->name));
    return inside;
}

static bool choose(GPtrArray *readings, const char **chosen, Presence *presence, GError **error)
{
    for (unsigned i = 0; i < readings->len; i++) {
        const char *reading = readings->pdata[i];
        Presence here = presence_of(reading);
        if (here == PRESENCE_FILE && *presence == PRESENCE_FILE && strcmp(*chosen, reading) != 0)
            return fail(error, FAULT_REFUSED, "the path may mean %s or %s; write it in full",
                        *chosen, reading);
        if (here != PRESENCE_MISSING && *presence != PRESENCE_FILE) {
            *chosen = reading;
            *presence = here;
        }
    }
    return true;
}

char *collection_paths_resolve(CollectionPaths *paths, const char *written, Presence *presence,
                               GError **error)
{
    *presence = PRESENCE_MISSING;
    if (strlen(written) >= PATH_MAX) {
        fault_set(error, FAULT_REFUSED, "the path is over the limit of %d bytes; correct it",
                  PATH_MAX - 1);
        return NULL;
    }
    g_autoptr(GPtrArray) readings = g_ptr_array_new_with_free_func(g_free);
    bool inside = add_readings(paths, readings, written);
    const char *chosen = NULL;
    if (!choose(readings, &chosen, presence, error))
        return NULL;
    bool respelled = false;
    for (unsigned i = 0; !chosen && i < readings->len; i++)
        if (!respell(paths, (char **)&readings->pdata[i], &respelled, error))
            return NULL;
    if (respelled && !choose(readings, &chosen, presence, error))
        return NULL;
    if (chosen || inside)
        return g_strdup(chosen ? chosen : readings->pdata[0]);
    fault_set(error, FAULT_REFUSED, "'%s' is outside %s; give the path from that folder", written,
              paths->root);
    return NULL;
}

void collection_paths_free(CollectionPaths *paths)
{
    g_free(paths->root);
    g_free(paths->name);
    g_tree_unref(paths->names);
    g_free(paths);
}
