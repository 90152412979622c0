#include "discovery/extract/mail/mime.h"

#include "base/fault.h"
#include "discovery/extract/charset.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

typedef GMimeFilter Filter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, g_object_unref)
typedef GMimeParser Parser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, g_object_unref)
typedef GMimeParserOptions Options;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, g_mime_parser_options_free)
typedef GMimeStream Stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, g_object_unref)

void mime_start(void)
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

static GMimeStream *open_stream(const Input *input, uint64_t start, uint64_t size)
{
    if (input->file < 0)
        return g_mime_stream_mem_new_with_buffer(
            (const char *)slice_from(input->memory, start).data, size);
    GMimeStream *stream =
        g_mime_stream_fs_new_with_bounds(input->file, (gint64)start, (gint64)(start + size));
    g_mime_stream_fs_set_owner(GMIME_STREAM_FS(stream), false);
    return stream;
}

GMimeObject *mime_parse(const Input *input, uint64_t start, uint64_t size,
                        GMimeParserWarningFunc warn, void *context)
{
    mime_start();
    g_autoptr(Stream) stream = open_stream(input, start, size);
    g_autoptr(Parser) parser = g_mime_parser_new_with_stream(stream);
    g_autoptr(Options) options = g_mime_parser_options_new();
    g_mime_parser_options_set_warning_callback(options, warn, context);
    return g_mime_parser_construct_part(parser, options);
}

/* `rest` follows the name of a word's charset. Returns how much of it was replaced. */
static size_t requote_word(const char *rest, GString *value)
{
    static const char alphabet[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/=";
    if (g_ascii_strncasecmp(rest, "?b?", 3) != 0)
        return 0;
    const char *digits = rest + 3;
    size_t count = strspn(digits, alphabet), size = 0;
    if (count == 0 || (count % 4 && digits[count - 1] != '=') ||
        strncmp(digits + count, "?=", 2) != 0)
        return 0;
    g_autofree char *padded =
        g_strdup_printf("%.*s%.*s", (int)count, digits, (int)(-count % 4), "===");
    const uint8_t *bytes = g_base64_decode_inplace(padded, &size);
    g_string_append(value, "?q?");
    for (size_t i = 0; i < size; i++) {
        char escape[] = {'=', "0123456789ABCDEF"[bytes[i] >> 4], "0123456789ABCDEF"[bytes[i] & 15]};
        buffer_append(value, slice_of(escape, sizeof escape));
    }
    g_string_append(value, "?=");
    return 3 + count + 2;
}

char *mime_header_text(const char *raw, const char *declared, Output *output)
{
    Slice bytes = slice_of_text(raw);
    Charset charset;
    charset_detect(source_of_slice(&bytes), declared, &charset, NULL);
    if (charset.exact)
        return slice_dup_text(bytes);
    g_autoptr(GString) text = g_string_new(NULL);
    charset_decode(source_of_slice(&bytes), &charset, buffer_sink(text), output, NULL);
    return g_string_free(g_steal_pointer(&text), false);
}

char *mime_unfold(const char *raw)
{
    g_autofree char *line = g_mime_utils_header_unfold(raw ? raw : "");
    if (!strstr(line, "=?"))
        return g_steal_pointer(&line);
    GString *value = g_string_new(NULL);
    Slice rest = slice_of_text(line);
    for (Slice word; (word = slice_after(rest, "=?")).data;) {
        buffer_append(value, slice_first(rest, rest.size - word.size));
        size_t size = strcspn((const char *)word.data, "? ");
        g_autofree char *charset = slice_dup_text(slice_first(word, size));
        g_string_append(value, charset_meant(charset));
        rest = slice_from(word, size + requote_word((const char *)word.data + size, value));
    }
    buffer_append(value, rest);
    return g_string_free(value, false);
}

char *mime_decode(const char *raw)
{
    mime_start();
    g_autofree char *line = mime_unfold(raw);
    if (!strstr(line, "=?") && g_str_is_ascii(line))
        return g_steal_pointer(&line);
    return g_mime_utils_header_decode_text(NULL, line);
}

char *mime_file_name(GMimePart *part, const char *declared, Output *output)
{
    GMimeObject *object = GMIME_OBJECT(part);
    bool disposed = g_mime_object_get_content_disposition_parameter(object, "filename");
    GMimeHeader *header = g_mime_header_list_get_header(
        g_mime_object_get_header_list(object), disposed ? "Content-Disposition" : "Content-Type");
    const char *raw = header ? g_mime_header_get_raw_value(header) : NULL;
    if (!raw || (!strstr(raw, "=?") && g_str_is_ascii(raw)))
        return g_strdup(g_mime_part_get_filename(part));
    g_autofree char *text = mime_header_text(raw, declared, output);
    g_autofree char *line = mime_unfold(text);
    g_autoptr(Disposition) parsed = g_mime_content_disposition_parse(NULL, line);
    const char *name =
        g_mime_content_disposition_get_parameter(parsed, disposed ? "filename" : "name");
    return g_strdup(name ? name : g_mime_part_get_filename(part));
}

const char *mime_body_charset(GMimeObject *part)
{
    while (GMIME_IS_MULTIPART(part) && g_mime_multipart_get_count(GMIME_MULTIPART(part)) > 0)
        part = g_mime_multipart_get_part(GMIME_MULTIPART(part), 0);
    return part ? g_mime_object_get_content_type_parameter(part, "charset") : NULL;
}

static bool holds_word(const char *text, const char *word)
{
    const char *found = strcasestr(text, word);
    return found && !g_ascii_isalpha(found[strlen(word)]);
}

GDateTime *mime_date(const char *value)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    GDateTime *iso = g_date_time_new_from_iso8601(value, utc);
    g_autoptr(GDateTime) date = iso ? iso : g_mime_utils_header_decode_date(value);
    /* Exports write the time of a clock of 12 hours, whose AM or PM GMime passes over. */
    bool am = holds_word(value, " AM"), pm = holds_word(value, " PM");
    if (!date || am == pm)
        return g_steal_pointer(&date);
    int hour = g_date_time_get_hour(date);
    return g_date_time_add_hours(date, pm && hour < 12 ? 12 : am && hour == 12 ? -12 : 0);
}

bool mime_has_type(GMimeObject *object, const char *type, const char *subtype)
{
    return g_mime_content_type_is_type(g_mime_object_get_content_type(object), type, subtype);
}

bool mime_has_parameter(GMimeObject *object, const char *name, const char *value)
{
    const char *found = g_mime_object_get_content_type_parameter(object, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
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

Source mime_content(GMimePart *part)
{
    return (Source){stream_decoded, part};
}

typedef struct {
    uint64_t digits;
    bool padded, stray;
} Base64Check;

enum { STRIDE = 32 };

/* Without branches, so that the compiler can test many bytes at a time. */
static uint8_t is_digit(uint8_t c)
{
    return (uint8_t)(((uint8_t)((c | 0x20) - 'a') < 26) | ((uint8_t)(c - '/') < 11) | (c == '+'));
}

static bool pass_plain_stride(Base64Check *check, const uint8_t *bytes)
{
    uint8_t digits = 0, ends = 0;
    for (size_t i = 0; i < STRIDE; i++) {
        digits += is_digit(bytes[i]);
        ends += (uint8_t)((bytes[i] == '\n') | (bytes[i] == '\r'));
    }
    if (check->padded || digits + ends != STRIDE)
        return false;
    check->digits += digits;
    return true;
}

static bool check_base64(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Base64Check *check = context;
    for (size_t at = 0; at < bytes.size; at += STRIDE) {
        if (bytes.size - at >= STRIDE && pass_plain_stride(check, bytes.data + at))
            continue;
        for (size_t i = at; i < MIN(at + STRIDE, bytes.size); i++) {
            uint8_t c = bytes.data[i];
            check->digits += is_digit(c);
            check->stray |= is_digit(c) ? check->padded : c != '=' && !g_ascii_isspace(c);
            check->padded |= c == '=';
        }
    }
    return true;
}

bool mime_decodes_whole(GMimePart *part)
{
    Base64Check check = {0};
    return g_mime_part_get_content_encoding(part) != GMIME_CONTENT_ENCODING_BASE64 ||
           (stream_raw(part, (Sink){check_base64, &check}, NULL) && !check.stray &&
            (check.digits % 4 == 0 || check.padded));
}

void mime_each_mailbox(InternetAddressList *list,
                       void (*visit)(void *context, InternetAddressMailbox *mailbox), void *context)
{
    for (int i = 0; list && i < internet_address_list_length(list); i++) {
        InternetAddress *address = internet_address_list_get_address(list, i);
        if (INTERNET_ADDRESS_IS_GROUP(address))
            mime_each_mailbox(internet_address_group_get_members(INTERNET_ADDRESS_GROUP(address)),
                              visit, context);
        else
            visit(context, INTERNET_ADDRESS_MAILBOX(address));
    }
}
