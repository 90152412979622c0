#include "app/cli/output/disposal_output.h"

#include "app/cli/output.h"
#include "archive/destroyed.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "base/timestamp.h"

Json *disposal_json(const DisposalReport *report)
{
    Json *object = json_object();
    json_put(object, "plan", json_string(plan_id(report->plan).text));
    json_put(object, "destroyed", json_of_count(report->already ? 0 : report->destroyed));
    json_put(object, "held", json_of_count(report->held));
    json_put(object, "not_due", json_of_count(report->not_due));
    json_put(object, "pending", json_of_count(report->pending));
    json_put(object, "gone", json_of_count(report->gone));
    json_put(object, "at_source", json_of_count(report->at_source));
    json_put(object, "already_run", json_boolean(report->already));
    json_put(object, "destroyed_before", json_of_count(report->already ? report->destroyed : 0));
    json_put(object, "resumed", json_boolean(report->resumed));
    json_put(object, "run_at", json_of_time(report->time));
    return object;
}

void print_disposal(const DisposalReport *report)
{
    IdText id = plan_id(report->plan);
    Counted records = counted(report->destroyed, "record", "records");
    if (report->resumed)
        print_line("Finished a destruction that had been cut short.");
    if (report->already)
        print_line("The plan %s was run at %s and destroyed %s; nothing more was destroyed.",
                   id.text, timestamp_text(report->time).text, records.text);
    else
        print_line("Destroyed %s under the plan %s.", records.text, id.text);
    if (report->held || report->not_due || report->gone)
        print_line("Passed over: %s held, %s no longer due, %s destroyed under another plan.",
                   count_text(report->held).text, count_text(report->not_due).text,
                   count_text(report->gone).text);
    if (report->pending)
        print_line(
            "Pending in offline volumes: %s. The next plan lists them, and the media to fetch.",
            counted(report->pending, "record", "records").text);
    if (report->at_source)
        print_line("Still at the source when last crawled, where Muniment deletes nothing: %s.",
                   counted(report->at_source, "record", "records").text);
    if (report->destroyed)
        print_line("'muniment certificate %s' gives the certificate of destruction.", id.text);
}

int disposal_lock(Archive *archive, bool no_wait, GError **error)
{
    if (!archive_writable(archive, error))
        return -1;
    interrupt_catch_signals();
    return archive_lock(archive, LOCK_INGEST, no_wait ? LOCK_AT_ONCE : LOCK_PATIENT, error);
}
