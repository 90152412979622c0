/* From libpff's items to ours. */
#pragma once
#include "discovery/extract/mail/mapi.h"
#include "discovery/extract/mail/pst_view.h"

/* NULL if it cannot be read. */
MapiObject *pst_item_read_folder(PstItem *item);

/* `item` is that of `node`. NULL if none of it can be read. Only a limit goes to `output`. */
MapiObject *pst_item_read_message(const PstIndex *index, const PstNode *node, PstItem *item,
                                  Output *output);
