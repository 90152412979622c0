#include "app/net/recovery.h"

#include "archive/copies/enrolment.h"
#include "discovery/indexer.h"

Meter *recovery_meter_start(const RecoveryProgress *progress)
{
    const MeterStage stages[] = {
        {"Fetching the register", NULL, &progress->fetching, 1},
        {"Cataloguing", "entries", &progress->catalog, 1},
        {"Indexing", "entries", &progress->indexing, 1},
        {"Fetching content", NULL, &progress->content, 1},
        {"Verifying", NULL, &progress->checking, 1},
    };
    return meter_start(stages, G_N_ELEMENTS(stages));
}

bool recovery_index(Archive *archive, RecoveryProgress *progress, GError **error)
{
    progress->fetching.finished = progress->catalog.finished = true;
    bool done = indexer_recover(archive, &progress->indexing, error);
    progress->indexing.finished = true;
    return done;
}

Supply *recovery_supply(Archive *archive, Destination where, bool only_copy, GError **error)
{
    g_autoptr(Whereabouts) all = archive ? whereabouts_load(archive, true, NULL) : NULL;
    if (all)
        where = destination_completed(all->copies, where);
    return (only_copy ? supply_open_copy : supply_open)(&where, error);
}
