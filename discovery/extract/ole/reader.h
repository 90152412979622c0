/* What the readers of Word, Excel and PowerPoint files share while they read one. */
#pragma once
#include "discovery/extract/bytes.h"
#include "discovery/extract/compound.h"
#include "discovery/extract/output.h"
#include "discovery/extract/text/code_page.h"

typedef struct {
    const Input *input;
    Output *output;
    GsfInfile *root; /* NULL for the old formats that are no compound files */
    GString *text;   /* UTF-8 that is yet to be put out */
    GPtrArray *kept;
    uint64_t allowance;
    unsigned objects;    /* put out as children */
    bool needs_previews; /* an object is of a kind that only its picture gives the words of */
    bool salvage; /* parts were not understood, so the file is to be combed for words as well */
} Reader;

/* Calls `read`, then puts out the summary. It gives its own reasons, and so is always true. */
bool reader_run(const Input *input, Output *output, void (*read)(Reader *reader));

/* A copy, which may be changed, and lasts as long as the reader. */
Slice reader_keep(Reader *reader, Slice bytes);

/* Such a copy of as much of a stream as can be read. Its `data` is NULL if there is no stream. */
Slice reader_load(Reader *reader, GsfInfile *storage, const char *name);

/* NULL if there is no such storage. `parent` may be NULL, here and above. */
GsfInfile *reader_storage(Reader *reader, GsfInfile *parent, const char *name);

/* Gives REASON_CORRUPT. `part` is such as "its piece table". */
void reader_damaged(Reader *reader, const char *part);

/* Gives REASON_UNSUPPORTED. */
void reader_cannot_read(Reader *reader, const char *part);

/* Counts bytes that the file points to, as it may do again and again. False past the limit. */
bool reader_spend(Reader *reader, uint64_t size);

/* Ends the line in `text`, if it is not empty, and puts it out. */
void reader_end_line(Reader *reader);

/* Appends UTF-8. Line ends become LF and other controls spaces. Lost letters give a reason. */
void reader_decode(Reader *reader, unsigned code_page, Slice bytes, GString *text);

/* The same, as a line of its own. */
void reader_line(Reader *reader, unsigned code_page, Slice bytes);
