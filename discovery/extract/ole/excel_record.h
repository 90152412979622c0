/* The records of a workbook (MS-XLS, and BIFF2 to BIFF5), for the files that read it. */
#pragma once
#include "discovery/extract/office/book.h"
#include "discovery/extract/ole/reader.h"

enum { RECORD_HEADER = 4, RECORD_CONTINUE = 0x3c };

typedef struct {
    Reader *reader;
    Flow *flow;
    Book *book;
    GString *scratch;
    unsigned version; /* of BIFF: 2 to 5, or 8 */
    unsigned code_page;
    unsigned id;
    Slice body;
    Cursor field;  /* within the body, or within the CONTINUE record that has been reached */
    Cursor stream; /* what follows that */
} Record;

/* False at the stream's end. */
bool record_next(Record *record);

/* Takes `size` bytes, which may run on into CONTINUE records. */
void record_skip(Record *record, uint64_t size);

/* Moves `field` to the next record if that is a CONTINUE. */
bool record_continue(Record *record);

/* Appends a string of `count` characters. In BIFF8 it starts with its flags. */
void record_characters(Record *record, uint32_t count, GString *text);

/* The same for a string that follows its count, which has `count_size` bytes. */
void record_string(Record *record, size_t count_size, GString *text);

/* Takes such a string, which lasts until the next call. */
const char *record_text(Record *record, size_t count_size);

static inline void record_seek(Record *record, uint64_t offset)
{
    record->field = cursor_at(record->body, offset);
}

/* Puts out the string at `offset` as a line. */
void record_line(Record *record, uint64_t offset, size_t count_size);

/* Puts out the words of a record that is no cell, such as a header, a name or a link. */
void record_put_words(Record *record);

/* The same for a record of a pivot cache. */
void record_put_cached(Record *record);

/* Makes labels of the strings within a formula. */
void record_put_formula(const Record *record, Slice formula);
