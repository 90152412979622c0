/*
 * Writes CSV that a spreadsheet opens as it was meant: UTF-8 with a mark that says so, one line a
 * row, and no text taken for a formula, a number or a date.
 */
#pragma once
#include <glib.h>
#include <stdint.h>

#define SHEET_START "\ufeff"

/* Each adds a cell to `row`, which starts empty. */

/*
 * Any bytes; NULL is an empty cell. What a spreadsheet would compute or convert gets an apostrophe
 * before it.
 */
void sheet_put_text(GString *row, const char *text);
void sheet_put_number(GString *row, int64_t number);

void sheet_end_row(GString *row);
