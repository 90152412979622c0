/* The tables that say how a Word document's paragraphs are numbered. */
#include "discovery/extract/ole/word_file.h"

enum { DEFINITION_SIZE = 28, LEVEL_SIZE = 28, INSTANCE_SIZE = 16 };

static List *list_of(const Word *word, ListKind kind, uint32_t number)
{
    char name[16];
    g_snprintf(name, sizeof name, "%x", number);
    return numbering_list(word->numbering, kind, slice_of_text(name));
}

static void take_level(const Word *word, Cursor *cursor, List *list, unsigned number)
{
    enum { LEGAL = 4, OWN_RESTART = 8 };
    Slice facts = cursor_bytes(cursor, LEVEL_SIZE);
    cursor_bytes(cursor, u8_at(facts, 24) + u8_at(facts, 25));
    GString *pattern = g_string_new(NULL);
    for (Cursor units = {.rest = cursor_counted(cursor, 2, 2)}; units.rest.size;) {
        Slice unit = cursor_bytes(&units, 2);
        if (u16_at(unit, 0) < LIST_LEVELS)
            g_string_append_printf(pattern, "%%%u", u16_at(unit, 0) + 1);
        else
            reader_decode(word->reader, CODE_PAGE_UTF16, unit, pattern);
    }
    ListLevel *level = list_level(list, number);
    g_free(level->pattern);
    *level = (ListLevel){
        .pattern = g_string_free(pattern, false),
        .numeral = u8_at(facts, 4),
        .is_legal = u8_at(facts, 5) & LEGAL,
        .runs_over = u8_at(facts, 5) & OWN_RESTART ? number - MIN(u8_at(facts, 26), number) : 0,
        .has_start = true,
        .start = u32_at(facts, 0),
    };
}

/* The levels follow the table, beyond its stated size. */
static void read_definitions(const Word *word)
{
    enum { ONE_LEVEL = 1 };
    Slice table = word_table(word, TABLE_LIST_DEFINITIONS);
    if (!table.size)
        return;
    Cursor levels = cursor_at(word->tables, (uint64_t)(table.data - word->tables.data));
    for (Cursor heads = {.rest = cursor_counted(&levels, 2, DEFINITION_SIZE)}; heads.rest.size;) {
        Slice head = cursor_bytes(&heads, DEFINITION_SIZE);
        List *list = list_of(word, LIST_DEFINITION, u32_at(head, 0));
        unsigned count = u8_at(head, 26) & ONE_LEVEL ? 1 : LIST_LEVELS;
        for (unsigned i = 0; i < count && levels.rest.size; i++)
            take_level(word, &levels, list, i);
    }
}

static void take_override(const Word *word, Cursor *cursor, List *list)
{
    enum { RESTARTS = 0x10, HAS_LEVEL = 0x20 };
    uint32_t start = cursor_number(cursor, 4), flags = cursor_number(cursor, 4);
    ListLevel *level = list_level(list, flags & 15);
    if (flags & HAS_LEVEL)
        take_level(word, cursor, list, flags & 15);
    else
        level->start = start;
    level->has_start = level->restarts = flags & RESTARTS;
}

static void read_instances(const Word *word)
{
    Cursor overrides = {.rest = word_table(word, TABLE_LIST_INSTANCES)};
    Cursor heads = {.rest = cursor_counted(&overrides, 4, INSTANCE_SIZE)};
    for (uint32_t number = 1; heads.rest.size && number <= UINT16_MAX; number++) {
        Slice head = cursor_bytes(&heads, INSTANCE_SIZE);
        List *list = list_of(word, LIST_INSTANCE, number);
        list->base = list_of(word, LIST_DEFINITION, u32_at(head, 0));
        cursor_bytes(&overrides, 4);
        for (unsigned i = 0; i < u8_at(head, 12) && overrides.rest.size; i++)
            take_override(word, &overrides, list);
    }
}

/* NULL if the paragraph or style names none. A number is negated to keep the paragraph's indent. */
static List *instance_of(const Word *word, const Look *look)
{
    return look->has_list ? list_of(word, LIST_INSTANCE, (uint32_t)abs(look->list)) : NULL;
}

static void read_styles(const Word *word)
{
    enum { OF_PARAGRAPHS = 1, NO_BASE = 0xfff };
    Cursor sheet = {.rest = word_table(word, TABLE_STYLES)};
    Slice facts = cursor_counted(&sheet, 2, 1);
    for (uint32_t number = 0; number < u16_at(facts, 0) && sheet.rest.size; number++) {
        Slice style = cursor_counted(&sheet, 2, 1);
        uint32_t kind = u16_at(style, 2) & 15, base = u16_at(style, 2) >> 4;
        if (kind != OF_PARAGRAPHS)
            continue;
        Cursor fields = cursor_at(style, u16_at(facts, 2));
        cursor_counted(&fields, 2, 2); /* its name, which a NUL follows */
        cursor_bytes(&fields, 2);
        Look look = {0};
        word_modify(word, rest_at(cursor_counted(&fields, 2, 1), 2), &look);
        List *list = list_of(word, LIST_STYLE, number);
        list->depth = look.depth;
        list->parent = base == NO_BASE ? NULL : list_of(word, LIST_STYLE, base);
        list->base = look.has_list ? instance_of(word, &look) : list->parent;
    }
}

bool word_read_lists(const Word *word)
{
    if (word->version < 8 || !u32_at(word_table(word, TABLE_LIST_INSTANCES), 0))
        return false;
    read_definitions(word);
    read_instances(word);
    read_styles(word);
    return true;
}

char *word_count_paragraph(const Word *word, const Look *look)
{
    return list_count(instance_of(word, look), look->depth, list_of(word, LIST_STYLE, look->style));
}
