#include "discovery/extract/mail/mapi_headers.h"

#include "discovery/extract/mail/mail.h"
#include "discovery/extract/mail/mail_headers.h"
#include "discovery/extract/mail/mapi_people.h"
#include "discovery/extract/mail/mapi_text.h"

enum {
    IMPORTANCE = 0x0017,
    SENSITIVITY = 0x0036,
    CONVERSATION_INDEX = 0x0071,
    TRANSPORT_HEADERS = 0x007d,
    LINE_MOST = 998,
};

static const char *const ROLE_HEADERS[ROLES] = {"From", "Sender", "Reply-To", "To", "Cc", "Bcc"};

/* A header that the message arrived with. */
typedef struct {
    char *name;
    GString *value; /* as written, with LF where it is folded */
    bool used;
} Arrived;

typedef struct {
    MapiObject *message;
    GArray *arrived;
    GString *eml;
} Headers;

/* A line end in a value would start another header. */
static char *one_line(const char *text)
{
    char *line = g_utf8_make_valid(text, -1);
    for (char *c = line; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return g_strstrip(line);
}

static void put_folded(GString *eml, const char *name, const char *value)
{
    g_string_append_printf(eml, "%s:%s", name, *value == ' ' ? "" : " ");
    Slice rest = slice_of_text(value);
    do {
        buffer_append(eml, slice_take_line(&rest));
        g_string_append(eml, "\r\n");
    } while (rest.size);
}

void mapi_headers_put(GString *eml, const char *name, const char *text)
{
    if (!text)
        return;
    g_autofree char *line = one_line(text);
    /* Identifiers must stay whole, and GMime would encode a long one. */
    bool plain = g_str_is_ascii(line) && !strchr(line, ' ') && !strstr(line, "=?") &&
                 strlen(name) + strlen(line) + 2 <= LINE_MOST;
    if (plain) {
        put_folded(eml, name, line);
        return;
    }
    g_autofree char *encoded = g_mime_utils_header_encode_text(NULL, line, "utf-8");
    g_autofree char *whole = g_strconcat(name, ": ", encoded, NULL);
    g_autofree char *folded = g_mime_utils_unstructured_header_fold(NULL, NULL, whole);
    put_folded(eml, name, folded + strlen(name) + 1);
}

void mapi_headers_put_disposition(GString *eml, const char *disposition, const char *file_name)
{
    g_autoptr(Disposition) header = g_mime_content_disposition_new();
    g_mime_content_disposition_set_disposition(header, disposition);
    g_autofree char *name = one_line(file_name ? file_name : "");
    if (*name) {
        g_mime_content_disposition_set_parameter(header, "filename", name);
        GMimeParamList *list = g_mime_content_disposition_get_parameters(header);
        if (!g_str_is_ascii(name))
            g_mime_param_set_charset(g_mime_param_list_get_parameter_at(list, 0), "utf-8");
    }
    g_autofree char *value = g_mime_content_disposition_encode(header, NULL);
    put_folded(eml, "Content-Disposition", value);
}

static void clear_arrived(void *element)
{
    g_free(((Arrived *)element)->name);
    g_string_free(((Arrived *)element)->value, true);
}

/* After a blank line, Exchange adds the headers of the parts, which are not wanted. */
static GArray *arrived_headers(MapiObject *message)
{
    GArray *all = g_array_new(false, false, sizeof(Arrived));
    g_array_set_clear_func(all, clear_arrived);
    g_autofree char *text = mapi_text(message, TRANSPORT_HEADERS);
    Slice rest = mail_skip_margin(slice_of_text(text));
    GString *value = NULL;
    for (Slice line; (line = slice_take_line(&rest)).size;) {
        if (mail_headers_is_line(line)) {
            Slice after = slice_after(line, ":");
            value = g_string_new(NULL);
            buffer_append(value, after);
            char *name = slice_dup_text(slice_first(line, line.size - after.size - 1));
            Arrived header = {g_strchomp(name), value, false};
            g_array_append_val(all, header);
        } else if (value) {
            g_autofree char *more = slice_dup_text(line);
            if (*g_strstrip(more))
                g_string_append_printf(value, "\n %s", more);
        }
    }
    return all;
}

/* The next of that name that is not yet used, or NULL. */
static const char *take_arrived(Headers *headers, const char *name)
{
    for (unsigned i = 0; i < headers->arrived->len; i++) {
        Arrived *header = &g_array_index(headers->arrived, Arrived, i);
        if (!header->used && g_ascii_strcasecmp(header->name, name) == 0) {
            header->used = true;
            return header->value->str;
        }
    }
    return NULL;
}

static void put_arrived(GString *eml, const char *name, const char *raw)
{
    size_t column = strlen(name) + 2;
    bool sound = true;
    for (const char *c = raw; *c && sound; c++) {
        column = *c == '\n' ? 0 : column + 1;
        sound = column <= LINE_MOST && (g_ascii_isprint(*c) || *c == '\t' || *c == '\n');
    }
    g_autofree char *text = sound ? NULL : mime_decode(raw);
    if (sound)
        put_folded(eml, name, raw);
    else
        mapi_headers_put(eml, name, text);
}

typedef struct {
    GString *value;
    GTree *given; /* the addresses */
} List;

static int compare_addresses(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return g_ascii_strcasecmp(a, b);
}

/* Takes `address`. */
static void add_to_list(List *list, InternetAddress *address)
{
    internet_address_set_charset(address, "utf-8");
    g_autofree char *text = internet_address_to_string(address, NULL, true);
    g_string_append_printf(list->value, "%s%s", list->value->len ? ",\n " : "", g_strchug(text));
    g_object_unref(address);
}

static void add_mailbox(List *list, const char *name, const char *address)
{
    if (g_tree_lookup_extended(list->given, address, NULL, NULL))
        return;
    g_tree_insert(list->given, g_strdup(address), NULL);
    g_autofree char *shown = one_line(name && !g_str_equal(name, address) ? name : "");
    g_autofree char *clean = one_line(address);
    add_to_list(list, internet_address_mailbox_new(shown, clean));
}

static void add_arrived(void *list, InternetAddressMailbox *mailbox)
{
    add_mailbox(list, internet_address_get_name(INTERNET_ADDRESS(mailbox)),
                internet_address_mailbox_get_addr(mailbox));
}

/* Someone without an Internet address is written as an empty group, which needs none. */
static void add_unaddressed(List *list, const Person *person)
{
    g_autofree char *both = g_strconcat(person->name ? person->name : "",
                                        person->directory ? " " : NULL, person->directory, NULL);
    g_autofree char *name = one_line(both);
    if (*name)
        add_to_list(list, internet_address_group_new(name));
}

static void put_people(Headers *headers, Role role)
{
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GTree) given = g_tree_new_full(compare_addresses, NULL, g_free, NULL);
    List list = {value, given};
    g_autoptr(GPtrArray) people = mapi_people(headers->message, role);
    for (unsigned i = 0; i < people->len; i++) {
        const Person *person = people->pdata[i];
        if (person->address)
            add_mailbox(&list, person->name, person->address);
    }
    const char *raw = take_arrived(headers, ROLE_HEADERS[role]);
    g_autoptr(AddressList) arrived = raw ? mail_headers_addresses(raw) : NULL;
    mime_each_mailbox(arrived, add_arrived, &list);
    bool single = role == ROLE_FROM || role == ROLE_SENDER;
    for (unsigned i = 0; i < people->len && !(single && value->len); i++)
        if (!((Person *)people->pdata[i])->address)
            add_unaddressed(&list, people->pdata[i]);
    if (value->len)
        put_folded(headers->eml, ROLE_HEADERS[role], value->str);
    else if (raw)
        put_arrived(headers->eml, ROLE_HEADERS[role], raw);
}

static void put_time(Headers *headers, const char *name, uint32_t key)
{
    g_autoptr(GDateTime) time = mapi_time(headers->message, key);
    if (!time)
        return;
    take_arrived(headers, name);
    g_autofree char *text = g_mime_utils_header_format_date(time);
    put_folded(headers->eml, name, text);
}

static void put_subject(Headers *headers)
{
    g_autofree char *subject = mapi_subject(headers->message);
    const char *raw = subject ? take_arrived(headers, "Subject") : NULL;
    mapi_headers_put(headers->eml, "Subject", subject);
    /* Outlook lets the receiver edit it. */
    g_autofree char *original = raw ? mime_decode(raw) : NULL;
    if (original && !g_str_equal(g_strstrip(original), g_strstrip(subject)))
        mapi_headers_put(headers->eml, "X-Original-Subject", original);
}

/* The header that it arrived with stands, and otherwise the property's text, which may be NULL. */
static void put_either(Headers *headers, const char *name, const char *text)
{
    const char *raw = take_arrived(headers, name);
    if (raw)
        put_arrived(headers->eml, name, raw);
    else
        mapi_headers_put(headers->eml, name, text);
}

static void put_marks(Headers *headers)
{
    static const struct {
        const char *name;
        uint32_t key;
    } texts[] = {{"Message-ID", 0x1035},
                 {"In-Reply-To", 0x1042},
                 {"References", 0x1039},
                 {"X-Message-Class", MAPI_CLASS},
                 {"X-Last-Modified-By", 0x3ffa}};
    static const char *const sensitivities[] = {NULL, "Personal", "Private",
                                                "Company-Confidential"};
    MapiObject *message = headers->message;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *text = mapi_text(message, texts[i].key);
        bool usual = texts[i].key == MAPI_CLASS && g_strcmp0(text, "IPM.Note") == 0;
        put_either(headers, texts[i].name, usual ? NULL : text);
    }
    Slice index = mapi_bytes(message, CONVERSATION_INDEX);
    g_autofree char *digits = index.size ? g_base64_encode(index.data, index.size) : NULL;
    put_either(headers, "Thread-Index", digits);
    put_either(headers, "Importance", mapi_number(message, IMPORTANCE) == 2 ? "High" : NULL);
    put_either(headers, "Sensitivity", sensitivities[mapi_number(message, SENSITIVITY) & 3]);
}

void mapi_headers_write(MapiObject *message, GString *eml)
{
    g_autoptr(GArray) arrived = arrived_headers(message);
    Headers headers = {message, arrived, eml};
    for (Role role = 0; role < ROLES; role++)
        put_people(&headers, role);
    put_subject(&headers);
    put_time(&headers, "Date", MAPI_SENT);
    put_time(&headers, "Delivery-Date", MAPI_RECEIVED);
    put_marks(&headers);
    for (unsigned i = 0; i < arrived->len; i++) {
        const Arrived *header = &g_array_index(arrived, Arrived, i);
        Slice name = slice_of_text(header->name);
        bool content = slice_starts_any_case(name, "Content-") &&
                       !slice_starts_any_case(name, "Content-Class");
        if (!header->used && !content && !slice_starts_any_case(name, "MIME-Version"))
            put_arrived(eml, header->name, header->value->str);
    }
    mapi_headers_put(eml, MAIL_UNREAD_HEADER, message->loss);
    g_string_append(eml, "MIME-Version: 1.0\r\n");
}
