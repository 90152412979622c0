#include "app/worker/links.h"

#include "base/file.h"
#include "discovery/extract/charset.h"
#include "discovery/extract/text/html_walk.h"
#include "discovery/worker/links.h"
#include "discovery/worker/protocol.h"

#include <libxml/parser.h>
#include <zlib.h>

typedef struct {
    WebPage page;
    GStringChunk *strings;
    GString *links, *sitemaps, *hidden, *location;
    const char *action, *user_field; /* of the form that is open */
    bool form_done, submitted;
    bool in_location, in_index, in_list;
} Scan;

static const char *attribute(const char *const *attributes, const char *name)
{
    for (; attributes && *attributes; attributes += 2)
        if (g_str_equal(attributes[0], name))
            return attributes[1] ? attributes[1] : "";
    return NULL;
}

static bool attribute_is(const char *const *attributes, const char *name, const char *value)
{
    const char *own = attribute(attributes, name);
    return own && g_ascii_strcasecmp(own, value) == 0;
}

static const char *keep(Scan *scan, const char *text)
{
    return text ? g_string_chunk_insert(scan->strings, text) : NULL;
}

static void take_input(Scan *scan, const char *const *attributes)
{
    const char *name = attribute(attributes, "name"), *value = attribute(attributes, "value");
    bool submits = attribute_is(attributes, "type", "submit");
    if (attribute_is(attributes, "type", "password") && !scan->page.password_field) {
        scan->page.password_field = keep(scan, name ? name : "");
        scan->page.user_field = scan->user_field;
        scan->page.action = scan->action;
    } else if (name && !scan->form_done &&
               (attribute_is(attributes, "type", "hidden") || (submits && !scan->submitted))) {
        web_page_append(scan->hidden, name);
        web_page_append(scan->hidden, value ? value : "");
        scan->submitted |= submits;
    } else if (!attribute(attributes, "type") || attribute_is(attributes, "type", "text") ||
               attribute_is(attributes, "type", "email")) {
        scan->user_field = keep(scan, name);
    }
}

static void take_meta(Scan *scan, const char *const *attributes)
{
    const char *content = attribute(attributes, "content");
    const char *target = content ? strcasestr(content, "url=") : NULL;
    if (target && attribute_is(attributes, "http-equiv", "refresh")) {
        target += strlen("url=") + strspn(target + strlen("url="), " '\"");
        g_autofree char *link = g_strndup(target, strcspn(target, "'\""));
        web_page_append(scan->links, link);
    }
    scan->page.nofollow |=
        content && attribute_is(attributes, "name", "robots") &&
        (strcasestr(content, "nofollow") || g_ascii_strcasecmp(content, "none") == 0);
}

static void on_tag(void *context, const char *name, const char *const *attributes)
{
    static const char *const carriers[][2] = {
        {"a", "href"},      {"area", "href"},    {"link", "href"}, {"frame", "src"},
        {"iframe", "src"},  {"img", "src"},      {"embed", "src"}, {"script", "src"},
        {"object", "data"}, {"source", "src"},   {"audio", "src"}, {"video", "src"},
        {"track", "src"},   {"video", "poster"},
    };
    Scan *scan = context;
    for (size_t i = 0; i < G_N_ELEMENTS(carriers); i++)
        if (g_str_equal(name, carriers[i][0]) && attribute(attributes, carriers[i][1]))
            web_page_append(scan->links, attribute(attributes, carriers[i][1]));
    if (g_str_equal(name, "base") && !scan->page.base)
        scan->page.base = keep(scan, attribute(attributes, "href"));
    else if (g_str_equal(name, "meta"))
        take_meta(scan, attributes);
    else if (g_str_equal(name, "input"))
        take_input(scan, attributes);
    if (!g_str_equal(name, "form"))
        return;
    scan->form_done = scan->page.password_field;
    scan->action = keep(scan, attribute(attributes, "action"));
    scan->submitted = false;
    if (!scan->form_done)
        g_string_truncate(scan->hidden, 0);
}

static void on_words(void *context, Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        ((Scan *)context)->page.letters += text.data[i] > ' ' && (text.data[i] & 0xc0) != 0x80;
}

static GString *unpack(Scan *scan, Slice bytes)
{
    GString *plain = g_string_new(NULL);
    z_stream stream = {.next_in = (uint8_t *)bytes.data, .avail_in = (unsigned)bytes.size};
    if (!slice_starts(bytes, "\x1f\x8b") || inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) {
        buffer_append(plain, bytes);
        return plain;
    }
    uint8_t piece[64 * 1024];
    int result = Z_OK;
    while (result == Z_OK && plain->len < WEB_PAGE_MOST) {
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        result = inflate(&stream, Z_NO_FLUSH);
        buffer_append(plain, slice_of(piece, sizeof piece - stream.avail_out));
    }
    scan->page.broken |= result != Z_STREAM_END;
    inflateEnd(&stream);
    return plain;
}

static void scan_page(Scan *scan, const WebPageJob *job)
{
    /* Some servers pack a page unasked. */
    g_autoptr(GString) plain = unpack(scan, job->bytes), html = g_string_new(NULL);
    Slice bytes = slice_of_buffer(plain);
    Charset charset;
    if (!charset_detect(source_of_slice(&bytes), job->charset, &charset, NULL))
        return;
    charset_convert(charset.name, bytes, html);
    for (size_t i = 0; i < html->len; i++)
        html->str[i] = (char)(html->str[i] ? html->str[i] : ' ');
    html_walk(slice_of_buffer(html), &(HtmlWalker){on_tag, .text = on_words, .context = scan});
}

static void on_element(void *context, const xmlChar *name, G_GNUC_UNUSED const xmlChar **attributes)
{
    Scan *scan = context;
    scan->in_index |= g_str_has_suffix((const char *)name, "sitemapindex");
    scan->in_list |= g_str_has_suffix((const char *)name, "urlset");
    scan->in_location = g_str_equal(name, "loc") || g_str_has_suffix((const char *)name, ":loc");
    g_string_truncate(scan->location, 0);
}

static void on_location(void *context, const xmlChar *text, int size)
{
    buffer_append(((Scan *)context)->location,
                  slice_of(text, ((Scan *)context)->in_location ? (size_t)size : 0));
}

static void on_element_end(void *context, G_GNUC_UNUSED const xmlChar *name)
{
    Scan *scan = context;
    if (scan->in_location)
        web_page_append(scan->in_index ? scan->sitemaps : scan->links, scan->location->str);
    scan->in_location = false;
}

/* It is XML, or else text with an address a line. */
static void scan_sitemap(Scan *scan, const WebPageJob *job)
{
    g_autoptr(GString) plain = unpack(scan, job->bytes);
    Slice rest = charset_skip_blank(slice_of_buffer(plain));
    if (slice_starts(rest, "<")) {
        xmlSAXHandler handlers = {.startElement = on_element,
                                  .endElement = on_element_end,
                                  .characters = on_location,
                                  .cdataBlock = on_location};
        xmlParserCtxt *parser = xmlCreatePushParserCtxt(&handlers, scan, NULL, 0, NULL);
        xmlCtxtUseOptions(parser, XML_PARSE_RECOVER | XML_PARSE_NONET | XML_PARSE_NOERROR |
                                      XML_PARSE_NOWARNING | XML_PARSE_HUGE);
        xmlParseChunk(parser, (const char *)rest.data, (int)rest.size, true);
        scan->page.broken |= !parser->wellFormed || !(scan->in_index || scan->in_list);
        xmlFreeDoc(parser->myDoc);
        xmlFreeParserCtxt(parser);
        return;
    }
    while (rest.size) {
        g_autofree char *line = slice_dup_text(slice_take_line(&rest));
        if (g_str_has_prefix(line, "http"))
            web_page_append(scan->links, line);
        else
            scan->page.broken |= *g_strstrip(line) != '\0';
    }
}

static bool answer(const WebPageJob *job)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GString) links = g_string_new(NULL), sitemaps = g_string_new(NULL),
                       hidden = g_string_new(NULL), location = g_string_new(NULL);
    Scan scan = {{0}, strings, links, sitemaps, hidden, .location = location};
    if (job->sitemap)
        scan_sitemap(&scan, job);
    else
        scan_page(&scan, job);
    scan.page.links = slice_of_buffer(links);
    scan.page.sitemaps = slice_of_buffer(sitemaps);
    scan.page.hidden = slice_of_buffer(hidden);
    return links_put(WORKER_SOCKET, WEB_PAGE_MEMBERS, &scan.page);
}

int links_serve(void)
{
    for (WebPageJob job;;) {
        g_autoptr(GString) held = links_take(WORKER_SOCKET, WEB_PAGE_JOB_MEMBERS, &job);
        if (!held || !answer(&job))
            return 0;
    }
}
