/* What an image file says of itself: EXIF, XMP, IPTC and comments. */
#pragma once
#include "discovery/extract/bytes.h"
#include "discovery/extract/output.h"

typedef struct {
    Output *output;
    unsigned orientation; /* as in TIFF; 0 if not given */
    GDateTime *created, *saved;
} ImageNotes;

void image_notes_clear(ImageNotes *notes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImageNotes, image_notes_clear)

/* An unsigned number of up to 4 bytes; 0 if it is not all within `bytes`. */
uint32_t image_number(Slice bytes, uint64_t at, size_t size, bool big_endian);

/* Words in UTF-8, else Latin-1. They go into the text, and into `property` unless it is NULL. */
void image_notes_words(ImageNotes *notes, const char *property, Slice words);

/* `tiff` starts with a TIFF header. A `directory` of 0 means the one that the header names. */
void image_notes_exif(ImageNotes *notes, Slice tiff, uint64_t directory);

void image_notes_iptc(ImageNotes *notes, Slice records);
void image_notes_xmp(ImageNotes *notes, Slice packet);
