#include "app/cli/narrate/journal.h"

#include "app/cli/narrate/destruction.h"
#include "app/cli/narrate/discretion.h"
#include "app/cli/narrate/narrate.h"
#include "app/cli/output.h"
#include "archive/destroyed.h"
#include "base/fault.h"
#include "base/sheet.h"
#include "base/timestamp.h"

#include <inttypes.h>

/* NULL without a catalog: the ledger must be told even when index/ is lost. */
static const Definitions *names_of(Journal *journal)
{
    g_autoptr(Catalog) catalog = journal->tried_names ? NULL : catalog_open(journal->archive, NULL);
    journal->tried_names = true;
    if (catalog)
        journal->names = visitor_definitions(catalog, NULL);
    return journal->names;
}

static char *tell_discreetly(Journal *journal, Json *object)
{
    const char *outline = NULL;
    uint64_t number = event_matter(&journal->event, &outline);
    if (!number)
        return narrate(journal->archive, &journal->event, object);
    bool open = journal_is_open(journal, number);
    const Named *matter = names_of(journal) ? definitions_get(journal->names, number) : NULL;
    const char *name = matter && (open || !journal->matter) ? matter->is.name : NULL;
    g_autofree char *where = name ? g_strdup_printf("the matter '%s'", name)
                                  : g_strdup(journal->matter ? "another matter" : "a matter");
    json_put(object, "matter", json_of_bytes(name));
    json_put(object, "withheld", json_boolean(!open));
    if (!open)
        return g_strdup_printf("%s %s", outline, where);
    g_autofree char *words = narrate(journal->archive, &journal->event, object);
    return journal->event.entry.action == ACTION_MATTER_DEFINED
               ? g_steal_pointer(&words)
               : g_strdup_printf("in %s %s", where, words);
}

static void print_row(const Json *object, const char *actor)
{
    const char *at = json_text_of(object, "at");
    g_autoptr(GString) row = g_string_new(NULL);
    sheet_put_number(row, (int64_t)json_count_of(object, "entry"));
    const char *const cells[] = {at ? at : json_text_of(object, "time"), actor,
                                 json_text_of(object, "action"), json_text_of(object, "matter"),
                                 json_text_of(object, "query")};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        sheet_put_text(row, cells[i]);
    if (json_is_integer(json_object_get(object, "hits")))
        sheet_put_number(row, (int64_t)json_count_of(object, "hits"));
    else
        sheet_put_text(row, NULL);
    sheet_put_text(row, json_text_of(object, "address"));
    sheet_put_text(row, json_text_of(object, "summary"));
    sheet_end_row(row);
    print_raw(row->str);
}

bool journal_print(Journal *journal, uint64_t number, GError **error)
{
    const Entry *entry = &journal->event.entry;
    bool erased = false;
    if (!archive_entry(journal->archive, number, &journal->event, error) ||
        !archive_erased(journal->archive, entry, &erased, error))
        return false;
    g_autoptr(Json) object = json_object();
    json_put(object, "entry", json_of_count(number));
    json_put(object, "time", json_of_time(entry->time));
    json_put(object, "actor", json_of_bytes(entry->actor));
    json_put(object, "login", json_of_bytes(entry->login));
    json_put(object, "action", json_of_bytes(entry->action_name));
    g_autoptr(GError) loss = NULL;
    bool legible = !erased && archive_detail(journal->archive, &journal->event, &loss);
    journal->unreadable += !erased && !legible;
    uint64_t matter = legible ? event_matter(&journal->event, &(const char *){NULL}) : 0;
    if (journal->sift ? !journal->sift(journal->sieve, &journal->event, legible, matter)
                      : !event_is_in_sight(&journal->event, legible))
        return true;
    g_autofree char *words = erased    ? narrate_erased(journal->archive, &journal->event, object)
                             : legible ? tell_discreetly(journal, object)
                                       : g_strdup_printf("%s, and its detail cannot be read: %s",
                                                         entry->action_name, loss->message);
    json_put(object, "summary", json_of_bytes(words));
    g_autofree char *actor = narrate_actor(entry);
    if (journal->told)
        json_array_append(journal->told, object);
    else if (journal->csv)
        print_row(object, actor);
    else if (journal->json)
        print_json(object);
    else
        print_line("%s  #%-5" PRIu64 " %s %s", timestamp_text(entry->time).text, number, actor,
                   words);
    return output_check(error);
}

bool journal_end(const Journal *journal, GError **error)
{
    return journal->unreadable == 0 ||
           fail(error, FAULT_DAMAGED, "%s could not be read; run 'muniment verify'",
                counted(journal->unreadable, "detail", "details").text);
}

void journal_clear(Journal *journal)
{
    event_clear(&journal->event);
    g_clear_pointer(&journal->names, definitions_free);
}
