#include "retention/destruction/purge.h"

#include "archive/destroyed.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/notice.h"
#include "discovery/cluster/upkeep.h"
#include "discovery/index/erasure.h"
#include "discovery/indexer.h"
#include "discovery/premises_of.h"
#include "discovery/search/stand_in_index.h"
#include "ingest/fingerprints.h"
#include "ingest/remote/queue.h"

static bool purge_state(Archive *archive, GError **error)
{
    const Destroyed *destroyed = archive_destroyed(archive, error);
    return destroyed && folder_make(archive->state, error) &&
           folder_empty(archive->scratch, error) && folder_sync(archive->scratch, error) &&
           stand_in_index_remove_all(archive, error) &&
           fingerprints_erase(archive, destroyed->records, error) &&
           queues_purge(archive, destroyed->records, error);
}

/* The catalog and the indexer each delete a disposal's rows when they come to it. */
static bool purge_index(Archive *archive, GError **error)
{
    Relay nothing_more = {.state.closed = true};
    bool followed = indexer_follow(archive, &nothing_more, NULL, &(Progress){0}, error);
    relay_clear(&nothing_more);
    g_autoptr(Catalog) catalog = followed ? catalog_open_writable(archive, NULL, error) : NULL;
    g_autoptr(Premises) premises = premises_of(archive);
    return catalog && catalog_scrub(catalog, error) &&
           index_scrub(archive->index, ledger_head(archive->ledger)->cap, archive->scratch,
                       error) &&
           cluster_purge(premises, error);
}

static bool remove_index(Archive *archive, GError **error)
{
    g_auto(Fd) lock = archive_lock(archive, LOCK_CATALOG, LOCK_BRIEF, error);
    return lock >= 0 && folder_empty(archive->index, error) && folder_sync(archive->index, error);
}

bool purge_derived(Archive *archive, GError **error)
{
    if (!ledger_refresh(archive->ledger, error) || !purge_state(archive, error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (purge_index(archive, &cause))
        return true;
    if (!fault_is(cause, FAULT_DAMAGED))
        return fail_with(error, &cause);
    notice("the index is damaged, so nothing can be erased from it; it is being made again");
    return remove_index(archive, error) && purge_index(archive, error);
}
