/* Puts a document's words in an order in which its phrases stay whole. */
#pragma once
#include "discovery/extract/output.h"

typedef struct Flow Flow;

/* A paragraph with any removed text is put out twice: as it reads now, and as it read before. */
typedef enum { WORDING_KEPT, WORDING_ADDED, WORDING_REMOVED } Wording;

Flow *flow_new(Output *output);

void flow_text(Flow *flow, Slice text, Wording wording);

/* Ends a paragraph. What was set aside within it follows it. */
void flow_break(Flow *flow);

/* The same for a template's paragraph, which is dropped if it is a repeat or a stock prompt. */
void flow_break_template(Flow *flow);

/* Text between these two, such as a footnote's, is set aside. They nest. */
void flow_enter(Flow *flow);
void flow_leave(Flow *flow);

/* Sets text aside, joined to what the last such call gave. */
void flow_aside(Flow *flow, Slice text);

/* Words that stand alone, such as a link or a picture's description. Each is put out once. */
void flow_label(Flow *flow, Slice text);

/* Puts out all that is held back. */
void flow_finish(Flow *flow);

void flow_free(Flow *flow);

/* Whether it is all white space. */
bool text_is_blank(Slice text);
