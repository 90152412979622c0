/* What the sheets of an Excel workbook share, and their cells as displayed. */
#pragma once
#include "discovery/extract/office/flow.h"

typedef struct Book Book;

/* Other styles are numbered from 0, in the order of book_add_style. */
#define BOOK_NO_STYLE UINT64_MAX
#define BOOK_CHART_STYLE (UINT64_MAX - 1)

/* It borrows both. */
Book *book_new(Flow *flow, Output *output);

void book_count_from_1904(Book *book);
void book_add_string(Book *book, Slice text);
void book_add_format(Book *book, uint64_t id, const char *code);
void book_add_style(Book *book, uint64_t format_id);
void book_set_chart_format(Book *book, const char *code);

/* For Excel 2003, whose styles have names. */
uint64_t book_add_code(Book *book, const char *code); /* gives a new style */
void book_name_style(Book *book, const char *name, uint64_t style);
uint64_t book_named_style(const Book *book, const char *name);

/* Each adds a cell to the row, which flow_break ends. */
void book_put_text(Book *book, uint64_t style, Slice text);
void book_put_string(Book *book, uint64_t style, uint64_t index);
void book_put_number(Book *book, uint64_t style, double number);

/* As the binary formats store a short number, a truth value or an error, and a pivot's date. */
void book_put_packed(Book *book, uint64_t style, uint32_t packed);
void book_put_truth(Book *book, unsigned value, bool is_error);
void book_put_cached_day(Book *book, Slice time);

/* What cannot be parsed is put out as it is. */
void book_put_number_text(Book *book, uint64_t style, const char *number);
void book_put_time_text(Book *book, uint64_t style, const char *iso_time);

/* The words of a header or footer, without its codes. */
void book_put_margin(Book *book, const char *text);

/* The quoted words of a formula, which its result need not show, and the files that it names. */
void book_put_formula(Book *book, const char *formula);

/* Those that no cell has shown. */
void book_put_unused_strings(Book *book);

void book_free(Book *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Book, book_free)

/* A day, perhaps with a time. It is in UTC unless it names a zone. NULL if it is neither. */
GDateTime *iso_time_parse(const char *text);
