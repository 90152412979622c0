#include "ingest/tour.h"

#include "base/file.h"
#include "base/path.h"
#include "base/timestamp.h"
#include "ingest/collect/receiver.h"
#include "ingest/remote/round.h"
#include "ingest/sources/diary.h"

/* Looks that find nothing are kept out of the ledger, but for one in this time. */
#define QUIET_MOST (12 * G_TIME_SPAN_HOUR)

static void add_report(CrawlReport *sum, const CrawlReport *part)
{
    sum->id = part->id.entry ? part->id : sum->id;
    sum->finished |= part->finished;
    sum->seen += part->seen;
    sum->stored += part->stored;
    sum->unchanged += part->unchanged;
    sum->excluded += part->excluded;
    sum->failed += part->failed;
    sum->bytes += part->bytes;
    sum->vanished += part->vanished;
    sum->renamed += part->renamed;
    sum->barred += part->barred;
}

static void note_trouble(Diary *diary, const GError *cause)
{
    if (cause && !diary->trouble && !fault_is(cause, FAULT_INTERRUPTED))
        diary->trouble = g_strdup(cause->message);
}

/*
 * Each folder is a crawl of its own. One that is not mounted holds up no other. The diary gathers
 * what has gone wrong at those before `next_start`.
 */
static bool walk_starts(Catalog *catalog, CrawlRequest *request, Diary *diary, const char *folder,
                        CrawlReport *report, GError **error)
{
    const GPtrArray *starts = request->source.terms->starts;
    *report = (CrawlReport){.full = true};
    for (uint64_t next = diary->next_start; next < starts->len; next++) {
        g_autoptr(GError) cause = NULL;
        CrawlReport part = {0};
        diary->next_start = next;
        request->source.address = starts->pdata[next];
        bool done = (!next || diary_save(folder, diary, &cause)) &&
                    crawl_run(catalog, request, &part, &cause);
        add_report(report, &part);
        if (!done && (fault_is(cause, FAULT_INTERRUPTED) || !part.finished)) {
            report->waiting = starts->len - next;
            return fail_with(error, &cause);
        }
        note_trouble(diary, cause);
        diary->failed += part.failed;
        pace_note_headway(request->pace);
    }
    diary->next_start = 0;
    return !diary->trouble || fail(error, FAULT_FAILED, "%s", diary->trouble);
}

static bool walk_parts(Catalog *catalog, CrawlRequest *request, CrawlReport *report, GError **error)
{
    const GPtrArray *starts = request->source.terms->starts, *paths = request->source.only;
    *report = (CrawlReport){0};
    for (unsigned i = 0; i < starts->len; i++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (unsigned k = 0; k < paths->len; k++) {
            bool wanted = path_is_within(paths->pdata[k], starts->pdata[i]);
            for (unsigned other = 0; other < paths->len; other++)
                wanted &= !path_is_within(paths->pdata[k], paths->pdata[other]) ||
                          (other >= k && g_str_equal(paths->pdata[k], paths->pdata[other]));
            if (wanted)
                g_ptr_array_add(own, paths->pdata[k]);
        }
        CrawlReport part = {0};
        request->source.address = starts->pdata[i];
        request->source.only = own;
        bool done = !own->len || crawl_run(catalog, request, &part, error);
        add_report(report, &part);
        if (!done)
            return false;
    }
    return true;
}

/* What a look at some paths has left undone is for the next walk. */
static bool look_at_parts(Catalog *catalog, CrawlRequest *request, Diary *diary, const char *folder,
                          CrawlReport *report, GError **error)
{
    bool done = walk_parts(catalog, request, report, error);
    if (done && !report->failed)
        return true;
    diary->waiting = MAX(diary->waiting, !done);
    diary->failed = MAX(diary->failed, report->failed);
    return diary_save(folder, diary, done ? error : NULL) && done;
}

/* Only the daemon's walk goes on at a later start address; a person is to get them all. */
static void begin_round(Diary *diary, const Source *source, bool scheduled)
{
    uint64_t reach = source_reach_mark(source);
    if (scheduled && diary->next_start && diary->reach == reach)
        return;
    diary->next_start = 0;
    diary->reach = reach;
    diary->round = diary->started;
}

static void forget_faults(Diary *diary)
{
    diary->failed = 0;
    g_clear_pointer(&diary->trouble, g_free);
}

static void write_up(Diary *diary, const CrawlReport *report, const GError *cause)
{
    if (report->finished)
        diary->recorded = diary->started;
    diary->waiting = MAX(report->waiting, fault_is(cause, FAULT_INTERRUPTED));
    note_trouble(diary, cause);
    if (!cause && !diary->failed)
        diary->fresh = report->as_of ? report->as_of : diary->round;
}

bool tour_run(Catalog *catalog, const CrawlRequest *given, CrawlReport *report, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    const Source *source = given->source.terms;
    g_autofree char *folder = source_folder(archive, source), *own = path_resolve(archive->path);
    g_auto(Fd) turn = source_take_turn(folder, error);
    if (turn < 0)
        return false;
    g_auto(Diary) diary = diary_load(folder);
    g_autoptr(Pace) pace = pace_new(source, folder, given->scheduled);
    CrawlRequest request = *given;
    request.kind = source->kind;
    request.connector = &connector_files;
    request.name = source->name;
    request.source.avoid = own;
    request.source.follow_links = source->follow_links;
    request.pace = pace;
    if (source->kind == KIND_FILES && request.source.only)
        return look_at_parts(catalog, &request, &diary, folder, report, error);

    /* If it is killed, the diary says that work is waiting. */
    diary.started = timestamp_now();
    request.scheduled &= diary.started - diary.recorded < QUIET_MOST && !diary.failed &&
                         !diary.trouble && !diary.waiting;
    begin_round(&diary, source, given->scheduled);
    diary.waiting = MAX(diary.waiting, 1);
    if (!diary_save(folder, &diary, error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (!diary.next_start)
        forget_faults(&diary);
    if (source->kind == KIND_FILES) {
        walk_starts(catalog, &request, &diary, folder, report, &cause);
    } else {
        (source->kind == KIND_COLLECTOR ? receiver_run : round_run)(catalog, &request, report,
                                                                    &cause);
        diary.failed = report->failed;
    }
    if (report->full && (request.full || report->reason || source->kind == KIND_FILES))
        diary.full_started = diary.started;
    write_up(&diary, report, cause);
    diary_save(folder, &diary, cause ? NULL : &cause);
    return !cause || fail_with(error, &cause);
}
