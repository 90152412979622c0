#include "app/cli/settings_check.h"

#include "base/fault.h"
#include "base/notice.h"
#include "discovery/cluster/cluster_settings.h"
#include "ingest/sources/secret.h"

static bool check_cluster(const Edits *edits, GError **error)
{
    g_autoptr(ClusterSettings) cluster = cluster_settings_parse(edits->settings.cluster, error);
    return (cluster && (!cluster->password || secret_check(cluster->password, NULL) ||
                        fail(error, FAULT_REFUSED,
                             "the settings are recorded for good, so cluster.password may hold no "
                             "secret; write 'file /WHOLE/PATH', 'env NAME' or 'command LINE'"))) ||
           fail_as(error, FAULT_REFUSED, "%s: ", edits->path);
}

static bool read_settings(const Archive *archive, Edits *edits, GError **error)
{
    edits->path = settings_path(archive->path);
    edits->configuration.settings = edits->text = settings_file_text(archive, error);
    return edits->text && settings_parse(&edits->settings, edits->text, edits->path, error) &&
           check_cluster(edits, error);
}

static bool read_dictionaries(Archive *archive, Edits *edits, GError **error)
{
    if (!dictionaries_read(archive, &edits->files, &edits->configuration, error))
        return false;
    g_auto(Event) event = {0};
    Settings effective;
    bool lost = !settings_load(archive, &event, &effective, NULL);
    edits->differ = lost || !settings_equal(&edits->settings, &effective);
    for (DictionaryKind kind = 0; !lost && kind < DICTIONARY_KINDS; kind++) {
        edits->changed[kind] = !g_str_equal(dictionary_in(&edits->configuration, kind),
                                            dictionary_in(&event.as.configuration, kind));
        edits->differ |= edits->changed[kind];
    }
    return true;
}

bool edits_read(Archive *archive, Edits *edits, GError **error)
{
    return read_settings(archive, edits, error) && read_dictionaries(archive, edits, error);
}

void edits_clear(Edits *edits)
{
    g_free(edits->path);
    g_free(edits->text);
    dictionary_files_clear(&edits->files);
}

bool settings_check_file(Archive *archive, GError **error)
{
    g_autofree char *path = settings_path(archive->path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_auto(Edits) edits = {0};
    Settings effective;
    if (!read_settings(archive, &edits, error) || !settings_in_effect(archive, &effective, error))
        return false;
    /* A slip in a dictionary is no reason to leave documents uncaptured. */
    if (!settings_equal(&edits.settings, &effective))
        notice("%s has changes that are not in effect until 'muniment config apply'", path);
    else if (!read_dictionaries(archive, &edits, NULL) || edits.differ)
        notice("the dictionaries in %s/config have changes that are not in effect until 'muniment "
               "config apply'",
               archive->path);
    return true;
}
