/* Which files a process may still open. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct Landlock Landlock;

typedef enum { GRANT_READ, GRANT_RUN, GRANT_WRITE } Grant; /* each includes those before it */

bool landlock_is_present(void);

/* Rules that allow nothing yet. `archive`, which may be NULL, is the folder to keep out of. */
Landlock *landlock_new(const char *archive, GError **error);

/* A file, or all below a folder, but for the archive and what it links to. It may be missing. */
void landlock_allow(Landlock *rules, const char *path, Grant grant);

/* An open file or folder, wherever it lies. */
void landlock_allow_open(Landlock *rules, int file, Grant grant);

/* Binds this process, and all that it starts, for good. */
bool landlock_enter(const Landlock *rules, GError **error);

void landlock_free(Landlock *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Landlock, landlock_free)
