/* A command that a clerk is to run for a user, and what came of it. */
#pragma once
#include "app/users/users.h"
#include "base/json.h"

/* One thread fills it in. Another may read what `mutex` guards, and the rest once it is `done`. */
typedef struct {
    User *user;
    Json *order; /* as clerk/protocol.h has it */
    int output;  /* a file without a name, or -1 */

    GMutex mutex;
    Json *notices;
    Json *progress; /* the last that was told, or NULL */
    bool done;

    GError *error;
    Json *end;
} Commission;

/* `user` is NULL for the server's own work. `reads` says that it changes nothing, and so may be
 * killed. */
Commission *commission_new(const User *user, const char *command, bool reads);

/* Adds `--NAME=VALUE`, or with a `name` of NULL the value alone. */
void commission_add_text(Commission *commission, const char *name, const char *value);

/* Takes an option, and puts it before all other words. */
void commission_put_first(Commission *commission, Json *word);

bool commission_reads(const Commission *commission);

void commission_free(Commission *commission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Commission, commission_free)
