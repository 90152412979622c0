/* Mailboxes in which a "From " line starts each message (RFC 4155 and its dialects). */
#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mail.h"
#include "discovery/extract/mail/mail_headers.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { WINDOW = 4 * 1024 * 1024, ENVELOPE_MOST = 1000 };

static const char FROM[] = "From ";
/* Git starts a patch with a line that has this date, and people paste patches into mail. */
static const char PATCH_DATE[] = " Mon Sep 17 00:00:00 2001";

typedef struct {
    const Input *input;
    Slice bytes;
    size_t first;    /* where the first message starts */
    size_t released; /* the pages before it have been given back */
    bool loose;      /* its first envelope has no known form, so others need none */
    bool patches;
} Mailbox;

/* Keeps the mapping of a large mailbox from filling the memory. */
static void release_before(Mailbox *mailbox, size_t offset)
{
    size_t end = offset / WINDOW * WINDOW;
    if (mailbox->input->file >= 0 && end > mailbox->released)
        madvise((void *)(mailbox->bytes.data + mailbox->released), end - mailbox->released,
                MADV_DONTNEED);
    mailbox->released = end;
}

typedef enum {
    FORM_NONE,
    FORM_WORD,  /* no more than one word follows */
    FORM_TIME,  /* it has a time of day, as prose may */
    FORM_USUAL, /* a sender and a date as asctime writes it, or a dash */
} Form;

static Form form_of(Slice line)
{
    static const char weekdays[][6] = {" Mon ", " Tue ", " Wed ", " Thu ",
                                       " Fri ", " Sat ", " Sun "};
    bool time = false, words = false, weekday = false;
    for (size_t i = strlen(FROM); i < line.size; i++) {
        const uint8_t *c = line.data + i;
        time |= *c == ':' && i + 1 < line.size && g_ascii_isdigit(c[-1]) && g_ascii_isdigit(c[1]);
        words |= i > strlen(FROM) && c[-1] == ' ' && *c != ' ';
    }
    for (size_t i = 0; i < G_N_ELEMENTS(weekdays) && time; i++)
        weekday |= slice_holds(slice_from(line, strlen(FROM)), weekdays[i]);
    if (!words)
        return slice_starts(line, "From -") ? FORM_USUAL : FORM_WORD;
    return weekday ? FORM_USUAL : time ? FORM_TIME : FORM_NONE;
}

static bool follows_blank_line(const Mailbox *mailbox, size_t offset)
{
    const uint8_t *at = mailbox->bytes.data + offset;
    return offset >= 3 && (memcmp(at - 2, "\n\n", 2) == 0 || memcmp(at - 3, "\n\r\n", 3) == 0);
}

/* A body may hold lines that start with "From ", so what is around the line decides. */
static bool starts_message(const Mailbox *mailbox, size_t offset)
{
    Slice rest = slice_first(slice_from(mailbox->bytes, offset), INPUT_HEAD);
    Slice line = slice_take_line(&rest);
    if (!slice_starts(line, FROM) || line.size > ENVELOPE_MOST ||
        (!mailbox->patches && slice_holds(line, PATCH_DATE)))
        return false;
    Form form = form_of(line);
    bool gap = follows_blank_line(mailbox, offset);
    if (slice_starts(rest, ">From "))
        slice_take_line(&rest);
    if (form == FORM_USUAL && gap)
        return mail_headers_is_line(slice_take_line(&rest));
    return (form == FORM_USUAL || (gap && (form != FORM_NONE || mailbox->loose))) &&
           mail_headers_recognise(rest);
}

/* Where the next message starts after `offset`, or the end. */
static size_t find_message(Mailbox *mailbox, size_t offset)
{
    static const char mark[] = "\nFrom ";
    Slice bytes = mailbox->bytes;
    while (bytes.size - offset >= strlen(mark)) {
        Slice window = slice_first(slice_from(bytes, offset), WINDOW);
        const uint8_t *found = memmem(window.data, window.size, mark, strlen(mark));
        offset = found ? (size_t)(found - bytes.data) + 1 : offset + window.size - strlen(FROM);
        if (found && starts_message(mailbox, offset))
            return offset;
        release_before(mailbox, offset);
    }
    return bytes.size;
}

typedef struct {
    Mailbox *mailbox;
    size_t start, end; /* without the envelope, and the blank line that ends it */
    size_t next;
    bool counted; /* its length is declared, so its lines were not escaped */
} Message;

/* Content-Length counts only if a message or the end of the file is where it points. */
static bool end_by_length(Message *message)
{
    Slice bytes = message->mailbox->bytes;
    Slice headers = slice_first(slice_from(bytes, message->start), INPUT_HEAD), body = headers;
    g_autofree char *declared = mail_headers_find(headers, "Content-Length");
    guint64 length = 0;
    if (!declared || !g_ascii_string_to_unsigned(declared, 10, 0, bytes.size, &length, NULL))
        return false;
    while (slice_take_line(&body).size)
        continue;
    size_t end = message->start + headers.size - body.size + length;
    if (end > bytes.size)
        return false;
    size_t next = end;
    while (next < MIN(end + 4, bytes.size) &&
           (bytes.data[next] == '\r' || bytes.data[next] == '\n'))
        next++;
    if (next < bytes.size &&
        (bytes.data[next - 1] != '\n' || !starts_message(message->mailbox, next)))
        return false;
    message->end = end;
    message->next = next;
    return true;
}

static Message message_at(Mailbox *mailbox, size_t offset)
{
    Slice bytes = mailbox->bytes, rest = slice_from(bytes, offset);
    slice_take_line(&rest);
    Message message = {.mailbox = mailbox, .start = bytes.size - rest.size};
    message.counted = end_by_length(&message);
    if (message.counted)
        return message;
    message.end = message.next = find_message(mailbox, message.start - 1);
    if (message.end > message.start && follows_blank_line(mailbox, message.end))
        message.end -= bytes.data[message.end - 2] == '\r' ? 2 : 1;
    return message;
}

/* The offset of the next ">" that was put before a "From " at a line's start, or `stop`. */
static size_t find_escape(const Message *message, size_t offset, size_t stop)
{
    static const char mark[] = ">From ";
    const uint8_t *bytes = message->mailbox->bytes.data;
    size_t end = MIN(stop + strlen(FROM), message->end);
    for (const uint8_t *found;
         (found = memmem(bytes + offset, end - offset, mark, strlen(mark)));) {
        /* The envelope's line end stops this. */
        const uint8_t *before = found - 1;
        while (*before == '>')
            before--;
        if (*before == '\n')
            return (size_t)(found - bytes);
        offset = (size_t)(found - bytes) + 1;
    }
    return stop;
}

static bool stream_message(const void *context, Sink sink, GError **error)
{
    const Message *message = context;
    for (size_t offset = message->start; offset < message->end;) {
        release_before(message->mailbox, offset);
        size_t stop = MIN(offset + WINDOW, message->end);
        size_t escape = message->counted ? stop : find_escape(message, offset, stop);
        Slice piece = slice_of(message->mailbox->bytes.data + offset, escape - offset);
        if (piece.size && !sink_write(sink, piece, error))
            return false;
        offset = escape + (escape < stop);
    }
    return true;
}

static Mailbox mailbox_of(const Input *input)
{
    Slice head = mail_skip_margin(input->head);
    Mailbox mailbox = {input, input_map(input), .first = input->head.size - head.size};
    Slice envelope = slice_take_line(&head);
    mailbox.loose = form_of(envelope) == FORM_NONE;
    mailbox.patches = slice_holds(envelope, PATCH_DATE);
    return mailbox;
}

static bool extract_mbox(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    output_container(output);
    Mailbox mailbox = mailbox_of(input);
    uint64_t number = 0;
    for (size_t offset = mailbox.first; offset < mailbox.bytes.size;) {
        Message message = message_at(&mailbox, offset);
        Slice headers = slice_of(mailbox.bytes.data + message.start,
                                 MIN(message.end - message.start, INPUT_HEAD));
        g_autofree char *subject = mail_headers_find(headers, "Subject");
        g_autofree char *labels = mail_headers_find(headers, "X-Gmail-Labels");
        g_autofree char *name = mail_file_name(subject);
        g_autofree char *place = g_strdup_printf("%" PRIu64, ++number);
        output_child(output,
                     &(Child){.name = name, .place = place, .folder = labels, .quick = true},
                     (Source){stream_message, &message});
        offset = message.next;
    }
    return true;
}

/* A file of one message is read as that message. */
static Match match_mbox(const Input *input)
{
    Slice head = mail_skip_margin(input->head);
    if (!slice_starts(head, FROM) || slice_starts(head, "From :"))
        return MATCH_NONE;
    Slice envelope = slice_take_line(&head), rest = head;
    bool formed = form_of(envelope) == FORM_USUAL && mail_headers_is_line(slice_take_line(&rest));
    if (!formed && !mail_headers_recognise(head))
        return MATCH_NONE;
    Mailbox mailbox = mailbox_of(input);
    return message_at(&mailbox, mailbox.first).next < input->size ? MATCH_EXACT : MATCH_NONE;
}

const Extractor extractor_mbox = {
    .name = "mbox",
    .version = 2,
    .type = "application/mbox",
    .match = match_mbox,
    .extract = extract_mbox,
};
