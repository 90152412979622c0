#include "app/cli/commands.h"
#include "app/cli/commands/why_facts.h"
#include "app/cli/visitor.h"
#include "discovery/items.h"

static bool find_record(Searcher *searcher, const char *operand, Id *id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (record_operand(searcher_catalog(searcher), operand, id, &cause))
        return true;
    const Archive *archive = catalog_archive(searcher_catalog(searcher));
    if (fault_is(cause, FAULT_REFUSED) && ledger_head(archive->ledger)->destroyed &&
        !visitor_is_partial())
        return fail(error, FAULT_REFUSED, "%s. A destroyed record is known by its id alone",
                    cause->message);
    return fail_with(error, &cause);
}

static bool put_kept(Json *facts, Searcher *searcher, Id id, GError **error)
{
    g_auto(Record) record = {0};
    g_autoptr(Outline) outline = NULL;
    if ((id.item && !item_locate(searcher_catalog(searcher), id, &outline, error)) ||
        !catalog_record(searcher_catalog(searcher), id.entry, &record, error))
        return false;
    json_put(facts, "path", json_of_bytes(record.path));
    json_put(facts, "version", json_of_count(record.version));
    json_put(facts, "source", json_of_bytes(record.source));
    json_put(facts, "custodian",
             json_of_bytes(record.entry
                               ? custodians_person_of(searcher_custodians(searcher), &record)
                               : NULL));
    return why_put_kept(facts, searcher, id.entry, error);
}

static bool run(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, NULL, 1, 1, error))
        return false;
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    /* Rules and holds are judged on the whole archive, whoever asks. */
    g_autoptr(Searcher) searcher = archive ? searcher_open(archive, error) : NULL;
    Id id;
    if (!searcher || !find_record(searcher, invocation->operands[0], &id, error))
        return false;
    g_auto(Event) capture = {0};
    g_autoptr(GError) cause = NULL;
    bool kept = archive_record(archive, id, &capture, &cause);
    if (!kept && !fault_is(cause, FAULT_DESTROYED))
        return fail_with(error, &cause);

    g_autoptr(Json) facts = json_object();
    json_put(facts, "id", json_string(id_text((Id){id.epoch, id.entry, 0}).text));
    json_put(facts, "item", json_of_bytes(id.item ? id_text(id).text : NULL));
    json_put(facts, "captured", json_of_time(entry_occurred(&capture.entry)));
    if (kept ? !put_kept(facts, searcher, id, error)
             : !why_put_destroyed(facts, archive, &capture.entry, error))
        return false;
    g_autofree char *conclusion = why_conclusion(facts);
    json_put(facts, "conclusion", json_string(conclusion));
    if (invocation->json)
        print_json(facts);
    else
        print_why(facts);
    return true;
}

const Command command_why = {
    "why", "ID|PATH",
    "Explain why a record is kept, or why it was destroyed\n\n"
    "It gives each class, rule, trigger and date, and each hold, deferral, erasure request and "
    "plan. A path stands for its newest version, and an item for the record that holds it.",
    run};
