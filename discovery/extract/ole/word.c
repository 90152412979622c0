#include "discovery/extract/extractor.h"
#include "discovery/extract/ole/cipher.h"
#include "discovery/extract/ole/object.h"
#include "discovery/extract/ole/vba.h"
#include "discovery/extract/ole/word_file.h"

enum { ENCRYPTED = 0x100, SECOND_TABLES = 0x200, OBFUSCATED = 0x8000 };
enum { PAGE = 512, LAST_OF_WORD_95 = 105, WORD_2 = 0xa5db, MACINTOSH = 256 };

Slice word_table(const Word *word, WordTable table)
{
    uint64_t at = 0x9a + 8 * table;
    if (word->version == 2)
        at = 0x58 + 6 * table;
    else if (word->version == 6)
        at = table < 38 ? 0x58 + 8 * table : 0x192 + 8 * (table - 38);
    uint64_t size = number_at(word->header, at + 4, word->version == 2 ? 2 : 4);
    return bytes_at(word->tables, u32_at(word->header, at), size);
}

static void decrypt_stream(const Cipher *cipher, bool obfuscated, Slice stream)
{
    if (!obfuscated)
        cipher_decrypt_blocks(cipher, PAGE, stream);
    for (size_t i = 0; obfuscated && i < stream.size; i++) {
        uint8_t plain = stream.data[i] ^ rotate_left(cipher->secret[i % 16], 7);
        if (plain && stream.data[i])
            ((uint8_t *)stream.data)[i] = plain;
    }
}

static bool decrypt(Word *word, Cipher *cipher)
{
    bool obfuscated = word->version < 8 || u16_at(word->header, 10) & OBFUSCATED;
    if (obfuscated ? !cipher_unlock_xor(cipher, word->reader, u16_at(word->header, 16),
                                        u16_at(word->header, 14), NULL)
                   : !cipher_unlock(cipher, word->reader, word->tables, NULL))
        return false;
    Slice clear =
        reader_keep(word->reader, slice_first(word->main, word->version == 8 ? 0x44 : 0x34));
    decrypt_stream(cipher, obfuscated, word->main);
    memcpy((uint8_t *)word->main.data, clear.data, clear.size);
    if (word->version == 8) {
        decrypt_stream(cipher, obfuscated, word->tables);
        decrypt_stream(cipher, obfuscated, word->data);
    }
    return true;
}

/* Strings that each follow their length. Before version 8 they are narrow. */
static void put_strings(const Word *word, Cursor *cursor, uint32_t count, uint32_t extra)
{
    size_t unit = word->version == 8 ? 2 : 1;
    for (; count && cursor->rest.size; count--) {
        reader_line(word->reader, unit == 2 ? CODE_PAGE_UTF16 : word->code_page,
                    cursor_counted(cursor, unit, unit));
        cursor_bytes(cursor, extra);
    }
}

static void put_people(const Word *word)
{
    put_strings(word, &(Cursor){.rest = word_table(word, TABLE_COMMENTERS)}, UINT32_MAX, 0);
    if (!word->has_changes)
        return;
    output_hidden(word->reader->output, HIDDEN_CHANGES);
    Cursor revisers = cursor_at(word_table(word, TABLE_REVISERS), word->version == 8 ? 6 : 2);
    /* The first is always "Unknown". */
    cursor_counted(&revisers, word->version == 8 ? 2 : 1, word->version == 8 ? 2 : 1);
    put_strings(word, &revisers, UINT32_MAX, 0);
}

static void put_variables(const Word *word)
{
    Slice table = word_table(word, TABLE_VARIABLES);
    Cursor cursor = cursor_at(table, 6);
    put_strings(word, &cursor, u16_at(table, 2), u16_at(table, 4));
    put_strings(word, &cursor, u16_at(table, 2), 0);
}

/* Word's own start with an underscore. */
static void put_bookmarks(const Word *word)
{
    for (Cursor cursor = cursor_at(word_table(word, TABLE_BOOKMARKS), 6); cursor.rest.size;) {
        Slice name = cursor_counted(&cursor, 2, 2);
        if (u16_at(name, 0) != '_')
            reader_line(word->reader, CODE_PAGE_UTF16, name);
    }
}

/* A byte stands between each drawing and the next. */
static void put_drawings(const Word *word)
{
    for (Cursor cursor = {.rest = word_table(word, TABLE_DRAWINGS)}; cursor.rest.size;
         cursor_bytes(&cursor, 1))
        drawing_read(word->drawing, art_take(&cursor).body);
    drawing_put_pictures(word->drawing);
}

static void put_document(Word *word)
{
    g_autoptr(Numbering) numbering = numbering_new();
    word->numbering = numbering;
    word->symbol_font = word_find_symbol_font(word);
    word_put_text(word);
    word->numbering = NULL;
    if (word->version > 2)
        put_people(word);
    if (word->version == 8) {
        put_variables(word);
        put_bookmarks(word);
        Cursor saves = cursor_at(word_table(word, TABLE_SAVES), 6);
        put_strings(word, &saves, UINT32_MAX, 0);
        put_drawings(word);
    }
}

static bool open_streams(Word *word)
{
    Reader *reader = word->reader;
    word->main = reader->root ? reader_load(reader, reader->root, "WordDocument")
                              : reader_keep(reader, input_map(reader->input));
    word->header = word->tables = word->data = word->main;
    uint32_t flags = u16_at(word->header, 10), revision = u16_at(word->header, 2);
    if (word->main.size < 0x100 || u8_at(word->header, 1) < 0x80) {
        reader_damaged(reader, "its header");
        return false;
    }
    word->version = u16_at(word->header, 0) == WORD_2 ? 2 : revision <= LAST_OF_WORD_95 ? 6 : 8;
    word->encrypted = flags & ENCRYPTED;
    word->code_page = CODE_PAGE_WESTERN;
    if (word->version == 8) {
        word->tables =
            reader_load(reader, reader->root, flags & SECOND_TABLES ? "1Table" : "0Table");
        word->data = reader_load(reader, reader->root, "Data");
    } else if (u16_at(word->header, 0x14) == MACINTOSH) {
        word->code_page = 10000;
    } else {
        int of_language = gsf_msole_lid_to_codepage(u16_at(word->header, 6));
        word->code_page = of_language > 0 ? (unsigned)of_language : CODE_PAGE_WESTERN;
    }
    return true;
}

static void read_word(Reader *reader)
{
    Word word = {.reader = reader};
    Cipher cipher = {0};
    if (!open_streams(&word) || (word.encrypted && !decrypt(&word, &cipher)))
        return;
    g_autoptr(GsfInfile) objects = reader_storage(reader, reader->root, "ObjectPool");
    g_autoptr(GsfInfile) macros = reader_storage(reader, reader->root, "Macros");
    g_autoptr(Drawing) drawing = drawing_new(reader, word.main);
    g_autoptr(GHashTable) pictures = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) previews = g_array_new(false, false, sizeof(uint32_t));
    word.previews = previews;
    word.has_objects = objects && gsf_infile_num_children(objects) > 0;
    word.drawing = drawing;
    word.pictures = pictures;
    put_document(&word);

    /* A template's AutoText is a second document in the same streams. */
    uint32_t next = u16_at(word.header, 8);
    if (next && u16_at(word.main, next * PAGE) == u16_at(word.header, 0)) {
        word.header = rest_at(word.main, next * PAGE);
        put_document(&word);
    }
    object_put_all(reader, objects, "_");
    for (unsigned i = 0; i < previews->len && reader->needs_previews; i++)
        word_put_picture(&word, g_array_index(previews, uint32_t, i));
    vba_put(reader, macros);
    if (word.encrypted)
        cipher_read_bundle(&cipher, reader, "encryption");
}

static bool extract_word(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    return reader_run(input, output, read_word);
}

static Match match_word(const Input *input)
{
    bool word_2 = u16_at(input->head, 0) == WORD_2 && u16_at(input->head, 2) < 100;
    return word_2 || compound_holds(input, "WordDocument") ? MATCH_EXACT : MATCH_NONE;
}

const Extractor extractor_doc = {
    .name = "doc",
    .version = 2,
    .type = "application/msword",
    .match = match_word,
    .extract = extract_word,
};
