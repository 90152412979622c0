/* A document's space is its kind of source, with ":NAME" after it for a named one. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <string.h>

static inline bool space_is_of(const char *space, const char *kind)
{
    size_t length = strcspn(space, ":");
    return length == strlen(kind) && strncmp(space, kind, length) == 0;
}

/* How the origin of every ledger starts. */
#define ORIGIN_START "muniment/"

/* The kind of source whose crawls take in another archive. */
#define COLLECTOR_KIND "collector"

/* What a collector's space is called here, so that it is apart from all others'. */
static inline char *space_of_collector(const char *space, const char *origin)
{
    return g_strconcat(space, strchr(space, ':') ? "@" : ":@", origin, NULL);
}

/* Its NAME, without any collector's origin; NULL if it has none. */
static inline char *space_name(const char *space)
{
    const char *colon = strchr(space, ':'), *mark = strstr(space, "@" ORIGIN_START);
    const char *end = mark ? mark : strchr(space, '\0');
    return colon && end > colon + 1 ? g_strndup(colon + 1, (size_t)(end - colon - 1)) : NULL;
}
