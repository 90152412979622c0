/* Office Art (MS-ODRAW): the words in shapes' properties, and the pictures. */
#pragma once
#include "discovery/extract/ole/reader.h"

/* PowerPoint's records have this form too. */
typedef struct {
    unsigned type;
    unsigned instance;
    bool container;
    Slice body;
} ArtRecord;

enum { ART_HEADER = 8, ART_BLIP_ENTRY = 0xf007 };

static inline ArtRecord art_take(Cursor *cursor)
{
    Slice header = cursor_bytes(cursor, ART_HEADER);
    return (ArtRecord){u16_at(header, 2), u16_at(header, 0) >> 4, (u8_at(header, 0) & 15) == 15,
                       cursor_bytes(cursor, u32_at(header, 4))};
}

static inline bool art_is_metafile(unsigned type)
{
    return type >= 0xf01a && type <= 0xf01c;
}

/* All the drawings of one document. */
typedef struct Drawing Drawing;

/* `delayed` is the stream that has the pictures which are not within their entries. */
Drawing *drawing_new(Reader *reader, Slice delayed);

/* Puts out WordArt, descriptions and links. It borrows the pictures until they are put out. */
void drawing_read(Drawing *drawing, Slice records);

/* Puts out the pictures met so far, except previews of objects that have been put out. */
void drawing_put_pictures(Drawing *drawing);

void drawing_free(Drawing *drawing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drawing, drawing_free)

/* Puts out the words of a Hyperlink Object (MS-OSHARED, 2.3.7.1) that follows its class id. */
void hyperlink_put(Reader *reader, Slice link);
