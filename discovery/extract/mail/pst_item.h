/* From libpff's items to ours. */
#pragma once
#include "discovery/extract/mail/mapi.h"
#include "discovery/extract/mail/pst_view.h"

/* NULL if it cannot be read. */
MapiObject *pst_item_read_folder(PstItem *item);

/*
 * NULL if none of it can be read. `suspect` says that blocks may be missing, for which libpff
 * gives empty values. Only a limit is reported to `output`.
 */
MapiObject *pst_item_read_message(PstItem *item, bool suspect, Output *output);
