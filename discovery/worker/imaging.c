#include "discovery/worker/imaging.h"

#include "discovery/worker/protocol.h"

#include <stdlib.h>

const Member ORDER_MEMBERS[] = {
    MEMBER(1, NUMBER, Order, kind),
    MEMBER(2, BYTES, Order, content),
    MEMBER(3, NUMBER, Order, file_size),
    MEMBER(4, TEXT, Order, type),
    MEMBER(5, BYTES, Order, lines),
    MEMBER(6, NUMBER, Order, page),
    MEMBER(7, TEXT, Order, stamp),
    MEMBER(8, TEXT, Order, legend),
    MEMBER(9, NUMBER, Order, letter),
    MEMBER(10, NUMBER, Order, colour),
    MEMBER(11, NUMBER, Order, for_pdf),
    MEMBER(12, BYTES, Order, blackouts),
    MEMBER(13, NUMBER, Order, width),
    MEMBER(14, TEXT, Order, charset),
    {0},
};

const Member COVER_MEMBERS[] = {
    MEMBER(1, TEXT, Cover, reason),
    MEMBER(2, TEXT, Cover, pattern),
    MEMBER(3, NUMBER, Cover, page),
    MEMBER(4, BYTES, Cover, sides),
    {0},
};

const Member PROOF_MEMBERS[] = {
    MEMBER(1, TEXT, Proof, failure),    MEMBER(2, TEXT, Proof, flaw),
    MEMBER(3, NUMBER, Proof, pages),    MEMBER(4, NUMBER, Proof, missing),
    MEMBER(5, NUMBER, Proof, jpeg),     MEMBER(6, NUMBER, Proof, width),
    MEMBER(7, NUMBER, Proof, height),   MEMBER(8, TEXT, Proof, text),
    MEMBER(9, BYTES, Proof, covered),   MEMBER(10, BYTES, Proof, words),
    MEMBER(11, NUMBER, Proof, scanned), {0},
};

const Member PLACED_WORD_MEMBERS[] = {
    MEMBER(1, NEEDED, PlacedWord, text),
    MEMBER(2, NUMBER, PlacedWord, left),
    MEMBER(3, NUMBER, PlacedWord, top),
    MEMBER(4, NUMBER, PlacedWord, width),
    MEMBER(5, NUMBER, PlacedWord, height),
    MEMBER(6, NUMBER, PlacedWord, quarters),
    {0},
};

void imaging_put(GString *frames, ImagingFrame kind, Slice bytes)
{
    for (; bytes.size; bytes = slice_from(bytes, MIN(bytes.size, FRAME_MOST)))
        frame_put(frames, (FrameKind)kind, slice_first(bytes, FRAME_MOST));
}

void imaging_put_message(GString *frames, const Member *members, const void *message)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    message_encode(members, message, bytes);
    imaging_put(frames, IMAGING_PART, slice_of_buffer(bytes));
    frame_put(frames, (FrameKind)IMAGING_END, (Slice){0});
}

void imaging_list_add(GString *list, const Member *members, const void *message)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    message_encode(members, message, bytes);
    list_append(list, slice_of_buffer(bytes));
}

char *office_folder(void)
{
    static const char *const programs[] = {"/usr/local/bin/soffice", "/usr/bin/soffice"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *real = realpath(programs[i], NULL);
        if (real)
            return g_path_get_dirname(real);
    }
    return NULL;
}
