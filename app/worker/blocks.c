#include "app/worker/blocks.h"

#include "base/fault.h"
#include "discovery/worker/paper.h"

#include <stdlib.h>

enum { COLUMNS_MOST = 16 };

static const double LABEL_SHARE = 0.26, BULLET_SHARE = 0.035;

static const RowStyle STYLES[] = {
    [BLOCK_TITLE] = {.size = 22},
    [BLOCK_HEADING] = {.size = 11.5, .before = 15, .keep = 70},
    [BLOCK_SUBHEADING] = {.size = 9, .before = 8, .padding = 1, .keep = 15},
    [BLOCK_TEXT] = {.size = 9.5, .before = 4, .padding = 1},
    [BLOCK_BULLET] = {.size = 9.5, .before = 2},
    [BLOCK_WARNING] = {.size = 9.5, .before = 10, .padding = 7, .shaded = true},
    [BLOCK_FIELD] = {.size = 9, .before = 2.5},
    [BLOCK_CODE] = {.size = 9, .before = 2.5},
    [BLOCK_HEADER] = {.size = 8.5, .before = 5, .padding = 3, .keep = 45, .shaded = true},
    [BLOCK_ROW] = {.size = 9, .padding = 3, .rule_below = 0.4},
    [BLOCK_TOTAL] = {.size = 9, .padding = 3, .rule_below = 0.8},
    [BLOCK_WORDS] = {.size = 8},
    [BLOCK_BLANKS] = {.size = 8, .before = 30},
};

typedef struct {
    Pages *pages;
    Cell columns[COLUMNS_MOST], header[COLUMNS_MOST];
} Setter;

static const char *text_at(const GPtrArray *texts, unsigned place)
{
    return place < texts->len ? texts->pdata[place] : "";
}

static void set_title(Pages *pages, const GPtrArray *texts)
{
    pages_add(pages, &STYLES[BLOCK_TITLE], &(Cell){text_at(texts, 0), 1, .face = FACE_TITLE}, 1);
    pages_add(pages, &(RowStyle){.size = 10}, &(Cell){text_at(texts, 1), 1, .faint = true}, 1);
    pages_add(pages, &(RowStyle){.size = 4, .before = 8, .rule_above = 1.5},
              &(Cell){"", .share = 1}, 1);
}

static void set_widths(Setter *setter, const GPtrArray *texts)
{
    for (unsigned i = 0; i < COLUMNS_MOST; i++) {
        long percent = strtol(text_at(texts, i), NULL, 10);
        setter->columns[i] = (Cell){.share = (double)labs(percent) / 100, .right = percent < 0};
    }
}

static void set_table_row(Setter *setter, BlockKind kind, const GPtrArray *texts)
{
    Cell own[COLUMNS_MOST], *cells = kind == BLOCK_HEADER ? setter->header : own;
    unsigned count = MIN(texts->len, COLUMNS_MOST);
    for (unsigned i = 0; i < count; i++) {
        cells[i] = setter->columns[i];
        cells[i].text = texts->pdata[i];
        cells[i].face = kind == BLOCK_ROW ? FACE_PLAIN : FACE_BOLD;
    }
    pages_add(setter->pages, &STYLES[kind], cells, count);
    if (kind == BLOCK_HEADER)
        pages_repeat(setter->pages, &STYLES[kind], cells, count);
}

static void set_words(Pages *pages, const GPtrArray *texts)
{
    const RowStyle *style = &STYLES[BLOCK_WORDS];
    size_t widest = 0;
    for (unsigned i = 0; i < texts->len; i++)
        widest = MAX(widest, strlen(texts->pdata[i]));
    unsigned across = pages_columns(pages, style->size, widest + 1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned first = 0; first < texts->len; first += across) {
        g_string_truncate(line, 0);
        for (unsigned i = first; i < MIN(first + across, texts->len); i++)
            g_string_append_printf(line, "%-*s", (int)widest + 2, text_at(texts, i));
        pages_add(pages, style, &(Cell){g_strchomp(line->str), 1, .face = FACE_CODE}, 1);
    }
}

static void set_blanks(Pages *pages, const GPtrArray *texts)
{
    Cell cells[COLUMNS_MOST];
    unsigned count = MIN(texts->len, COLUMNS_MOST);
    for (unsigned i = 0; i < count; i++)
        cells[i] = (Cell){texts->pdata[i], 1.0 / count, .faint = true};
    RowStyle style = STYLES[BLOCK_BLANKS];
    style.rule_above = 0.5;
    style.padding = 2;
    pages_add(pages, &style, cells, count);
}

static void set_block(Setter *setter, BlockKind kind, const GPtrArray *texts)
{
    Pages *pages = setter->pages;
    const RowStyle *style = &STYLES[kind];
    const char *first = text_at(texts, 0);
    if (kind != BLOCK_ROW && kind != BLOCK_TOTAL)
        pages_repeat(pages, NULL, NULL, 0);
    switch (kind) {
    case BLOCK_TITLE:
        set_title(pages, texts);
        break;
    case BLOCK_HEADING:
        pages_add(pages, style, &(Cell){first, 1, .face = FACE_TITLE}, 1);
        break;
    case BLOCK_SUBHEADING:
    case BLOCK_WARNING:
        pages_add(pages, style, &(Cell){first, 1, .face = FACE_BOLD}, 1);
        break;
    case BLOCK_TEXT:
        pages_add(pages, style, &(Cell){first, .share = 1}, 1);
        break;
    case BLOCK_BULLET:
        pages_add(pages, style,
                  (Cell[]){{"\u2022", .share = BULLET_SHARE}, {first, .share = 1 - BULLET_SHARE}},
                  2);
        break;
    case BLOCK_FIELD:
    case BLOCK_CODE:
        pages_add(pages, style,
                  (Cell[]){{first, LABEL_SHARE, .faint = true},
                           {text_at(texts, 1), 1 - LABEL_SHARE,
                            .face = kind == BLOCK_CODE ? FACE_CODE : FACE_PLAIN}},
                  2);
        break;
    case BLOCK_WIDTHS:
        set_widths(setter, texts);
        break;
    case BLOCK_HEADER:
    case BLOCK_ROW:
    case BLOCK_TOTAL:
        set_table_row(setter, kind, texts);
        break;
    case BLOCK_WORDS:
        set_words(pages, texts);
        break;
    case BLOCK_BLANKS:
        set_blanks(pages, texts);
        break;
    }
}

static bool take_texts(Slice block, GPtrArray *texts)
{
    g_ptr_array_set_size(texts, 0);
    for (Slice cell; list_take(&block, &cell);) {
        if (!cell.size || cell.data[cell.size - 1] ||
            !g_utf8_validate((const char *)cell.data, -1, NULL))
            return false;
        g_ptr_array_add(texts, (void *)cell.data);
    }
    return !block.size;
}

bool blocks_set(Pages *pages, Slice blocks, GError **error)
{
    Setter setter = {.pages = pages};
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    bool sound = true;
    for (Slice block, kind; sound && list_take(&blocks, &block);) {
        sound = list_take(&block, &kind) && kind.size == 1 && *kind.data < G_N_ELEMENTS(STYLES) &&
                take_texts(block, texts);
        if (sound)
            set_block(&setter, *kind.data, texts);
    }
    pages_repeat(pages, NULL, NULL, 0);
    return (sound && !blocks.size) || fail(error, FAULT_FAILED, "a block is malformed");
}
