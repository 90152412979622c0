/* A workbook's cells as they are displayed, a row to a line. */
#pragma once
#include "discovery/extract/ole/excel_record.h"

/* It starts as zeros. */
typedef struct {
    uint32_t row;
    uint64_t last_style; /* a formula's text comes in a later record */
    /* Before BIFF5, each sheet numbers its own formats and styles from 0. */
    uint32_t formats, first_format, styles, first_style;
} Cells;

/* Takes a cell, or what cells depend on: strings and formats. False for any other record. */
bool cells_read(Cells *cells, Record *record);

/* The same for a chart by Microsoft Graph, whose cells have forms of their own. */
bool cells_read_graph(Cells *cells, Record *record);

void cells_start_sheet(Cells *cells, const Record *record);
