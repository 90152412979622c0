#include "app/cli/commands.h"
#include "app/cli/pipeline_meter.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "discovery/cluster/upkeep.h"
#include "discovery/premises_of.h"
#include "discovery/search/searcher.h"

static bool report(const Invocation *invocation, Archive *archive, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(archive, error);
    if (!searcher)
        return false;
    uint64_t items = itemset_count(index_current(searcher_index(searcher)));
    uint64_t exceptions = index_exceptions(searcher_index(searcher));
    uint64_t records = catalog_totals(searcher_catalog(searcher))->records;
    g_autoptr(Json) object = json_object();
    json_put(object, "records", json_of_count(records));
    json_put(object, "items", json_of_count(items));
    json_put(object, "exceptions", json_of_count(exceptions));
    if (invocation->json)
        print_json(object);
    else
        print_line("Rebuilt the index: %s, %s, %s.", counted(records, "record", "records").text,
                   counted(items, "item", "items").text,
                   counted(exceptions, "exception", "exceptions").text);
    if (searcher_words_wait(searcher))
        notice("the site words changed after this rebuild began; run 'muniment rebuild' once more");
    return !searcher_shortfall(searcher) ||
           fail(error, FAULT_FAILED, "it is not complete: %s", searcher_shortfall(searcher));
}

/* An index that works is not given up for a cluster that does not answer. */
static bool check_destination(Archive *archive, GError **error)
{
    g_autoptr(Premises) premises = premises_of(archive);
    g_autoptr(Searcher) searcher = *premises->settings ? searcher_open(archive, NULL) : NULL;
    return !searcher || cluster_check_reach(premises, error);
}

static bool run(Invocation *invocation, GError **error)
{
    gboolean no_wait = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("no-wait", &no_wait, "Refuse if an ingest is running"),
        {0},
    };
    g_autoptr(Archive) archive = invocation_parse(invocation, options, 0, 0, error)
                                     ? invocation_open(invocation, error)
                                     : NULL;
    if (!archive || !archive_writable(archive, error))
        return false;
    interrupt_catch_signals();
    g_auto(Fd) lock =
        archive_lock(archive, LOCK_INGEST, no_wait ? LOCK_AT_ONCE : LOCK_PATIENT, error);
    if (lock < 0 || !check_destination(archive, error))
        return false;
    PipelineProgress progress = {0};
    g_autoptr(Meter) meter = pipeline_meter_start(&progress);
    bool done = pipeline_rebuild(&(Pipeline){archive, .progress = &progress}, error);
    g_clear_pointer(&meter, meter_stop);
    return done && report(invocation, archive, error);
}

const Command command_rebuild = {"rebuild", "", "Make the index again from the evidence", run};
