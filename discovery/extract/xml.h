/* XML as a stream of events. Nothing outside the document is ever loaded. */
#pragma once
#include "discovery/extract/output.h"

/* An element's start. All of it lasts only for the call. */
typedef struct {
    const char *name;  /* without its prefix */
    const char *space; /* the namespace's URI, or "" */
    int kind;          /* what `classify` said, or 0 */
    size_t depth;      /* the root's is 1 */
    size_t attribute_count;
    const uint8_t **attributes; /* for xml_attribute_at */
} XmlTag;

typedef struct {
    const char *name, *space;
    Slice value;
} XmlAttribute;

XmlAttribute xml_attribute_at(const XmlTag *tag, size_t index);

/* The value of the first with that name, in any namespace. Its `data` is NULL if there is none. */
Slice xml_attribute(const XmlTag *tag, const char *name);

/* Any may be NULL. Text is UTF-8, and comes in pieces that may end within a word. */
typedef struct {
    int (*classify)(const char *name, const char *space); /* its answers are remembered */
    void (*start)(void *context, const XmlTag *tag);
    void (*end)(void *context, int kind); /* once for each start, even if the XML is cut short */
    void (*text)(void *context, Slice text);
    void (*aside)(void *context, Slice text); /* a whole comment or processing instruction */
} XmlHandlers;

/*
 * Fails if the XML is malformed or `source` fails, after giving all that could be read. Absurd
 * nesting or expansion of entities ends it with REASON_LIMIT, as a full `output` does, and an
 * entity defined elsewhere gives REASON_UNSUPPORTED; those are not failures. A handler may call it
 * again.
 */
bool xml_read(Source source, const XmlHandlers *handlers, void *context, Output *output,
              GError **error);
