/* What the control words of RTF mean to a reader that wants only the content. */
#pragma once
#include <glib.h>

/* Where a group's text goes. */
typedef enum {
    TO_TEXT,
    TO_NOWHERE,   /* nor does anything inside it count */
    TO_STRUCTURE, /* its own text is dropped, but what is inside it counts */
    TO_FONTS,
    TO_HTML_TAG,
    TO_PICTURE,
    TO_OBJECT_DATA,
    TO_TIME,
    TO_PROPERTY,
    TO_SHAPE_KEY,
} RtfDestination;

typedef enum {
    DO_DESTINATION, /* `value` is one */
    DO_ASIDE,       /* text that follows its paragraph; `value` is a Hidden, or -1 */
    DO_KEEP,        /* a group marked \* that is read as what surrounds it */
    DO_CHARACTER,   /* `value` is one */
    DO_PARAGRAPH,
    DO_UNICODE,
    DO_FALLBACK_SIZE,
    DO_TWO_FORMS,
    DO_UNICODE_FORM,
    DO_CODE_PAGE, /* `value`, or else the word's number */
    DO_DEFAULT_FONT,
    DO_FONT,
    DO_FONT_CHARSET,
    DO_FONT_CODE_PAGE,
    DO_ASSOCIATED_FONT,
    DO_RUN_KIND, /* `value` says whether it is of double bytes */
    DO_PLAIN,
    DO_HIDE,
    DO_DELETE,
    DO_INSERT,
    DO_FROM_HTML,
    DO_NOT_HTML,
    DO_PROPERTY, /* `text` names it */
    DO_PAGES,
    DO_TIME,      /* `value` is a TimeKind */
    DO_TIME_PART, /* `value` counts from the year */
    DO_SHAPE_VALUE,
    DO_PICTURE_KIND, /* `text` is the ending of its name */
    DO_OBJECT,
    DO_OBJECT_RESULT,
} RtfAction;

typedef struct {
    const char *words; /* with spaces between */
    RtfAction action;
    int value;
    const char *text;
} RtfMeaning;

/* NULL for a word that has no bearing on the content. */
const RtfMeaning *rtf_meaning(const char *word);
