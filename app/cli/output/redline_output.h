/* Shows the changes between two texts. */
#pragma once
#include "archive/ledger/entry.h"
#include "discovery/review/redline.h"

typedef struct {
    Slice old, new;
    const GArray *changes; /* as redline_find gives them */
} Redline;

/* The new text with [-what went-] and {+what came+}: all of it, or the parts near a change. */
void print_redline(const Redline *redline, bool whole);

/* An object a change. */
void print_redline_as_json(const Redline *redline, Id old, Id new);
