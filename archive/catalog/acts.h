/*
 * What people did in the archive, such as tagging: events that are kept whole in the catalog, so
 * that all those of one action can be gone through quickly.
 */
#pragma once
#include "archive/catalog/catalog.h"

/* The event is borrowed for the call, which may not list acts itself. False fails the listing. */
typedef bool ActFunc(void *context, const Event *event, GError **error);

/* In order, up to the horizon, even if the catalog lags. `action` is any act but a tagging. */
bool catalog_each_act(Catalog *catalog, Action action, ActFunc *each, void *context,
                      GError **error);

/* The last before `position`, whatever the horizon. With none, `event` is left as it is. */
bool catalog_last_act(Catalog *catalog, Action action, uint64_t position, Event *event,
                      GError **error);

/* These give `tagged` and `untagged` events likewise, but in no order. */

/* At least one of each tag that the matter has used; 0 stands for no matter. */
bool catalog_each_tag(Catalog *catalog, uint64_t matter, ActFunc *each, void *context,
                      GError **error);

/* All of one tag, in that spelling. */
bool catalog_each_tagging(Catalog *catalog, uint64_t matter, const char *tag, ActFunc *each,
                          void *context, GError **error);

/* All that bear on these records, in any matter, and some others. */
bool catalog_each_tagging_of(Catalog *catalog, const NumberSet *records, ActFunc *each,
                             void *context, GError **error);
