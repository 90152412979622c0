#include "app/cli/pipeline_command.h"

#include "app/cli/settings_check.h"
#include "base/interrupt.h"

#include <unistd.h>

bool pipeline_command_open(PipelineCommand *command, const Invocation *invocation, GError **error)
{
    command->passwords = passwords_load(command->password_list, error);
    command->archive = command->passwords ? invocation_open(invocation, error) : NULL;
    return command->archive && archive_writable(command->archive, error) &&
           settings_check_file(command->archive, error);
}

bool pipeline_command_start(PipelineCommand *command, GError **error)
{
    Archive *archive = command->archive;
    interrupt_catch_signals();
    command->lock =
        archive_lock(archive, LOCK_INGEST, command->no_wait ? LOCK_AT_ONCE : LOCK_PATIENT, error);
    command->locked = command->lock >= 0;
    if (!command->locked)
        return false;
    command->pipeline = (Pipeline){archive, &command->progress, .passwords = command->passwords};
    command->meter = pipeline_meter_start(&command->progress);
    return pipeline_prepare(&command->pipeline, error);
}

void pipeline_command_stop_meter(PipelineCommand *command)
{
    g_clear_pointer(&command->meter, meter_stop);
}

void pipeline_command_clear(PipelineCommand *command)
{
    pipeline_command_stop_meter(command);
    if (command->locked)
        close(command->lock);
    g_clear_pointer(&command->archive, archive_free);
    g_free(command->passwords);
    g_free(command->password_list);
}
