/* Short runs of text in the encodings that Windows knows by number. */
#pragma once
#include "base/slice.h"

enum {
    CODE_PAGE_UTF16 = 1200,
    CODE_PAGE_WESTERN = 1252,
    CODE_PAGE_LATIN1 = 28591,
    CODE_PAGE_UTF8 = 65001,
};

enum { FONT_SYMBOLS = 2 }; /* the character set of dingbats */

/* The code page of a font's character set (LOGFONT's lfCharSet), or 0 if that names none. */
unsigned code_page_of_font(unsigned character_set);

/* Of an entry in a table of fonts, such as "Arial Cyr;", or 0. */
unsigned code_page_of_font_name(Slice name);

/* Appends UTF-8. False if the code page is unknown, or some bytes had to become U+FFFD. */
bool code_page_decode(unsigned code_page, Slice bytes, GString *text);
