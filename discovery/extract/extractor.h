/* The readers of formats. A new format is one file, and one entry in extractor.c. */
#pragma once
#include "discovery/extract/output.h"

typedef enum { MATCH_NONE, MATCH_TEXT, MATCH_PLAUSIBLE, MATCH_CONTAINER, MATCH_EXACT } Match;

typedef struct {
    const char *name;
    unsigned version; /* recorded with each item; raise it when the output changes */
    const char *type; /* the media type, unless `extract` gives another */
    bool quick;       /* so quick and safe that its answers may be sent many at a time */
    /* Judges by content alone, since names and declared types can be wrong. */
    Match (*match)(const Input *input);
    /* A failure gives REASON_CORRUPT, and what was put out before it is kept. */
    bool (*extract)(const Input *input, Output *output, GError **error);
} Extractor;

extern const Extractor extractor_mail, extractor_pdf, extractor_html, extractor_text;

/* Reads one item with the extractor that matches best, or says that there is none. */
void extract(const Input *input, Output *output);
