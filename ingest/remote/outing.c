#include "ingest/remote/outing.h"

#include "base/file.h"

Outing *outing_open(Archive *archive, const Source *source, PageReader pages, GError **error)
{
    if (source->kind == KIND_COLLECTOR) {
        fault_set(error, FAULT_REFUSED,
                  "a collector's sources can be looked at only at the collector");
        return NULL;
    }
    g_autofree char *folder = g_build_filename(archive->scratch, "outing-XXXXXX", NULL);
    if (!folder_make(archive->state, error) || !folder_make(archive->scratch, error) ||
        (!g_mkdtemp(folder) && !fail_errno(error, "cannot make a folder in %s", archive->scratch)))
        return NULL;
    agent_prepare_process(source);
    Pace *pace = pace_new(source, NULL, false);
    Outing *outing = g_new(Outing, 1);
    *outing =
        (Outing){archive, remote_connector(source->kind),
                 .setting = {source, agent_new(source, pace, archive->scratch, pages), pace, pages,
                             g_steal_pointer(&folder), archive->scratch, .archive = archive->path}};
    outing->connection = outing->connector->open(&outing->setting);
    return outing;
}

bool outing_look(Outing *outing, const Onlooker *onlooker, GError **error)
{
    g_autoptr(Queue) queue = queue_open(outing->archive, outing->setting.folder, error);
    g_autoptr(GString) remarks = g_string_new(NULL);
    Expedition expedition = {outing->connector, outing->setting, queue, .onlooker = onlooker,
                             .remarks = remarks};
    bool done = queue && expedition_seed(&expedition, JOB_FULL, error) &&
                expedition_run(&expedition, error);
    g_autoptr(GError) trouble = expedition.trouble;
    return done && (!trouble || fail_with(error, &trouble));
}

void outing_free(Outing *outing)
{
    outing->connector->close(outing->connection);
    agent_free(outing->setting.agent);
    pace_free(outing->setting.pace);
    folder_remove(outing->setting.folder, NULL);
    g_free((char *)outing->setting.folder);
    g_free(outing);
}
