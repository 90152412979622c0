#include "discovery/extract/ole/word_file.h"

enum { PAGE = 512, VARIABLE = 9, TABLE_ROW = 0xd608 };

/* The modifiers' codes in Word 6, which the pieces of later versions still use. */
enum { DELETED = 65, INSERTED = 66, DATA = 68, FORM_FIELD = 71, HIDDEN = 92, FONT = 93 };

static void modify(unsigned code, Slice operand, Look *look)
{
    /* 0x80 and 0x81 mean as the style has it and the opposite; styles seldom have these. */
    bool on = u8_at(operand, 0) & 1;
    if (code == DELETED) {
        look->deleted = on;
    } else if (code == INSERTED) {
        look->inserted = on;
    } else if (code == HIDDEN) {
        look->hidden = on;
    } else if (code == FORM_FIELD) {
        look->form_field = on;
    } else if (code == FONT) {
        look->font = u16_at(operand, 0) + 1;
    } else if (code == DATA) {
        look->has_data = true;
        look->data = u32_at(operand, 0);
    }
}

void word_modify_short(unsigned code, uint8_t operand, Look *look)
{
    if (code != DATA && code != FONT)
        modify(code, slice_of(&operand, 1), look);
}

static void modify_newer(const Word *word, uint32_t code, Slice operand, Look *look)
{
    enum { DEPTH = 0x260a, LIST = 0x460b, LATIN_FONT = 0x4a4f, SYMBOL = 0x6a09 };
    static const uint16_t pairs[][2] = {{0x0800, DELETED},
                                        {0x0801, INSERTED},
                                        {0x0806, FORM_FIELD},
                                        {0x083c, HIDDEN},
                                        {0x6a03, DATA}};
    bool symbolic = u16_at(operand, 0) + 1 == word->symbol_font;
    if (code == DEPTH) {
        look->depth = u8_at(operand, 0) + 1;
    } else if (code == LIST) {
        look->has_list = true;
        look->list = (int16_t)u16_at(operand, 0);
    } else if (code == LATIN_FONT) {
        look->in_symbol_font = symbolic;
    } else if (code == SYMBOL) {
        look->symbol = symbolic ? (uint16_t)u16_at(operand, 2) : ' ';
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][0] == code)
            modify(pairs[i][1], operand, look);
}

void word_modify(const Word *word, Slice modifiers, Look *look)
{
    /* The sizes of operands: by a code's top bits, and in Word 6 by the code, from DELETED on. */
    static const char sizes[] = "11242293",
                      old_sizes[] = "111924123910909299001111111121322121219199292222222211";
    for (Cursor cursor = {.rest = modifiers}; cursor.rest.size;) {
        uint32_t code = cursor_number(&cursor, word->version == 8 ? 2 : 1);
        if (word->version < 8 && code - DELETED >= strlen(old_sizes))
            return;
        unsigned size =
            (unsigned)(word->version == 8 ? sizes[code >> 13] : old_sizes[code - DELETED]) - '0';
        if (code == TABLE_ROW) /* its size is counted in another way, and it has no words */
            return;
        Slice operand =
            size == VARIABLE ? cursor_counted(&cursor, 1, 1) : cursor_bytes(&cursor, size);
        if (word->version == 8)
            modify_newer(word, code, operand, look);
        else
            modify(code, operand, look);
    }
}

/* They are counted in pairs of bytes, in one of two ways, and start with the style. */
static void modify_paragraph(const Word *word, Slice entry, Look *look)
{
    Slice modifiers = u8_at(entry, 0) ? bytes_at(entry, 1, 2 * u8_at(entry, 0) - 1)
                                      : bytes_at(entry, 2, 2 * u8_at(entry, 1));
    look->style = (uint16_t)u16_at(modifiers, 0);
    word_modify(word, rest_at(modifiers, 2), look);
}

static void add_page(const Word *word, Slice page, bool of_paragraphs, GArray *runs)
{
    enum { PARAGRAPH_ENTRY = 13 };
    unsigned count = MIN(u8_at(page, PAGE - 1), 101);
    for (unsigned i = 0; i < count; i++) {
        Run run = {.start = u32_at(page, 4 * i), .end = u32_at(page, 4 * i + 4)};
        unsigned at = 2 * u8_at(page, 4 * count + 4 + (of_paragraphs ? PARAGRAPH_ENTRY * i : i));
        if (at && of_paragraphs)
            modify_paragraph(word, rest_at(page, at), &run.look);
        else if (at)
            word_modify(word, bytes_at(page, at + 1, u8_at(page, at)), &run.look);
        const Look *look = &run.look;
        bool in_order = run.start < run.end &&
                        (!runs->len || g_array_index(runs, Run, runs->len - 1).end <= run.start);
        if (in_order && (of_paragraphs || look->deleted || look->inserted || look->hidden ||
                         look->has_data || look->font || look->symbol || look->in_symbol_font))
            g_array_append_val(runs, run);
    }
}

GArray *word_runs(const Word *word, WordTable pages)
{
    GArray *runs = g_array_new(false, false, sizeof(Run));
    Slice table = word_table(word, pages);
    if (word->version == 2 || table.size < 4)
        return runs;
    size_t width = word->version == 8 ? 4 : 2, listed = (table.size - 4) / (4 + width);
    /* Word 6 may list only the first pages; the rest follow them. */
    size_t count = word->version == 8 ? listed : MAX(listed, u16_at(word->header, 0x18e));
    uint64_t page = 0;
    for (size_t i = 0; i < count && reader_spend(word->reader, PAGE); i++) {
        page =
            i < listed ? number_at(table, 4 * listed + 4 + width * i, width) & 0x3fffff : page + 1;
        add_page(word, bytes_at(word->main, page * PAGE, PAGE), pages == TABLE_PARAGRAPH_PAGES,
                 runs);
    }
    return runs;
}

uint32_t word_find_symbol_font(const Word *word)
{
    enum { NAME_START = 39 };
    static const char name[] = "S\0y\0m\0b\0o\0l\0\0";
    Cursor fonts = cursor_at(word_table(word, TABLE_FONTS), 4);
    for (uint32_t number = 1; word->version == 8 && fonts.rest.size; number++)
        if (slice_equal(bytes_at(cursor_counted(&fonts, 1, 1), NAME_START, sizeof name),
                        slice_of(name, sizeof name)))
            return number;
    return 0;
}

static uint32_t font_of_normal_style(const Word *word)
{
    Cursor sheet = {.rest = word_table(word, TABLE_STYLES)};
    Slice facts = cursor_counted(&sheet, 2, 1), style = cursor_counted(&sheet, 2, 1);
    uint32_t at = u16_at(facts, 2);
    at = (at + u8_at(style, at) + 3) & ~1U;  /* past the name */
    at = (at + u16_at(style, at) + 3) & ~1U; /* past the paragraph's properties */
    Look look = {.font = u16_at(facts, 12) + 1};
    word_modify(word, bytes_at(style, at + 2, u16_at(style, at)), &look);
    return look.font;
}

GArray *word_code_pages(const Word *word)
{
    GArray *pages = g_array_new(false, false, sizeof(unsigned));
    g_array_append_val(pages, word->code_page);
    if (word->version != 6)
        return pages;
    for (Cursor fonts = cursor_at(word_table(word, TABLE_FONTS), 2); fonts.rest.size;) {
        /* Fonts of other scripts often claim the Western set, which is 0. */
        unsigned set = u8_at(cursor_counted(&fonts, 1, 1), 3);
        unsigned page =
            set && set < 254 && code_page_of_font(set) ? code_page_of_font(set) : word->code_page;
        g_array_append_val(pages, page);
    }
    uint32_t normal = font_of_normal_style(word);
    if (normal < pages->len)
        g_array_index(pages, unsigned, 0) = g_array_index(pages, unsigned, normal);
    return pages;
}
