/* What the commands that read documents share: two options, the ingest lock and the meter. */
#pragma once
#include "app/cli/passwords.h"
#include "app/cli/pipeline_meter.h"

/* Start with `g_auto(PipelineCommand) command = {0}`. */
typedef struct {
    /* From the options. */
    char *password_list;
    gboolean no_wait;

    Archive *archive;
    char *passwords;
    bool locked;
    int lock;
    PipelineProgress progress;
    Pipeline pipeline;
    Meter *meter;
} PipelineCommand;

#define OPTIONS_PIPELINE(command)                                                                  \
    OPTION_PASSWORDS(&(command)->password_list),                                                   \
        OPTION_FLAG("no-wait", &(command)->no_wait, "Refuse if an ingest is running")

/* Loads the passwords, and opens the archive for writing. It changes nothing. */
bool pipeline_command_open(PipelineCommand *command, const Invocation *invocation, GError **error);

/* Then takes the lock, starts the meter and prepares the pipeline. */
bool pipeline_command_start(PipelineCommand *command, GError **error);

/* Before anything is printed. */
void pipeline_command_stop_meter(PipelineCommand *command);

void pipeline_command_clear(PipelineCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PipelineCommand, pipeline_command_clear)
