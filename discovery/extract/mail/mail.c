/* One Internet message. Its bodies are its text, and every other part is a child. */
#include "base/fault.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mail_headers.h"
#include "discovery/extract/text/html.h"
#include "discovery/extract/text/text.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

/* Names of our own, since later versions of the library may define these cleanups too. */
typedef GMimeFilter Filter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, g_object_unref)
typedef GMimeParser Parser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, g_object_unref)
typedef GMimeParserOptions Options;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, g_mime_parser_options_free)
typedef GMimeMessage Message;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, g_object_unref)
typedef GMimeStream Stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, g_object_unref)

typedef struct {
    Output *output;
    bool lossy; /* the parser may have passed over words */
} Mail;

static void start_gmime(void)
{
    static const char *const messages[] = {"rfc822", "rfc2822", "news", "global"};
    static bool started;
    if (started)
        return;
    started = true;
    /* As plain parts, attached messages keep their exact bytes. GMime leaks the old entries. */
    __lsan_disable();
    g_mime_init();
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
        g_mime_object_register_type("message", messages[i], GMIME_TYPE_PART);
    __lsan_enable();
}

static void note_loss(Mail *mail, const char *what)
{
    mail->lossy = true;
    output_reason(mail->output, REASON_CORRUPT, "%s, so it was also read as plain text", what);
}

static void on_warning(G_GNUC_UNUSED gint64 offset, GMimeParserWarning warning, const char *item,
                       void *context)
{
    Mail *mail = context;
    switch (warning) {
    case GMIME_CRIT_INVALID_HEADER_NAME:
    case GMIME_WARN_MALFORMED_MESSAGE:
        note_loss(mail, "a line among its headers is no header");
        break;
    case GMIME_CRIT_CONFLICTING_HEADER:
        if (slice_starts_any_case(slice_of_text(item), "Content-T"))
            note_loss(mail, "its MIME headers contradict each other");
        break;
    case GMIME_CRIT_MULTIPART_WITHOUT_BOUNDARY:
        note_loss(mail, "its parts have no boundary");
        break;
    case GMIME_WARN_MALFORMED_MULTIPART:
    case GMIME_WARN_TRUNCATED_MESSAGE:
        output_reason(mail->output, REASON_CORRUPT, "it is cut short, or a part is not closed");
        break;
    case GMIME_CRIT_NESTING_OVERFLOW:
        output_reason(mail->output, REASON_LIMIT, "its parts are nested too deeply");
        break;
    default:
        break;
    }
}

static bool pump(GMimeStream *stream, Sink sink, GError **error)
{
    char buffer[16 * 1024];
    while (!g_mime_stream_eos(stream)) {
        ssize_t count = g_mime_stream_read(stream, buffer, sizeof buffer);
        if (count < 0)
            return fail(error, FAULT_FAILED, "cannot read one of its parts");
        if (count && !sink_write(sink, slice_of(buffer, (size_t)count), error))
            return false;
    }
    return true;
}

static bool stream_raw(GMimePart *part, Sink sink, GError **error)
{
    GMimeDataWrapper *content = g_mime_part_get_content(part);
    if (!content)
        return true;
    GMimeStream *stream = g_mime_data_wrapper_get_stream(content);
    g_mime_stream_reset(stream);
    return pump(stream, sink, error);
}

typedef struct {
    GMimeFilter *filter;
    Sink next;
} Decoding;

static bool decode_piece(void *context, Slice bytes, GError **error)
{
    Decoding *decoding = context;
    char *out = NULL, nothing[1] = "";
    size_t size = 0, space = 0;
    if (bytes.size)
        g_mime_filter_filter(decoding->filter, (char *)bytes.data, bytes.size, 0, &out, &size,
                             &space);
    else
        g_mime_filter_complete(decoding->filter, nothing, 0, 0, &out, &size, &space);
    return size == 0 || sink_write(decoding->next, slice_of(out, size), error);
}

static bool stream_decoded(const void *context, Sink sink, GError **error)
{
    GMimePart *part = (GMimePart *)context;
    GMimeContentEncoding encoding = g_mime_part_get_content_encoding(part);
    if (encoding != GMIME_CONTENT_ENCODING_BASE64 && encoding != GMIME_CONTENT_ENCODING_UUENCODE &&
        encoding != GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE)
        return stream_raw(part, sink, error);
    g_autoptr(Filter) filter = g_mime_filter_basic_new(encoding, false);
    Decoding decoding = {filter, sink};
    return stream_raw(part, (Sink){decode_piece, &decoding}, error) &&
           decode_piece(&decoding, (Slice){0}, error);
}

typedef struct {
    uint64_t digits;
    bool padded, stray;
} Base64Check;

static bool check_base64(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Base64Check *check = context;
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t c = bytes.data[i];
        bool digit = g_ascii_isalnum(c) || c == '+' || c == '/';
        check->digits += digit;
        check->stray |= digit ? check->padded : c != '=' && !g_ascii_isspace(c);
        check->padded |= c == '=';
    }
    return true;
}

/* The decoder passes over what it does not understand, such as a footer that a list added. */
static bool check_encoding(Mail *mail, GMimePart *part, GError **error)
{
    GMimeContentEncoding encoding = g_mime_part_get_content_encoding(part);
    const char *named = g_mime_object_get_header(GMIME_OBJECT(part), "Content-Transfer-Encoding");
    if (encoding == GMIME_CONTENT_ENCODING_DEFAULT && named && *named)
        output_reason(mail->output, REASON_UNSUPPORTED, "a part has the unknown encoding %s",
                      named);
    if (encoding != GMIME_CONTENT_ENCODING_BASE64)
        return true;
    Base64Check check = {0};
    if (!stream_raw(part, (Sink){check_base64, &check}, error))
        return false;
    if (check.stray || (check.digits % 4 && !check.padded))
        note_loss(mail, "a part is not sound base64");
    return true;
}

static bool has_type(GMimeObject *object, const char *type, const char *subtype)
{
    return g_mime_content_type_is_type(g_mime_object_get_content_type(object), type, subtype);
}

static bool has_parameter(GMimeObject *object, const char *name, const char *value)
{
    const char *found = g_mime_object_get_content_type_parameter(object, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

static bool is_body(GMimePart *part)
{
    GMimeObject *object = GMIME_OBJECT(part);
    return !g_mime_part_get_filename(part) && !g_mime_part_is_attachment(part) &&
           (has_type(object, "text", "plain") || has_type(object, "text", "html") ||
            has_type(object, "message", "delivery-status") ||
            has_type(object, "message", "disposition-notification"));
}

static const char *suffix_for(GMimeObject *object)
{
    static const char *const suffixes[][3] = {
        {"message", "*", ".eml"}, {"text", "html", ".html"},      {"text", "calendar", ".ics"},
        {"text", "*", ".txt"},    {"image", "png", ".png"},       {"image", "jpeg", ".jpg"},
        {"image", "gif", ".gif"}, {"application", "pdf", ".pdf"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (has_type(object, suffixes[i][0], suffixes[i][1]))
            return suffixes[i][2];
    return NULL;
}

static void note_closed_content(Mail *mail, GMimeObject *object)
{
    bool pkcs7 = has_type(object, "application", "pkcs7-mime") ||
                 has_type(object, "application", "x-pkcs7-mime");
    if (pkcs7 && has_parameter(object, "smime-type", "signed-data"))
        output_reason(mail->output, REASON_UNSUPPORTED, "its body is inside an S/MIME signature");
    else if (pkcs7)
        output_reason(mail->output, REASON_ENCRYPTED, "it is encrypted with S/MIME");
    else if (has_type(object, "multipart", "encrypted"))
        output_reason(mail->output, REASON_ENCRYPTED, "it is encrypted with PGP");
    else if (has_type(object, "message", "partial"))
        output_reason(mail->output, REASON_UNSUPPORTED, "it is one piece of a divided message");
}

static bool read_leaf(Mail *mail, GMimePart *part, const char *place, GError **error)
{
    GMimeObject *object = GMIME_OBJECT(part);
    const char *declared = g_mime_object_get_content_type_parameter(object, "charset");
    Source content = {stream_decoded, part};
    Charset charset = {0};
    bool body = is_body(part);
    if (!check_encoding(mail, part, error) ||
        (body && !charset_detect(content, declared, &charset, error)))
        return false;
    if (!body || charset.binary) {
        Child child = {g_mime_part_get_filename(part), suffix_for(object), place,
                       .charset = declared};
        output_child(mail->output, &child, content);
        if (!body)
            return true;
    }
    bool flowed =
        has_parameter(object, "format", "flowed") && has_parameter(object, "delsp", "yes");
    bool read = has_type(object, "text", "html")
                    ? html_read(content, declared, mail->output, error)
                    : text_read(content, &charset, flowed, mail->output, error);
    output_text(mail->output, slice_of_text("\n"));
    return read;
}

/* What stands before the first part or after the last, which mail programs do not show. */
static bool read_margin(Mail *mail, const char *margin, GError **error)
{
    Slice text = slice_of_text(margin);
    Charset charset;
    if (text.size == 0)
        return true;
    bool read = charset_detect(source_of_slice(&text), NULL, &charset, error) &&
                text_read(source_of_slice(&text), &charset, false, mail->output, error);
    output_text(mail->output, slice_of_text("\n"));
    return read;
}

/* Places are numbered as in IMAP. `place` is NULL for the top. */
static bool read_part(Mail *mail, GMimeObject *object, const char *place, GError **error)
{
    note_closed_content(mail, object);
    if (GMIME_IS_PART(object)) {
        if (!read_leaf(mail, GMIME_PART(object), place ? place : "1", error))
            return false;
    } else if (GMIME_IS_MULTIPART(object)) {
        GMimeMultipart *multipart = GMIME_MULTIPART(object);
        int count = g_mime_multipart_get_count(multipart);
        if (count == 0)
            note_loss(mail, "its parts cannot be found");
        for (int i = 0; i < count; i++) {
            g_autofree char *inner =
                g_strdup_printf("%s%s%d", place ? place : "", place ? "." : "", i + 1);
            if (!read_part(mail, g_mime_multipart_get_part(multipart, i), inner, error))
                return false;
        }
        if (!read_margin(mail, g_mime_multipart_get_prologue(multipart), error) ||
            !read_margin(mail, g_mime_multipart_get_epilogue(multipart), error))
            return false;
    } else {
        note_loss(mail, "a part cannot be opened");
    }
    mail_headers_read_others(object, mail->output);
    return true;
}

/* Passes over a BOM, blank lines and the "From " line of a mailbox. */
static Slice skip_to_headers(Slice head, bool *from_line)
{
    if (slice_starts(head, "\xef\xbb\xbf"))
        head = slice_from(head, 3);
    while (slice_starts(head, "\n") || slice_starts(head, "\r\n"))
        slice_take_line(&head);
    *from_line = slice_starts(head, "From ") && !slice_starts(head, "From :");
    if (*from_line)
        slice_take_line(&head);
    return head;
}

static GMimeStream *open_stream(const Input *input, size_t start)
{
    if (input->file < 0) {
        Slice bytes = slice_from(input->memory, start);
        return g_mime_stream_mem_new_with_buffer((const char *)bytes.data, bytes.size);
    }
    GMimeStream *stream =
        g_mime_stream_fs_new_with_bounds(input->file, (gint64)start, (gint64)input->size);
    g_mime_stream_fs_set_owner(GMIME_STREAM_FS(stream), false);
    return stream;
}

static const char NEXT_MESSAGE[] = "\nFrom ";

/* `context` counts how much of NEXT_MESSAGE has been seen. */
static bool find_next_message(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    size_t *matched = context;
    for (size_t i = 0; i < bytes.size && NEXT_MESSAGE[*matched]; i++)
        *matched =
            (char)bytes.data[i] == NEXT_MESSAGE[*matched] ? *matched + 1 : bytes.data[i] == '\n';
    return true;
}

static bool read_message(Mail *mail, GMimeStream *stream, GError **error)
{
    g_autoptr(Parser) parser = g_mime_parser_new_with_stream(stream);
    g_autoptr(Options) options = g_mime_parser_options_new();
    g_mime_parser_options_set_warning_callback(options, on_warning, mail);
    g_autoptr(Message) message = g_mime_parser_construct_message(parser, options);
    if (!message) {
        note_loss(mail, "its headers cannot be parsed");
        return true;
    }
    mail_headers_read_main(message, mail->output);
    GMimeObject *top = g_mime_message_get_mime_part(message);
    if (top && !read_part(mail, top, NULL, error))
        return false;
    mail_headers_read_others(GMIME_OBJECT(message), mail->output);
    return true;
}

static bool extract_mail(const Input *input, Output *output, GError **error)
{
    start_gmime();
    bool from_line = false;
    size_t start = input->head.size - skip_to_headers(input->head, &from_line).size, matched = 0;
    g_autoptr(Stream) stream = open_stream(input, start);
    if (from_line && !pump(stream, (Sink){find_next_message, &matched}, error))
        return false;
    if (!NEXT_MESSAGE[matched]) {
        output_type(output, "application/mbox");
        output_reason(output, REASON_UNSUPPORTED,
                      "there is no reader for mailboxes, so it was read as plain text");
        return text_read_input(input, output, error);
    }

    g_mime_stream_reset(stream);
    Mail mail = {.output = output};
    if (!read_message(&mail, stream, error))
        return false;
    Charset charset;
    Source source = source_of_input(input);
    return !mail.lossy || (charset_detect(source, NULL, &charset, error) &&
                           text_read(source, &charset, false, output, error));
}

static Match match_mail(const Input *input)
{
    bool from_line = false;
    return mail_headers_recognise(skip_to_headers(input->head, &from_line)) ? MATCH_CONTAINER
                                                                            : MATCH_NONE;
}

const Extractor extractor_mail = {
    .name = "mail",
    .version = 1,
    .type = "message/rfc822",
    .match = match_mail,
    .extract = extract_mail,
};
