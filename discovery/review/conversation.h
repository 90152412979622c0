/* One thread, laid out for reading. */
#pragma once
#include "discovery/search/scope.h"

/* A message with its copies, or a gap where one belongs. */
typedef struct {
    uint32_t slot;    /* of its first copy in scope; SLOT_NONE for a gap */
    uint32_t answers; /* the place of the turn that it replies to, or SLOT_NONE */
    uint32_t depth;
    uint32_t end;     /* the place after the last of its replies and theirs */
    GArray *copies;   /* the slots of the others in scope; NULL if there are none */
    bool inclusive;   /* some of its text or attachments is in no later reply */
    bool outside;     /* the gap is a message that is held, but not in scope */
    char *message_id; /* of a message that is not held; NULL if only a thread index tells of it */
} Turn;

/* An array of Turn: each before its replies, and otherwise in the order of time. */
GArray *conversation_of(Scope *scope, uint32_t thread, GError **error);
