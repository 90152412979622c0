/* The Symbol font, in which Word writes Greek letters and signs under the codes of other ones. */
#pragma once
#include "base/slice.h"

/* Appends what the font shows for `code`, which may be moved up by 0xF000; else a space. */
void symbol_append(GString *text, gunichar code);

/* Appends UTF-8 that is set in the font. Only moved codes change, so typed words are still found.
 */
void symbol_append_text(GString *text, Slice set);
