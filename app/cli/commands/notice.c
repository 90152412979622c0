#include "base/notice.h"
#include "app/cli/commands.h"
#include "app/cli/matter_option.h"
#include "app/cli/output/notice_output.h"
#include "base/file.h"
#include "retention/holds/hold_change.h"
#include "retention/holds/notice_change.h"
#include "retention/holds/notice_wording.h"

typedef struct {
    const Invocation *invocation;
    Archive *archive;
    MatterOption matter_option;
    NoticeOrder order;
    char **custodians;
    char *text_file, *sender, *out, *format, *date, *note;
    gboolean dry_run, outstanding, csv;
    bool as_mail;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->archive, archive_free);
    matter_option_clear(&request->matter_option);
    g_strfreev(request->custodians);
    g_free(request->text_file);
    g_free(request->sender);
    g_free(request->out);
    g_free(request->format);
    g_free(request->date);
    g_free(request->note);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* Before anything is recorded, so that no notice is issued that cannot be written out. */
static bool prepare_output(Request *request, GError **error)
{
    const char *format = request->format ? request->format : (request->out ? "eml" : "text");
    request->as_mail = g_ascii_strcasecmp(format, "eml") == 0;
    if (!request->as_mail && g_ascii_strcasecmp(format, "text") != 0)
        return fail(error, FAULT_REFUSED, "--format cannot be '%s'; give eml or text", format);
    if (!request->out)
        return !request->as_mail || !request->order.kind ||
               fail(error, FAULT_REFUSED, "each message is a file of its own; give --out DIR");
    g_autofree char *inside = g_build_filename(request->out, ".", NULL);
    return (g_mkdir_with_parents(request->out, 0700) == 0 && access(inside, W_OK) == 0) ||
           fail(error, FAULT_REFUSED, "cannot write in %s: %s", request->out, g_strerror(errno));
}

static bool hand_out(const Request *request, const IssuedNotice *issued, GError **error)
{
    g_autofree char *file = NULL;
    if (request->out && !notice_save(issued, request->out, request->as_mail, &file, error))
        return false;
    print_issued(issued, file, request->invocation->json, request->as_mail);
    if (request->as_mail && !issued->letter.address)
        notice("no address is known for '%s', so add it in your mail program; --custodian "
               "'NAME <ADDRESS>' gives one",
               issued->letter.custodian);
    return true;
}

static bool issue(Request *request, GError **error)
{
    g_autofree char *wording = request->text_file ? wording_load(request->text_file, error) : NULL;
    request->order.wording = wording;
    g_auto(NoticeChange) change = {0};
    if ((request->text_file && !wording) || !prepare_output(request, error) ||
        !notice_issue(request->archive, &request->order, &change, error))
        return false;
    for (unsigned i = 0; i < change.warnings->len; i++)
        notice("%s", (const char *)change.warnings->pdata[i]);
    for (unsigned i = 0; i < change.issued->len; i++)
        if (!hand_out(request, &g_array_index(change.issued, IssuedNotice, i), error))
            return fail_as(error, FAULT_FAILED,
                           "the notices are recorded, and 'muniment notice show' writes each out "
                           "again, but ");
    if (!request->invocation->json)
        notice(request->dry_run ? "would record %s" : "recorded %s, for you to send",
               counted(change.issued->len, "notice", "notices").text);
    return true;
}

static bool acknowledge(Request *request, GError **error)
{
    g_auto(NoticeChange) change = {0};
    if (!notice_acknowledge(request->archive, &request->order, &change, error))
        return false;
    for (unsigned i = 0; i < change.recipients->len; i++)
        print_recipient(change.recipients->pdata[i], request->invocation->json, false);
    return true;
}

static bool is_listed(const Request *request, const Recipient *recipient, const Named *matter)
{
    RecipientState state = recipient_state(recipient);
    if (matter && recipient->hold->matter != named_number(matter))
        return false;
    return request->outstanding ? state == RECIPIENT_NOT_NOTIFIED || state == RECIPIENT_OUTSTANDING
                                : request->order.hold || state != RECIPIENT_RELEASED;
}

static bool list(Request *request, GError **error)
{
    const NoticeOrder *order = &request->order;
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Notices) notices = catalog ? notices_load(catalog, error) : NULL;
    const Named *matter = NULL;
    if (!notices || !definitions_matter(notices->holds->definitions, order->matter, &matter, error))
        return false;
    const Hold *hold = order->hold ? holds_find(notices->holds, order->hold, error) : NULL;
    if (order->hold && !(hold && hold_check_matter(notices->holds, hold, order->matter, error)))
        return false;
    bool whole = notices_add_covered(notices, request->archive, hold, error) &&
                 holds_check_whole(catalog, error);
    g_autoptr(GPtrArray) recipients = notices_recipients(notices, hold);
    for (unsigned i = recipients->len; i--;)
        if (!is_listed(request, recipients->pdata[i], matter))
            g_ptr_array_remove_index(recipients, i);
    if (recipients->len || request->csv)
        print_recipients_heading(request->invocation->json, request->csv);
    else if (whole && !request->invocation->json)
        notice(request->outstanding ? "no notice is outstanding" : "no custodian is under a hold");
    for (unsigned i = 0; i < recipients->len; i++)
        print_recipient(recipients->pdata[i], request->invocation->json, request->csv);
    return whole || fail_as(error, FAULT_FAILED, "there may be other custodians: ");
}

static bool show(Request *request, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Notices) notices = catalog ? notices_load(catalog, error) : NULL;
    const IssuedNotice *issued =
        notices ? notices_find(notices, request->invocation->operands[1], error) : NULL;
    return issued && prepare_output(request, error) && hand_out(request, issued, error);
}

typedef bool Verb(Request *request, GError **error);

static Verb *choose_verb(Request *request)
{
    static const char *const kinds[][2] = {
        {"issue", NOTICE_HOLD}, {"remind", NOTICE_REMINDER}, {"release", NOTICE_RELEASE}};
    const char *word = request->invocation->operands[0];
    bool named = request->invocation->count == 2;
    bool words = request->text_file || request->sender || request->dry_run;
    bool writes = request->out || request->format, answers = request->date || request->note;
    bool lists = request->outstanding || request->csv;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(word, kinds[i][0]))
            request->order.kind = kinds[i][1];
    if (request->order.kind)
        return named && !answers && !lists && !(request->dry_run && writes) ? issue : NULL;
    if (g_str_equal(word, "ack"))
        return named && !words && !writes && !lists ? acknowledge : NULL;
    if (words || answers || request->custodians)
        return NULL;
    if (g_str_equal(word, "show"))
        return named && !lists ? show : NULL;
    return g_str_equal(word, "list") && !writes ? list : NULL;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXTS("custodian", &request.custodians, "NAME",
                     "A person, perhaps as 'NAME <ADDRESS>'; repeatable"),
        OPTION_TEXT("text-file", &request.text_file, "FILE", "Your own wording"),
        OPTION_TEXT("sender", &request.sender, "ADDRESS", "Whom the notice is from"),
        OPTION_TEXT("out", &request.out, "DIR", "Write a file for each notice there"),
        OPTION_TEXT("format", &request.format, "FORMAT", "Of those files: eml (usual) or text"),
        OPTION_FLAG("dry-run", &request.dry_run, "Show the notices, and record nothing"),
        OPTION_TEXT("date", &request.date, "DATE", "With ack: when they answered; else now"),
        OPTION_TEXT("note", &request.note, "TEXT", "With ack: how, or what they said"),
        OPTION_FLAG("outstanding", &request.outstanding,
                    "With list: only who has not answered, or had no notice"),
        OPTION_FLAG("csv", &request.csv, "With list: a table for a spreadsheet"),
        OPTIONS_MATTER(&request.matter_option),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 2, error) ||
        !invocation_check_format(invocation, request.csv, error))
        return false;
    request.order = (NoticeOrder){invocation->operands[1],  .custodians = request.custodians,
                                  .sender = request.sender, .dry_run = request.dry_run,
                                  .date = request.date,     .note = request.note};
    Verb *verb = choose_verb(&request);
    if (!verb)
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    request.archive = matter_option_read(&request.matter_option, &request.order.matter, error)
                          ? invocation_open(invocation, error)
                          : NULL;
    return request.archive && verb(&request, error);
}

const Command command_notice = {
    "notice", "issue|remind|release|ack HOLD | list [HOLD] | show NOTICE",
    "Tell custodians of a hold, and keep track of who has answered\n\n"
    "  muniment notice issue acme --custodian 'Ana Lee <ana@example.com>' --out notices\n"
    "  muniment notice ack acme --custodian 'Ana Lee' --note 'Replied by mail'\n"
    "  muniment notice list --outstanding\n\n"
    "Without --custodian, issue writes to those who have had no notice, remind to those who have\n"
    "not answered, and release to those who had one. The ledger keeps each text. No mail is sent.",
    run};
