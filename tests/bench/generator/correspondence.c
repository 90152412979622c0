#include "tests/bench/generator/correspondence.h"

#include <inttypes.h>

enum { REMEMBERED = 32, REPLY_PERCENT = 35, ATTACHMENT_PERCENT = 2, STAFF = 1000 };

typedef struct {
    uint64_t id, first_id; /* the second is of its thread's first message */
    unsigned from, to;
    Dice subject;
} Heading;

struct Correspondence {
    const Prose *prose;
    unsigned custodian, words;
    uint32_t written;
    Heading recent[REMEMBERED];
};

static void write_name(unsigned person, bool for_address, GString *out)
{
    static const char *const given[] = {"ada",  "ben",  "cleo", "dev",  "eva", "finn", "gus",
                                        "hana", "ivan", "jo",   "kai",  "lea", "max",  "nia",
                                        "omar", "pia",  "rui",  "sara", "tom", "uma",  "vic"};
    size_t first = out->len;
    g_string_append(out, given[person % G_N_ELEMENTS(given)]);
    g_string_append_c(out, for_address ? '.' : ' ');
    size_t second = out->len;
    prose_invent(6480 + person * 97, out);
    if (!for_address) {
        out->str[first] = g_ascii_toupper(out->str[first]);
        out->str[second] = g_ascii_toupper(out->str[second]);
    }
}

char *correspondent_name(unsigned person)
{
    GString *name = g_string_new(NULL);
    write_name(person, true, name);
    return g_string_free(name, false);
}

static void write_party(const char *before, unsigned person, GString *out)
{
    g_string_append(out, before);
    write_name(person, false, out);
    g_string_append(out, " <");
    write_name(person, true, out);
    g_string_append_c(out, '@');
    if (person >= STAFF)
        prose_invent(80 + person % 150, out);
    g_string_append(out, person >= STAFF ? ".example>" : "example.com>");
}

/* Each custodian has a few close colleagues, and writes to all others now and then. */
static unsigned choose_party(const Correspondence *mail, Dice *dice)
{
    uint32_t circle = 1 + dice_below(dice, CORRESPONDENTS - 1);
    uint32_t distance = dice_below(dice, dice_percent(dice, 50) ? 1 + circle / 100 : circle);
    return (mail->custodian + 1 + distance) % CORRESPONDENTS;
}

Correspondence *correspondence_new(const Prose *prose, unsigned custodian, unsigned words)
{
    Correspondence *mail = g_new(Correspondence, 1);
    *mail = (Correspondence){.prose = prose, .custodian = custodian, .words = words};
    return mail;
}

void correspondence_free(Correspondence *mail)
{
    g_free(mail);
}

static void write_time(const char *format, time_t time, GString *out)
{
    struct tm parts;
    char text[80];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t length = strftime(text, sizeof text, format, gmtime_r(&time, &parts));
#pragma GCC diagnostic pop
    g_string_append_len(out, text, (gssize)length);
}

static void write_id(const char *before, uint64_t id, GString *out)
{
    g_string_append_printf(out, "%s<%016" PRIx64 "@mail.example.com>", before, id);
}

static void write_heading(Correspondence *mail, Dice *dice, time_t sent, GString *out)
{
    Heading heading = {.id = dice_next(dice)}, answered = {0};
    bool reply = mail->written && dice_percent(dice, REPLY_PERCENT);
    if (reply) {
        answered = mail->recent[dice_below(dice, MIN(mail->written, REMEMBERED))];
        heading =
            (Heading){heading.id, answered.first_id, answered.to, answered.from, answered.subject};
    } else {
        unsigned other = choose_party(mail, dice);
        bool own = dice_percent(dice, 30);
        heading = (Heading){heading.id, heading.id, own ? mail->custodian : other,
                            own ? other : mail->custodian, dice_for(*dice, 0)};
    }
    mail->recent[mail->written++ % REMEMBERED] = heading;

    write_party("From: ", heading.from, out);
    write_party("\nTo: ", heading.to, out);
    for (const char *before = "\nCc: "; dice_percent(dice, 25); before = ",\n ")
        write_party(before, choose_party(mail, dice), out);
    g_string_append(out, reply ? "\nSubject: Re: " : "\nSubject: ");
    prose_title(mail->prose, &heading.subject, out);
    write_time("\nDate: %a, %d %b %Y %H:%M:%S +0000", sent, out);
    write_id("\nMessage-ID: ", heading.id, out);
    if (reply) {
        write_id("\nIn-Reply-To: ", answered.id, out);
        write_id("\nReferences: ", answered.first_id, out);
        if (answered.id != answered.first_id)
            write_id(" ", answered.id, out);
    }
    g_string_append(out, "\nMIME-Version: 1.0\n");
}

static void write_text(const Correspondence *mail, Dice *dice, GString *out)
{
    g_string_append(out, "Content-Type: text/plain; charset=utf-8\n"
                         "Content-Transfer-Encoding: 8bit\n\n");
    prose_write(mail->prose, dice, prose_size(mail->prose, dice, mail->words), out);
}

bool correspondence_write(Correspondence *mail, Dice *dice, time_t sent, GString *out)
{
    write_heading(mail, dice, sent, out);
    if (!dice_percent(dice, ATTACHMENT_PERCENT)) {
        write_text(mail, dice, out);
        return false;
    }
    g_string_append(out, "Content-Type: multipart/mixed; boundary=\"=_part\"\n\n--=_part\n");
    write_text(mail, dice, out);
    g_string_append(out, "\n--=_part\nContent-Disposition: attachment; filename=\"");
    prose_title(mail->prose, dice, out);
    g_string_append(out, ".txt\"\n");
    write_text(mail, dice, out);
    g_string_append(out, "\n--=_part--\n");
    return true;
}

bool correspondence_write_entry(Correspondence *mail, Dice *dice, time_t sent, GString *out)
{
    write_time("From MAILER-DAEMON %a %b %e %H:%M:%S %Y\n", sent, out);
    size_t at = out->len;
    bool attached = correspondence_write(mail, dice, sent, out);
    for (const char *line; (line = strstr(out->str + at, "\nFrom "));) {
        at = (size_t)(line + 1 - out->str);
        g_string_insert_c(out, (gssize)at, '>');
    }
    g_string_append_c(out, '\n');
    return attached;
}
