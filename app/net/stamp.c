#include "app/cli/outfile.h"
#include "app/cli/output/drill_report.h"
#include "app/cli/verb.h"
#include "app/net/commands.h"
#include "archive/outside/time_stamp.h"
#include "archive/whereabouts.h"
#include "archive/writer.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/http.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/timestamp.h"

#include <inttypes.h>

#define CLOCKS_APART_MOST (5 * G_TIME_SPAN_MINUTE)

typedef struct {
    const Invocation *invocation;
    Archive *archive;
    const char *url;
    GPtrArray *authorities; /* or NULL */
} Request;

static void print_stamp(const Request *request, uint64_t entry, const TimeStamp *stamp,
                        const Stamped *stamped)
{
    g_autoptr(Json) row =
        json_pack("{so so so so so}", "entry", json_of_count(entry), "entries",
                  json_of_count(stamp->size), "time", json_of_time(stamped->time), "signer",
                  json_of_bytes(stamped->signer), "url", json_of_bytes(stamp->authority));
    if (request->invocation->json)
        print_json(row);
    else
        print_line("Entry %" PRIu64 ": the first %s existed by %s, says %s.", entry,
                   counted(stamp->size, "entry", "entries").text,
                   timestamp_text(stamped->time).text, stamped->signer);
}

static bool print_checked(const Request *request, const Event *event, GError **error)
{
    Stamped stamped;
    if (!time_stamp_check(request->archive, event, request->authorities, &stamped, error))
        return false;
    print_stamp(request, event->entry.number, &event->as.time_stamp, &stamped);
    return true;
}

static bool obtain(const Request *request, const char *url, const GPtrArray *authorities,
                   GError **error)
{
    Archive *archive = request->archive;
    Checkpoint checkpoint = ledger_head(archive->ledger)->checkpoint;
    g_autofree char *text = checkpoint_text(&archive->verifier, &checkpoint);
    Stamped stamped;
    g_autoptr(GString) reply = time_stamp_request(url, text, authorities, &stamped, error);
    g_autoptr(Catalog) catalog = reply ? catalog_open_writable(archive, NULL, error) : NULL;
    if (!catalog)
        return false;
    TimeStamp stamp = {checkpoint.size, url, slice_of_buffer(reply),
                       slice_of_bytes(authorities->pdata[stamped.trusted])};
    uint64_t entry = 0;
    if (!writer_record(catalog, ACTION_TIME_STAMPED, 0, &stamp, &entry, error))
        return false;
    print_stamp(request, entry, &stamp, &stamped);
    int64_t ahead = timestamp_now() - stamped.time;
    if (ABS(ahead) > CLOCKS_APART_MOST)
        notice("this machine's clock is %s %s the authority's",
               duration_text((double)ABS(ahead) / G_USEC_PER_SEC).text,
               ahead > 0 ? "ahead of" : "behind");
    return true;
}

static bool take(void *context, GError **error)
{
    const Request *request = context;
    g_auto(Event) last = {0};
    if (!archive_writable(request->archive, error) ||
        !archive_last_act(request->archive, ACTION_TIME_STAMPED, &last, error))
        return false;
    const TimeStamp *before = &last.as.time_stamp;
    if (!last.entry.number && !(request->url && request->authorities))
        return invocation_refuse(request->invocation, error,
                                 "the first time stamp needs --url and --authority");
    if (!request->url && !request->authorities &&
        before->size + 1 == ledger_size(request->archive->ledger))
        return print_checked(request, &last, error);
    g_autoptr(GPtrArray) recorded = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(recorded, g_bytes_new(before->root.data, before->root.size));
    const char *url = request->url ? request->url : before->authority;
    interrupt_catch_signals();
    return http_check_url(url, error) &&
           obtain(request, url, request->authorities ? request->authorities : recorded, error);
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(NumberSet) all = archive_find_acts(
        request->archive, &(ActionSet){.has[ACTION_TIME_STAMPED] = true}, true, error);
    g_auto(Event) event = {0};
    for (uint64_t number = 0; all && numberset_next(all, &number); number++)
        if (!archive_event(request->archive, number, &event, error) ||
            !print_checked(request, &event, error))
            return false;
    return all;
}

static bool write_file(const char *folder, const char *name, Slice bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(Outfile) file = outfile_create(path, error);
    if (!file || !sink_write(outfile_sink(file), bytes, error))
        return false;
    outfile_keep(file);
    return true;
}

static bool export(void *context, GError **error)
{
    const Request *request = context;
    const char *typed = request->invocation->operands[1],
               *folder = request->invocation->operands[2];
    uint64_t number = 0;
    g_auto(Event) event = {0};
    bool exists = decimal_parse(typed, &number) && number < ledger_size(request->archive->ledger);
    if (exists && !archive_entry(request->archive, number, &event, error))
        return false;
    if (!exists || event.entry.action != ACTION_TIME_STAMPED)
        return fail(error, FAULT_REFUSED,
                    "entry %s is no time stamp; 'muniment stamp list' has them", typed);
    g_autofree char *text = archive_detail(request->archive, &event, error)
                                ? time_stamp_text(request->archive, &event, error)
                                : NULL;
    if (!text || !folder_make_durably(folder, error) ||
        !write_file(folder, "checkpoint.txt", slice_of_text(text), error) ||
        !write_file(folder, "stamp.tsr", event.as.time_stamp.reply, error) ||
        !print_checked(request, &event, error))
        return false;
    if (!request->invocation->json)
        print_line("To check it, in %s: openssl ts -verify -data checkpoint.txt -in stamp.tsr "
                   "-CAfile ROOT.pem",
                   folder);
    return true;
}

bool run_stamp(Invocation *invocation, GError **error)
{
    g_autofree char *url = NULL, *roots = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("url", &url, "URL", "The authority's address; else the last one used"),
        OPTION_TEXT("authority", &roots, "FILE",
                    "Trust these certificates; else the one last used"),
        {0},
    };
    static const Verb verbs[] = {{"take", 0, 0, "url authority", take},
                                 {"list", 0, 0, "authority", list},
                                 {"export", 2, 2, "", export},
                                 {0}};
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    g_autoptr(GPtrArray) authorities = verb && roots ? authorities_load(roots, error) : NULL;
    g_autoptr(Archive) archive = !verb || (roots && !authorities) ? NULL
                                 : verb->run == take
                                     ? invocation_open(invocation, error)
                                     : invocation_open_public(invocation, NULL, error);
    return archive && verb->run(&(Request){invocation, archive, url, authorities}, error);
}
