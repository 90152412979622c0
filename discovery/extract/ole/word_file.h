/* A Word document's streams and tables (MS-DOC), for the files that read it. */
#pragma once
#include "discovery/extract/office/numbering.h"
#include "discovery/extract/ole/drawing.h"

/* The stories, in the order in which their characters are counted. */
enum { STORY_COMMENTS = 4, STORY_COUNT = 8 };

/* Places in the header's list of tables. */
typedef enum {
    TABLE_STYLES = 1,
    TABLE_CHARACTER_PAGES = 12,
    TABLE_PARAGRAPH_PAGES = 13,
    TABLE_FONTS = 15,
    TABLE_BOOKMARKS = 21,
    TABLE_PIECES = 33,
    TABLE_COMMENTERS = 36,
    TABLE_DRAWINGS = 50,
    TABLE_REVISERS = 51,
    TABLE_VARIABLES = 60,
    TABLE_SAVES = 71, /* who last saved it, and where */
    TABLE_LIST_DEFINITIONS = 73,
    TABLE_LIST_INSTANCES = 74,
} WordTable;

typedef struct {
    Reader *reader;
    unsigned version; /* 2, 6 (which Word 95 writes too) or 8 */
    Slice header;     /* the File Information Block */
    Slice main, tables, data;
    unsigned code_page;
    bool encrypted;
    bool has_objects;
    bool has_changes;
    uint32_t symbol_font; /* 1 and up, or 0 */
    Numbering *numbering;
    Drawing *drawing;
    GHashTable *pictures; /* the offsets of those that have been read */
    GArray *previews;     /* the offsets of the pictures of objects, which wait for them */
} Word;

/* Empty if the document has none. */
Slice word_table(const Word *word, WordTable table);

/* The properties of characters and paragraphs that bear on their words. */
typedef struct {
    bool deleted, inserted, hidden;
    bool has_data;   /* `data` is set */
    bool form_field; /* it is a field's, and no picture */
    uint32_t data;   /* an offset in the data stream */
    uint32_t font;   /* 1 and up; 0 if it is the style's */
    bool in_symbol_font;
    uint16_t symbol; /* the code of the one that each character stands for, or 0 */

    uint16_t style;
    bool has_list;
    int list;
    unsigned depth; /* in the list, from 1; 0 if it is the style's */
} Look;

typedef struct {
    uint32_t start, end; /* offsets in the main stream */
    Look look;
} Run;

/* Of Run, in order, from either table of pages. What is in none has no such property. */
GArray *word_runs(const Word *word, WordTable pages);

/* Its number for `symbol_font`. */
uint32_t word_find_symbol_font(const Word *word);

/* Fills `numbering`. False if there are no lists. */
bool word_read_lists(const Word *word);

/* As list_count. */
char *word_count_paragraph(const Word *word, const Look *look);

/* Applies a list of property modifiers. */
void word_modify(const Word *word, Slice modifiers, Look *look);

/* Applies the one modifier that fits within a piece's entry. */
void word_modify_short(unsigned code, uint8_t operand, Look *look);

/* Of unsigned, by Look's `font`: how versions before 8 encode text. */
GArray *word_code_pages(const Word *word);

/* Puts out all the stories, with the pictures in them. */
void word_put_text(Word *word);

/* Puts out the one at `offset` in the data stream, unless that was done before. */
void word_put_picture(Word *word, uint32_t offset);
