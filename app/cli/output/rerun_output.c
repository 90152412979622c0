#include "app/cli/output/rerun_output.h"

#include "app/cli/inquiry_options.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/review/receipt.h"

static const struct {
    const char *key, *heading;
} KINDS[] = {
    [DIFFERENCE_STILL_HIT] = {"reextracted", "Read again since, and found by the new text too:"},
    [DIFFERENCE_NO_LONGER] = {"reextracted_lost",
                              "Read again since, and not found by the new text:"},
    [DIFFERENCE_NEWLY_HIT] = {"reextracted_gained",
                              "Not found then, but read again since and found by the new text:"},
    [DIFFERENCE_LOST_THROUGH] =
        {"destroyed_lost",
         "Kept, but no longer reached, as records of its thread or its copies are destroyed:"},
    [DIFFERENCE_GAINED_THROUGH] =
        {"destroyed_gained",
         "Not a result then, but one now that a copy or a related record is destroyed:"},
    [DIFFERENCE_DESTROYED] = {"destroyed", "In the receipt, and destroyed since:"},
    [DIFFERENCE_MISSING] = {"missing",
                            "In the receipt, but not found when the search was run again:"},
    [DIFFERENCE_EXTRA] = {"extra", "Found when the search was run again, but not in the receipt:"},
};

static void print_verdict(const Rerun *rerun)
{
    print_line("Receipt %s of %s: %s", receipt_id(rerun->event.entry.number).text,
               json_string_value(json_object_get(rerun->claims, "issued")),
               json_string_value(json_object_get(rerun->claims, "reading")));
    if (rerun->reading)
        print_line("This version of Muniment reads the query as: %s", rerun->reading);
    print_line("Run again on the first %s, it gives %s%s.",
               counted(rerun->event.as.receipt.position, "ledger entry", "ledger entries").text,
               rerun->faults || rerun->disposed ? "" : "the same ",
               counted(itemset_count(rerun->result->items), "result", "results").text);
    if (rerun->differences->len == 0)
        print_line("No later reading bears on them.");
}

bool print_rerun(const Rerun *rerun, bool json, GError **error)
{
    g_autoptr(Json) object = tally_json(rerun->result);
    json_put(object, "id", json_string(receipt_id(rerun->event.entry.number).text));
    json_put(object, "same", json_boolean(rerun->faults == 0));
    json_put(object, "new_reading", json_of_bytes(rerun->reading));
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++)
        json_put(object, KINDS[kind].key, json_array());
    if (!json)
        print_verdict(rerun);
    g_auto(Record) record = {0};
    g_auto(Event) capture = {0};
    for (unsigned i = 0; i < rerun->differences->len; i++) {
        const Difference *next = &g_array_index(rerun->differences, Difference, i);
        Catalog *catalog = searcher_catalog(rerun->then);
        if (!catalog_record(catalog, next->id.record, &record, error) ||
            (!record.entry &&
             !archive_entry(catalog_archive(catalog), next->id.record, &capture, error)))
            return false;
        uint64_t epoch = record.entry ? record.epoch : capture.entry.epoch;
        IdText id = id_text((Id){epoch, next->id.record, next->id.number});
        if (json) {
            json_array_append_new(json_object_get(object, KINDS[next->kind].key),
                                  json_string(id.text));
            continue;
        }
        if (i == 0 || next[-1].kind != next->kind) {
            print_raw("\n");
            print_line("%s", KINDS[next->kind].heading);
        }
        if (record.entry)
            print_line("  %-12s %s", id.text, record.path);
        else
            print_line("  %s", id.text);
    }
    if (json)
        print_json(object);
    print_warnings(rerun->result->scope);
    return true;
}

bool print_rerun_hits(const Rerun *rerun, Listing *listing, const Invocation *invocation,
                      GError **error)
{
    const Result *result = rerun->result;
    const Roster *roster = searcher_roster(rerun->then, error);
    if (!roster ||
        !listing_begin(listing, invocation, result->scope, result->query, result->hits, error))
        return false;
    for (size_t rank = 0; rank < roster->count; rank++)
        if (itemset_has(result->items, roster->by_id[rank]) &&
            !listing_add(listing, roster->by_id[rank], 0, error))
            return false;
    uint64_t read_again = rerun->differences->len - rerun->faults - rerun->disposed;
    if (rerun->disposed)
        notice("a disposal since then bears on %s; 'muniment receipt rerun' names them",
               counted(rerun->disposed, "item", "items").text);
    if (read_again)
        notice("later readings bear on %s; 'muniment receipt rerun' names them",
               counted(read_again, "item", "items").text);
    print_tally(result);
    return true;
}

bool check_rerun(const Rerun *rerun, GError **error)
{
    return rerun->faults == 0 ||
           fail(error, FAULT_FAILED,
                "the results differ from the receipt in %s; 'muniment verify' shows any damage",
                counted(rerun->faults, "item", "items").text);
}
