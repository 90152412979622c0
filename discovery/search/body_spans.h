/* Where a message's bodies lie in its text, which also has its headers. */
#pragma once
#include "archive/event.h"

typedef struct {
    uint64_t start, end; /* in bytes */
} BodySpan;

/* An array of BodySpan, in order; NULL if its properties give none. */
GArray *body_spans(Slice properties);
