/* The options that say which matter a command works in. */
#pragma once
#include "app/cli/invocation.h"

/* Start with `g_auto(MatterOption) option = {0}`. */
typedef struct {
    char *name;
    gboolean none;
} MatterOption;

#define OPTIONS_MATTER(option)                                                                     \
    OPTION_TEXT("matter", &(option)->name, "NAME", "Work in this matter; else $MUNIMENT_MATTER"),  \
        OPTION_FLAG("no-matter", &(option)->none, "Work archive-wide, in no matter")

/* Gives the name as typed, borrowed, or NULL for none. */
bool matter_option_read(const MatterOption *option, const char **name, GError **error);

/* Gives the number of that matter, or 0. */
bool matter_option_number(const MatterOption *option, Catalog *catalog, uint64_t *number,
                          GError **error);

void matter_option_clear(MatterOption *option);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MatterOption, matter_option_clear)
