/* Which of an item's details are searched as words, and under which names. */
#pragma once
#include "archive/archive.h"
#include "discovery/index/field_source.h"

/* MEASURES unless the property is searched by range. */
Measure measure_named(const char *property);

/* Gives every field but the text. `reason` is that of the item's row. */
bool item_fields_give(const Capture *capture, const ItemDetail *detail, const char *reason,
                      FieldTaker taker, GError **error);

/*
 * Finds an item of an extraction. Those of a mailbox are mostly asked for in turn, so it goes on
 * from `later`, which is empty at first and then has the items after the one found.
 */
bool item_detail_seek(const Event *extraction, Slice *later, uint64_t number, ItemDetail *detail,
                      GError **error);

/* As store_read, but it ends early when the program is asked to stop. */
bool item_text_stream(Store *store, Slice text, Sink sink, GError **error);

/* Borrows both. FAULT_DAMAGED from its reader: what was indexed can no longer be read. */
FieldSource item_fields_source(const Archive *archive, const SiteWords *site);
