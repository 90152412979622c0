/* What a worker makes of one item's bytes. */
#pragma once
#include "base/spool.h"

/* Why an item is not wholly searchable. These words are stored, and scripts rely on them. */
#define REASON_UNSUPPORTED "unsupported"
#define REASON_ENCRYPTED "encrypted"
#define REASON_CORRUPT "corrupt"
#define REASON_LIMIT "limit"
#define REASON_NEEDS_OCR "needs-ocr"
#define REASON_ILLEGIBLE "illegible" /* OCR ran, and is not to be relied on */
#define REASON_OFF "switched-off"
#define REASON_CRASHED "crashed" /* the parser died */
#define REASON_DAMAGED "damaged" /* the archive could not give the bytes back */

/* A named value such as the subject. Both are UTF-8, and a name may repeat. */
typedef struct {
    char *name;
    char *value;
} Property;

typedef struct {
    char *type;            /* the media type, judged by content */
    char *extractor;       /* as "pdf/1" or "pdf/1+tesseract/5.3.0"; NULL if none took the item */
    int64_t date;          /* the item's own, or TIMESTAMP_UNKNOWN */
    GPtrArray *properties; /* of Property */
    bool container;        /* its children are not its family, as with a mailbox */
    char *reason;          /* NULL if all of it was read */
    char *message;         /* for people, with a reason */
    bool verbatim;         /* the text is the item's own bytes, and `text` is empty */
    Spool *text;           /* UTF-8; with a reason, as much as could be read */
} Reading;

/* Of an unknown type and date, with no text. `scratch` is borrowed for its life. */
Reading *reading_new(const char *scratch);

void reading_add_property(Reading *reading, const char *name, const char *value);

/* The first reason given stands. */
void reading_set_reason(Reading *reading, const char *reason, const char *message);

void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)
