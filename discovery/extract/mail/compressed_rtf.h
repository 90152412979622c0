/* The form in which Outlook keeps an RTF body (MS-OXRTFCP). */
#pragma once
#include "base/slice.h"

/* Appends the RTF. False if it is cut short or damaged, after appending what it could. */
bool compressed_rtf_expand(Slice packed, GString *rtf);
