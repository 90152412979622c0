/* A misspelt custodian or source would otherwise pass for one that has nothing to be found. */
#pragma once
#include "discovery/search/scope.h"

/* Warns in the scope of each name in the condition, alone or joined by OR, that no record has. */
bool warn_of_strangers(Scope *scope, const Condition *condition, GError **error);
