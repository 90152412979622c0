/*
 * What a scope takes from the ledger's matters: the options that a matter or a saved search
 * supplies, the items that names stand for, and tags. Nothing is read until it is needed, and a
 * scope shares what was read with those that are opened on its behalf.
 */
#pragma once
#include "discovery/search/definitions.h"
#include "discovery/search/owners.h"
#include "discovery/search/scope.h"
#include "discovery/search/tags.h"

/* How deep scopes and saved searches may name one another. */
enum { NAMES_DEPTH_MOST = 20 };

typedef struct Casework Casework;

/* For opening a scope. FAULT_REFUSED: the inquiry names what does not exist. */
Casework *casework_new(Searcher *searcher, const Inquiry *asked, GError **error);

/*
 * For trying `definitions`, which it borrows, with casework_items. If `dry`, no item is searched,
 * and all that cannot be read or names nothing is refused just the same.
 */
Casework *casework_new_trial(Searcher *searcher, const Definitions *definitions, bool dry);

/* For a second scope of the same inquiry. */
Casework *casework_copy(const Casework *casework);

/* The inquiry, with what its matter and its saved search supply. */
const Inquiry *casework_inquiry(const Casework *casework);

/* Narrows a scope that is being opened to its matter's scope and to the one that it names. */
bool casework_narrow(Scope *scope, GError **error);

/* The items of the matter's scope, if that bounds this one; else NULL. */
const ItemSet *casework_bounds(const Scope *scope);

/* The matter that the person works in, or NULL. */
const Named *casework_matter(const Scope *scope);

/* The matter whose names and tags the scope's queries mean: none, if they are archive-wide. */
const Named *casework_home(const Scope *scope);

/* An array of Named: each definition that has had a part in its searches so far. */
GPtrArray *casework_used(const Scope *scope);

/* Each is borrowed for the scope's life. */
const Definitions *casework_definitions(Scope *scope, GError **error);
const Tags *casework_tags(Scope *scope, const Named *matter, GError **error);
const Owners *casework_owners(Scope *scope, GError **error);

/* As definitions_find, for a query of the scope. */
const Named *casework_find(Scope *scope, Action action, const char *name, GError **error);

/* What a matter's scope, a named scope or a saved search stands for. */
const ItemSet *casework_items(Scope *scope, const Named *named, GError **error);

void casework_free(Casework *casework);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Casework, casework_free)
