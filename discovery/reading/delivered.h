/* Joins what a production says of a document to what was read from its bytes. */
#pragma once
#include "archive/catalog/records.h"
#include "base/spool.h"

/* Follows the extractor's name in such a reading, which no other item may share. */
#define DELIVERED_LABEL "+loadfile/1"

typedef struct Delivered Delivered;

/* NULL unless the record is a document of a production. */
Delivered *delivered_of(const Record *record);

/* What to declare of its bytes to the worker; or NULL. */
const char *delivered_charset(const Delivered *delivered);

/* False unless it has a bundle beside a native. Else it describes the child that keeps that. */
bool delivered_bundle(const Delivered *delivered, ItemDetail *child);

/* Whether an item is such a child. It is evidence, and its words are the record's own. */
bool item_is_bundle(const ItemDetail *item);

/* Gives `item` the stated date and properties. It then borrows from `delivered`. */
void delivered_amend(Delivered *delivered, ItemDetail *item);

/*
 * Sets `*joined` to `text` and then the delivered text, unless that adds nothing. `item` gets a
 * reason if some is lost, or past `limit` bytes.
 */
bool delivered_join_text(const Delivered *delivered, Archive *archive, const Spool *text,
                         uint64_t limit, ItemDetail *item, Spool **joined, GError **error);

void delivered_free(Delivered *delivered);
