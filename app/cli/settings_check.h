/* What people have put in config/, and how it differs from what is in effect. */
#pragma once
#include "archive/settings.h"
#include "discovery/dictionaries.h"

/* Start with `g_auto(Edits) edits = {0}`. */
typedef struct {
    char *path, *text; /* of the settings */
    Settings settings;
    DictionaryFiles files;
    Configuration configuration;
    bool changed[DICTIONARY_KINDS];
    bool differ; /* in those or in the settings; or the ledger's copy is lost */
} Edits;

/* FAULT_REFUSED, naming the file and the line. */
bool edits_read(Archive *archive, Edits *edits, GError **error);

void edits_clear(Edits *edits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edits, edits_clear)

/* Refuses settings that cannot be read, and warns of whatever is not in effect. */
bool settings_check_file(Archive *archive, GError **error);
