#include "discovery/extract/xml.h"

#include "base/fault.h"

#include <libxml/HTMLparser.h>
#include <libxml/entities.h>
#include <libxml/parser.h>

enum { PIECE = 64 * 1024, DEPTH_MOST = 10000, KNOWN_NAMES = 1024, ATTRIBUTE_FIELDS = 5 };

/* Entities may give so much, plus so many times the bytes read. Each use costs a little more. */
enum { EXPANSION_FREE = 10 * 1000 * 1000, EXPANSION_TIMES = 20, EXPANSION_EACH = 40 };

typedef struct {
    const XmlHandlers *handlers;
    void *context;
    Output *output;
    xmlParserCtxt *parser;
    xmlDoc *entities; /* NULL unless there is a DOCTYPE */
    uint64_t size, expansion;
    bool stopped;
    char *complaint; /* the first */
    GArray *open;    /* the kind of each open element */
    struct {
        const xmlChar *name, *space; /* the parser keeps one copy of each */
        int kind;
    } known[KNOWN_NAMES];
} Reader;

static const char *or_empty(const xmlChar *text)
{
    return text ? (const char *)text : "";
}

XmlAttribute xml_attribute_at(const XmlTag *tag, size_t index)
{
    const uint8_t **fields = tag->attributes + index * ATTRIBUTE_FIELDS;
    return (XmlAttribute){(const char *)fields[0], or_empty(fields[2]),
                          slice_of(fields[3], (size_t)(fields[4] - fields[3]))};
}

Slice xml_attribute(const XmlTag *tag, const char *name)
{
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        if (attribute.name[0] == name[0] && g_str_equal(attribute.name, name))
            return attribute.value;
    }
    return (Slice){0};
}

static int kind_of(Reader *reader, const xmlChar *name, const xmlChar *space)
{
    if (!reader->handlers->classify)
        return 0;
    typeof(&reader->known[0]) known = &reader->known[(uintptr_t)name % KNOWN_NAMES];
    if (known->name != name || known->space != space) {
        known->name = name;
        known->space = space;
        known->kind = reader->handlers->classify((const char *)name, or_empty(space));
    }
    return known->kind;
}

static void on_start(void *context, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
                     const xmlChar *space, G_GNUC_UNUSED int space_count,
                     G_GNUC_UNUSED const xmlChar **spaces, int attribute_count,
                     G_GNUC_UNUSED int defaulted_count, const xmlChar **attributes)
{
    Reader *reader = context;
    if (reader->open->len == DEPTH_MOST) {
        output_reason(reader->output, REASON_LIMIT, "its XML is nested more than %d deep",
                      DEPTH_MOST);
        reader->stopped = true;
    }
    if (reader->stopped)
        return;
    XmlTag tag = {(const char *)name,    or_empty(space),         kind_of(reader, name, space),
                  reader->open->len + 1, (size_t)attribute_count, attributes};
    g_array_append_val(reader->open, tag.kind);
    if (reader->handlers->start)
        reader->handlers->start(reader->context, &tag);
}

static void close_element(Reader *reader)
{
    int kind = g_array_index(reader->open, int, --reader->open->len);
    if (reader->handlers->end)
        reader->handlers->end(reader->context, kind);
}

static void on_end(void *context, G_GNUC_UNUSED const xmlChar *name,
                   G_GNUC_UNUSED const xmlChar *prefix, G_GNUC_UNUSED const xmlChar *space)
{
    Reader *reader = context;
    if (reader->open->len && !reader->stopped)
        close_element(reader);
}

static void on_text(void *context, const xmlChar *text, int size)
{
    Reader *reader = context;
    /* After a fault the parser would drop every &amp; and the like, and so glue words. */
    reader->parser->wellFormed = 1;
    if (reader->handlers->text && !reader->stopped)
        reader->handlers->text(reader->context, slice_of(text, (size_t)size));
}

static void on_comment(void *context, const xmlChar *text)
{
    Reader *reader = context;
    if (reader->handlers->aside && text && !reader->stopped)
        reader->handlers->aside(reader->context, slice_of_text((const char *)text));
}

static void on_instruction(void *context, G_GNUC_UNUSED const xmlChar *target, const xmlChar *text)
{
    on_comment(context, text);
}

static void on_doctype(void *context, const xmlChar *name, G_GNUC_UNUSED const xmlChar *public_id,
                       G_GNUC_UNUSED const xmlChar *system_id)
{
    Reader *reader = context;
    if (reader->entities)
        return;
    reader->entities = xmlNewDoc(NULL);
    xmlCreateIntSubset(reader->entities, name, NULL, NULL);
}

static xmlEntity *define(Reader *reader, const xmlChar *name, const void *content)
{
    return xmlAddDocEntity(reader->entities, name, XML_INTERNAL_GENERAL_ENTITY, NULL, NULL,
                           content);
}

/* The parser is never shown an entity of another type, so it has nothing to load. */
static void on_declaration(void *context, const xmlChar *name, int type,
                           G_GNUC_UNUSED const xmlChar *public_id,
                           G_GNUC_UNUSED const xmlChar *system_id, xmlChar *content)
{
    Reader *reader = context;
    if (type == XML_INTERNAL_GENERAL_ENTITY && reader->entities)
        define(reader, name, content);
}

/* The DTDs in common use define HTML's names for characters. */
static xmlEntity *define_outside_entity(Reader *reader, const xmlChar *name)
{
    const htmlEntityDesc *character = htmlEntityLookup(name);
    if (!character)
        output_reason(reader->output, REASON_UNSUPPORTED,
                      "its XML uses the outside entity %s, which is not loaded", name);
    g_autofree char *content = g_strdup_printf("&#%u;", character ? character->value : ' ');
    return define(reader, name, content);
}

static xmlEntity *find_entity(void *context, const xmlChar *name)
{
    Reader *reader = context;
    if (!reader->entities || reader->stopped)
        return NULL;
    xmlEntity *entity = xmlGetDocEntity(reader->entities, name);
    if (!entity && !reader->parser->inSubset)
        entity = define_outside_entity(reader, name);
    reader->expansion += EXPANSION_EACH + (entity ? (uint64_t)entity->length : 0);
    if (reader->expansion <= EXPANSION_FREE + EXPANSION_TIMES * reader->size)
        return entity;
    output_reason(reader->output, REASON_LIMIT, "the entities of its XML expand too far");
    reader->stopped = true;
    return NULL;
}

static void on_error(void *context, const xmlError *error)
{
    Reader *reader = context;
    if (error->level == XML_ERR_FATAL && !reader->complaint && error->message)
        reader->complaint = g_strchomp(g_strdup_printf("line %d: %s", error->line, error->message));
}

static void ignore_message(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *format, ...)
{
}

static bool feed(void *context, Slice bytes, GError **error)
{
    Reader *reader = context;
    while (bytes.size) {
        Slice piece = slice_first(bytes, PIECE);
        reader->size += piece.size;
        int status = xmlParseChunk(reader->parser, (const char *)piece.data, (int)piece.size, 0);
        reader->stopped |= output_is_full(reader->output);
        if (reader->stopped || (status && reader->parser->disableSAX))
            return fail(error, FAULT_DAMAGED, "its XML cannot be read to its end");
        bytes = slice_from(bytes, piece.size);
    }
    return true;
}

bool xml_read(Source source, const XmlHandlers *handlers, void *context, Output *output,
              GError **error)
{
    xmlSAXHandler events = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
        .comment = on_comment,
        .processingInstruction = on_instruction,
        .internalSubset = on_doctype,
        .entityDecl = on_declaration,
        .getEntity = find_entity,
        .serror = (xmlStructuredErrorFunc)on_error, /* its `const` came with libxml2 2.12 */
    };
    g_autoptr(GArray) open = g_array_sized_new(false, false, sizeof(int), 32);
    Reader reader = {.handlers = handlers, .context = context, .output = output, .open = open};
    xmlSetGenericErrorFunc(NULL, ignore_message);
    reader.parser = xmlCreatePushParserCtxt(&events, &reader, NULL, 0, NULL);
    if (!reader.parser)
        return fail(error, FAULT_FAILED, "cannot parse its XML");
    xmlCtxtUseOptions(reader.parser,
                      XML_PARSE_RECOVER | XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE);

    g_autoptr(GError) cause = NULL;
    source_stream(source, (Sink){feed, &reader}, &cause);
    if (!reader.stopped)
        xmlParseChunk(reader.parser, NULL, 0, true);
    bool unclosed = open->len > 0;
    while (open->len)
        close_element(&reader);
    xmlFreeDoc(reader.parser->myDoc);
    xmlFreeParserCtxt(reader.parser);
    xmlFreeDoc(reader.entities);

    g_autofree char *complaint = reader.complaint;
    if (reader.stopped)
        return true;
    if (complaint)
        return fail(error, FAULT_DAMAGED, "its XML is malformed or cut short (%s)", complaint);
    if (cause)
        return fail_with(error, &cause);
    return !unclosed || fail(error, FAULT_DAMAGED, "its XML is cut short");
}
