/* Orders an RTF document's text, so that notes and the like follow the paragraph they sit in. */
#pragma once
#include "discovery/extract/output.h"

/* Level 0 is the body. An aside is one level above what it interrupts. */
enum { FLOW_LEVELS = 6 };

typedef struct {
    Output *output;
    GString *levels[FLOW_LEVELS];
    unsigned last;   /* the level last written */
    GString *former; /* the body's paragraph before its tracked changes, once it has one */
    bool changed;
} Flow;

void flow_init(Flow *flow, Output *output);

/* Where to append UTF-8 for this level, until the next call. */
GString *flow_at(Flow *flow, unsigned level);

typedef enum { RUN_ASIDE, RUN_KEPT, RUN_DELETED, RUN_INSERTED } RunKind;

/* Says what the text was that has just been appended. */
void flow_note_run(Flow *flow, RunKind kind, Slice text);

/* Ends the level's line, and puts after it the asides that were waiting. */
void flow_end_paragraph(Flow *flow, unsigned level);

/* Ends the aside that is above `level`. */
void flow_end_aside(Flow *flow, unsigned level);

void flow_clear(Flow *flow);
