/* One Internet message. Its bodies are its text, and every other part is a child. */
#include "discovery/extract/mail/mail.h"

#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mail_hash.h"
#include "discovery/extract/mail/mail_headers.h"
#include "discovery/extract/mail/smime.h"
#include "discovery/extract/text/html.h"
#include "discovery/extract/text/rtf.h"
#include "discovery/extract/text/text.h"
#include "discovery/worker/utf8.h"

enum { SIGNATURES_MOST = 8, NAME_MOST = 120, NOTICE_MOST = 200 };

typedef struct {
    const Input *input;
    Output *output;
    MailHash *hash;
    const char *charset; /* of its first body, or NULL */
    unsigned signatures; /* how many wrap the part being read */
    bool cut;            /* the parser met the end too soon */
    bool lossy;          /* it may have passed over words */
} Mail;

static bool read_entity(Mail *mail, uint64_t start, uint64_t size, const char *place,
                        GError **error);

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
        mail->cut = true;
        break;
    case GMIME_CRIT_NESTING_OVERFLOW:
        output_reason(mail->output, REASON_LIMIT, "its parts are nested too deeply");
        break;
    default:
        break;
    }
}

/* Some programs write it as they would a parameter, in quotes or before a semicolon. */
static void adopt_encoding(Mail *mail, GMimePart *part, const char *named)
{
    const char *start = named + (*named == '"');
    g_autofree char *word = g_strndup(start, strcspn(start, "\";"));
    GMimeContentEncoding encoding = g_mime_content_encoding_from_string(word);
    if (encoding == GMIME_CONTENT_ENCODING_DEFAULT)
        output_reason(mail->output, REASON_UNSUPPORTED, "a part has the unknown encoding %s",
                      named);
    else
        g_mime_part_set_content_encoding(part, encoding);
}

static void check_encoding(Mail *mail, GMimePart *part)
{
    const char *named = g_mime_object_get_header(GMIME_OBJECT(part), "Content-Transfer-Encoding");
    if (g_mime_part_get_content_encoding(part) == GMIME_CONTENT_ENCODING_DEFAULT && named && *named)
        adopt_encoding(mail, part, named);
    /* Such as when a list added its footer. */
    if (!mime_decodes_whole(part))
        note_loss(mail, "a part is not sound base64");
}

typedef enum { BODY_NONE, BODY_PLAIN, BODY_HTML, BODY_RTF, BODY_HEADERS } Body;

static Body body_kind(GMimePart *part)
{
    static const struct {
        const char *type, *subtype;
        Body body;
    } bodies[] = {
        {"text", "plain", BODY_PLAIN},
        {"text", "html", BODY_HTML},
        {"text", "rtf", BODY_RTF},
        {"application", "rtf", BODY_RTF},
        {"text", "rfc822-headers", BODY_HEADERS},
        {"message", "global-headers", BODY_HEADERS},
        {"message", "delivery-status", BODY_HEADERS},
        {"message", "global-delivery-status", BODY_HEADERS},
        {"message", "disposition-notification", BODY_HEADERS},
        {"message", "feedback-report", BODY_HEADERS},
    };
    if (g_mime_part_get_filename(part) || g_mime_part_is_attachment(part))
        return BODY_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        if (mime_has_type(GMIME_OBJECT(part), bodies[i].type, bodies[i].subtype))
            return bodies[i].body;
    return BODY_NONE;
}

static const char *suffix_for(GMimeObject *object)
{
    static const char *const suffixes[][3] = {
        {"message", "*", ".eml"}, {"text", "html", ".html"},      {"text", "calendar", ".ics"},
        {"text", "*", ".txt"},    {"image", "png", ".png"},       {"image", "jpeg", ".jpg"},
        {"image", "gif", ".gif"}, {"application", "pdf", ".pdf"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (mime_has_type(object, suffixes[i][0], suffixes[i][1]))
            return suffixes[i][2];
    return NULL;
}

static void note_closed_content(Mail *mail, GMimeObject *object)
{
    const char *class = g_mime_object_get_header(object, "Content-Class");
    const char *unread = g_mime_object_get_header(object, MAIL_UNREAD_HEADER);
    if (mime_has_type(object, "multipart", "encrypted"))
        output_reason(mail->output, REASON_ENCRYPTED, "it is encrypted with PGP");
    else if (mime_has_type(object, "application", "x-microsoft-rpmsg-message") ||
             slice_starts_any_case(slice_of_text(class), "rpmsg.message"))
        output_reason(mail->output, REASON_ENCRYPTED, "it is protected by rights management");
    else if (mime_has_type(object, "message", "partial"))
        output_reason(mail->output, REASON_UNSUPPORTED, "it is one piece of a divided message");
    if (unread)
        output_reason(mail->output, REASON_CORRUPT, "%s", unread);
}

static bool note_any(void *found, Slice bytes, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < bytes.size && !*(bool *)found; i++)
        *(bool *)found = !g_ascii_isspace(bytes.data[i]);
    return true;
}

static bool is_blank(GMimePart *part)
{
    bool found = false;
    return source_stream(mime_content(part), (Sink){note_any, &found}, NULL) && !found;
}

/* Apple Mail moves attachments to files of their own, and Thunderbird can detach them. */
static bool is_left_out(GMimePart *part)
{
    GMimeObject *object = GMIME_OBJECT(part);
    const char *size = g_mime_object_get_header(object, "X-Apple-Content-Length");
    return (size && !g_str_equal(size, "0") && is_blank(part)) ||
           g_mime_object_get_header(object, "X-Mozilla-External-Attachment-URL");
}

/* The parts of a saved web page have addresses rather than names. */
static char *name_of(const Mail *mail, GMimePart *part)
{
    char *name = mime_file_name(part, mail->charset, mail->output);
    const char *location = g_mime_object_get_header(GMIME_OBJECT(part), "Content-Location");
    if (name || !location)
        return name;
    g_autofree char *path = g_strndup(location, strcspn(location, "?#"));
    const char *slash = strrchr(path, '/');
    return g_strdup(slash ? slash + 1 : path);
}

static void put_child(Mail *mail, GMimePart *part, const char *place)
{
    GMimeObject *object = GMIME_OBJECT(part);
    g_autofree char *name = name_of(mail, part);
    Child child = {name,
                   suffix_for(object),
                   place,
                   .charset = g_mime_object_get_content_type_parameter(object, "charset"),
                   .content_id = g_mime_object_get_content_id(object),
                   .location = g_mime_object_get_header(object, "Content-Location")};
    output_child(mail->output, &child, mime_content(part));
}

static bool is_smime(GMimePart *part)
{
    GMimeObject *object = GMIME_OBJECT(part);
    const char *name = g_mime_part_get_filename(part);
    return mime_has_type(object, "application", "pkcs7-mime") ||
           mime_has_type(object, "application", "x-pkcs7-mime") ||
           (name && g_ascii_strcasecmp(name, "smime.p7m") == 0);
}

/* A signed entity is read as a part of this message. Anything else stays a child. */
static bool read_smime(Mail *mail, GMimePart *part, const char *place, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!source_stream(mime_content(part), buffer_sink(bytes), error))
        return false;
    g_autoptr(Smime) smime = smime_open(slice_of_buffer(bytes));
    Slice content = smime ? smime_content(smime) : (Slice){0};
    if (smime ? smime_is_encrypted(smime)
              : !mime_has_parameter(GMIME_OBJECT(part), "smime-type", "signed-data"))
        output_reason(mail->output, REASON_ENCRYPTED, "it is encrypted with S/MIME");
    else if (!smime)
        output_reason(mail->output, REASON_CORRUPT, "its S/MIME signature cannot be opened");

    bool entity = slice_starts_any_case(content, "Content-") ||
                  slice_starts_any_case(content, "MIME-Version:");
    if (!entity || mail->signatures == SIGNATURES_MOST) {
        put_child(mail, part, place);
        return true;
    }
    Input input = input_of_memory(mail->input, content);
    Mail inner = {&input, mail->output, mail->hash, .signatures = mail->signatures + 1};
    bool read = read_entity(&inner, 0, input.size, place, error);
    smime_put_signers(smime, mail->output);
    return read;
}

static bool read_body(Mail *mail, GMimePart *part, Body body, const char *place, GError **error)
{
    GMimeObject *object = GMIME_OBJECT(part);
    const char *declared = g_mime_object_get_content_type_parameter(object, "charset");
    Source content = mime_content(part);
    if (body == BODY_RTF) {
        g_autofree char *prefix = g_strconcat(place, ".", NULL);
        return rtf_read(content, prefix, mail->output, error);
    }
    Charset charset;
    if (!charset_detect(content, declared, &charset, error))
        return false;
    if (charset.binary)
        put_child(mail, part, place);
    if (body == BODY_HTML)
        return html_read(content, declared, mail->output, error);
    /* Quoted headers may name encodings, but have no encoded block after them. */
    if (body == BODY_HEADERS)
        return charset_decode(content, &charset, output_text_sink(mail->output), mail->output,
                              error);
    bool flowed = mime_has_parameter(object, "format", "flowed") &&
                  mime_has_parameter(object, "delsp", "yes");
    return text_read(content, &charset, flowed, mail->output, error);
}

static bool read_leaf(Mail *mail, GMimePart *part, const char *place, GError **error)
{
    if (is_left_out(part)) {
        g_autofree char *name = name_of(mail, part);
        output_line(mail->output, name);
        output_reason(mail->output, REASON_UNSUPPORTED,
                      "the mail program kept %s outside this file", name ? name : "a part");
        if (is_blank(part))
            return true;
    }
    check_encoding(mail, part);
    if (is_smime(part))
        return read_smime(mail, part, place, error);
    Body body = body_kind(part);
    if (body == BODY_NONE) {
        put_child(mail, part, place);
        return true;
    }
    bool read = read_body(mail, part, body, place, error);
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
    /* Most often it only tells old programs that the message is in MIME. */
    if (text.size > NOTICE_MOST || !(slice_holds(text, "MIME") || slice_holds(text, "format")))
        mail_hash_begin_part(mail->hash, NULL);
    bool read = charset_detect(source_of_slice(&text), NULL, &charset, error) &&
                text_read(source_of_slice(&text), &charset, false, mail->output, error);
    output_text(mail->output, slice_of_text("\n"));
    mail_hash_end_part(mail->hash);
    return read;
}

/* Places are numbered as in IMAP. `place` is NULL for the top. */
static bool read_part(Mail *mail, GMimeObject *object, const char *place, GError **error)
{
    note_closed_content(mail, object);
    if (GMIME_IS_PART(object)) {
        mail_hash_begin_part(mail->hash, GMIME_PART(object));
        if (!read_leaf(mail, GMIME_PART(object), place ? place : "1", error))
            return false;
        mail_hash_end_part(mail->hash);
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
    mail_headers_read_others(object, !place, mail->output);
    return true;
}

/* A message needs no blank line after its headers if it has no body. */
static bool is_headers_alone(const Mail *mail, GMimeObject *top, uint64_t end)
{
    g_autoptr(GBytes) last = GMIME_IS_PART(top) && is_blank(GMIME_PART(top))
                                 ? input_load(mail->input, end - 1, 1, NULL)
                                 : NULL;
    return last && slice_starts(slice_of_bytes(last), "\n");
}

static bool read_entity(Mail *mail, uint64_t start, uint64_t size, const char *place,
                        GError **error)
{
    g_autoptr(MimeObject) top =
        size ? mime_parse(mail->input, start, size, on_warning, mail) : NULL;
    if (!top)
        note_loss(mail, "its headers cannot be parsed");
    else if (mail->cut && !is_headers_alone(mail, top, start + size))
        output_reason(mail->output, REASON_CORRUPT, "it is cut short, or a part is not closed");
    mail->charset = mime_body_charset(top);
    if (top && !place) {
        mail_headers_read_main(top, mail->output);
        mail_hash_add_headers(mail->hash, top);
    }
    if (top && !read_part(mail, top, place, error))
        return false;
    Charset charset;
    Source source = source_of_input(mail->input);
    return !mail->lossy || (charset_detect(source, NULL, &charset, error) &&
                            text_read(source, &charset, false, mail->output, error));
}

static bool walk_attached(const Input *input, Output *output, MailHash *hash)
{
    return read_entity(&(Mail){input, output, .hash = hash}, 0, input->size, NULL, NULL);
}

bool mail_read(const Input *input, uint64_t start, uint64_t size, Output *output, GError **error)
{
    g_autoptr(MailHash) hash = mail_hash_new(input, output, walk_attached);
    if (!read_entity(&(Mail){input, output, .hash = hash}, start, size, NULL, error))
        return false;
    mail_hash_put(hash);
    return true;
}

bool mail_read_within(const Input *input, Output *output, GError **error)
{
    g_autoptr(MailHash) hash = mail_hash_new(input, output, walk_attached);
    return read_entity(&(Mail){input, output, .hash = hash}, 0, input->size, NULL, error);
}

char *mail_file_name(const char *subject)
{
    g_autofree char *valid = g_utf8_make_valid(subject ? subject : "", -1);
    g_autofree char *stem = slice_dup_text(text_first(slice_of_text(valid), NAME_MOST));
    for (char *c = stem; *c; c++)
        if (g_ascii_iscntrl(*c) || *c == '/' || *c == '\\')
            *c = ' ';
    return g_strconcat(*g_strstrip(stem) ? stem : "no subject", ".eml", NULL);
}

Slice mail_skip_margin(Slice head)
{
    if (slice_starts(head, "\xef\xbb\xbf"))
        head = slice_from(head, 3);
    while (slice_starts(head, "\n") || slice_starts(head, "\r\n"))
        slice_take_line(&head);
    return head;
}

/* A message on its own may still have the line that started it in a mailbox. */
static Slice skip_to_headers(Slice head)
{
    head = mail_skip_margin(head);
    if ((slice_starts(head, "From ") && !slice_starts(head, "From :")) ||
        slice_starts(head, ">From "))
        slice_take_line(&head);
    return head;
}

static bool extract_mail(const Input *input, Output *output, GError **error)
{
    size_t start = input->head.size - skip_to_headers(input->head).size;
    return mail_read(input, start, input->size - start, output, error);
}

static Match match_mail(const Input *input)
{
    return mail_headers_recognise(skip_to_headers(input->head)) ? MATCH_CONTAINER : MATCH_NONE;
}

/* A saved web page (MHTML) has the form of a message that was never sent. */
static const char *identify_mail(const Input *input)
{
    static const char *const sent[] = {"To", "Cc", "Bcc", "Received", "Message-ID"};
    Slice headers = skip_to_headers(input->head);
    g_autofree char *type = mail_headers_find(headers, "Content-Type");
    if (!slice_starts_any_case(slice_of_text(type), "multipart/related"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sent); i++) {
        g_autofree char *value = mail_headers_find(headers, sent[i]);
        if (value)
            return NULL;
    }
    return "multipart/related";
}

const Extractor extractor_mail = {
    .name = "mail",
    .version = 5,
    .type = "message/rfc822",
    .quick = true,
    .match = match_mail,
    .identify = identify_mail,
    .extract = extract_mail,
};
