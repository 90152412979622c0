/* A paper: a document of our own, described in blocks, which the worker sets in type as a PDF. */
#pragma once
#include "base/message.h"

/* What each has as its cells. Text is UTF-8, and is never read as markup. */
typedef enum {
    BLOCK_TITLE = 1, /* the title, and a line below it */
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_TEXT,
    BLOCK_BULLET,
    BLOCK_WARNING, /* a paragraph that must not be missed */
    BLOCK_FIELD,   /* a label and its value */
    BLOCK_CODE,    /* the same, for a hash or a command */
    BLOCK_WIDTHS,  /* begins a table: each column's percentage, negative to align it right */
    BLOCK_HEADER,  /* repeated on each page that the table runs on to */
    BLOCK_ROW,
    BLOCK_TOTAL,
    BLOCK_WORDS,  /* any number of short ones, set in a grid */
    BLOCK_BLANKS, /* the captions of lines to write on, side by side */
} BlockKind;

typedef struct {
    const char *title, *footer;
    uint64_t letter; /* 1 for US Letter; else A4 */
    Slice blocks;    /* a list of lists: a BlockKind as one byte, then cells that end in a zero */
    const char *attachment_name, *attachment_type; /* NULL without one */
    Slice attachment;                              /* the PDF holds these bytes as they are */
} Paper;

void paper_add_cells(GString *blocks, BlockKind kind, const char *const *cells);

#define paper_add(blocks, kind, ...)                                                               \
    paper_add_cells(blocks, kind, (const char *[]){__VA_ARGS__, NULL})

/* The PDF. Gives notice of characters that no font has. */
GString *paper_print(const Paper *paper, GError **error);

/* The worker is started with this option and a file, whose Paper it replaces with a Print. */
#define PRESS_MODE "--press"

typedef struct {
    Slice pdf;
    uint64_t missing; /* characters without a glyph */
    const char *failure;
} Print;

extern const Member PAPER_MEMBERS[], PRINT_MEMBERS[];

/* Each takes the whole of that file. */
bool press_file_put(int file, const Member *members, const void *message, GError **error);

/* `message` borrows from the result. */
GString *press_file_take(int file, const Member *members, void *message, GError **error);
