/* The settings whose keys start with "cluster.". */
#pragma once
#include <glib.h>
#include <stdint.h>

typedef struct {
    char *text;            /* what it was read from */
    GPtrArray *nodes;      /* addresses without a last slash; none for the embedded index */
    char *user, *password; /* NULL for no login; the password is only named, as a source's is */
    char *roots;           /* a file of certificates to trust, or NULL */
    char *prefix;
    uint64_t partitions, mirrors, seconds;
} ClusterSettings;

/* `text` is the member `cluster` of Settings. FAULT_REFUSED names the key at fault. */
ClusterSettings *cluster_settings_parse(const char *text, GError **error);

void cluster_settings_free(ClusterSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterSettings, cluster_settings_free)
