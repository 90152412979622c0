#include "discovery/extract/office/flow.h"
#include "discovery/extract/office/symbol.h"
#include "discovery/extract/ole/word_file.h"

enum {
    PICTURE = 0x01,
    CELL_END = 0x07,
    FIELD_START = 0x13,
    FIELD_RESULT = 0x14,
    FIELD_END = 0x15,
    FIXED_HYPHEN = 0x1e,
};

enum { FIELD_DEPTH_MOST = 64, PIECE_ENTRY = 8 };

typedef struct {
    Word *word;
    Reader *reader;
    Flow *flow;
    GArray *runs, *code_pages;
    GArray *paragraphs; /* NULL if there are no lists */
    unsigned eastern_page;
    GString *decoded;
    unsigned fields;
    uint64_t in_code; /* a bit for each open field whose result has not begun */
    GString *code;    /* since the last mark of a field */
    bool in_object;   /* in the result of an EMBED field */
} Text;

static void add_decoded(Text *text, const Look *look, Slice words)
{
    if (text->in_code) {
        buffer_append(text->code, words);
        return;
    }
    if (look->hidden && !text_is_blank(words))
        output_hidden(text->reader->output, HIDDEN_TEXT);
    Wording wording = look->inserted ? WORDING_ADDED : WORDING_KEPT;
    if (look->deleted && look->inserted)
        wording = WORDING_WITHDRAWN;
    else if (look->deleted || look->hidden)
        wording = WORDING_REMOVED;
    flow_text(text->flow, words, wording);
}

static void add(Text *text, const Look *look, unsigned code_page, Slice bytes)
{
    if (!bytes.size)
        return;
    reader_decode(text->reader, code_page, bytes, g_string_truncate(text->decoded, 0));
    Slice words = slice_of_buffer(text->decoded);
    if (!look->symbol && !look->in_symbol_font) {
        add_decoded(text, look, words);
        return;
    }
    /* A symbol that was picked from a table is stored as a bracket. */
    g_autoptr(GString) shown = g_string_new(NULL);
    if (look->symbol && strspn(text->decoded->str, "(") == words.size)
        for (size_t i = 0; i < words.size; i++)
            symbol_append(shown, look->symbol);
    else
        symbol_append_text(shown, words);
    add_decoded(text, look, slice_of_buffer(shown));
}

static void end_code(Text *text)
{
    if (!text_is_blank(slice_of_buffer(text->code))) {
        flow_aside(text->flow, slice_of_buffer(text->code));
        flow_aside_break(text->flow);
    }
    g_string_truncate(text->code, 0);
}

static void end_paragraph(Text *text)
{
    end_code(text);
    flow_break(text->flow);
}

static void mark_field(Text *text, unsigned mark)
{
    const char *code = text->code->str;
    text->in_object = mark == FIELD_RESULT && g_str_has_prefix(code + (*code == ' '), "EMBED ");
    end_code(text);
    text->fields += mark == FIELD_START;
    uint64_t bit = text->fields - 1 < FIELD_DEPTH_MOST ? UINT64_C(1) << (text->fields - 1) : 0;
    text->in_code = mark == FIELD_START ? text->in_code | bit : text->in_code & ~bit;
    text->fields -= mark == FIELD_END && text->fields;
}

/* The choice made in a drop-down list is nowhere in the text. */
static void add_choice(Text *text, Slice field)
{
    enum { DROP_DOWN = 2, UNCHANGED = 25 };
    uint32_t kind = u16_at(field, 4) & 3, chosen = u16_at(field, 4) >> 2 & 31;
    if (u32_at(field, 0) != UINT32_MAX || kind != DROP_DOWN)
        return;
    Cursor cursor = cursor_at(field, 10);
    cursor_counted(&cursor, 2, 2);
    uint32_t usual = cursor_number(&cursor, 4) >> 16;
    for (int i = 0; i < 5; i++) { /* its format, help texts and macros */
        cursor_counted(&cursor, 2, 2);
        cursor_bytes(&cursor, 2);
    }
    cursor_bytes(&cursor, 6);
    for (chosen = MIN(chosen == UNCHANGED ? usual : chosen, UNCHANGED); chosen; chosen--)
        cursor_counted(&cursor, 2, 2);
    reader_decode(text->reader, CODE_PAGE_UTF16, cursor_counted(&cursor, 2, 2),
                  g_string_truncate(text->decoded, 0));
    flow_text(text->flow, slice_of_buffer(text->decoded), WORDING_KEPT);
}

static Slice data_at(const Word *word, uint32_t offset)
{
    return bytes_at(word->data, offset, u32_at(word->data, offset));
}

void word_put_picture(Word *word, uint32_t offset)
{
    enum {
        SHAPE = 0x64,
        SHAPE_WITH_NAME = 0x66,
        LINKED_BITMAP = 0x5e,
        LINKED_TIFF = 0x62,
        BITMAP = 0x63
    };
    Slice picture = data_at(word, offset);
    if (!g_hash_table_add(word->pictures, GUINT_TO_POINTER(offset)) ||
        !reader_spend(word->reader, picture.size))
        return;
    Cursor cursor = cursor_at(picture, u16_at(picture, 4));
    uint32_t kind = u16_at(picture, 6);
    if (kind == SHAPE_WITH_NAME || kind == LINKED_BITMAP || kind == LINKED_TIFF || kind == BITMAP)
        reader_line(word->reader, CODE_PAGE_WESTERN, cursor_counted(&cursor, 1, 1));
    if (kind == SHAPE || kind == SHAPE_WITH_NAME) {
        drawing_read(word->drawing, cursor.rest);
        drawing_put_pictures(word->drawing);
    } else if (cursor.rest.size) {
        g_autofree char *place = g_strdup_printf("picture-at-%u", offset);
        output_child(word->reader->output, &(Child){.place = place, .suffix = ".wmf"},
                     source_of_slice(&cursor.rest));
    }
}

static void read_data(Text *text, const Look *look)
{
    Word *word = text->word;
    if (word->version == 2 || (text->in_object && !word->has_objects && word->encrypted))
        reader_cannot_read(text->reader, "its pictures and objects");
    if (!look->has_data)
        return;
    Slice data = data_at(word, look->data);
    if (text->in_object && word->has_objects)
        g_array_append_val(word->previews, look->data);
    else if (look->form_field)
        add_choice(text, rest_at(data, u16_at(data, 4)));
    else
        word_put_picture(word, look->data);
}

/* The marks of notes and comments, and optional hyphens, stand within words and leave no gap. */
static void add_control(Text *text, const Look *look, unsigned control)
{
    if (control == CELL_END || control == '\f' || control == '\r' || control == 0x0e)
        end_paragraph(text);
    else if (control >= FIELD_START && control <= FIELD_END)
        mark_field(text, control);
    else if (control == FIXED_HYPHEN)
        add(text, look, CODE_PAGE_LATIN1, slice_of_text("-"));
    else if (control == '\n' || control == '\v')
        add(text, look, CODE_PAGE_LATIN1, slice_of_text("\n"));
    else if (control == '\t' || control == PICTURE)
        add(text, look, CODE_PAGE_LATIN1, slice_of_text(" "));
    if (control == PICTURE)
        read_data(text, look);
}

/* Word 95 for East Asia widens its code page: a lead byte, or else a tag, is in the upper half. */
static void add_widened(Text *text, const Look *look, Slice bytes)
{
    for (size_t at = 0; at + 1 < bytes.size; at += 2) {
        const uint8_t pair[] = {bytes.data[at + 1], bytes.data[at]};
        if (pair[0] >= 0x80)
            add(text, look, text->eastern_page, slice_of(pair, 2));
        else
            add(text, look, pair[0] ? CODE_PAGE_WESTERN : text->eastern_page,
                slice_of(pair + 1, 1));
    }
}

static void add_words(Text *text, const Look *look, bool wide, Slice bytes)
{
    unsigned font = look->font < text->code_pages->len ? look->font : 0;
    if (wide && text->word->version < 8)
        add_widened(text, look, bytes);
    else
        add(text, look, wide ? CODE_PAGE_UTF16 : g_array_index(text->code_pages, unsigned, font),
            bytes);
}

static unsigned find_eastern_page(const GArray *code_pages)
{
    for (unsigned i = 0; i < code_pages->len; i++)
        if (g_array_index(code_pages, unsigned, i) / 100 == 9)
            return g_array_index(code_pages, unsigned, i);
    return g_array_index(code_pages, unsigned, 0);
}

static unsigned first_run_after(const GArray *runs, uint64_t offset)
{
    unsigned low = 0;
    for (unsigned high = runs->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(runs, Run, middle).end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A paragraph's properties go by the offset of its end. A fast save may have changed them. */
static void number_paragraph(Text *text, const Look *of_end, uint64_t offset)
{
    if (!text->paragraphs || of_end->deleted)
        return;
    unsigned index = first_run_after(text->paragraphs, offset);
    if (index == text->paragraphs->len ||
        g_array_index(text->paragraphs, Run, index).start > offset)
        return;
    Look look = g_array_index(text->paragraphs, Run, index).look;
    look.has_list |= of_end->has_list;
    look.list = of_end->has_list ? of_end->list : look.list;
    look.depth = of_end->depth ? of_end->depth : look.depth;
    g_autofree char *number = word_count_paragraph(text->word, &look);
    flow_number(text->flow, number);
}

static void add_run(Text *text, const Look *look, bool wide, Slice bytes)
{
    size_t unit = wide ? 2 : 1, start = 0;
    text->word->has_changes |= look->deleted || look->inserted;
    for (size_t at = 0; at + unit <= bytes.size; at += unit) {
        if (bytes.data[at] >= ' ' || (wide && bytes.data[at + 1]))
            continue;
        add_words(text, look, wide, bytes_at(bytes, start, at - start));
        if (bytes.data[at] == '\r' || bytes.data[at] == CELL_END)
            number_paragraph(text, look, (uint64_t)(bytes.data + at - text->word->main.data));
        add_control(text, look, bytes.data[at]);
        start = at + unit;
    }
    add_words(text, look, wide, slice_from(bytes, start));
}

typedef struct {
    uint64_t offset, count;
    bool wide;
    uint32_t modifier; /* as the piece's entry has it */
    Slice modifiers;   /* those that it refers to */
} Piece;

static void add_piece(Text *text, Piece piece)
{
    Slice main = text->word->main;
    uint64_t at = piece.offset, end = at + (piece.count << piece.wide);
    if (end > main.size)
        reader_damaged(text->reader, "its text");
    while (at < MIN(end, main.size)) {
        unsigned index = first_run_after(text->runs, at);
        const Run *run = index < text->runs->len ? &g_array_index(text->runs, Run, index) : NULL;
        bool within = run && run->start <= at;
        uint64_t size = MIN(end, within ? run->end : run ? run->start : end) - at;
        Slice bytes = bytes_at(main, at, size + (size & piece.wide));
        if (!reader_spend(text->reader, bytes.size + piece.modifiers.size))
            return;
        Look look = within ? run->look : (Look){0};
        if (piece.modifier & 1)
            word_modify(text->word, piece.modifiers, &look);
        else
            word_modify_short(piece.modifier >> 1 & 0x7f, (uint8_t)(piece.modifier >> 8), &look);
        add_run(text, &look, piece.wide, bytes);
        at += bytes.size;
    }
}

static uint32_t story_size(const Word *word, unsigned story)
{
    if (word->version == 2 && story > STORY_COMMENTS)
        return 0;
    return u32_at(word->header, (word->version == 8 ? 0x4c : 0x34) + 4 * story);
}

static bool is_all_wide(const Word *word)
{
    return word->version > 2 && u16_at(word->header, 10) & 0x1000;
}

/* The text is a list of pieces of the main stream, which fast saves leave in any order. */
static bool add_pieces(Text *text, Slice table)
{
    const Word *word = text->word;
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Slice));
    Cursor cursor = {.rest = table};
    uint32_t kind = 0;
    while ((kind = cursor_number(&cursor, 1)) == 1) {
        Slice group = cursor_counted(&cursor, 2, 1);
        g_array_append_val(groups, group);
    }
    Slice list = cursor_counted(&cursor, word->version == 2 ? 2 : 4, 1);
    if (kind != 2 || list.size < 8 + PIECE_ENTRY)
        return false;
    size_t count = (list.size - 4) / (4 + PIECE_ENTRY);
    bool sound =
        !cursor.overrun && u32_at(list, 0) == 0 && u32_at(list, 4 * count) >= story_size(word, 0);
    for (size_t i = 0; i < count; i++) {
        uint32_t start = u32_at(list, 4 * i), end = u32_at(list, 4 * i + 4);
        Slice entry = bytes_at(list, 4 * count + 4 + PIECE_ENTRY * i, PIECE_ENTRY);
        Piece piece = {u32_at(entry, 2), end - start, is_all_wide(word), u16_at(entry, 6), {0}};
        if (word->version == 8) {
            piece.wide = !(piece.offset & 1 << 30);
            piece.offset = (piece.offset & 0x3fffffff) >> !piece.wide;
        }
        if (piece.modifier & 1 && piece.modifier >> 1 < groups->len && word->version > 2)
            piece.modifiers = g_array_index(groups, Slice, piece.modifier >> 1);
        piece.modifier = word->version > 2 ? piece.modifier : 0;
        if (start <= end)
            add_piece(text, piece);
        sound &= start <= end;
    }
    return sound;
}

void word_put_text(Word *word)
{
    g_autoptr(GArray) runs = word_runs(word, TABLE_CHARACTER_PAGES);
    g_autoptr(GArray) paragraphs =
        word_read_lists(word) ? word_runs(word, TABLE_PARAGRAPH_PAGES) : NULL;
    g_autoptr(GArray) code_pages = word_code_pages(word);
    g_autoptr(Flow) flow = flow_new(word->reader->output);
    g_autoptr(GString) decoded = g_string_new(NULL);
    g_autoptr(GString) code = g_string_new(NULL);
    Text text = {.word = word,
                 .reader = word->reader,
                 .flow = flow,
                 .runs = runs,
                 .code_pages = code_pages,
                 .paragraphs = paragraphs,
                 .eastern_page = find_eastern_page(code_pages),
                 .decoded = decoded,
                 .code = code};
    Slice pieces = word_table(word, TABLE_PIECES);
    bool fast_saved = u16_at(word->header, 10) & 4;
    if (fast_saved || (word->version == 8 && pieces.size)) {
        if (!add_pieces(&text, pieces))
            reader_damaged(word->reader, "its piece table");
    } else {
        Piece whole = {.offset = u32_at(word->header, 0x18), .wide = is_all_wide(word)};
        for (unsigned story = 0; story < STORY_COUNT; story++)
            whole.count += story_size(word, story);
        if (word->version == 8 && !word->tables.size)
            reader_damaged(word->reader, "its table stream");
        else
            add_piece(&text, whole);
    }
    end_paragraph(&text);
    if (story_size(word, STORY_COMMENTS))
        output_hidden(word->reader->output, HIDDEN_COMMENTS);
}
