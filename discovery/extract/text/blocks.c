#include "discovery/extract/text/blocks.h"

#include "discovery/extract/text/encoded.h"
#include "discovery/extract/text/lines.h"

#include <gmime/gmime.h>

enum { HEADERS_MOST = 64 * 1024 };

static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

typedef struct {
    Output *output;
    GString *headers;              /* the lines since the last empty one */
    GMimeContentEncoding declared; /* by those */
    GMimeContentEncoding encoding; /* of the open block; the default if there is none */
    GString *body;
    char *name, *charset;
} Blocks;

/* The value after `key` in headers, or NULL. */
static char *parameter(const char *headers, const char *key)
{
    const char *value = strcasestr(headers, key);
    if (!value)
        return NULL;
    value += strlen(key);
    bool quoted = *value == '"';
    return g_strndup(value + quoted, strcspn(value + quoted, quoted ? "\"\n" : "; \n"));
}

static void end_block(Blocks *blocks)
{
    GMimeEncoding decoder;
    g_mime_encoding_init_decode(&decoder, blocks->encoding);
    g_autofree char *decoded = g_malloc(g_mime_encoding_outlen(&decoder, blocks->body->len));
    Slice bytes = slice_of(
        decoded, g_mime_encoding_flush(&decoder, blocks->body->str, blocks->body->len, decoded));
    if (bytes.size)
        output_child(blocks->output, &(Child){.name = blocks->name, .charset = blocks->charset},
                     source_of_slice(&bytes));
    blocks->encoding = GMIME_CONTENT_ENCODING_DEFAULT;
    g_string_truncate(blocks->body, 0);
    g_clear_pointer(&blocks->name, g_free);
    g_clear_pointer(&blocks->charset, g_free);
}

/* The letters that a uuencoded line has if its first, which counts the bytes, is right. */
static size_t uuencoded_size(const char *line)
{
    return 1 + (((size_t)(line[0] - ' ') & 63) + 2) / 3 * 4;
}

static bool is_uuencoded(const char *line)
{
    for (const char *c = line; *c; c++)
        if (*c < ' ' || *c > '`')
            return false;
    return strlen(line) <= uuencoded_size(line) + 2;
}

/* False if the line is no part of the open block. `line` has no space at its end. */
static bool extend_block(Blocks *blocks, const char *line)
{
    GString *body = blocks->body;
    size_t start = body->len;
    if (blocks->encoding == GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE) {
        if (g_str_has_prefix(line, "--") && line[strspn(line, "-")] && !strchr(line, ' '))
            return false;
        g_string_append_printf(body, "%s\n", line);
    } else if (blocks->encoding == GMIME_CONTENT_ENCODING_BASE64) {
        line += strspn(line, " \t");
        bool padded = start && body->str[start - 1] == '=';
        if (line[strspn(line, BASE64)] || padded || g_str_equal(line, "===="))
            return false;
        g_string_append(body, line);
    } else if (!is_uuencoded(line)) {
        if (start && !g_str_equal(line, "end"))
            output_reason(blocks->output, REASON_CORRUPT, "a uuencoded file in it is cut short");
        return false;
    } else if (*line) {
        /* Mail strips the spaces that end a line, and they stand for zeros. */
        int size = (int)uuencoded_size(line);
        g_string_append_printf(body, "%-*.*s\n", size, size, line);
    }
    return true;
}

/* The name in "begin 644 name", or NULL. */
static const char *begun_name(const char *line, const char *mark)
{
    if (!g_str_has_prefix(line, mark))
        return NULL;
    const char *mode = line + strlen(mark);
    size_t digits = strspn(mode, "01234567");
    return digits >= 3 && mode[digits] == ' ' ? mode + digits + 1 : NULL;
}

static void look_for_block(Blocks *blocks, const char *line)
{
    static const char header[] = "Content-Transfer-Encoding:";
    const char *classic = begun_name(line, "begin "), *modern = begun_name(line, "begin-base64 ");
    if (classic || modern) {
        blocks->encoding =
            classic ? GMIME_CONTENT_ENCODING_UUENCODE : GMIME_CONTENT_ENCODING_BASE64;
        blocks->name = g_strdup(classic ? classic : modern);
    } else if (*line) {
        if (slice_starts_any_case(slice_of_text(line), header))
            blocks->declared = g_mime_content_encoding_from_string(
                line + strlen(header) + strspn(line + strlen(header), " \t"));
        if (blocks->headers->len > HEADERS_MOST || g_str_has_prefix(line, "--"))
            g_string_truncate(blocks->headers, 0);
        g_string_append_printf(blocks->headers, "%s\n", line);
        return;
    } else if (blocks->declared == GMIME_CONTENT_ENCODING_BASE64 ||
               blocks->declared == GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE) {
        blocks->encoding = blocks->declared;
        blocks->name = parameter(blocks->headers->str, "name=");
        blocks->charset = parameter(blocks->headers->str, "charset=");
    }
    blocks->declared = GMIME_CONTENT_ENCODING_DEFAULT;
    g_string_truncate(blocks->headers, 0);
}

static void put_addresses(Output *output, const char *line)
{
    for (Slice rest = slice_of_text(line); (rest = slice_after(rest, ";base64,")).size;) {
        Slice data = slice_first(rest, strspn((const char *)rest.data, BASE64));
        /* Less is a program's text that only speaks of such addresses. */
        if (data.size >= sizeof BASE64)
            encoded_child(output, NULL, data);
    }
}

static void take_line(void *context, Slice bytes)
{
    Blocks *blocks = context;
    g_autofree char *line = g_strchomp(slice_dup_text(bytes));
    if (blocks->encoding && !extend_block(blocks, line))
        end_block(blocks);
    if (!blocks->encoding) {
        look_for_block(blocks, line);
        put_addresses(blocks->output, line);
    }
}

bool blocks_read(Source source, const Charset *charset, Output *output, GError **error)
{
    g_autoptr(GString) headers = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    Blocks blocks = {.output = output, .headers = headers, .body = body};
    Lines lines = {.take = take_line, .context = &blocks};
    bool read = charset_decode(source, charset, lines_sink(&lines), output, error);
    lines_finish(&lines);
    if (blocks.encoding == GMIME_CONTENT_ENCODING_UUENCODE && body->len)
        output_reason(output, REASON_CORRUPT, "a uuencoded file in it is cut short");
    if (blocks.encoding)
        end_block(&blocks);
    return read;
}
