/* What the cluster's code needs to know of an archive. discovery/premises_of.h fills it in. */
#pragma once
#include "discovery/cluster/cluster_settings.h"

#include <stdbool.h>

/* In config/; see footprint.h. */
#define FOOTPRINT_FILE "cluster.json"

typedef struct {
    char *config, *index, *ledger; /* its folders */
    char *origin;                  /* the name that all its copies share */
    char *settings;                /* the cluster's, in effect; empty if they cannot be read */
    bool disposing;                /* a disposal has not finished */
} Premises;

static inline void premises_free(Premises *premises)
{
    g_free(premises->config);
    g_free(premises->index);
    g_free(premises->ledger);
    g_free(premises->origin);
    g_free(premises->settings);
    g_free(premises);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Premises, premises_free)
