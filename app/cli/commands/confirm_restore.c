#include "app/cli/commands.h"
#include "app/cli/upkeep.h"
#include "base/timestamp.h"
#include "discovery/search/productions.h"
#include "retention/holds/hold.h"
#include "retention/plans/plan_change.h"

#include <inttypes.h>

/* The names of the holds in force. */
static Json *find_holds(Archive *archive, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    g_autoptr(Holds) holds =
        catalog && holds_check_whole(catalog, error) ? holds_load(catalog, error) : NULL;
    Json *names = holds ? json_array() : NULL;
    for (unsigned i = 0; holds && i < holds->all->len; i++)
        if (hold_is_in_force(holds->all->pdata[i]))
            json_array_append_new(names, json_of_bytes(((const Hold *)holds->all->pdata[i])->name));
    return names;
}

/* The last Bates number that was given out with each prefix. */
static Json *find_numbers(Archive *archive, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    g_autoptr(Productions) all = catalog ? productions_load(catalog, error) : NULL;
    Json *numbers = all ? json_array() : NULL;
    for (unsigned i = 0; all && i < all->all->len; i++) {
        const Production *each = all->all->pdata[i];
        if (productions_last_with(all, each->is.stem) == each)
            json_array_append_new(
                numbers, json_string(bates_text(each->is.stem, each->is.digits, each->last).text));
    }
    return numbers;
}

static void print_question(const Entry *last, const Json *holds, const Json *numbers)
{
    print_line("The copy ended with entry %" PRIu64
               ", at %s. Whatever was done after that is lost: holds, "
               "tags, captures and disposals.",
               last->number, timestamp_text(last->time).text);
    print_line("%s in force%s", counted(json_array_size(holds), "hold is", "holds are").text,
               json_array_size(holds) ? ":" : ".");
    for (size_t i = 0; i < json_array_size(holds); i++)
        print_line("  %s", json_string_value(json_array_get(holds, i)));
    for (size_t i = 0; i < json_array_size(numbers); i++)
        print_line("Bates numbers are known up to %s. If later ones were delivered, give the next "
                   "production --first.",
                   json_string_value(json_array_get(numbers, i)));
    print_line("Place any holds that are missing, and then run this again with --reason TEXT.");
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *reason = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "TEXT", "Confirm, saying how the holds were checked"),
        {0},
    };
    g_autoptr(Archive) archive = invocation_parse(invocation, options, 0, 0, error)
                                     ? invocation_open(invocation, error)
                                     : NULL;
    if (!archive)
        return false;
    uint64_t restored = ledger_head(archive->ledger)->restored;
    if (!ledger_head(archive->ledger)->unconfirmed)
        return fail(error, FAULT_REFUSED, "no restore is waiting to be confirmed");
    if (reason && volumes_are_being_restored(archive->volumes))
        return fail(error, FAULT_REFUSED,
                    "the restore has not ended; wait for it, or run it again");
    g_autoptr(Json) holds = find_holds(archive, error),
                    numbers = holds ? find_numbers(archive, error) : NULL;
    g_auto(Event) last = {0};
    Remark remark = {reason, .count = json_array_size(holds)};
    if (!numbers || !archive_entry(archive, restored - 1, &last, error) ||
        (reason && !(plan_reason_check(reason, error) &&
                     upkeep_record(archive, ACTION_RESTORE_CONFIRMED, restored, &remark, error))))
        return false;
    g_autoptr(Json) object = json_pack(
        "{sb so so sO sO}", "confirmed", reason != NULL, "copy_entries", json_of_count(restored),
        "copy_time", json_of_time(last.entry.time), "holds", holds, "bates", numbers);
    if (invocation->json)
        print_json(object);
    else if (reason)
        print_line(
            "Confirmed, with %s in force. Plans that were approved before the restore must be "
            "approved again.",
            counted(remark.count, "hold", "holds").text);
    else
        print_question(&last.entry, holds, numbers);
    return true;
}

const Command command_confirm_restore = {
    "confirm-restore", "[--reason TEXT]",
    "Confirm that a restored archive has all its holds, so that disposal may go on\n\n"
    "Without --reason it shows where the copy ended, and the holds in force.",
    run};
