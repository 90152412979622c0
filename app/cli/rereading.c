#include "app/cli/rereading.h"

#include "app/cli/settings_check.h"
#include "base/interrupt.h"
#include "base/size.h"

#include <unistd.h>

bool rereading_begin(Rereading *rereading, const Invocation *invocation, GError **error)
{
    rereading->passwords = passwords_load(rereading->password_file, error);
    Archive *archive = rereading->passwords ? invocation_open(invocation, error) : NULL;
    rereading->archive = archive;
    if (!archive || !archive_writable(archive, error) || !settings_check_file(archive, error))
        return false;
    interrupt_catch_signals();
    rereading->lock =
        archive_lock(archive, LOCK_INGEST, rereading->no_wait ? LOCK_AT_ONCE : LOCK_PATIENT, error);
    rereading->locked = rereading->lock >= 0;
    if (!rereading->locked)
        return false;
    rereading->pipeline =
        (Pipeline){archive, &rereading->progress, .passwords = rereading->passwords};
    rereading->meter = pipeline_meter_start(&rereading->progress);
    return pipeline_prepare(&rereading->pipeline, error) &&
           pipeline_run(&rereading->pipeline, NULL, false, NULL, error);
}

bool rereading_report(Rereading *rereading, const Invocation *invocation, GError **error)
{
    g_clear_pointer(&rereading->meter, meter_stop);
    PipelineOutcome outcome;
    if (!pipeline_outcome(&rereading->pipeline, true, &outcome, error))
        return false;
    uint64_t read = rereading->progress.rereading.done + rereading->progress.ocr.done;
    if (invocation->json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "read", json_of_count(read));
        json_put(object, "changed", json_of_count(outcome.described));
        json_put(object, "exceptions", json_of_count(outcome.exceptions));
        print_json(object);
        return true;
    }
    print_line("Read %s again; %s new or changed.", counted(read, "item", "items").text,
               counted(outcome.described, "is", "are").text);
    if (outcome.exceptions)
        print_line(
            "%s not wholly searchable; 'muniment exceptions' says why.",
            counted(outcome.exceptions, "item in the archive is", "items in the archive are").text);
    return true;
}

void rereading_clear(Rereading *rereading)
{
    g_clear_pointer(&rereading->meter, meter_stop);
    if (rereading->locked)
        close(rereading->lock);
    g_clear_pointer(&rereading->archive, archive_free);
    g_free(rereading->passwords);
    g_free(rereading->password_file);
}
