/*
 * What people did in the archive, such as tagging: events that are kept whole in the catalog, so
 * that all those of one action can be gone through quickly.
 */
#pragma once
#include "archive/catalog/catalog.h"

/* The event is borrowed for the call, which may not list acts itself. False fails the listing. */
typedef bool ActFunc(void *context, const Event *event, GError **error);

/* In order, up to the horizon, even if the catalog lags. `action` must be one of action_is_act. */
bool catalog_each_act(Catalog *catalog, Action action, ActFunc *each, void *context,
                      GError **error);

/* The last before `position`, whatever the horizon. With none, `event` is left as it is. */
bool catalog_last_act(Catalog *catalog, Action action, uint64_t position, Event *event,
                      GError **error);
