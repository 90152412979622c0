/* XML of no kind that has a reader of its own, and SVG. */
#include "base/text_tree.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/text/encoded.h"
#include "discovery/extract/text/html_value.h"
#include "discovery/extract/text/markup.h"
#include "discovery/extract/text/text.h"
#include "discovery/extract/xml.h"

enum { ASIDES_HELD = 64 * 1024, WORD_HELD = 200, NAMES_MOST = 10000, TAIL = 256 };

static const char SVG_SPACE[] = "http://www.w3.org/2000/svg";
static const char WRAPPER[] = "muniment-root";

typedef enum { ELEMENT, ELEMENT_WRAPPER, SVG_ELEMENT, SVG_SPAN, SVG_STYLE } Kind;

typedef struct {
    Output *output;
    EncodedFinder text, aside; /* the second fills `asides` */
    GString *asides;           /* attributes and comments, which must not break up a phrase */
    GString *value;            /* the text since the last tag */
    GTree *names;
    bool opened, closed; /* an element, since the last text */
    bool in_style;
    GString *word; /* the letters that end the text, across any tags that may lie within a word */
    bool word_split;
} Document;

static int classify(const char *name, const char *space)
{
    if (!g_str_equal(space, SVG_SPACE))
        return g_str_equal(name, WRAPPER) ? ELEMENT_WRAPPER : ELEMENT;
    return g_str_equal(name, "tspan")   ? SVG_SPAN
           : g_str_equal(name, "style") ? SVG_STYLE
                                        : SVG_ELEMENT;
}

static void on_aside(void *context, Slice text)
{
    Document *document = context;
    encoded_finder_write(&document->aside, text);
    encoded_finder_finish(&document->aside);
    g_string_append_c(document->asides, '\n');
}

/* Nothing says whether a tag parts two words or styles a part of one, so both forms are kept. */
static void end_word(Document *document)
{
    if (document->word_split && document->word->len < WORD_HELD) {
        buffer_append(document->asides, slice_of_buffer(document->word));
        g_string_append_c(document->asides, '\n');
    }
    g_string_truncate(document->word, 0);
    document->word_split = false;
}

static bool is_letter(uint8_t c)
{
    return c >= 0x80 || g_ascii_isalnum(c);
}

static void follow_words(Document *document, Slice text, bool after_tag)
{
    size_t first = 0, last = text.size;
    while (first < text.size && is_letter(text.data[first]))
        first++;
    document->word_split |= after_tag && first && document->word->len;
    if (document->word->len < WORD_HELD)
        buffer_append(document->word, slice_first(slice_first(text, first), WORD_HELD));
    if (first == text.size)
        return;
    end_word(document);
    while (is_letter(text.data[last - 1]))
        last--;
    buffer_append(document->word, slice_first(slice_from(text, last), WORD_HELD));
}

static void end_value(Document *document, const char *separator)
{
    encoded_finder_finish(&document->text);
    output_text(document->output, slice_of_text(separator));
    html_append_second_form(slice_of_buffer(document->value), document->asides);
    g_string_truncate(document->value, 0);
}

static void end_line(Document *document)
{
    end_word(document);
    end_value(document, "\n");
}

static void put_asides(Document *document)
{
    end_line(document);
    output_text(document->output, slice_of_buffer(document->asides));
    g_string_truncate(document->asides, 0);
}

static void on_text(void *context, Slice text)
{
    Document *document = context;
    if (document->in_style)
        return;
    bool after_tag = document->opened || document->closed;
    if (document->opened && document->closed) {
        end_line(document);
    } else if (after_tag) {
        end_value(document, " ");
    }
    document->opened = document->closed = false;
    follow_words(document, text, after_tag);
    encoded_finder_write(&document->text, text);
    if (document->value->len < HTML_VALUE_MOST)
        buffer_append(document->value, text);
}

/* The rest of a drawing's attributes are geometry and style. */
static bool is_worded_in_svg(XmlAttribute attribute)
{
    static const char *const names[] = {"href", "aria-label", "alt", "content", NULL};
    return *attribute.space || g_strv_contains(names, attribute.name) ||
           g_str_has_prefix(attribute.name, "data-");
}

static void on_start(void *context, const XmlTag *tag)
{
    Document *document = context;
    if (document->closed && tag->kind != SVG_SPAN && document->asides->len > ASIDES_HELD)
        put_asides(document);
    /* Only a span with a place of its own can start a word. */
    document->opened |=
        tag->kind != SVG_SPAN || xml_attribute(tag, "x").data || xml_attribute(tag, "y").data;
    document->in_style = tag->kind == SVG_STYLE;
    if (tag->kind == ELEMENT && g_tree_nnodes(document->names) < NAMES_MOST &&
        !g_tree_lookup_node(document->names, tag->name)) {
        g_tree_insert(document->names, g_strdup(tag->name), NULL);
        on_aside(document, slice_of_text(tag->name));
    }
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        if ((tag->kind == ELEMENT || is_worded_in_svg(attribute)) &&
            !encoded_address_child(document->output, NULL, attribute.value))
            on_aside(document, attribute.value);
    }
}

static void on_end(void *context, int kind)
{
    Document *document = context;
    document->closed |= kind != SVG_SPAN;
    document->in_style = false;
}

/* The input as UTF-8, whatever its declaration says, and with one root if it had several. */
typedef struct {
    Source bytes;
    Charset charset;
    Output *output;
    bool wrap;
} Plain;

typedef struct {
    const Plain *plain;
    Sink next;
    bool started;
} Opener;

static bool put_wrapper(const Opener *opener, const char *start, GError **error)
{
    g_autofree char *tag = g_strconcat(start, WRAPPER, ">", NULL);
    return !opener->plain->wrap || sink_write(opener->next, slice_of_text(tag), error);
}

static bool drop_declaration(void *context, Slice text, GError **error)
{
    Opener *opener = context;
    if (!opener->started) {
        text = charset_skip_blank(text);
        if (slice_starts_any_case(text, "<?xml ") && slice_holds(text, ">"))
            text = slice_after(text, ">");
    }
    opener->started = true;
    return sink_write(opener->next, text, error);
}

static bool stream_plain(const void *context, Sink sink, GError **error)
{
    const Plain *plain = context;
    Opener opener = {plain, sink, false};
    return put_wrapper(&opener, "<", error) &&
           charset_decode(plain->bytes, &plain->charset, (Sink){drop_declaration, &opener},
                          plain->output, error) &&
           put_wrapper(&opener, "</", error);
}

static bool read_words(const Plain *plain, Output *output, GError **error)
{
    static const XmlHandlers handlers = {classify, on_start, on_end, on_text, on_aside};
    g_autoptr(GString) asides = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GTree) names = text_tree_new(NULL);
    Document document = {.output = output,
                         .text = {output, output_text_sink(output)},
                         .aside = {output, buffer_sink(asides)},
                         .asides = asides,
                         .value = value,
                         .names = names,
                         .word = word};
    bool read = xml_read((Source){stream_plain, plain}, &handlers, &document, output, error);
    put_asides(&document);
    return read;
}

/* Whether it says that it is XML, rather than only starting as XML does. */
static bool is_declared(const char *opening)
{
    const char *root = markup_root(opening), *space = strstr(root, "xmlns");
    return markup_tag_is(opening, "?xml") || markup_tag_is(root, "!doctype") ||
           (space && space < root + strcspn(root, ">"));
}

static bool ends_in_tag(const Input *input)
{
    size_t size = MIN(input->size, TAIL);
    g_autoptr(GBytes) loaded = input_load(input, input->size - size, size, NULL);
    Slice tail = loaded ? slice_of_bytes(loaded) : (Slice){0};
    while (tail.size && tail.data[tail.size - 1] <= ' ')
        tail.size--;
    return tail.size && tail.data[tail.size - 1] == '>';
}

static Match match_xml(const Input *input)
{
    Opening opening;
    if (!markup_opening(input, &opening))
        return MATCH_NONE;
    bool closes = strstr(opening.text, "</") || strstr(opening.text, "/>") ||
                  strlen(opening.text) == sizeof opening.text - 1;
    bool named = is_letter((uint8_t)opening.text[1]) || strchr("_!", opening.text[1]);
    return is_declared(opening.text) || (closes && named && ends_in_tag(input)) ? MATCH_PLAUSIBLE
                                                                                : MATCH_NONE;
}

static const char *identify_xml(const Input *input)
{
    Opening opening;
    charset_opening(input->head, &opening);
    const char *root = markup_root(opening.text);
    return markup_tag_is(root, "svg") || markup_tag_is(root, "!doctype svg") ? "image/svg+xml"
                                                                             : NULL;
}

static bool extract_xml(const Input *input, Output *output, GError **error)
{
    Opening opening;
    charset_opening(input->head, &opening);
    g_autofree char *own = markup_encoding(opening.text);
    Plain plain = {.bytes = source_of_input(input),
                   .output = output,
                   .wrap = !strcasestr(opening.text, "<!doctype")};
    if (!charset_detect(plain.bytes, own ? own : input->charset, &plain.charset, error))
        return false;
    if (!is_declared(opening.text) && !slice_holds(input->head, "&#") &&
        !xml_read((Source){stream_plain, &plain}, &(XmlHandlers){0}, NULL, output, NULL)) {
        output_type(output, "text/plain");
        return text_read_input(input, output, error);
    }
    g_autoptr(GError) fault = NULL;
    if (read_words(&plain, output, &fault))
        return true;
    output_reason(output, REASON_CORRUPT, "%s, so it was also read as text", fault->message);
    return text_read(plain.bytes, &plain.charset, false, output, error);
}

const Extractor extractor_xml = {
    .name = "xml",
    .version = 2,
    .type = "application/xml",
    .match = match_xml,
    .identify = identify_xml,
    .extract = extract_xml,
};
