/* XFA forms, whose values poppler does not read and whose presence it does not report. */
#pragma once
#include "base/slice.h"

/* Whether a whole PDF has the key /XFA, in the open or in an unencrypted object stream. */
bool pdf_has_xfa_key(Slice pdf);
