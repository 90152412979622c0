#include "app/cli/upkeep.h"
#include "app/cli/verb.h"
#include "app/net/commands.h"
#include "app/net/offload_output.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/worker/links.h"
#include "ingest/sources/registry.h"
#include "retention/offload/choice.h"
#include "retention/offload/removal.h"
#include "retention/plans/plan_change.h"

#define LOCK_OFFLOAD "offload"

typedef struct {
    const Invocation *invocation;
    Archive *archive;
    Catalog *catalog;
    const GPtrArray *sources;
    PageReader pages;
    const char *operand, *reason;
} Request;

static Outing *reach(const Request *request, const char *name, GError **error)
{
    const Source *source = sources_find(request->sources, name, error);
    if (source && source->kind != KIND_SHAREPOINT && source->kind != KIND_GRAPH) {
        fault_set(
            error, FAULT_REFUSED,
            "versions are offloaded only from SharePoint, and '%s' is a source of the kind '%s'",
            source->name, kind_name(source->kind));
        return NULL;
    }
    return source ? outing_open(request->archive, source, request->pages, error) : NULL;
}

static bool report(void *context, GError **error)
{
    const Request *request = context;
    const Source *only =
        request->operand ? sources_find(request->sources, request->operand, error) : NULL;
    g_autoptr(GPtrArray) all = only || !request->operand
                                   ? gauges_estimate(request->catalog, request->sources, error)
                                   : NULL;
    uint64_t failures = 0;
    for (unsigned i = 0; all && i < all->len && !interrupt_requested(); i++) {
        const Source *source = request->sources->pdata[i];
        GArray *gauges = all->pdata[i];
        g_autoptr(GError) cause = NULL;
        g_autoptr(Outing) outing = source->budgets->len && (!only || only == source)
                                       ? reach(request, source->name, &cause)
                                       : NULL;
        if (cause || (outing && !gauges_measure(gauges, outing, &cause))) {
            notice("%s: %s", source->name, cause->message);
            failures++;
        }
        for (unsigned k = 0; !cause && (!only || only == source) && k < gauges->len; k++) {
            g_autoptr(Json) row = gauge_json(source, &g_array_index(gauges, Gauge, k));
            if (request->invocation->json)
                print_json(row);
            else
                print_gauge(source, &g_array_index(gauges, Gauge, k));
        }
    }
    return all && interrupt_check(error) &&
           (!failures || fail(error, FAULT_FAILED, "%s not be measured",
                              counted(failures, "source could", "sources could").text));
}

static void tell_passed(Json *object, const Choice *choice, bool json)
{
    static const char *const words[PASSED_KINDS][2] = {
        {"held", "a hold here keeps them"},
        {"held_there", "SharePoint has them on hold"},
        {"uncopied", "too few copies have them; run 'muniment replicate'"},
        {"unreadable", "their documents cannot be read at the source"},
    };
    for (Passed kind = 0; kind < PASSED_KINDS; kind++) {
        json_put(object, words[kind][0], json_of_count(choice->passed[kind]));
        if (!json && choice->passed[kind])
            print_line("%s, since %s.",
                       counted(choice->passed[kind], "old version stays", "old versions stay").text,
                       words[kind][1]);
    }
}

static bool plan(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Outing) outing = reach(request, request->operand, error);
    g_auto(Choice) choice = {0};
    if (!outing || !choice_make(&choice, outing, error))
        return false;
    const Source *source = outing->setting.source;
    uint64_t entry = 0, count = numberset_count(choice.records);
    g_autoptr(Catalog) catalog =
        count ? catalog_open_writable(request->archive, NULL, error) : NULL;
    if (count && !(catalog && offload_record_plan(catalog, source->name, choice.records,
                                                  choice.bytes, request->reason, &entry, error)))
        return false;
    bool json = request->invocation->json;
    IdText id = offload_id(entry);
    g_autoptr(Json) object =
        json_pack("{so so so so}", "plan", json_of_bytes(entry ? id.text : NULL), "versions",
                  json_of_count(count), "bytes", json_of_count(choice.bytes), "short_by",
                  json_of_count(choice.short_by));
    tell_gauges(object, source, choice.gauges, json);
    if (!json && count)
        print_line("The plan %s would remove %s, %s. See them with 'muniment offload show %s'; "
                   "then approve and run it.",
                   id.text, counted(count, "old version", "old versions").text,
                   size_text(choice.bytes).text, id.text);
    else if (!json)
        print_line("Nothing %s be removed.", choice.short_by ? "can" : "need");
    tell_passed(object, &choice, json);
    if (json)
        print_json(object);
    if (choice.short_by)
        notice("it would still be %s over its budget", size_text(choice.short_by).text);
    return true;
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(GPtrArray) offloads = offloads_load(request->catalog, error);
    for (unsigned i = 0; offloads && i < offloads->len; i++) {
        g_autoptr(Json) row = offload_json(offloads->pdata[i]);
        if (request->invocation->json)
            print_json(row);
        else
            print_offload(offloads->pdata[i]);
    }
    return offloads;
}

static bool show(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(GPtrArray) offloads = offloads_load(request->catalog, error);
    const Offload *offload = offloads ? offloads_find(offloads, request->operand, error) : NULL;
    if (offload && !request->invocation->json)
        print_offload(offload);
    return offload &&
           print_offload_list(request->catalog, offload, request->invocation->json, error);
}

/* Approves a plan, or cancels it. */
static bool decide(void *context, GError **error)
{
    const Request *request = context;
    bool approve = g_str_equal(request->invocation->operands[0], "approve");
    if (!approve && !plan_reason_check(request->reason, error))
        return false;
    g_auto(Fd) turn = archive_lock(request->archive, LOCK_OFFLOAD, LOCK_BRIEF, error);
    g_autoptr(Catalog) catalog =
        turn >= 0 ? catalog_open_writable(request->archive, NULL, error) : NULL;
    g_autoptr(GPtrArray) before = catalog ? offloads_load(catalog, error) : NULL;
    const Offload *offload = before ? offloads_find(before, request->operand, error) : NULL;
    if (!offload || !offload_check_open(offload, error) ||
        !(approve ? offload->approved ||
                        offload_record_approval(catalog, offload, request->reason, error)
                  : offload_record_end(catalog, offload, NULL, 0, request->reason, error)))
        return false;
    g_autoptr(GPtrArray) after = offloads_load(catalog, error);
    offload = after ? offloads_find(after, request->operand, error) : NULL;
    g_autoptr(Json) object = offload ? offload_json(offload) : NULL;
    if (offload && request->invocation->json)
        print_json(object);
    else if (offload)
        print_offload(offload);
    return offload;
}

static void print_failure(const Record *record, const char *reason)
{
    const char *label = record_property(record, PROPERTY_LABEL);
    notice("not removed: %s, version %s (%s): %s", record->path, label ? label : "?",
           id_text(record_id(record)).text, reason);
}

static bool run(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Upkeep) upkeep = upkeep_begin(request->archive, error);
    g_autoptr(GPtrArray) offloads = upkeep ? offloads_load(upkeep->catalog, error) : NULL;
    const Offload *offload = offloads ? offloads_find(offloads, request->operand, error) : NULL;
    g_autoptr(Outing) outing = offload ? reach(request, offload->source, error) : NULL;
    g_auto(Removal) removal = {.failed = print_failure};
    g_autoptr(GError) cause = NULL;
    if (!outing ||
        (!removal_run(upkeep->catalog, outing, offload, &removal, &cause) && !removal.removed))
        return cause && fail_with(error, &cause);
    bool json = request->invocation->json;
    g_autoptr(Json) object =
        json_pack("{ss so so so so so}", "plan", offload_id(offload->entry).text, "removed",
                  json_of_count(removal.removed), "freed", json_of_count(removal.freed), "held",
                  json_of_count(removal.held), "spared", json_of_count(removal.spared), "failed",
                  json_of_count(removal.failures));
    if (!json)
        print_line("Removed %s, %s. %s held, %s no longer needed or gone already, %s failed.",
                   counted(removal.removed, "version", "versions").text,
                   size_text(removal.freed).text, count_text(removal.held).text,
                   count_text(removal.spared).text, count_text(removal.failures).text);
    tell_gauges(object, outing->setting.source, cause ? NULL : removal.gauges, json);
    if (json)
        print_json(object);
    if (cause && fault_is(cause, FAULT_REFUSED))
        cause->code = FAULT_FAILED;
    if (cause)
        return fail_with(error, &cause);
    return !removal.failures ||
           fail(error, FAULT_FAILED,
                "%s at the source; the plan stays open, to be run again or cancelled",
                counted(removal.failures, "version stays", "versions stay").text);
}

static bool put_back(void *context, GError **error)
{
    const Request *request = context;
    Id id;
    g_auto(Event) capture = {0};
    if (!id_parse(&id, request->operand, error) ||
        !archive_record(request->archive, id, &capture, error))
        return false;
    if (id.item)
        return fail(error, FAULT_REFUSED, "that is an item inside a record; give the record's id");
    g_autoptr(Outing) outing = reach(request, capture.as.capture.source, error);
    g_autoptr(Catalog) catalog =
        outing ? catalog_open_writable(request->archive, NULL, error) : NULL;
    g_autofree char *address = catalog ? removal_put_back(catalog, outing, id.entry, error) : NULL;
    g_autoptr(Json) object =
        json_pack("{ss so}", "id", id_text(id).text, "address", json_of_bytes(address));
    if (address && request->invocation->json)
        print_json(object);
    else if (address)
        print_line("%s is now at %s. It has its folder's permissions.", id_text(id).text, address);
    return address;
}

bool run_offload(Invocation *invocation, GError **error)
{
    g_autofree char *reason = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "TEXT", "Why a plan is made, approved or cancelled"), {0}};
    static const Verb verbs[] = {
        {"report", 0, 1, "", report},
        {"plan", 1, 1, "reason", plan},
        {"list", 0, 0, "", list},
        {"show", 1, 1, "", show},
        {"approve", 1, 1, "reason", decide},
        {"cancel", 1, 1, "reason", decide},
        {"run", 1, 1, "", run},
        {"put-back", 1, 1, "", put_back},
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    g_autoptr(Archive) archive = verb && (!reason || plan_reason_check(reason, error))
                                     ? invocation_open(invocation, error)
                                     : NULL;
    g_autoptr(Catalog) catalog = archive ? catalog_open(archive, error) : NULL;
    g_autoptr(GPtrArray) sources = catalog ? sources_load(catalog, error) : NULL;
    g_autoptr(LinkFinder) links = link_finder_new();
    interrupt_catch_signals();
    return sources &&
           verb->run(&(Request){invocation, archive, catalog, sources, link_finder_reader(links),
                                invocation->operands[1], reason},
                     error);
}
