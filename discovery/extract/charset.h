/* From bytes in any encoding to UTF-8, with a reason wherever words may have been lost. */
#pragma once
#include "discovery/extract/output.h"

typedef struct {
    char name[48]; /* as iconv knows it */
    bool exact;    /* the bytes are clean UTF-8 as they stand */
    bool binary;   /* much of it is no text at all */
    bool doubtful; /* the name is a last resort, or fits only a part */
} Charset;

/* Programs write a standard's name and use their vendor's larger set: that, or else `name`. */
const char *charset_meant(const char *name);

/* Whether it names UTF-16 or the like, in which that name could not have been read as ASCII. */
bool charset_is_wide(const char *name);

/* Whether a file that starts so is text in some encoding. */
bool charset_is_text(Slice head, const char *declared);

/* Reads all of `source`. `declared`, which may be NULL, counts unless the bytes belie it. */
bool charset_detect(Source source, const char *declared, Charset *charset, GError **error);

/* Sends whole characters to `text`, without a BOM or terminal codes, and any reason to `output`. */
bool charset_decode(Source source, const Charset *charset, Sink text, Output *output,
                    GError **error);

/*
 * Appends a short text in a known encoding. False if some bytes had to become U+FFFD, or if
 * `name` is unknown and the bytes, which are then taken as Western, are not all ASCII.
 */
bool charset_convert(const char *name, Slice bytes, GString *text);

/*
 * Removes a terminal's colour codes, whose last letter would join the next word. `state` carries
 * one that a piece ends in, and starts as CODE_NONE.
 */
typedef enum { CODE_NONE, CODE_ESCAPE, CODE_NUMBERS } TerminalCode;

void charset_drop_terminal_codes(GString *text, TerminalCode *state);

/* What follows UTF-8's BOM and any white space. */
Slice charset_skip_blank(Slice head);

/* Enough of a text's start to find ASCII marks in: no BOM, leading space or NULs of UTF-16. */
typedef struct {
    char text[8192];
} Opening;

void charset_opening(Slice head, Opening *opening);

/* Only the first character of that, or NUL. */
char charset_first(Slice head);

/* Loads the converters of the usual encodings for good, for when no file can be opened later. */
void charset_preload(void);
