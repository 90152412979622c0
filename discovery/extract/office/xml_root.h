/* Tells documents apart by their first tag, without parsing them. */
#pragma once
#include "base/slice.h"

/* What is between its angle brackets, for ASCII to be found in; NULL if `head` is not XML. */
char *xml_root_tag(Slice head);

/* Whether it has that name, with any prefix, and mentions that namespace. `tag` may be NULL. */
bool xml_root_is(const char *tag, const char *name, const char *space);
