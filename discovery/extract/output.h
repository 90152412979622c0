/* Where an extractor puts what it finds. It keeps the text limit and sends all to the parent. */
#pragma once
#include "discovery/extract/input.h"
#include "discovery/worker/reading.h"

/* Nothing here fails: if the parent is gone, the process ends by SIGPIPE. */
typedef struct Output Output;

/* A later call replaces an earlier one. */
void output_type(Output *output, const char *type);
void output_date(Output *output, GDateTime *date); /* NULL does nothing */
void output_container(Output *output);

/* NULL or empty does nothing. Here and below, what is not UTF-8 becomes U+FFFD. */
void output_property(Output *output, const char *name, const char *value);

/* The item's own date is another matter: see output_date. NULL does nothing. */
typedef enum { TIME_CREATED, TIME_SAVED, TIME_RECEIVED } TimeKind;

void output_time(Output *output, TimeKind kind, GDateTime *time);

/* What a document says of itself. Its date is when it was last saved, or else created. */
void output_document_times(Output *output, GDateTime *created, GDateTime *saved);

/* What a reader of the document would not see at first. Each kind is put out once. */
typedef enum {
    HIDDEN_COMMENTS,
    HIDDEN_CHANGES, /* tracked insertions, deletions and moves */
    HIDDEN_NOTES,   /* a speaker's */
    HIDDEN_TEXT,
    HIDDEN_SHEETS,
    HIDDEN_CELLS, /* rows and columns */
    HIDDEN_SLIDES,
    HIDDEN_MACROS,
    HIDDEN_FILES, /* embedded in a document; not a mail's attachments or an archive's members */
} Hidden;

void output_hidden(Output *output, Hidden kind);

/* Adds another program that made some of the text, as "tesseract/5.3.0", to the extractor's name.
 */
void output_tool(Output *output, const char *label);

/* A slow step is done, such as OCR of a page: flushes, and the item's time starts anew. */
void output_progress(Output *output);

/* The first reason stands, but REASON_NEEDS_OCR outranks the others, and REASON_LIMIT all. */
void output_reason(Output *output, const char *reason, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whole characters. Text past the limit is dropped, and gives REASON_LIMIT. */
void output_text(Output *output, Slice text);
Sink output_text_sink(Output *output);

/* The text and a line end. NULL or empty does nothing. */
void output_line(Output *output, const char *text);

/* The text limit is passed, so there is no use in finding more. */
bool output_is_full(const Output *output);

/* Says that the input, which is clean UTF-8, is all the text. False if it is over the limit. */
bool output_verbatim(Output *output, const Input *input);

typedef struct {
    const char *name;    /* if NULL or empty, one is made from the place and `suffix` */
    const char *suffix;  /* such as ".eml", or NULL */
    const char *place;   /* the same at every reading, and no other child's; NULL for inline-N */
    const char *charset; /* as declared, or NULL */
    const char *folder;  /* within a mailbox or an archive, with slashes; or NULL */
    GDateTime *date;     /* counts if the child has none of its own; or NULL */
    const char *content_id, *location; /* by which HTML may name a MIME part; or NULL */
    bool quick; /* the next comes so soon and so surely that they may be sent together */
} Child;

/* If `content` fails, the child keeps what came, and the item gets REASON_CORRUPT. */
void output_child(Output *output, const Child *child, Source content);

/* Sends all so far, so that it outlasts a crash. Call it after each page or the like. */
void output_flush(Output *output);

/* Hears the text and the children as they are put out. */
typedef struct {
    void (*text)(void *context, Slice text);
    void (*child)(void *context, const char *name); /* as given, so perhaps NULL */
    void (*child_bytes)(void *context, Slice bytes);
    void *context;
} OutputTap;

/* Borrows `tap` until the next call. NULL is none. */
void output_tap(Output *output, const OutputTap *tap);

/* For showing an item as it was meant to look. Arguments are borrowed for the call. */
typedef struct {
    void (*html)(void *context, Slice page); /* in UTF-8, as html_mend leaves it */
    void (*child)(void *context, const Child *child, Source content);
    void *context;
} OutputWatcher;

/* Borrows `watcher`, which from now on gets the children in the parent's place. */
void output_watch(Output *output, const OutputWatcher *watcher);

/* Each HTML body, or the whole of an HTML file. */
void output_html(Output *output, Slice page);

uint64_t output_text_size(const Output *output);
bool output_has_reason(const Output *output);

/* The rest is for the program that serves the jobs. */

/* With a socket of -1, all is dropped. */
Output *output_new(int socket, uint64_t text_limit);
void output_extractor(Output *output, const char *name, unsigned version);

/* From here on the parent blames this job for a crash or a hang. */
void output_announce(Output *output);

/* Ends the job. Its answer may be held back until output_flush. */
void output_done(Output *output);

void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
