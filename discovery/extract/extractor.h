/* The readers of formats. A new format is one file, and one entry in its family's formats.c. */
#pragma once
#include "discovery/extract/output.h"

typedef enum { MATCH_NONE, MATCH_TEXT, MATCH_PLAUSIBLE, MATCH_CONTAINER, MATCH_EXACT } Match;

typedef struct {
    const char *name;
    unsigned version; /* recorded with each item; raise it when the output changes */
    const char *type; /* the media type, unless `identify` or `extract` gives another */
    bool quick;       /* so quick and safe that its answers may be sent many at a time */
    /* Judges by content alone, since names and declared types can be wrong. */
    Match (*match)(const Input *input);
    /* May be NULL. For a reader of several types: which one this is, or NULL for `type`. */
    const char *(*identify)(const Input *input);
    /* A failure gives REASON_CORRUPT, and what was put out before it is kept. */
    bool (*extract)(const Input *input, Output *output, GError **error);
} Extractor;

/* Each family's table ends with NULL. The earlier family, and the earlier entry, wins a tie. */
extern const Extractor *const MAIL_FORMATS[],
    *const OFFICE_FORMATS[], *const OLE_FORMATS[], *const FILTER_FORMATS[],
                                                       *const PAGE_FORMATS[],
                                                           *const CONTAINER_FORMATS[],
                                                               *const TEXT_FORMATS[];

/* Reads one item with the extractor that matches best, or says why it does not. */
void extract(const Input *input, Output *output);

/* Reads bytes that stand for the item being read, such as its decrypted form, as that item. */
void extract_unwrapped(const Input *outer, Slice bytes, Output *output);

/* NULL if there is none of that name. */
const Extractor *extractor_named(const char *name);

/* NAME/VERSION of each, with a space after it. */
char *extractor_labels(void);
