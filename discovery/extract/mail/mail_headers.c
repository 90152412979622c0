#include "discovery/extract/mail/mail_headers.h"

#include "discovery/extract/charset.h"

enum { STRAY_LINES_MOST = 3 };

static const struct {
    const char *name;
    const char *property;
} MAIN[] = {
    {"From", "from"},
    {"Sender", NULL},
    {"Reply-To", NULL},
    {"To", "to"},
    {"Cc", "cc"},
    {"Bcc", "bcc"},
    {"Subject", "subject"},
    {"Date", NULL},
    {"Message-ID", "messageid"},
    {"Resent-From", "from"},
    {"Resent-To", "to"},
    {"Resent-Cc", "cc"},
    {"Resent-Bcc", "bcc"},
};

/* Headers that only a program writes. */
static const char *const TECHNICAL[] = {"Received:",
                                        "Message-ID:",
                                        "MIME-Version:",
                                        "Content-Type:",
                                        "Return-Path:",
                                        "Delivered-To:",
                                        "Content-Transfer-Encoding:"};

/* Headers that a typed memo can have too. */
static const char *const ORDINARY[] = {"From:", "To:", "Cc:", "Bcc:", "Subject:", "Date:"};

/* The starts of names whose values hold nobody's words. */
static const char *const MACHINERY[] = {"Received",
                                        "X-Received",
                                        "DKIM-",
                                        "ARC-",
                                        "Authentication-Results",
                                        "MIME-Version",
                                        "Content-Type",
                                        "Content-Transfer-Encoding",
                                        "Content-Disposition",
                                        "Content-ID",
                                        "X-Microsoft-Antispam",
                                        "X-Google-DKIM",
                                        "X-Gm-Message-State"};

static bool is_header(Slice line)
{
    size_t size = 0;
    while (size < line.size && line.data[size] > ' ' && line.data[size] < 0x7f &&
           line.data[size] != ':')
        size++;
    Slice rest = slice_from(line, size);
    return size && (slice_starts(rest, ":") || slice_starts(rest, " :"));
}

/* A bit for each of `names` that `line` starts with. */
static unsigned starts_among(Slice line, const char *const *names, size_t count)
{
    unsigned found = 0;
    for (size_t i = 0; i < count; i++)
        found |= (unsigned)slice_starts_any_case(line, names[i]) << i;
    return found;
}

bool mail_headers_recognise(Slice head)
{
    Slice rest = head;
    if (!is_header(slice_take_line(&rest)))
        return false;
    unsigned technical = 0, ordinary = 0, strays = 0;
    bool address = false, multipart = false;
    while (head.size && strays <= STRAY_LINES_MOST) {
        Slice line = slice_take_line(&head);
        if (line.size == 0)
            break;
        if (line.data[0] == ' ' || line.data[0] == '\t')
            continue;
        strays += !is_header(line);
        technical |= starts_among(line, TECHNICAL, G_N_ELEMENTS(TECHNICAL));
        unsigned found = starts_among(line, ORDINARY, G_N_ELEMENTS(ORDINARY));
        ordinary |= found;
        address |= found && !strays && slice_holds(line, "@");
        multipart |= slice_starts_any_case(line, "Content-Type: multipart/");
    }
    int known = __builtin_popcount(technical) + __builtin_popcount(ordinary);
    if (strays)
        return known >= 3 && (technical || address);
    return multipart || (known >= 2 && (technical || address));
}

static char *decoded_value(GMimeHeader *header, const char *declared, Output *output)
{
    Slice raw = slice_of_text(g_mime_header_get_raw_value(header));
    /* Raw 8-bit headers, which GMime would take for Latin-1, are in the body's encoding. */
    g_autoptr(GString) text = g_string_new(NULL);
    Charset charset;
    if (!charset_detect(source_of_slice(&raw), declared, &charset, NULL) ||
        !charset_decode(source_of_slice(&raw), &charset, buffer_sink(text), output, NULL))
        return g_strdup(g_mime_header_get_value(header));
    g_autofree char *unfolded = g_mime_utils_header_unfold(text->str);
    return g_mime_utils_header_decode_text(NULL, unfolded);
}

static void put_header(const char *name, const char *value, Output *output)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    output_line(output, line);
}

/* That of the first part that declares one. */
static const char *body_charset(GMimeObject *part)
{
    while (GMIME_IS_MULTIPART(part) && g_mime_multipart_get_count(GMIME_MULTIPART(part)) > 0)
        part = g_mime_multipart_get_part(GMIME_MULTIPART(part), 0);
    return part ? g_mime_object_get_content_type_parameter(part, "charset") : NULL;
}

/* Of the first such header that has one. Each server puts its Received above the others. */
static GDateTime *date_in(GMimeHeaderList *headers, const char *name)
{
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        if (g_ascii_strcasecmp(g_mime_header_get_name(header), name) != 0)
            continue;
        const char *value = g_mime_header_get_value(header);
        const char *last = value ? strrchr(value, ';') : NULL;
        if (!value || (!last && g_str_equal(name, "Received")))
            continue;
        GDateTime *date = g_mime_utils_header_decode_date(last ? last + 1 : value);
        if (date)
            return date;
    }
    return NULL;
}

void mail_headers_read_main(GMimeMessage *message, Output *output)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(GMIME_OBJECT(message));
    g_autoptr(GDateTime) date = date_in(headers, "Date");
    if (!date)
        date = date_in(headers, "Received");
    output_date(output, date);

    const char *charset = body_charset(g_mime_message_get_mime_part(message));
    for (size_t wanted = 0; wanted < G_N_ELEMENTS(MAIN); wanted++) {
        for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
            GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
            if (g_ascii_strcasecmp(g_mime_header_get_name(header), MAIN[wanted].name) != 0)
                continue;
            g_autofree char *value = decoded_value(header, charset, output);
            put_header(MAIN[wanted].name, value, output);
            if (MAIN[wanted].property)
                output_property(output, MAIN[wanted].property, value);
        }
    }
    output_text(output, slice_of_text("\n"));
}

static bool is_main(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MAIN); i++)
        if (g_ascii_strcasecmp(name, MAIN[i].name) == 0)
            return true;
    return false;
}

void mail_headers_read_others(GMimeObject *object, Output *output)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(object);
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        const char *name = g_mime_header_get_name(header);
        if ((GMIME_IS_MESSAGE(object) && is_main(name)) ||
            starts_among(slice_of_text(name), MACHINERY, G_N_ELEMENTS(MACHINERY)))
            continue;
        g_autofree char *value = decoded_value(header, NULL, output);
        put_header(name, value, output);
    }
}
