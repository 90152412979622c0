#include "app/cli/upkeep.h"

#include "app/cli/output/disposal_output.h"
#include "retention/destruction/destruction.h"

#include <unistd.h>

Upkeep *upkeep_begin(Archive *archive, GError **error)
{
    g_autoptr(Upkeep) upkeep = g_new(Upkeep, 1);
    *upkeep = (Upkeep){disposal_lock(archive, false, error), NULL};
    if (upkeep->lock >= 0 && destruction_finish(archive, error))
        upkeep->catalog = catalog_open_writable(archive, NULL, error);
    return upkeep->catalog ? g_steal_pointer(&upkeep) : NULL;
}

void upkeep_free(Upkeep *upkeep)
{
    g_clear_pointer(&upkeep->catalog, catalog_free);
    if (upkeep->lock >= 0)
        close(upkeep->lock);
    g_free(upkeep);
}

bool upkeep_record(Archive *archive, Action action, uint64_t subject, const void *message,
                   GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
    return catalog && writer_record(catalog, action, subject, message, NULL, error);
}
