#include "discovery/extract/text/code_page.h"

#include "discovery/extract/charset.h"

#include <stdio.h>

unsigned code_page_of_font(unsigned character_set)
{
    static const uint16_t pages[256] = {
        [0] = 1252,   [77] = 10000, [78] = 932,   [79] = 949,   [80] = 936,   [81] = 950,
        [83] = 1255,  [84] = 1256,  [85] = 10006, [86] = 10081, [87] = 874,   [88] = 10029,
        [89] = 10007, [128] = 932,  [129] = 949,  [130] = 1361, [134] = 936,  [136] = 950,
        [161] = 1253, [162] = 1254, [163] = 1258, [177] = 1255, [178] = 1256, [179] = 1256,
        [180] = 1256, [181] = 1255, [186] = 1257, [204] = 1251, [222] = 874,  [238] = 1250,
        [254] = 437,  [255] = 850,
    };
    return character_set < G_N_ELEMENTS(pages) ? pages[character_set] : 0;
}

unsigned code_page_of_font_name(Slice name)
{
    static const struct {
        const char *end;
        unsigned code_page;
    } scripts[] = {{" CE;", 1250},     {" Cyr;", 1251},         {" Greek;", 1253},
                   {" Tur;", 1254},    {" (Hebrew);", 1255},    {" (Arabic);", 1256},
                   {" Baltic;", 1257}, {" (Vietnamese);", 1258}};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        if (slice_holds(name, scripts[i].end))
            return scripts[i].code_page;
    return 0;
}

bool code_page_decode(unsigned code_page, Slice bytes, GString *text)
{
    static const struct {
        unsigned number;
        const char *name;
    } named[] = {
        {708, "ISO-8859-6"},
        {CODE_PAGE_UTF16, "UTF-16LE"},
        {10000, "MACINTOSH"},
        {10007, "MAC-CYRILLIC"},
        {10029, "MAC-CENTRALEUROPE"},
        {20127, "CP1252"},
        {20866, "KOI8-R"},
        {21866, "KOI8-U"},
        {50220, "ISO-2022-JP-2"},
        {51932, "EUC-JP"},
        {51949, "CP949"},
        {54936, "GB18030"},
        {CODE_PAGE_UTF8, "UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i].number == code_page)
            return charset_convert(named[i].name, bytes, text);
    char name[24];
    if (code_page >= CODE_PAGE_LATIN1 && code_page < CODE_PAGE_LATIN1 + 16)
        snprintf(name, sizeof name, "ISO-8859-%u", code_page - CODE_PAGE_LATIN1 + 1);
    else
        snprintf(name, sizeof name, "CP%u", code_page);
    return charset_convert(name, bytes, text);
}
