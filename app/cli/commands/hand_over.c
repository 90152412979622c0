#include "app/cli/commands.h"
#include "app/cli/meter.h"
#include "app/cli/outfile.h"
#include "app/cli/visitor.h"
#include "archive/state_file.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/size.h"
#include "base/text.h"
#include "ingest/collect/sender.h"

#include <fcntl.h>
#include <inttypes.h>

/* What a stopped hand-over loses at most; and what one request of a receiver is answered with. */
enum { FILE_BYTES = 1000 * 1000 * 1000, REPLY_BYTES = 128 * 1000 * 1000 };

static bool load_receiver(ReceivingKey *key, const char *key_or_file, GError **error)
{
    if (visitor_present() || !g_file_test(key_or_file, G_FILE_TEST_EXISTS))
        return receiving_key_parse(key, key_or_file, error);
    g_autofree char *text = text_load(key_or_file, 4096, error);
    return text && (receiving_key_parse(key, text, error) ||
                    fail_as(error, FAULT_REFUSED, "%s: ", key_or_file));
}

/* Of the note under state/ of how far this receiver's disks have got. */
static char *note_name(const Sender *sender)
{
    Digest hash = digest_of(slice_of(&sender->receiver, sizeof sender->receiver));
    return g_strdup_printf("handed-over-%.16s", digest_hex(&hash).text);
}

static Place recall_place(const Sender *sender)
{
    g_autofree char *name = note_name(sender);
    g_autoptr(Json) noted = state_file_load(catalog_archive(sender->catalog)->state, name);
    return (Place){json_count_of(noted, "position"), json_count_of(noted, "accepted")};
}

static void note_place(const Sender *sender)
{
    g_autofree char *name = note_name(sender);
    g_autoptr(Json) noted = json_pack("{so so}", "position", json_of_count(sender->place.position),
                                      "accepted", json_of_count(sender->place.accepted));
    if (!state_file_save(catalog_archive(sender->catalog)->state, name, noted, NULL))
        notice("this place cannot be noted in the archive; give --from %s next time",
               place_text(sender->place).text);
}

static bool write_draft(void *file, Slice bytes, GError **error)
{
    return file_write(*(Fd *)file, bytes, "the pouch", error);
}

/* It gets its name once it is whole and on the disk. */
static bool write_file(Sender *sender, const char *folder, Json *names, GError **error)
{
    g_autofree char *start = pouch_name_start(catalog_archive(sender->catalog)->verifier.name);
    g_autofree char *draft = g_strdup_printf("%s/%sunfinished.part", folder, start);
    uint64_t first = sender->place.position;
    g_auto(Fd) file = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
    if (file < 0 || lockf(file, F_TLOCK, 0) < 0 || ftruncate(file, 0) < 0)
        return fail_errno(error, "cannot write %s", draft);
    bool whole = sender_write(sender, FILE_BYTES, (Sink){write_draft, &file}, error) &&
                 file_sync(file, draft, error);
    g_autofree char *path = g_strdup_printf("%s/%s%012" PRIu64 "-%012" PRIu64 POUCH_ENDING, folder,
                                            start, first, sender->place.position);
    if (!whole || (rename(draft, path) < 0 && !fail_errno(error, "cannot make %s", path))) {
        unlink(draft);
        return false;
    }
    json_array_append_new(names, json_of_bytes(path_name(path)));
    return folder_sync(folder, error);
}

static void report(const Invocation *invocation, const Sender *sender, Place first, Json *names)
{
    uint64_t unread = ledger_size(catalog_archive(sender->catalog)->ledger) - sender->ready;
    g_autoptr(Json) object = json_pack(
        "{ss ss sO so so so so}", "from", place_text(first).text, "to",
        place_text(sender->place).text, "pouches", names, "records", json_of_count(sender->records),
        "destroyed", json_of_count(sender->destroyed), "passed_over",
        json_of_count(sender->passed_over), "waiting", json_of_count(unread));
    if (invocation->json)
        print_json(object);
    else
        print_line("Wrote %s in %s, from the place %s to %s.",
                   counted(sender->records, "record", "records").text,
                   counted(json_array_size(names), "pouch", "pouches").text, place_text(first).text,
                   place_text(sender->place).text);
    if (sender->destroyed)
        notice("%s destroyed before this hand-over",
               counted(sender->destroyed, "record was", "records were").text);
    if (unread)
        notice(
            "some records are not yet read, and go with the next hand-over; see 'muniment status'");
}

static bool write_folder(const Invocation *invocation, Sender *sender, const char *folder,
                         GError **error)
{
    g_autofree char *own = path_resolve(catalog_archive(sender->catalog)->path),
                    *whole = path_resolve(folder);
    if (path_is_within(whole, own))
        return fail(error, FAULT_REFUSED,
                    "%s is part of the archive; give a folder on the disk to be carried", folder);
    if (!folder_make_durably(folder, error))
        return false;
    interrupt_catch_signals();
    g_autoptr(Json) names = json_array();
    Place first = sender->place;
    g_autoptr(Meter) meter =
        meter_start(&(MeterStage){"Handing over", "entries", sender->progress, 1}, 1);
    do {
        if (!write_file(sender, folder, names, error))
            return false;
        note_place(sender);
    } while (sender_has_more(sender));
    g_clear_pointer(&meter, meter_stop);
    report(invocation, sender, first, names);
    if (sender->obstacle)
        return fail(
            error, FAULT_FAILED,
            "nothing was handed over past %s; mend that and run this again, or give --pass-over",
            sender->obstacle->message);
    return !sender->passed_over ||
           fail(error, FAULT_FAILED, "%s passed over",
                counted(sender->passed_over, "record was", "records were").text);
}

static bool write_one(Sender *sender, const char *path, GError **error)
{
    g_autoptr(Outfile) out = outfile_create(path, error);
    return out && sender_write(sender, REPLY_BYTES, outfile_sink(out), error) &&
           outfile_finish(out, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *to = NULL, *from = NULL, *one = NULL;
    gboolean pass_over = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("to", &to, "KEY", "The other archive's receiving key, or a file that holds it"),
        OPTION_TEXT("from", &from, "PLACE", "Start here, and not where the last hand-over ended"),
        OPTION_FLAG("pass-over", &pass_over, "Leave out for good what is offline or damaged"),
        OPTION_TEXT("one", &one, "FILE",
                    "In place of DIR: write one pouch, as the server gives it"),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, 1, error))
        return false;
    if (!to || !one == !invocation->count)
        return invocation_refuse(invocation, error,
                                 to ? "give a folder, or --one"
                                    : "say whom it is for, with --to KEY");
    if (visitor_present() && (!one || visitor_present()->user->role != ROLE_RECEIVER))
        return fail(error, FAULT_DENIED, "only a receiver may be handed the whole archive");
    Progress progress = {0};
    g_auto(Sender) sender = {.pass_over = pass_over, .progress = &progress};
    if (!load_receiver(&sender.receiver, to, error) ||
        (from && !place_parse(&sender.place, from, error)))
        return false;
    g_auto(Fd) share = -1;
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_autoptr(Catalog) catalog = archive && archive_share_volumes(archive, &share, error)
                                     ? catalog_open(archive, error)
                                     : NULL;
    if (!(sender.catalog = catalog))
        return false;
    if (one)
        return write_one(&sender, one, error);
    sender.place = from ? sender.place : recall_place(&sender);
    if (sender.place.position > ledger_size(archive->ledger))
        return fail(error, FAULT_REFUSED,
                    "this archive has only %" PRIu64
                    " entries, so it cannot start at %s; if it was restored, give --from 0",
                    ledger_size(archive->ledger), place_text(sender.place).text);
    return write_folder(invocation, &sender, invocation->operands[0], error);
}

const Command command_hand_over = {
    "hand-over", "DIR --to KEY",
    "Write what is new onto a disk, for the archive that takes this one in\n\n"
    "KEY is what 'muniment public-key --receiving' prints there; nothing else can open the "
    "pouches.\n"
    "That archive names DIR in a source of the kind 'collector'.",
    run};
