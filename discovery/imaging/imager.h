/* Turns documents into stamped pages, in a confined worker. */
#pragma once
#include "base/spool.h"
#include "discovery/worker/setup.h"

typedef enum {
    LOOK_NONE, /* it goes as a native: a spreadsheet, a presentation, media, an archive */
    LOOK_PDF,
    LOOK_PICTURE,
    LOOK_TEXT,   /* its extracted text is set in type: mail, plain text, HTML */
    LOOK_OFFICE, /* LibreOffice makes a PDF of it */
} Look;

/* By its media type. It is LOOK_OFFICE only where LibreOffice is installed. */
Look look_of(const char *type);

/* Whether its pages are the same each time, so that a rectangle can say what to black out. */
static inline bool look_takes_boxes(Look look)
{
    return look == LOOK_PDF || look == LOOK_PICTURE;
}

/* Whether it is HTML, or a message. `type` may be NULL. */
bool type_may_have_html(const char *type);

/* What is to be shown. Everything is borrowed. */
typedef struct {
    Look look;                /* LOOK_NONE gives a slip sheet: one page that has `lines` */
    const Spool *content;     /* its bytes; for LOOK_TEXT its text, in UTF-8 */
    const char *type, *name;  /* the name may be NULL */
    const char *const *lines; /* ends in NULL. Above LOOK_TEXT: a label, its value, a label... */
    Spool **converted;        /* LOOK_OFFICE: the caller's place for the PDF, made if it is NULL */
} Artwork;

/* What is blacked out, with its reason written on it where that fits. */
typedef struct {
    const char *reason;
    const char *pattern; /* a regular expression, in any letter case, on every page; or else: */
    uint64_t page;       /* from 1 */
    double left, top, right, bottom; /* parts of the page as it is shown, from 0 to 1 */
} Blackout;

typedef enum { IMAGES_TIFF, IMAGES_COLOUR, IMAGES_PDF } ImageFormat;

typedef struct {
    ImageFormat format; /* IMAGES_COLOUR gives JPEG for pages with colour, and TIFF for others */
    bool letter;        /* the size of pages that we set; else A4 */
    const char *legend; /* lower left; may be NULL */
    const char *const *stamps; /* lower right, one for each page, and then NULL */
    const Blackout *blackouts;
    size_t blackout_count;
} Finish;

/* Arguments are borrowed for the call. False stops the rendering with that error. */
typedef struct {
    /* Each page in turn, from 0; for IMAGES_PDF only once, with the whole. `ending` is as "tif". */
    bool (*image)(void *context, uint64_t page, const char *ending, const Spool *bytes,
                  GError **error);
    void *context;
} ImageSink;

/* Start with `g_auto(Rendering) rendering = {0}`. */
typedef struct {
    uint64_t pages;
    char *trouble;    /* why it cannot be shown, or not wholly; NULL if it can */
    GString *text;    /* with blackouts: what OCR reads on the finished pages, less the stamps */
    GArray *covered;  /* with blackouts: for each, as a uint64_t, how many places it has covered */
    uint64_t missing; /* characters that no font has */
} Rendering;

void rendering_clear(Rendering *rendering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rendering, rendering_clear)

/* Use it from one thread, which must outlive it. It starts nothing yet, and borrows both. */
typedef struct Imager Imager;
Imager *imager_new(const char *scratch, const WorkerSetup *setup);

/*
 * A document never makes these two fail: a crash, a hang, a password or a limit is its `trouble`.
 * They fail as worker_read does.
 */

/* Sets `pages`, which is 0 exactly when there is `trouble`. The same input gives the same count. */
bool imager_count(Imager *imager, const Artwork *artwork, Rendering *rendering, GError **error);

/*
 * Always gives as many pages as there are stamps, at 300 dpi. One that cannot be shown, or whose
 * blackouts cannot be made sure of, is a slip sheet that says so, and sets `trouble`; so does a
 * document that has more pages than stamps. Stamps lie in a margin of their own and cover nothing.
 */
bool imager_render(Imager *imager, const Artwork *artwork, const Finish *finish, ImageSink sink,
                   Rendering *rendering, GError **error);

void imager_free(Imager *imager);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Imager, imager_free)
