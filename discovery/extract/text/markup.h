/* What the opening of an XML or HTML text says of it. */
#pragma once
#include "discovery/extract/charset.h"

/* False, at little cost, unless the input is text that starts with `<`. */
bool markup_opening(const Input *input, Opening *opening);

/* From the `<` after any declaration and comments, which is the DOCTYPE's or the root's. */
const char *markup_root(const char *text);

/* Whether `tag` starts with `<` and this name, in any letter case. */
bool markup_tag_is(const char *tag, const char *name);

/* The encoding in its XML declaration, or NULL. */
char *markup_encoding(const char *text);
