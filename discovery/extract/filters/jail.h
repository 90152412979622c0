/* What keeps an outside program, and all that it starts, from doing harm. */
#pragma once
#include "discovery/extract/filters/commands.h"

typedef struct {
    const WorkerSetup *setup;
    const Command *command;
    const char *program;
    const char *folder; /* its own, and the only place where it can write */
    uint64_t file_most; /* bytes in a file there */
} Jail;

/*
 * Confines this process, which must lead a process group and have its descriptors in place, and
 * becomes the program. Nothing that it starts can leave the group.
 * Returns only on failure: with `error`, or with errno alone once no memory may be left.
 */
void jail_run(const Jail *jail, GError **error);
