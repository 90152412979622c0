#include "discovery/extract/ole/powerpoint_file.h"

#include "discovery/extract/ole/cipher.h"

enum { EDIT = 0x0ff5, DIRECTORY = 0x1772, PICTURE_ID = 16 };

/* PowerPoint encrypts with this when a presentation is only protected against changes. */
static const char USUAL_PASSWORD[] = "/01Hannes Ruescher/01";

static ArtRecord record_at(Slice stream, uint32_t offset)
{
    return art_take(&(Cursor){.rest = rest_at(stream, offset)});
}

/* Edits are met newest first, so the first entry for a number stands. */
static void add_directory(GTree *offsets, Slice directory)
{
    for (Cursor cursor = {.rest = directory}; cursor.rest.size;) {
        uint32_t range = cursor_number(&cursor, 4);
        for (uint32_t i = 0; i < range >> 20 && cursor.rest.size; i++) {
            void *number = GUINT_TO_POINTER((range & 0xfffff) + i);
            uint32_t offset = cursor_number(&cursor, 4);
            if (!g_tree_lookup_node(offsets, number))
                g_tree_insert(offsets, number, GUINT_TO_POINTER(offset));
        }
    }
}

bool presentation_find_objects(Presentation *presentation, Slice current_user, uint32_t *lock)
{
    uint32_t offset = u32_at(current_user, 16);
    Slice last = record_at(presentation->stream, offset).body;
    presentation->document = u32_at(last, 16);
    *lock = u16_at(presentation->stream, offset + UINT64_C(2)) == EDIT ? u32_at(last, 28) : 0;
    for (;;) {
        ArtRecord edit = record_at(presentation->stream, offset);
        ArtRecord directory = record_at(presentation->stream, u32_at(edit.body, 12));
        if (edit.type != EDIT || directory.type != DIRECTORY ||
            !reader_spend(presentation->reader, directory.body.size))
            return false;
        add_directory(presentation->offsets, directory.body);
        uint32_t earlier = u32_at(edit.body, 8);
        if (earlier == 0 || earlier >= offset)
            return earlier == 0;
        presentation->has_history = true;
        offset = earlier;
    }
}

/* The cipher starts anew at each field of a picture. */
static Slice decrypt_field(const Cipher *cipher, Cursor *cursor, uint64_t size)
{
    Slice field = cursor_bytes(cursor, size);
    cipher_decrypt_block(cipher, 0, field);
    return field;
}

static void decrypt_pictures(const Cipher *cipher, Slice pictures)
{
    for (Cursor stream = {.rest = pictures}; stream.rest.size >= ART_HEADER;) {
        cipher_decrypt_block(cipher, 0, slice_first(stream.rest, ART_HEADER));
        ArtRecord picture = art_take(&stream);
        Cursor fields = {.rest = picture.body};
        for (unsigned i = 0; i <= (picture.instance & 1); i++)
            decrypt_field(cipher, &fields, PICTURE_ID);
        decrypt_field(cipher, &fields, art_is_metafile(picture.type) ? 34 : 1);
        cipher_decrypt_block(cipher, 0, fields.rest);
    }
}

bool presentation_unlock(Presentation *presentation, uint32_t lock)
{
    Reader *reader = presentation->reader;
    Cipher cipher;
    uint32_t lock_offset =
        GPOINTER_TO_UINT(g_tree_lookup(presentation->offsets, GUINT_TO_POINTER(lock)));
    if (!cipher_unlock(&cipher, reader, record_at(presentation->stream, lock_offset).body,
                       USUAL_PASSWORD))
        return false;
    for (GTreeNode *node = g_tree_node_first(presentation->offsets); node;
         node = g_tree_node_next(node)) {
        uint32_t number = GPOINTER_TO_UINT(g_tree_node_key(node));
        Slice rest = rest_at(presentation->stream, GPOINTER_TO_UINT(g_tree_node_value(node)));
        if (number == lock || rest.size < ART_HEADER)
            continue;
        uint8_t header[ART_HEADER];
        Slice copy = slice_of(memcpy(header, rest.data, sizeof header), sizeof header);
        cipher_decrypt_block(&cipher, number, copy);
        Slice object = slice_first(rest, (size_t)u32_at(copy, 4) + ART_HEADER);
        if (reader_spend(reader, object.size))
            cipher_decrypt_block(&cipher, number, object);
    }
    decrypt_pictures(&cipher, presentation->pictures);
    cipher_read_bundle(&cipher, reader, "EncryptedSummary");
    return true;
}
