#include "discovery/extract/mail/mapi_eml.h"

#include "discovery/extract/mail/compressed_rtf.h"
#include "discovery/extract/mail/mail.h"
#include "discovery/extract/mail/mail_headers.h"
#include "discovery/extract/mail/mapi_details.h"
#include "discovery/extract/mail/mapi_headers.h"
#include "discovery/extract/mail/mapi_text.h"

enum {
    ATTACH_LONG_NAME = 0x3707,
    ATTACH_SHORT_PATH = 0x3708,
    ATTACH_PATH = 0x370d,
    ATTACH_TYPE = 0x370e,
    ATTACH_CONTENT_ID = 0x3712,
    HEADER_ITEM = MAPI_COMMON + 0x8578,
    BASE64_LINE = 57, /* bytes, which make 76 digits */
    TYPE_MOST = 200,
};

static const char PLAIN[] = "text/plain; charset=utf-8";

/* A part is a GString of its headers and content. */
static void free_part(void *part)
{
    g_string_free(part, true);
}

static GString *start_part(const char *type)
{
    GString *part = g_string_new(NULL);
    g_string_printf(part, "Content-Type: %s\r\n", type);
    return part;
}

static GString *finish_part(GString *part, Slice content)
{
    g_string_append(part, "Content-Transfer-Encoding: base64\r\n\r\n");
    size_t size = part->len;
    g_string_set_size(part, size + (content.size / BASE64_LINE + 2) * 78);
    for (; content.size; content = bytes_at(content, BASE64_LINE, SIZE_MAX)) {
        int state = 0, saved = 0;
        size += g_base64_encode_step(content.data, MIN(content.size, BASE64_LINE), false,
                                     part->str + size, &state, &saved);
        size += g_base64_encode_close(false, part->str + size, &state, &saved);
        part->str[size++] = '\r';
        part->str[size++] = '\n';
    }
    return g_string_truncate(part, size);
}

/* Only a signed part, which is kept as it came, can hold the plain form. */
static char *boundary_for(const char *subtype, unsigned depth, const GPtrArray *parts)
{
    g_autofree char *plain = g_strdup_printf("=_%s_%u_=", subtype, depth);
    bool taken = false;
    for (unsigned i = 0; i < parts->len && !taken; i++)
        taken = slice_holds(slice_of_buffer(parts->pdata[i]), plain);
    if (!taken)
        return g_steal_pointer(&plain);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    for (unsigned i = 0; i < parts->len; i++) {
        Slice part = slice_of_buffer(parts->pdata[i]);
        g_checksum_update(hash, part.data, (gssize)part.size);
    }
    return g_strdup(g_checksum_get_string(hash));
}

static GString *multipart(const char *subtype, unsigned depth, GPtrArray *parts)
{
    g_autofree char *boundary = boundary_for(subtype, depth, parts);
    GString *whole = g_string_new(NULL);
    g_string_printf(whole, "Content-Type: multipart/%s;\r\n boundary=\"%s\"\r\n", subtype,
                    boundary);
    for (unsigned i = 0; i < parts->len; i++) {
        g_string_append_printf(whole, "\r\n--%s\r\n", boundary);
        buffer_append(whole, slice_of_buffer(parts->pdata[i]));
    }
    g_string_append_printf(whole, "\r\n--%s--\r\n", boundary);
    g_ptr_array_set_size(parts, 0);
    return whole;
}

/* Moves `parts` to the start of `outer`, as one part. */
static void gather(const char *subtype, unsigned depth, GPtrArray *parts, GPtrArray *outer)
{
    if (parts->len)
        g_ptr_array_insert(outer, 0,
                           parts->len == 1 ? g_ptr_array_steal_index(parts, 0)
                                           : multipart(subtype, depth, parts));
}

static void add_rtf(MapiObject *message, bool plain, bool html, GPtrArray *bodies)
{
    Slice packed = mapi_bytes(message, MAPI_BODY_RTF);
    g_autoptr(GString) rtf = g_string_new(NULL);
    if (packed.size && !compressed_rtf_expand(packed, rtf))
        mapi_note_loss(message, "its RTF body is cut short or damaged");
    Slice bytes = slice_of_buffer(rtf), start = slice_first(bytes, 200);
    while (bytes.size && !bytes.data[bytes.size - 1])
        bytes.size--;
    bool repeats =
        (html && slice_holds(start, "\\fromhtml")) || (plain && slice_holds(start, "\\fromtext"));
    if (bytes.size && !repeats)
        g_ptr_array_add(bodies, finish_part(start_part("application/rtf"), bytes));
}

/* Returns the HTML, if there is any. */
static GBytes *add_bodies(MapiObject *message, GPtrArray *bodies)
{
    g_autofree char *plain = mapi_text(message, MAPI_BODY);
    if (plain)
        g_ptr_array_add(bodies, finish_part(start_part(PLAIN), slice_of_text(plain)));
    const MapiProperty *property = mapi_find(message, MAPI_BODY_HTML);
    bool wide = property && property->type == MAPI_UNICODE;
    g_autofree char *converted = wide ? mapi_text_of(message, property) : NULL;
    Slice html = wide ? slice_of_text(converted) : mapi_bytes(message, MAPI_BODY_HTML);
    while (html.size && !html.data[html.size - 1] && !slice_starts(html, "\xff\xfe"))
        html.size--;
    add_rtf(message, plain, html.size, bodies);
    if (html.size) {
        const char *charset = wide ? "utf-8" : mapi_html_charset(message);
        g_autofree char *type =
            g_strconcat("text/html", charset ? "; charset=" : NULL, charset, NULL);
        g_ptr_array_add(bodies, finish_part(start_part(type), html));
    }
    return g_bytes_new(html.data, html.size);
}

/* MIME allows no base64 in a multipart or a message. */
static bool is_leaf_type(const char *type)
{
    static const char token[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._";
    size_t first = type ? strspn(type, token) : 0;
    size_t second = first && type[first] == '/' ? strspn(type + first + 1, token) : 0;
    return second && !type[first + 1 + second] && first + second < TYPE_MOST &&
           !slice_starts_any_case(slice_of_text(type), "multipart/") &&
           !slice_starts_any_case(slice_of_text(type), "message/");
}

static GString *message_part(MapiObject *attachment)
{
    g_autofree char *subject = mapi_subject(attachment->embedded);
    g_autofree char *shown = mapi_text(attachment, MAPI_DISPLAY_NAME);
    g_autofree char *name = mail_file_name(subject ? subject : shown);
    g_autoptr(GString) eml = mapi_eml(attachment->embedded);
    GString *part = start_part("message/rfc822");
    mapi_headers_put_disposition(part, "attachment", name);
    g_string_append(part, "\r\n");
    buffer_append(part, slice_of_buffer(eml));
    return part;
}

/* Outlook keeps a clear-signed message whole, as its only attachment (MS-OXOSMIME). */
static bool is_signed_entity(MapiObject *attachment)
{
    g_autofree char *type = mapi_text(attachment, ATTACH_TYPE);
    Slice data = mapi_bytes(attachment, MAPI_ATTACH_DATA);
    return slice_starts_any_case(slice_of_text(type), "multipart/signed") &&
           mail_headers_is_line(slice_take_line(&data));
}

typedef struct {
    Slice html;
    GPtrArray *related, *mixed;
    GString *details;
} Layout;

static void add_file(MapiObject *attachment, Layout *layout)
{
    static const uint32_t names[] = {ATTACH_LONG_NAME, MAPI_ATTACH_SHORT_NAME, MAPI_DISPLAY_NAME,
                                     0};
    static const uint32_t paths[] = {ATTACH_PATH, ATTACH_SHORT_PATH, 0};
    g_autofree char *name = mapi_first_text(attachment, names);
    g_autofree char *path = mapi_first_text(attachment, paths);
    Slice data = mapi_bytes(attachment, MAPI_ATTACH_DATA);
    uint32_t method = mapi_number(attachment, MAPI_ATTACH_METHOD);
    if (data.size == 0 && (method == MAPI_EMBEDDED_MESSAGE || method == MAPI_STORAGE)) {
        mapi_note_loss(attachment, "its attachment %s is missing", name ? name : "without a name");
    } else if (data.size == 0 && path && method != MAPI_BY_VALUE) {
        g_string_append_printf(layout->details, "Linked file: %s %s\r\n", name ? name : "", path);
        return;
    }

    g_autofree char *type = mapi_text(attachment, ATTACH_TYPE);
    g_autofree char *id = mapi_text(attachment, ATTACH_CONTENT_ID);
    g_autofree char *reference = id ? g_strconcat("cid:", id, NULL) : NULL;
    g_autofree char *bracketed = id ? g_strconcat("<", id, ">", NULL) : NULL;
    bool shown = reference && name && slice_holds(layout->html, reference);
    GString *part = start_part(is_leaf_type(type) ? type : "application/octet-stream");
    mapi_headers_put_disposition(part, shown ? "inline" : "attachment", name);
    mapi_headers_put(part, "Content-ID", bracketed);
    g_ptr_array_add(shown ? layout->related : layout->mixed, finish_part(part, data));
}

static void add_attachment(MapiObject *attachment, Layout *layout)
{
    if (attachment->embedded) {
        g_ptr_array_add(layout->mixed, message_part(attachment));
    } else if (is_signed_entity(attachment)) {
        Slice entity = mapi_bytes(attachment, MAPI_ATTACH_DATA);
        g_ptr_array_add(layout->mixed,
                        g_string_new_len((const char *)entity.data, (gssize)entity.size));
    } else {
        add_file(attachment, layout);
    }
}

static GString *content_of(MapiObject *message)
{
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(free_part);
    g_autoptr(GPtrArray) related = g_ptr_array_new_with_free_func(free_part);
    g_autoptr(GPtrArray) mixed = g_ptr_array_new_with_free_func(free_part);
    g_autoptr(GString) details = g_string_new(NULL);
    g_autoptr(GBytes) html = add_bodies(message, bodies);
    mapi_details(message, details);
    Layout layout = {slice_of_bytes(html), related, mixed, details};
    for (unsigned i = 0; i < message->attachments->len; i++)
        add_attachment(message->attachments->pdata[i], &layout);

    if (details->len || (bodies->len == 0 && mixed->len == 0))
        g_ptr_array_insert(mixed, 0, finish_part(start_part(PLAIN), slice_of_buffer(details)));
    gather("alternative", message->depth, bodies, related);
    gather("related", message->depth, related, mixed);
    return mixed->len == 1 && message->attachments->len == 0
               ? g_ptr_array_steal_index(mixed, 0)
               : multipart("mixed", message->depth, mixed);
}

GString *mapi_eml(MapiObject *message)
{
    mime_start();
    if (mapi_number(message, HEADER_ITEM))
        mapi_note_loss(message, "Outlook had fetched only its headers from the server");
    /* The content comes first, so that the headers can name what was lost of it. */
    GString *eml = content_of(message);
    g_autoptr(GString) headers = g_string_new(NULL);
    mapi_headers_write(message, headers);
    return g_string_prepend_len(eml, headers->str, (gssize)headers->len);
}

bool mapi_eml_read(MapiObject *message, const Input *input, Output *output, GError **error)
{
    g_autoptr(GString) eml = mapi_eml(message);
    Input rebuilt = input_of_memory(input, slice_of_buffer(eml));
    return mail_read(&rebuilt, 0, rebuilt.size, output, error);
}
