#include "discovery/extract/mail/mail_headers.h"

#include "base/text_tree.h"
#include "discovery/extract/mail/plain_addresses.h"

enum { STRAY_LINES_MOST = 3 };

static const struct {
    const char *name;
    const char *property;
    const char *domain; /* the property for the domains of its addresses */
} MAIN[] = {
    {"From", "from", "fromdomain"},     {"Sender", NULL, NULL},
    {"Reply-To", NULL, NULL},           {"To", "to", "todomain"},
    {"Cc", "cc", "ccdomain"},           {"Bcc", "bcc", "bccdomain"},
    {"Subject", "subject", NULL},       {"Date", NULL, NULL},
    {"Message-ID", NULL, NULL},         {"Resent-From", "from", "fromdomain"},
    {"Resent-To", "to", "todomain"},    {"Resent-Cc", "cc", "ccdomain"},
    {"Resent-Bcc", "bcc", "bccdomain"},
};

/* Headers that only a program writes. */
static const char *const TECHNICAL[] = {"Received:",
                                        "Message-ID:",
                                        "MIME-Version:",
                                        "Content-Type:",
                                        "Return-Path:",
                                        "Delivered-To:",
                                        "Content-Transfer-Encoding:",
                                        "DKIM-Signature:",
                                        "X-Mailer:",
                                        "X-Mozilla-Status:",
                                        "X-Gmail-Labels:",
                                        "Envelope-To:"};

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
                                        "X-Gm-Message-State",
                                        "X-MS-Exchange-AntiSpam-MessageData"};

bool mail_headers_is_line(Slice line)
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
    for (size_t i = 0; line.size && i < count; i++)
        if ((line.data[0] | 0x20) == (names[i][0] | 0x20))
            found |= (unsigned)slice_starts_any_case(line, names[i]) << i;
    return found;
}

bool mail_headers_recognise(Slice head)
{
    Slice rest = head;
    if (!mail_headers_is_line(slice_take_line(&rest)))
        return false;
    unsigned technical = 0, ordinary = 0, strays = 0;
    bool address = false, multipart = false;
    while (head.size && strays <= STRAY_LINES_MOST) {
        Slice line = slice_take_line(&head);
        if (line.size == 0)
            break;
        if (line.data[0] == ' ' || line.data[0] == '\t')
            continue;
        strays += !mail_headers_is_line(line);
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
    g_autofree char *text = mime_header_text(g_mime_header_get_raw_value(header), declared, output);
    return mime_decode(text);
}

static void put_header(const char *name, const char *value, Output *output)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    output_line(output, line);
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
        GDateTime *date = mime_date(last ? last + 1 : value);
        if (date)
            return date;
    }
    return NULL;
}

typedef struct {
    Output *output;
    const char *property;
    GTree *given; /* "property domain" */
} Domains;

static void put_domain(Domains *domains, const char *property, const char *address)
{
    const char *at = address ? strrchr(address, '@') : NULL;
    if (!at)
        return;
    g_autofree char *valid = g_str_is_ascii(at) ? NULL : g_utf8_make_valid(at + 1, -1);
    g_autofree char *domain = valid ? g_utf8_strdown(valid, -1) : g_ascii_strdown(at + 1, -1);
    unsigned known = (unsigned)g_tree_nnodes(domains->given);
    g_tree_insert(domains->given, g_strconcat(property, " ", domain, NULL), NULL);
    if ((unsigned)g_tree_nnodes(domains->given) > known)
        output_property(domains->output, property, domain);
}

static void put_address(Domains *domains, const char *address)
{
    put_domain(domains, domains->property, address);
    put_domain(domains, "domain", address);
}

/* An international domain is given both in its own letters and as it is sent. */
static void put_mailbox(void *domains, InternetAddressMailbox *mailbox)
{
    put_address(domains, internet_address_mailbox_get_addr(mailbox));
    put_address(domains, internet_address_mailbox_get_idn_addr(mailbox));
}

static void put_domains(Domains *domains, const char *raw)
{
    g_autoptr(GPtrArray) plain = plain_addresses(raw);
    for (unsigned i = 0; plain && i < plain->len; i++)
        put_address(domains, plain->pdata[i]);
    g_autoptr(AddressList) list = plain ? NULL : mail_headers_addresses(raw);
    mime_each_mailbox(list, put_mailbox, domains);
}

static void read_dates(GMimeHeaderList *headers, Output *output)
{
    g_autoptr(GDateTime) sent = date_in(headers, "Date");
    g_autoptr(GDateTime) received = date_in(headers, "Delivery-Date");
    if (!received)
        received = date_in(headers, "Received");
    output_date(output, sent ? sent : received);
    output_time(output, TIME_RECEIVED, received);
}

/* Each <id>, without the spaces that folding put in it. Some programs write no brackets. */
static void put_ids(const char *property, const char *value, Output *output)
{
    bool bracketed = strchr(value, '<');
    g_auto(GStrv) pieces = g_strsplit_set(value, bracketed ? "<" : " \t,", -1);
    for (char **piece = pieces + bracketed; *piece; piece++) {
        g_autoptr(GString) id = g_string_new(bracketed ? "<" : NULL);
        for (const char *c = *piece; *c && (c == *piece || c[-1] != '>'); c++)
            if (!g_ascii_isspace(*c))
                g_string_append_c(id, *c);
        if (bracketed ? id->len > 2 : strchr(id->str, '@') || !pieces[1])
            output_property(output, property, id->str);
    }
}

static void put_thread_index(const char *property, const char *value, Output *output)
{
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(value, &size);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    output_property(output, property, hex->str);
}

static void read_thread(GMimeHeaderList *headers, Output *output)
{
    static const struct {
        const char *name, *property;
        void (*put)(const char *property, const char *value, Output *output);
    } links[] = {{"Message-ID", "messageid", put_ids},
                 {"In-Reply-To", "inreplyto", put_ids},
                 {"References", "references", put_ids},
                 {"Thread-Index", "threadindex", put_thread_index}};
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        for (size_t j = 0; j < G_N_ELEMENTS(links); j++) {
            if (g_ascii_strcasecmp(g_mime_header_get_name(header), links[j].name) != 0)
                continue;
            g_autofree char *value = decoded_value(header, NULL, output);
            links[j].put(links[j].property, g_strstrip(value), output);
        }
    }
}

void mail_headers_read_main(GMimeObject *message, Output *output)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(message);
    read_dates(headers, output);
    read_thread(headers, output);

    const char *charset = mime_body_charset(message);
    g_autoptr(GTree) given = text_tree_new(NULL);
    for (size_t wanted = 0; wanted < G_N_ELEMENTS(MAIN); wanted++) {
        if (!g_mime_header_list_contains(headers, MAIN[wanted].name))
            continue;
        for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
            GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
            if (g_ascii_strcasecmp(g_mime_header_get_name(header), MAIN[wanted].name) != 0)
                continue;
            g_autofree char *value = decoded_value(header, charset, output);
            put_header(MAIN[wanted].name, value, output);
            if (MAIN[wanted].property)
                output_property(output, MAIN[wanted].property, value);
            if (MAIN[wanted].domain)
                put_domains(&(Domains){output, MAIN[wanted].domain, given},
                            g_mime_header_get_raw_value(header));
        }
    }
    output_text(output, slice_of_text("\n"));
}

InternetAddressList *mail_headers_addresses(const char *raw)
{
    g_autofree char *value = mime_unfold(raw);
    /* Outlook parts addresses with semicolons, where the parser would stop. */
    bool quoted = false, group = false;
    for (char *c = value; *c; c++) {
        if (*c == '\\' && c[1])
            c++;
        else if (*c == '"')
            quoted = !quoted;
        else if (*c == ':' && !quoted && group)
            *c = ' '; /* groups do not nest, and the parser would recurse without end */
        else if (*c == ':' && !quoted)
            group = true;
        else if (*c == ';' && !quoted && !group)
            *c = ',';
        else if (*c == ';' && !quoted)
            group = false;
    }
    return internet_address_list_parse(NULL, value);
}

static bool is_main(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MAIN); i++)
        if (g_ascii_strcasecmp(name, MAIN[i].name) == 0)
            return true;
    return false;
}

void mail_headers_read_others(GMimeObject *object, bool top, Output *output)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(object);
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        const char *name = g_mime_header_get_name(header);
        if ((top && is_main(name)) ||
            starts_among(slice_of_text(name), MACHINERY, G_N_ELEMENTS(MACHINERY)))
            continue;
        g_autofree char *value = decoded_value(header, NULL, output);
        put_header(name, value, output);
    }
}

char *mail_headers_find(Slice message, const char *name)
{
    size_t size = strlen(name);
    for (Slice line; (line = slice_take_line(&message)).size;) {
        if (!slice_starts_any_case(line, name) || !slice_starts(slice_from(line, size), ":"))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        buffer_append(value, slice_from(line, size + 1));
        while (slice_starts(message, " ") || slice_starts(message, "\t"))
            buffer_append(value, slice_take_line(&message));
        return g_strstrip(mime_decode(value->str));
    }
    return NULL;
}
