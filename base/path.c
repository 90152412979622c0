#include "base/path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) &&
           (!path[length] || path[length] == '/' || g_str_has_suffix(folder, "/"));
}

char *path_resolve(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return g_strdup(real);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *resolved = path_resolve(parent);
    return g_build_filename(resolved, path_name(absolute), NULL);
}
