/* What the commands that read items again share: their options, the lock and the report. */
#pragma once
#include "app/cli/passwords.h"
#include "app/cli/pipeline_meter.h"

/* Start with `g_auto(Rereading) rereading = {0}`. */
typedef struct {
    /* From the options. */
    char *password_file;
    gboolean no_wait;

    Archive *archive;
    char *passwords;
    bool locked;
    int lock;
    PipelineProgress progress;
    Pipeline pipeline;
    Meter *meter;
} Rereading;

#define OPTIONS_REREADING(rereading)                                                               \
    OPTION_PASSWORDS(&(rereading)->password_file),                                                 \
        OPTION_FLAG("no-wait", &(rereading)->no_wait, "Refuse if an ingest is running")

/* Opens the archive, takes the ingest lock, and finishes what earlier runs left. */
bool rereading_begin(Rereading *rereading, const Invocation *invocation, GError **error);

/* Says what has come of it. */
bool rereading_report(Rereading *rereading, const Invocation *invocation, GError **error);

void rereading_clear(Rereading *rereading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rereading, rereading_clear)
