/* The parts of Excel's binary workbook (MS-XLSB), which are records in place of XML. */
#pragma once
#include "discovery/extract/office/markup.h"
#include "discovery/extract/office/package.h"

/* For a part whose name ends in .bin, as those of other things do too. */
bool xlsb_is_part(const Part *part);

bool xlsb_read(Markup *markup, Source records, GError **error);
