/* What a user may find, by their role. */
#pragma once
#include "app/users/users.h"
#include "discovery/search/searcher.h"

typedef struct Sight Sight;

/*
 * Confines the searcher, which must not be confined yet, until the result is freed. `matter` is the
 * one that the user works in, or NULL. FAULT_DENIED: it is not theirs, or they must name one.
 */
Sight *sight_impose(Searcher *searcher, const User *user, const char *matter, GError **error);

/* Whether some items are hidden from the user. */
static inline bool sight_is_partial(const User *user)
{
    return user->role == ROLE_REVIEWER || user->role >= ROLE_EMPLOYEE;
}

/* Only whose work they may learn of, which takes no searcher. It borrows from the user. */
Confinement sight_discretion(const User *user);

/* FAULT_DENIED unless they may work in that matter, in the same words if there is none such. */
bool sight_check_matter(Catalog *catalog, const User *user, const char *matter, GError **error);

/* Borrowed. */
Searcher *sight_searcher(const Sight *sight);

void sight_free(Sight *sight);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sight, sight_free)
