/* Leaves out the families that repeat others. */
#pragma once
#include "discovery/search/scope.h"

/*
 * `items` without duplicates, as the scope's inquiry asks; all of them if it does not. A family
 * goes only if one that stays is a copy of it and has the same members among `items`. The one that
 * stays is the earliest captured of the heads in `preferred`, which may be NULL, or else of all.
 * FAULT_REFUSED: the inquiry names no known way.
 */
ItemSet *dedupe_items(Scope *scope, const ItemSet *items, const ItemSet *preferred, GError **error);
