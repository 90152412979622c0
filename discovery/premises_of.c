#include "discovery/premises_of.h"

#include "archive/settings.h"

/* Settings that are lost must keep nothing from being searched: an index knows its own cluster. */
Premises *premises_of(Archive *archive)
{
    g_autofree Settings *settings = g_new(Settings, 1);
    bool known = archive->keys && settings_in_effect(archive, settings, NULL);
    Premises *premises = g_new(Premises, 1);
    *premises = (Premises){
        g_build_filename(archive->path, "config", NULL), g_strdup(archive->index),
        g_strdup(ledger_folder(archive->ledger)),        g_strdup(archive->verifier.name),
        g_strdup(known ? settings->cluster : ""),        ledger_head(archive->ledger)->unfinished};
    return premises;
}
