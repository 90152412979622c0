/*
 * What passes between an imager and its worker, in the frames of worker/protocol.h. The worker is
 * set up and greets as any does; then each Order gets one Proof.
 */
#pragma once
#include "base/message.h"

#define IMAGING_MODE "--image"

enum { IMAGING_DPI = 300, IMAGING_PAGES_MOST = 100 * 1000, IMAGING_TEXT_MOST = 64 * 1000 * 1000 };

typedef enum {
    IMAGING_PART = 32, /* more bytes of an order or a proof */
    IMAGING_END,       /* it is whole */
    IMAGING_BYTES,     /* before a proof: more of what was ordered */
} ImagingFrame;

typedef enum {
    ORDER_OPEN_PDF = 1, /* a document stays open until the next is */
    ORDER_OPEN_PICTURE,
    ORDER_OPEN_TEXT,
    ORDER_CONVERT, /* to a PDF */
    ORDER_HTML,    /* a message's HTML, or an HTML file, as an inert page */
    ORDER_PROBE,   /* only whether it has any: `pages` is then 1 */
    ORDER_SLIP,

    /* Of the open document. The last four leave out the paper and the margin. */
    ORDER_PAGE,
    ORDER_MEASURE, /* a PageSize for each page */
    ORDER_VIEW,    /* a page as a JPEG */
    ORDER_READ,    /* a page's `text`, and a LetterPlace for each of its characters */
    ORDER_OCR,     /* the same, of what OCR reads there too */
} OrderKind;

/* In points. */
typedef struct {
    float width, height;
} PageSize;

enum { PLACE_PARTS = UINT16_MAX };

/* In those parts of its page. It is empty for white space. */
typedef struct {
    uint16_t left, top, right, bottom;
    uint16_t follows; /* 1 if it is on one line with the last that has a place */
} LetterPlace;

typedef struct {
    uint64_t kind;
    Slice content;
    uint64_t file_size; /* instead of the content: a descriptor comes with the order */
    const char *type;
    Slice lines;   /* a list of texts, without their zeros */
    uint64_t page; /* from 0 */
    const char *stamp, *legend;
    uint64_t letter, colour;
    uint64_t for_pdf;    /* Group 4 data comes bare, and the page's words with it */
    Slice blackouts;     /* a list of Cover */
    uint64_t width;      /* of a view, in pixels */
    const char *charset; /* that an HTML file's parent declares */
} Order;

typedef struct {
    const char *reason, *pattern;
    uint64_t page; /* from 1 */
    Slice sides;   /* four doubles: left, top, right and bottom */
} Cover;

typedef struct {
    const char *failure; /* why nothing came of it */
    const char *flaw;    /* why what came is not all */
    uint64_t pages, missing;
    uint64_t jpeg, width, height;
    const char *text;
    Slice covered;    /* a uint64_t for each blackout */
    Slice words;      /* a list of PlacedWord */
    uint64_t scanned; /* 1 if a page that was read has so few letters that it may be a scan */
} Proof;

/* In pixels. Its letters are in the order in which they stand, from the left. */
typedef struct {
    const char *text;
    uint64_t left, top, width, height;
    uint64_t quarters; /* that it is turned by, clockwise */
} PlacedWord;

extern const Member ORDER_MEMBERS[], COVER_MEMBERS[], PROOF_MEMBERS[], PLACED_WORD_MEMBERS[];

/* Appends `bytes` to `frames` in as many frames as they need. */
void imaging_put(GString *frames, ImagingFrame kind, Slice bytes);

/* Appends the frames of an order or a proof. */
void imaging_put_message(GString *frames, const Member *members, const void *message);

void imaging_list_add(GString *list, const Member *members, const void *message);

/* Where LibreOffice's programs and libraries are; NULL if it is not installed. */
char *office_folder(void);
