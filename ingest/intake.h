/* Decides what a sighted document is to the archive: new, changed or the same. */
#pragma once
#include "ingest/accounts.h"

typedef struct Intake Intake;

/* `accounts` and the connector's `source` are borrowed for its life. */
Intake *intake_new(Accounts *accounts, void *source, GError **error);

/* Counts the sighting, unless the connector puts it off. */
bool intake_take(Intake *intake, Sighting *sighting, GError **error);

/* After the last sighting: counts as failed what the collection lists and the source lacks. */
bool intake_finish(Intake *intake, GError **error);

void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)
