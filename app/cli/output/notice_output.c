#include "app/cli/output/notice_output.h"

#include "app/cli/labels.h"
#include "app/cli/outfile.h"
#include "app/cli/output.h"
#include "base/sheet.h"
#include "base/timestamp.h"
#include "retention/holds/notice_mail.h"

enum { FILE_NAME_MOST = 60 };

#define RECIPIENT_COLUMNS                                                                          \
    "hold,matter,custodian,state,notice,notified,reminders,last_notice,days_waiting,acknowledged," \
    "note"

static GString *notice_text(const IssuedNotice *issued)
{
    const Letter *letter = &issued->letter;
    GString *text = g_string_new(NULL);
    if (letter->sender)
        g_string_append_printf(text, "From: %s\n", letter->sender);
    g_string_append_printf(text, "To: %s", letter->custodian);
    if (letter->address && !g_str_equal(letter->address, letter->custodian))
        g_string_append_printf(text, " <%s>", letter->address);
    g_string_append_printf(text, "\nDate: %.10s\n", timestamp_text(issued->stamp.time).text);
    if (issued->stamp.entry)
        g_string_append_printf(text, "Notice: %s\n", notice_id(issued->stamp.entry).text);
    g_string_append_printf(text, "Subject: %s\n\n%s", letter->subject, letter->text);
    return text;
}

bool notice_save(const IssuedNotice *issued, const char *folder, bool as_mail, char **file,
                 GError **error)
{
    g_autoptr(GString) name = g_string_new(notice_id(issued->stamp.entry).text);
    g_string_append_c(name, '-');
    for (const char *at = issued->letter.custodian; *at && name->len < FILE_NAME_MOST;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(name, g_unichar_isalnum(character) ? character : '-');
    }
    *file = g_build_filename(folder, g_string_append(name, as_mail ? ".eml" : ".txt")->str, NULL);
    g_autoptr(GString) bytes = as_mail ? notice_mail(issued) : notice_text(issued);
    g_autoptr(Outfile) out = outfile_create(*file, error);
    if (!out || !sink_write(outfile_sink(out), slice_of_buffer(bytes), error) ||
        !outfile_sync(out, error))
        return false;
    outfile_keep(out);
    return true;
}

static void print_letter_json(const IssuedNotice *issued, const char *file)
{
    const Letter *letter = &issued->letter;
    uint64_t entry = issued->stamp.entry;
    IdText id = notice_id(entry);
    const char *const members[][2] = {{"notice", entry ? id.text : NULL},
                                      {"hold", letter->hold},
                                      {"kind", letter->kind},
                                      {"custodian", letter->custodian},
                                      {"address", letter->address},
                                      {"sender", letter->sender},
                                      {"subject", letter->subject},
                                      {"file", file}};
    g_autoptr(Json) object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_put(object, members[i][0], json_of_bytes(members[i][1]));
    json_put(object, "text", json_string(letter->text));
    if (entry)
        json_put_stamp(object, "issued", &issued->stamp);
    print_json(object);
}

void print_issued(const IssuedNotice *issued, const char *file, bool json, bool as_mail)
{
    g_autoptr(GString) text = as_mail ? notice_mail(issued) : notice_text(issued);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    if (json)
        print_letter_json(issued, file);
    else if (file)
        print_line("%-8s %-24s %s", notice_id(issued->stamp.entry).text, issued->letter.custodian,
                   file);
    else if (as_mail)
        print_raw(text->str);
    else
        for (char **line = lines; *line; line++)
            print_line("%s", g_strdelimit(*line, "\t", ' '));
}

void print_recipients_heading(bool json, bool csv)
{
    if (csv)
        print_csv_heading(RECIPIENT_COLUMNS);
    else if (!json)
        print_line("%-16s %-24s %-13s %s", "HOLD", "CUSTODIAN", "STATE", "DETAIL");
}

/* Since the first notice that is not answered; with none, since the placing or the release. */
static int64_t days_waiting(const Recipient *recipient)
{
    RecipientState state = recipient_state(recipient);
    const Hold *hold = recipient->hold;
    if (state == RECIPIENT_ACKNOWLEDGED || state == RECIPIENT_RELEASED)
        return -1;
    const Stamp *since = state == RECIPIENT_RELEASE_DUE ? &hold->released : &hold->placed;
    if (state == RECIPIENT_OUTSTANDING)
        since = &recipient_waiting(recipient)->stamp;
    return MAX(0, (timestamp_now() - since->time) / G_TIME_SPAN_DAY);
}

static uint64_t count_reminders(const Recipient *recipient)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < recipient->notices->len; i++)
        count += g_str_equal(((const IssuedNotice *)recipient->notices->pdata[i])->letter.kind,
                             NOTICE_REMINDER);
    return count;
}

static Json *recipient_json(const Recipient *recipient)
{
    const GPtrArray *notices = recipient->notices;
    const IssuedNotice *first = notices->len ? notices->pdata[0] : NULL;
    const IssuedNotice *last = first ? notices->pdata[notices->len - 1] : NULL;
    last = recipient->release ? recipient->release : last;
    int64_t days = days_waiting(recipient);
    Json *object = json_object();
    json_put(object, "hold", json_of_bytes(recipient->hold->name));
    json_put(object, "matter", json_of_bytes(recipient->hold->matter_name));
    json_put(object, "custodian", json_of_bytes(recipient->custodian));
    json_put(object, "state", json_string(recipient_state_name(recipient_state(recipient))));
    json_put(object, "notice",
             first ? json_string(notice_id(first->stamp.entry).text) : json_null());
    json_put(object, "notified", json_of_time(first ? first->stamp.time : TIMESTAMP_UNKNOWN));
    json_put(object, "reminders", json_of_count(first ? count_reminders(recipient) : 0));
    json_put(object, "last_notice",
             last ? json_string(notice_id(last->stamp.entry).text) : json_null());
    json_put(object, "days_waiting", days < 0 ? json_null() : json_integer(days));
    json_put(object, "acknowledged",
             json_of_time(recipient->answer.notice ? recipient->answer.date : TIMESTAMP_UNKNOWN));
    json_put(object, "note", json_of_bytes(recipient->answer.note));
    return object;
}

static char *recipient_words(const Recipient *recipient, const Json *object)
{
    GString *words = g_string_new("no notice");
    if (recipient->notices->len)
        g_string_printf(words, "%s of %.10s", json_text_of(object, "notice"),
                        json_text_of(object, "notified"));
    if (count_reminders(recipient))
        g_string_append_printf(words, ", %s",
                               counted(count_reminders(recipient), "reminder", "reminders").text);
    if (recipient->answer.notice)
        g_string_append_printf(words, ", answered %.10s", json_text_of(object, "acknowledged"));
    if (recipient->release)
        g_string_append_printf(words, ", released by %s", json_text_of(object, "last_notice"));
    if (days_waiting(recipient) >= 0)
        g_string_append_printf(words, ", waiting %s",
                               counted((uint64_t)days_waiting(recipient), "day", "days").text);
    if (recipient->answer.note)
        g_string_append_printf(words, "; note: %s", recipient->answer.note);
    return g_string_free(words, false);
}

void print_recipient(const Recipient *recipient, bool json, bool csv)
{
    g_autoptr(Json) object = recipient_json(recipient);
    if (json) {
        print_json(object);
    } else if (csv) {
        g_autoptr(GString) row = g_string_new(NULL);
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
            const Json *value = json_object_iter_value(at);
            if (json_is_integer(value))
                sheet_put_number(row, json_integer_value(value));
            else
                sheet_put_text(row, json_string_value(value));
        }
        sheet_end_row(row);
        print_raw(row->str);
    } else {
        g_autofree char *words = recipient_words(recipient, object);
        print_line("%-16s %-24s %-13s %s", recipient->hold->name, recipient->custodian,
                   json_text_of(object, "state"), words);
    }
}
