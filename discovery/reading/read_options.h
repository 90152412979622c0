/* How the items of one run of extraction are to be read. */
#pragma once
#include "archive/settings.h"
#include "discovery/worker/setup.h"

/* Everything is borrowed. */
typedef struct {
    const Settings *settings;
    const char *passwords; /* a line each, or NULL */
    const char *cause;     /* NULL for new records */
    bool ocr;              /* of the items assigned, but not of new ones inside them */
    uint64_t start;        /* the first ledger entry of the command that asked for it */
} ReadOptions;

static inline WorkerSetup read_options_setup(const ReadOptions *options)
{
    const Settings *settings = options->settings;
    return (WorkerSetup){.seconds = settings->extract_seconds,
                         .memory = settings->extract_memory,
                         .text = settings->extract_text,
                         .children = settings->extract_children,
                         .expansion = settings->extract_expansion,
                         .languages = settings->ocr_languages,
                         .off = settings->extract_off,
                         .filters = settings->filters,
                         .passwords = options->passwords};
}
