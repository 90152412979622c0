/* Files that sit in a text as base64 or hex. Each becomes a child with the next inline place. */
#pragma once
#include "discovery/extract/output.h"

/* `name` may be NULL. */
void encoded_child(Output *output, const char *name, Slice base64);

/* The same for a `data:` address (RFC 2397). False if `address` is not one. */
bool encoded_address_child(Output *output, const char *name, Slice address);

/* Finds them in text that does not mark them. Start with the first three, and call `finish`. */
typedef struct {
    Output *output;
    Sink text;       /* takes all but those files */
    bool known_only; /* what decodes to no known kind of file is left as text, however large */
    GString *run;    /* of the letters of base64, and line ends */
    size_t line;     /* the letters on its last line */
    bool between_lines, padded;
} EncodedFinder;

void encoded_finder_write(EncodedFinder *finder, Slice text);
void encoded_finder_finish(EncodedFinder *finder);

/* Whether a text starts as the base64 of a known kind of file does. */
bool encoded_starts_file(Slice head);
