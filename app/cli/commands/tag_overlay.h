/* The verb `tag overlay`. */
#pragma once
#include "app/cli/invocation.h"

typedef struct {
    char **columns;
    char *notes, *split;
    gboolean replace, dry_run;
} OverlayOptions;

#define OPTIONS_OVERLAY(options)                                                                   \
    OPTION_TEXTS("columns", &(options)->columns, "NAMES",                                          \
                 "With overlay: the columns that give tags; else Tags"),                           \
        OPTION_TEXT("notes", &(options)->notes, "COLUMN",                                          \
                    "With overlay: the column of notes; else Notes or Comments"),                  \
        OPTION_TEXT("split", &(options)->split, "CHAR",                                            \
                    "With overlay: what divides values, besides a semicolon"),                     \
        OPTION_FLAG("replace", &(options)->replace,                                                \
                    "With overlay: also remove its tags where a row lacks them"),                  \
        OPTION_FLAG("dry-run", &(options)->dry_run, "With overlay: only say what would change")

bool overlay_options_given(const OverlayOptions *options);
void overlay_options_clear(OverlayOptions *options);

/* The file is the second operand. `matter` may be NULL. */
bool tag_overlay(const Invocation *invocation, Archive *archive, const char *matter,
                 const OverlayOptions *options, GError **error);
