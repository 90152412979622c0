/* A workbook's cells as they are displayed, a row to a line. */
#pragma once
#include "discovery/extract/ole/excel_record.h"

typedef struct Cells Cells;

Cells *cells_new(Reader *reader);

/* Takes a cell, or what cells depend on: strings and formats. False for any other record. */
bool cells_read(Cells *cells, Record *record);

/* The same for the data sheet of a chart by Microsoft Graph, whose cells have forms of their own.
 */
bool cells_read_graph(Cells *cells, Record *record);

void cells_start_sheet(Cells *cells, unsigned version);

/* Puts out the shared strings that no cell has shown. */
void cells_finish(Cells *cells);

void cells_free(Cells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cells, cells_free)
