#include "app/cli/commands/health_checks.h"

#include "app/cli/alert_status.h"
#include "app/cli/output.h"
#include "app/cli/output/drill_report.h"
#include "app/cli/output/space_output.h"
#include "app/cli/verify_state.h"
#include "archive/catalog/history.h"
#include "archive/copies/copy_state.h"
#include "archive/destroyed.h"
#include "archive/space.h"
#include "archive/statement.h"
#include "base/fault.h"
#include "base/size.h"
#include "base/text_tree.h"
#include "base/timestamp.h"
#include "discovery/cluster/examination.h"
#include "discovery/premises_of.h"
#include "discovery/search/searcher.h"
#include "ingest/removals.h"
#include "ingest/sources/diary.h"
#include "ingest/sources/registry.h"
#include "retention/space/refit.h"
#include "retention/space/space.h"

enum { DISK_WARNING_DAYS = 30, RENEWAL_DAYS = 30 };

G_GNUC_PRINTF(3, 4)
static void examination_add(Examination *examination, const char *about, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(examination->reasons,
                          json_pack("{ss so so}", "check", examination->check, "about",
                                    json_of_bytes(about), "reason", json_of_bytes(reason)));
}

static bool is_older(const Examination *examination, int64_t time, uint64_t count, int64_t unit)
{
    return time != TIMESTAMP_UNKNOWN && (examination->now - time) / unit >= (int64_t)count;
}

/* Whether the ledger has gained nothing for an hour, but records of who looked at what. */
static bool is_still(const Examination *examination)
{
    g_auto(Event) event = {0};
    for (uint64_t number = ledger_size(examination->archive->ledger); number--;) {
        if (!archive_entry(examination->archive, number, &event, NULL) ||
            is_older(examination, event.entry.time, 1, G_TIME_SPAN_HOUR))
            return true;
        if (event.entry.action != ACTION_ACCESSED)
            return false;
    }
    return false;
}

/* What was never done is overdue once the archive is that old. */
static bool check_due(Examination *examination, int64_t last, uint64_t days, const char *what,
                      const char *command, GError **error)
{
    g_auto(Event) first = {0};
    bool never = last == TIMESTAMP_UNKNOWN;
    if (never && !archive_entry(examination->archive, 0, &first, error))
        return false;
    if (is_older(examination, never ? first.entry.time : last, days, G_TIME_SPAN_DAY))
        examination_add(examination, "overdue", "%s %s%s, and is due every %s; run 'muniment %s'",
                        what, never ? "is not known to have been done" : "was last done at ",
                        never ? "" : timestamp_text(last).text, counted(days, "day", "days").text,
                        command);
    return true;
}

static bool check_verification(Examination *examination, GError **error)
{
    g_autoptr(Json) last = verify_state_last(examination->archive);
    const char *text = json_text_of(last, "time");
    int64_t time = TIMESTAMP_UNKNOWN;
    if (text)
        timestamp_parse(text, &time, &(int64_t){0}, NULL);
    if (json_is_false(json_object_get(last, "sound")))
        examination_add(examination, "damage",
                        "the last verification found damage; see 'muniment repair'");
    return check_due(examination, time, examination->verify_days, "a check of all evidence",
                     "verify", error);
}

static bool check_drills(Examination *examination, GError **error)
{
    g_auto(Event) last = {.entry.time = TIMESTAMP_UNKNOWN};
    if (!archive_last_act(examination->archive, ACTION_DRILLED, &last, error))
        return false;
    g_autoptr(Json) claims =
        last.entry.number ? statement_claims(DRILL_TITLE, last.as.remark.text) : NULL;
    if (claims && !json_is_true(json_object_get(claims, "passed")))
        examination_add(examination, "failed", "the drill at %s failed",
                        timestamp_text(last.entry.time).text);
    return check_due(examination, last.entry.time, examination->drill_days,
                     "a rehearsal of the restore", "drill", error);
}

static bool check_lag(Examination *examination, uint64_t entries, const char *what,
                      const char *command, GError **error)
{
    int64_t since = 0;
    if (!copy_behind_since(examination->archive, entries, &since, error))
        return false;
    if (is_older(examination, since, examination->lag_hours, G_TIME_SPAN_HOUR))
        examination_add(examination, what, "%s lacks all that was done since %s; run 'muniment %s'",
                        what, timestamp_text(since).text, command);
    return true;
}

static bool check_outpost(Examination *examination, const Outpost *outpost, const CopyState *state,
                          const char *kind, const char *command, GError **error)
{
    g_autofree char *what = g_strdup_printf("the %s at %s", kind, outpost->is.address);
    if (state->trouble)
        examination_add(examination, what, "%s: %s", what, state->trouble);
    else if (!state->entries)
        examination_add(examination, what, "%s is not known to be up to date; run 'muniment %s'",
                        what, command);
    return !state->entries || check_lag(examination, state->entries, what, command, error);
}

/* Destroyed records that a lock keeps are nobody's fault until it ends. */
static bool check_copy(Examination *examination, const Outpost *copy, GError **error)
{
    const Head *head = ledger_head(examination->archive->ledger);
    g_auto(CopyState) state = copy_state_load(examination->archive, copy);
    if (copy_is_stale(copy, head) && state.entries > head->destroyed &&
        state.locked_until < examination->now)
        examination_add(examination, copy->is.address,
                        "the copy at %s still holds destroyed records; run 'muniment replicate'",
                        copy->is.address);
    if (copy->is.lock && is_older(examination, state.updated, RENEWAL_DAYS, G_TIME_SPAN_DAY))
        examination_add(examination, copy->is.address,
                        "the locks at %s were last renewed at %s; run 'muniment replicate'",
                        copy->is.address, timestamp_text(state.updated).text);
    return check_outpost(examination, copy, &state, "copy", "replicate", error);
}

static bool check_copies(Examination *examination, GError **error)
{
    g_autoptr(Whereabouts) all = whereabouts_load(examination->archive, true, error);
    if (all && all->copies->len < examination->copies)
        examination_add(examination, "number",
                        "the archive has %s, and should have %s; run 'muniment replicate DEST'",
                        counted(all->copies->len, "copy", "copies").text,
                        count_text(examination->copies).text);
    for (unsigned i = 0; all && i < all->copies->len; i++)
        if (!check_copy(examination, all->copies->pdata[i], error))
            return false;
    return all;
}

static bool check_media(Examination *examination, GError **error)
{
    g_autoptr(Whereabouts) all = whereabouts_load(examination->archive, true, error);
    const Destroyed *destroyed = all ? archive_destroyed(examination->archive, error) : NULL;
    for (unsigned i = 0; destroyed && i < all->media->len; i++) {
        const Medium *medium = all->media->pdata[i];
        if (!medium_is_current(medium, ledger_head(examination->archive->ledger),
                               destroyed->records))
            examination_add(
                examination, medium->label,
                "the medium %s still holds destroyed records; export %s to it again, or erase it "
                "and run 'muniment volume forget'",
                medium->label, volume_name(medium->volume).text);
    }
    return destroyed;
}

static bool check_proof(Examination *examination, GError **error)
{
    g_autoptr(Whereabouts) all = whereabouts_load(examination->archive, true, error);
    for (unsigned i = 0; all && i < all->witnesses->len; i++) {
        g_auto(CopyState) state = copy_state_load(examination->archive, all->witnesses->pdata[i]);
        if (!check_outpost(examination, all->witnesses->pdata[i], &state, "witness",
                           "witness publish", error))
            return false;
    }
    g_auto(Event) last = {0};
    return all && archive_last_act(examination->archive, ACTION_TIME_STAMPED, &last, error) &&
           (!last.entry.number || check_lag(examination, last.entry.number + 1,
                                            "the last time stamp", "stamp take", error));
}

/* A crawl with no end may be running, unless the ledger has long been still. */
static bool check_crawl(Examination *examination, Catalog *catalog, const Event *start,
                        bool *under_way, GError **error)
{
    Archive *archive = examination->archive;
    const char *address = start->as.crawl_start.address;
    TimestampText when = timestamp_text(entry_occurred(&start->entry));
    g_autoptr(GArray) links = catalog_links(catalog, start->entry.number, error);
    uint64_t number = links ? links_last(links, ACTION_CRAWL_FINISHED) : 0;
    g_auto(Event) end = {0};
    bool erased = false;
    if (!links || (number && !archive_event_if_kept(archive, number, &end, &erased, error)))
        return false;
    bool resting = examination->patient && number && !erased &&
                   g_str_equal(end.as.crawl_end.outcome, OUTCOME_INTERRUPTED);
    *under_way =
        (!number || resting) && !is_still(examination) &&
        !is_older(examination, start->entry.time, examination->lag_hours, G_TIME_SPAN_HOUR);
    if (!number && !*under_way)
        examination_add(examination, address, "the crawl of %s that began at %s has not ended",
                        address, when.text);
    if (!number || erased || *under_way)
        return true;
    const CrawlEnd *ending = &end.as.crawl_end;
    g_autoptr(NumberSet) failed = crawl_end_set(&end, CRAWL_FAILED, error);
    if (!g_str_equal(ending->outcome, OUTCOME_COMPLETE))
        examination_add(examination, address, "the crawl of %s at %s ended as %s%s%s", address,
                        when.text, ending->outcome, ending->message ? ": " : "",
                        ending->message ? ending->message : "");
    else if (failed && numberset_count(failed))
        examination_add(examination, address,
                        "the crawl of %s at %s could not capture %s; see 'muniment crawls'",
                        address, when.text,
                        counted(numberset_count(failed), "document", "documents").text);
    return failed;
}

/* A source that was removed, or has given up that address, is nobody's worry. */
static bool is_still_crawled(const GPtrArray *sources, GTree *removals, const CrawlStart *start)
{
    g_autofree char *space = space_of_crawl(start);
    if (start->collector)
        return !removals_have(removals, space);
    for (unsigned i = 0; start->defined && i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (source->entry == start->defined)
            return source_start_of(source, start->address) >= 0;
    }
    return !start->defined;
}

static void check_schedule(Examination *examination, const Source *source, int64_t added)
{
    g_autofree char *folder = source_folder(examination->archive, source);
    g_auto(Diary) diary = diary_load(folder);
    int64_t due = MIN(source_next_look(source, &diary), source_next_full(source, &diary));
    if (order_stands(folder, ORDER_PAUSE))
        examination_add(examination, source->name, "the source %s is paused", source->name);
    else if (due != INT64_MAX && !source_is_crawled(folder) &&
             is_older(examination, MAX(due, added), examination->lag_hours, G_TIME_SPAN_HOUR))
        examination_add(
            examination, source->name,
            "a crawl of the source %s has been due since %s; is 'muniment daemon' running?",
            source->name, timestamp_text(MAX(due, added)).text);
}

static bool check_sources(Examination *examination, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(examination->archive, error);
    g_autoptr(GPtrArray) sources = catalog ? sources_load(catalog, error) : NULL;
    g_autoptr(GTree) removals = sources ? removals_load(catalog, error) : NULL;
    g_autoptr(GArray) crawls = removals ? catalog_links(catalog, 0, error) : NULL;
    g_autoptr(GTree) seen = text_tree_new(NULL);
    g_auto(Event) start = {0};
    for (unsigned i = crawls ? crawls->len : 0; i--;) {
        const Link *link = &g_array_index(crawls, Link, i);
        bool erased = link->action != ACTION_CRAWL_STARTED;
        if (!erased &&
            !archive_event_if_kept(examination->archive, link->entry, &start, &erased, error))
            return false;
        const CrawlStart *said = &start.as.crawl_start;
        bool collects = !erased && g_str_equal(said->kind, COLLECTOR_KIND);
        g_autofree char *key = erased ? NULL
                                      : g_strjoin("\n", said->address,
                                                  collects ? said->source : said->collector, NULL);
        if (erased || crawl_is_partial(said) || g_tree_lookup(seen, key))
            continue;
        bool under_way = false;
        if (is_still_crawled(sources, removals, said) &&
            !check_crawl(examination, catalog, &start, &under_way, error))
            return false;
        if (!under_way || !examination->patient)
            g_tree_insert(seen, g_steal_pointer(&key), seen);
    }
    for (unsigned i = 0; crawls && i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (!archive_entry(examination->archive, source->entry, &start, error))
            return false;
        check_schedule(examination, source, start.entry.time);
    }
    return crawls;
}

static bool check_disk(Examination *examination, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(examination->archive, NULL);
    Growth growth;
    if (!catalog || !growth_estimate(catalog, &growth, NULL))
        growth = (Growth){0};
    g_autoptr(GArray) disks = space_disks(examination->archive, &growth);
    for (unsigned i = 0; i < disks->len; i++) {
        const Disk *disk = &g_array_index(disks, Disk, i);
        uint64_t least = examination->free_bytes ? examination->free_bytes : disk->size / 20;
        if (disk->size && disk->free < least)
            examination_add(examination, disk->folders[0],
                            "the disk of %s/ has %s free, and should have %s", disk->folders[0],
                            size_text(disk->free).text, size_text(least).text);
        else if (disk->full != TIMESTAMP_UNKNOWN &&
                 disk->full < examination->now + DISK_WARNING_DAYS * G_TIME_SPAN_DAY)
            examination_add(examination, disk->folders[0],
                            "at this rate the disk of %s/ is full on %.10s", disk->folders[0],
                            timestamp_text(disk->full).text);
    }
    return true;
}

/* A volume is meant to fill, and then the next begins. A database file is meant to stay far below.
 */
static bool check_caps(Examination *examination, G_GNUC_UNUSED GError **error)
{
    uint64_t cap = ledger_head(examination->archive->ledger)->cap;
    g_autoptr(GArray) files = space_databases(examination->archive);
    for (unsigned i = 0; i < files->len; i++) {
        const Container *file = &g_array_index(files, Container, i);
        if (file->size >= cap - cap / 10)
            examination_add(examination, file->name,
                            "%s has %s, and the cap is %s; see 'muniment cap'", file->name,
                            size_text(file->size).text, size_text(cap).text);
    }
    return true;
}

/* An alert's name, and why it fails, may tell of a matter. */
static bool check_alerts(Examination *examination, GError **error)
{
    if (!ledger_head(examination->archive->ledger)->actions.has[ACTION_ALERT_DEFINED])
        return true;
    g_autoptr(Catalog) catalog = catalog_open(examination->archive, error);
    g_autoptr(Alerts) alerts = catalog ? alerts_load(catalog, error) : NULL;
    int64_t oldest = INT64_MAX;
    for (unsigned i = 0; alerts && i < alerts->all->len; i++) {
        const Alert *alert = alerts->all->pdata[i];
        if (alert_stop(alerts, alert, examination->now))
            continue;
        g_auto(AlertStatus) status = alert_status_of_all(examination->archive, alert);
        IdText id = alert_id(alert->made.entry);
        if (status.trouble)
            examination_add(
                examination, id.text,
                "the alert %s has been failing since %s; 'muniment alert list' says why", id.text,
                timestamp_text(status.failing_since).text);
        else
            oldest = MIN(oldest, MAX(MAX(alert->made.time, status.looked_at),
                                     alert_rests_until(alert, &status)));
    }
    if (!examination->patient && oldest < examination->now &&
        is_older(examination, oldest, examination->lag_hours, G_TIME_SPAN_HOUR))
        examination_add(
            examination, "overdue",
            "alerts have been due since %s; is 'muniment daemon' or the web server running?",
            timestamp_text(oldest).text);
    return alerts;
}

static bool check_work(Examination *examination, GError **error)
{
    Archive *archive = examination->archive;
    const Head *head = ledger_head(archive->ledger);
    if (volumes_are_being_restored(archive->volumes))
        examination_add(examination, "restore",
                        "a restore is running, or has stopped and must be run again");
    else if (head->unconfirmed)
        examination_add(examination, "restore",
                        "the last restore waits for 'muniment confirm-restore'");
    g_auto(Event) disposal = {.entry.time = TIMESTAMP_UNKNOWN};
    bool unfinished = head->unfinished;
    if (unfinished && head->destroyed && !archive_entry(archive, head->destroyed, &disposal, error))
        return false;
    if (unfinished &&
        (!examination->patient || is_older(examination, disposal.entry.time, 1, G_TIME_SPAN_HOUR)))
        examination_add(examination, "disposal",
                        "a disposal is running or was cut short; 'muniment retention run' ends it");
    if (refit_is_unfinished(archive))
        examination_add(examination, "refit", REFIT_ADVICE);
    g_autoptr(Searcher) searcher = searcher_open(archive, error);
    if (searcher && searcher_shortfall(searcher) &&
        (catalog_totals(searcher_catalog(searcher))->gaps || is_still(examination)))
        examination_add(examination, "index", "searches are not complete: %s",
                        searcher_shortfall(searcher));
    return searcher;
}

static bool check_cluster(Examination *examination, GError **error)
{
    g_autoptr(Premises) premises = premises_of(examination->archive);
    g_autoptr(Json) report = cluster_examine(premises, error);
    const Json *troubles = json_object_get(report, "troubles");
    for (size_t i = 0; i < json_array_size(troubles); i++) {
        const Json *trouble = json_array_get(troubles, i);
        examination_add(examination, json_text_of(trouble, "about"), "%s",
                        json_text_of(trouble, "reason"));
    }
    return report;
}

static const struct {
    const char *name;
    bool (*run)(Examination *examination, GError **error);
} CHECKS[] = {
    {"verification", check_verification},
    {"copies", check_copies},
    {"drills", check_drills},
    {"media", check_media},
    {"proof", check_proof},
    {"sources", check_sources},
    {"disk", check_disk},
    {"caps", check_caps},
    {"work", check_work},
    {"alerts", check_alerts},
    {"cluster", check_cluster},
};

Examination examination_usual(Archive *archive)
{
    return (Examination){archive, 90, 365, 26, 1, .now = timestamp_now()};
}

static char **split_names(const char *skip)
{
    return g_strsplit_set(skip ? skip : "", ", ", -1);
}

bool examination_check_names(const char *skip, GError **error)
{
    g_auto(GStrv) names = split_names(skip);
    for (char **name = names; *name; name++) {
        bool known = !**name;
        for (size_t i = 0; i < G_N_ELEMENTS(CHECKS); i++)
            known |= g_str_equal(CHECKS[i].name, *name);
        if (!known)
            return fail(error, FAULT_REFUSED,
                        "there is no check '%s'; 'muniment health --help' lists them", *name);
    }
    return true;
}

Json *examination_run(Examination *examination, const char *skip)
{
    g_auto(GStrv) skipped = split_names(skip);
    examination->reasons = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKS); i++) {
        g_autoptr(GError) cause = NULL;
        examination->check = CHECKS[i].name;
        if (!g_strv_contains((const char *const *)skipped, CHECKS[i].name) &&
            !CHECKS[i].run(examination, &cause))
            examination_add(examination, ABOUT_THE_CHECK, "it cannot be checked: %s",
                            cause->message);
    }
    return g_steal_pointer(&examination->reasons);
}
