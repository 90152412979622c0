#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/meter.h"
#include "app/cli/narrate/export_trail.h"
#include "archive/media/offline.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/items.h"
#include "discovery/review/id_list.h"
#include "discovery/search/inquiry_parts.h"

typedef struct {
    const Invocation *invocation;
    InquiryOptions asked;
    char *out, *query, *id_file, *source;
    gboolean all, all_versions, plain, no_tags, dry_run;
    Catalog *own_catalog; /* unless the searcher has one */
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->own_catalog, catalog_free);
    inquiry_options_clear(&request->asked);
    g_free(request->out);
    g_free(request->query);
    g_free(request->id_file);
    g_free(request->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool searches(const Request *request)
{
    return request->query || request->asked.saved;
}

static bool check_request(const Request *request, GError **error)
{
    const Invocation *invocation = request->invocation;
    const Inquiry *inquiry = &request->asked.inquiry;
    bool named = invocation->count || request->id_file;
    if (named + searches(request) + (request->source != NULL) + (request->all != 0) != 1)
        return invocation_refuse(invocation, error,
                                 "give one of: ids, paths or --ids; --query or --saved; --source; "
                                 "--all");
    if (!request->out || !*request->out)
        return invocation_refuse(invocation, error, "give a new or empty folder with --out");
    if (request->all_versions && (inquiry->as_of || inquiry->latest))
        return invocation_refuse(invocation, error,
                                 "--all-versions does not go with --as-of or --latest");
    Inquiry rest = *inquiry;
    rest.as_of = rest.zone = NULL;
    rest.latest = rest.whole_archive = 0;
    if (!searches(request) && inquiry_has_options(&rest))
        return invocation_refuse(invocation, error, "a search's options need --query or --saved");
    return !request->all || !inquiry->matter || inquiry->whole_archive ||
           fail(error, FAULT_REFUSED,
                "--all goes beyond the matter's scope; give --query 'size>=0' for the matter's "
                "records, or add --whole-archive");
}

static Choice *start_choice(const Request *request, Catalog *catalog, GError **error)
{
    const Inquiry *inquiry = &request->asked.inquiry;
    g_autoptr(GTimeZone) zone = inquiry->zone ? timestamp_zone(inquiry->zone, error) : NULL;
    int64_t time = INT64_MAX;
    if ((inquiry->zone && !zone) ||
        (inquiry->as_of && !timestamp_parse_in(inquiry->as_of, zone, &(int64_t){0}, &time, error)))
        return NULL;
    Versions versions = inquiry->as_of    ? VERSIONS_STANDING
                        : inquiry->latest ? VERSIONS_NEWEST
                        : request->plain && !request->all_versions && !searches(request)
                            ? VERSIONS_STANDING
                            : VERSIONS_ALL;
    return choice_new(catalog, versions, time, error);
}

static void tell_of_holders(uint64_t inner)
{
    if (inner)
        notice("%s inside a record, such as a mailbox or an archive file; each such record is "
               "exported whole",
               counted(inner, "item lies", "items lie").text);
}

static bool choose_found(Request *request, Choice *choice, GError **error)
{
    Searcher *searcher = request->asked.searcher;
    g_autoptr(Result) result = result_find(searcher, &request->asked.inquiry, error);
    const Roster *roster = result ? searcher_roster(searcher, error) : NULL;
    if (!roster)
        return false;
    if (searcher_shortfall(searcher))
        return fail(error, FAULT_REFUSED, "nothing was written, since the hits may not be all: %s",
                    searcher_shortfall(searcher));
    print_warnings(result->scope);
    print_tally(result);
    uint64_t inner = 0;
    for (uint32_t slot = 0; slot < roster->count; slot++)
        inner += roster->items[slot].number && itemset_has(result->items, slot);
    tell_of_holders(inner);
    g_autoptr(NumberSet) records = numberset_new();
    roster_add_records(roster, result->items, records);
    numberset_unite(choice->records, records);
    return !request->all_versions || choice_add_documents(choice, records, error);
}

static bool choose_ids(const Request *request, Choice *choice, const GArray *ids, GError **error)
{
    g_autoptr(NumberSet) records = numberset_new();
    g_autoptr(Outline) outline = NULL;
    g_auto(Record) record = {0};
    g_auto(Event) capture = {0};
    uint64_t inner = 0;
    for (unsigned i = 0; i < ids->len; i++) {
        Id id = g_array_index(ids, Id, i);
        if (!catalog_record(choice->catalog, id.entry, &record, error))
            return false;
        /* The ledger says why it is not there; asking it first would let damage stop them all. */
        if ((!record.entry || record.epoch != id.epoch) &&
            !archive_record(catalog_archive(choice->catalog), id, &capture, error))
            return false;
        if (id.item && !item_locate(choice->catalog, id, &outline, error))
            return false;
        inner += id.item != 0;
        numberset_add(records, id.entry);
    }
    tell_of_holders(inner);
    if (request->all_versions || request->asked.as_of || request->asked.latest)
        return choice_add_documents(choice, records, error);
    numberset_unite(choice->records, records);
    return true;
}

static bool choose_named(const Request *request, Choice *choice, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(Id));
    for (unsigned i = 0; i < request->invocation->count; i++) {
        const char *operand = request->invocation->operands[i];
        Id id;
        if (id_parse(&id, operand, NULL))
            g_array_append_val(ids, id);
        else if (!choice_add_place(choice, operand, error))
            return false;
    }
    return (!request->id_file || id_list_load(request->id_file, ids, error)) &&
           choose_ids(request, choice, ids, error);
}

static bool choose(Request *request, Choice *choice, GError **error)
{
    if (!(searches(request)                 ? choose_found(request, choice, error)
          : request->all || request->source ? choice_add_source(choice, request->source, error)
                                            : choose_named(request, choice, error)))
        return false;
    if (numberset_count(choice->destroyed))
        notice(
            "%s destroyed, and cannot be exported; 'muniment history' and 'muniment log' say when",
            counted(numberset_count(choice->destroyed), "version was", "versions were").text);
    return numberset_count(choice->records) ||
           fail(error, FAULT_REFUSED, "no record answers to that, so nothing was written");
}

/* Without the query, which is counsel's work and may not be for whoever gets the bag. */
static char *selection_words(const Request *request, const Choice *choice)
{
    const char *which = searches(request) ? "Records found by a search"
                        : request->all    ? "All records"
                        : request->source ? "The records of one source"
                                          : "Records chosen by id or path";
    return choice->time == INT64_MAX
               ? g_strconcat(which, request->asked.latest ? ", in their newest versions" : "", NULL)
               : g_strdup_printf("%s, as they stood at %s", which,
                                 timestamp_text(choice->time).text);
}

static void report(const Request *request, const Choice *choice, const Exported *exported)
{
    g_autofree char *volumes = offline_text(request->asked.archive, exported->offline);
    bool dry = request->dry_run;
    if (request->invocation->json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "folder", json_of_bytes(request->out));
        json_put(object, "form", json_string(request->plain ? "plain" : "bag"));
        json_put(object, "dry_run", json_boolean(dry));
        json_put(object, "records", json_of_count(exported->records));
        json_put(object, "bytes", json_of_count(exported->bytes));
        json_put(object, "written", json_of_count(exported->written));
        json_put(object, "problems", json_of_count(exported->failed));
        json_put(object, "destroyed", json_of_count(numberset_count(choice->destroyed)));
        json_put(object, "attach", json_of_bytes(*volumes ? volumes : NULL));
        print_json(object);
        return;
    }
    print_line("%s %s (%s) to %s, as %s.", dry ? "Would export" : "Exported",
               counted(dry ? exported->records : exported->written, "record", "records").text,
               size_text(dry ? exported->bytes : exported->bytes_written).text, request->out,
               request->plain ? "plain files" : "a BagIt bag");
    if (*volumes)
        print_line("First attach %s.", volumes);
}

static bool write_out(const Request *request, ExportOrder *order, uint64_t matter,
                      Exported *exported, GError **error)
{
    const Choice *choice = order->choice;
    g_autoptr(Trails) trails =
        order->plain ? NULL : trails_open(choice->catalog, choice->records, error);
    if (!order->plain && !trails)
        return false;
    bool tagged = false;
    if (trails && !request->no_tags && !trails_add_tags(trails, matter, &tagged, error))
        return false;
    if (tagged)
        notice(
            "the bag will tell of tags, with their notes and searches; --no-tags keeps them out");
    order->context = trails;
    interrupt_catch_signals();
    const MeterStage stage = {"Exporting", "records", order->progress, 1};
    g_autoptr(Meter) meter = meter_start(&stage, 1);
    return exporter_write(order, exported, error);
}

static bool export(Request *request, Catalog *catalog, GError **error)
{
    uint64_t matter = 0;
    g_autoptr(Choice) choice = matter_option_number(&request->asked.matter, catalog, &matter, error)
                                   ? start_choice(request, catalog, error)
                                   : NULL;
    if (!choice || !choose(request, choice, error))
        return false;
    g_autoptr(GError) doubt = NULL;
    catalog_check_current(catalog, &doubt);
    g_autofree char *selection = selection_words(request, choice);
    Progress progress = {0};
    ExportOrder order = {choice,
                         request->out,
                         request->plain,
                         &progress,
                         selection,
                         doubt ? doubt->message : NULL,
                         .trail = trails_tell};
    g_auto(Exported) exported = {0};
    if (!exporter_survey(&order, &exported, error) ||
        (!request->dry_run && !write_out(request, &order, matter, &exported, error)))
        return false;
    report(request, choice, &exported);
    if (exported.failed)
        return fail(error, FAULT_DAMAGED,
                    "%s not exported whole, as said above; run 'muniment verify'",
                    counted(exported.failed, "record was", "records were").text);
    return !doubt || fail_with(error, &doubt);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    InquiryOptions *asked = &request.asked;
    const GOptionEntry options[] = {
        OPTION_TEXT("out", &request.out, "DIR", "Write into this new or empty folder"),
        OPTION_FLAG("plain", &request.plain, "Only the files, with their names, times and modes"),
        OPTION_TEXT("query", &request.query, "QUERY", "The records that hold this search's hits"),
        OPTION_TEXT("ids", &request.id_file, "FILE", "The records in a list, or a CSV's id column"),
        OPTION_TEXT("source", &request.source, "NAME", "The records from this source"),
        OPTION_FLAG("all", &request.all, "Every record"),
        OPTION_FLAG("all-versions", &request.all_versions, "Add each document's other versions"),
        OPTION_FLAG("no-tags", &request.no_tags, "Keep tags and their notes out of the bag"),
        OPTION_FLAG("dry-run", &request.dry_run, "Only count, and name the volumes to attach"),
        OPTIONS_INQUIRY(asked),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, UINT_MAX, error) ||
        !inquiry_read(asked, (char *[]){request.query, NULL}, error) ||
        !check_request(&request, error))
        return false;
    asked->archive = invocation_open(invocation, error);
    g_auto(Fd) lock = -1;
    if (!asked->archive || !archive_share_volumes(asked->archive, &lock, error))
        return false;
    if (searches(&request))
        return inquiry_open_searcher(asked, error) &&
               export(&request, searcher_catalog(asked->searcher), error);
    request.own_catalog = catalog_open(asked->archive, error);
    return request.own_catalog && export(&request, request.own_catalog, error);
}

const Command command_export = {
    "export", "[ID|PATH...] --out DIR",
    "Write records out with their custody as a BagIt bag, or as plain files\n\n"
    "  muniment export --all --out /mnt/disk/bag\n"
    "  muniment export --query 'custodian:ana AND price' --out bag\n"
    "  muniment export /srv/share/contracts --plain --as-of 2024-03-31 --out back\n\n"
    "A path gives every version to a bag. With --plain it gives what stood there at --as-of, or\n"
    "else at the last crawl.",
    run};
