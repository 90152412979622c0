/* HTML within a value of another format, as exports of chats and tickets have it. */
#pragma once
#include "base/slice.h"

/* As in a browser, an element that is not known to break the text sits within a word. */
bool html_breaks_text(const char *name);

/*
 * Rewrites what browsers read and libxml2 does not: references to Windows' characters and to
 * halves of pairs, control characters, and Word's marks such as <![endif]>.
 */
void html_mend(GString *html);

/*
 * For a value of JSON or XML that may be HTML: if so, appends a line of its words as a browser
 * would join them. That is a second form, since what only looks like a tag is dropped too.
 */
void html_append_second_form(Slice value, GString *text);

/* Only so much of a value need be gathered for it. The rest keeps its first form. */
enum { HTML_VALUE_MOST = 16 * 1000 * 1000 };
