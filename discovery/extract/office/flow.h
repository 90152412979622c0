/* Puts a document's words in an order in which its phrases stay whole. */
#pragma once
#include "discovery/extract/output.h"

typedef struct Flow Flow;

/* A paragraph with any removed text is put out twice: as it reads now, and as it read before. */
typedef enum {
    WORDING_KEPT,
    WORDING_ADDED,
    WORDING_REMOVED,
    WORDING_WITHDRAWN, /* added and then removed: it is in neither, and is set aside */
} Wording;

Flow *flow_new(Output *output);

void flow_text(Flow *flow, Slice text, Wording wording);

/* The paragraph is to start with this number from a list. NULL does nothing. */
void flow_number(Flow *flow, const char *number);

/* Ends a paragraph. What was set aside within it follows it. */
void flow_break(Flow *flow);

/* For where a format says things twice. */
typedef enum {
    ECHO_NONE,
    ECHO_ORIGINAL, /* it may be repeated later */
    ECHO_COPY,     /* it is dropped if it is such a repeat */
    ECHO_TEMPLATE, /* and also if it is a stock prompt */
} Echo;

void flow_break_echo(Flow *flow, Echo echo);

/* Text between these two, such as a footnote's, is set aside. They nest. */
void flow_enter(Flow *flow);
void flow_leave(Flow *flow);

/* Sets text aside, joined to what the last such call gave unless a break came between. */
void flow_aside(Flow *flow, Slice text);
void flow_aside_break(Flow *flow);

/* Words that stand alone, such as a link or a picture's description. Each is put out once. */
void flow_label(Flow *flow, Slice text);

/* The same for an address, in which %20 and the like are decoded. */
void flow_link(Flow *flow, Slice address);

/* Puts out all that is held back. */
void flow_finish(Flow *flow);

void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* Whether it is all white space. */
bool text_is_blank(Slice text);
