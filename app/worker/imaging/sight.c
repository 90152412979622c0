#include "app/worker/imaging/sight.h"

#include "base/fault.h"
#include "discovery/extract/pages/ocr_engine.h"
#include "discovery/worker/imaging.h"

#include <math.h>

typedef struct {
    Transcript *letters;
    cairo_matrix_t to_sheet;
    int quarters;
} Gathering;

static void take_word(void *context, const OcrWord *word)
{
    Gathering *gathering = context;
    const char *parting = word->starts_paragraph ? "\n\n" : word->starts_line ? "\n" : " ";
    if (gathering->letters->len)
        transcript_add(gathering->letters, slice_of_text(parting), (Patch){0}, 0);
    Patch place = {word->left, word->top, word->right, word->bottom};
    transcript_add(gathering->letters, slice_of_text(word->text),
                   patch_transform(place, &gathering->to_sheet),
                   (4 + word->quarters - gathering->quarters) % 4);
}

static float slant_of(Pix *picture)
{
    static const float LEAST = 0.75F, MOST = 12, CONFIDENCE_LEAST = 3;
    g_autoptr(Pix) ink = pixConvertTo1(picture, 150);
    float degrees = 0, confidence = 0;
    if (pixFindSkewSweepAndSearch(ink, &degrees, &confidence, 4, 4, MOST, 1, 0.1F) ||
        confidence < CONFIDENCE_LEAST || fabsf(degrees) < LEAST)
        return 0;
    return degrees * (float)G_PI / 180;
}

static Recognition read_turned(Pix *picture, Bearing *bearing, Layout layout, Transcript *letters)
{
    g_autoptr(Pix) upright =
        bearing->quarters ? pixRotateOrth(picture, bearing->quarters) : pixClone(picture);
    if (!upright)
        return (Recognition){0};
    if (!bearing->known)
        bearing->slant = slant_of(upright);
    if (bearing->slant != 0)
        picture_replace(&upright,
                        pixRotate(upright, bearing->slant, L_ROTATE_AREA_MAP, L_BRING_IN_WHITE,
                                  pixGetWidth(upright), pixGetHeight(upright)));
    Gathering gathering = {.letters = letters, .quarters = bearing->quarters};
    cairo_matrix_init_translate(&gathering.to_sheet, pixGetWidth(picture) / 2.0,
                                pixGetHeight(picture) / 2.0);
    cairo_matrix_rotate(&gathering.to_sheet, -(bearing->quarters * G_PI / 2 + bearing->slant));
    cairo_matrix_translate(&gathering.to_sheet, -pixGetWidth(upright) / 2.0,
                           -pixGetHeight(upright) / 2.0);
    pixSetResolution(upright, IMAGING_DPI, IMAGING_DPI);
    return ocr_engine_read_words(upright, layout, take_word, &gathering);
}

bool sight_read(Pix *picture, Bearing *bearing, Sight *sight, GError **error)
{
    /* Where it finds no layout it reads nothing, so the second try is without. */
    static const int turns[] = {0, 0, 2, 1, 3};
    *sight = (Sight){0};
    const Bearing given = *bearing;
    int sure = -1, found = 0;
    bool writing = false;
    for (size_t i = 0; i < (given.known ? 2 : G_N_ELEMENTS(turns)); i++) {
        if (i == 1 && found)
            continue;
        Bearing tried = given.known ? given : (Bearing){.quarters = turns[i]};
        g_autoptr(Transcript) letters = transcript_new();
        g_auto(Recognition) result =
            read_turned(picture, &tried, i == 1 ? LAYOUT_BLOCK : LAYOUT_PAGE, letters);
        if (!result.text)
            return fail(error, FAULT_FAILED, "OCR failed on it");
        if (result.sure > sure) {
            sight_clear(sight);
            sight->letters = g_steal_pointer(&letters);
            *bearing = (Bearing){true, tried.quarters, tried.slant};
            sure = sight->sure = result.sure;
            found = result.letters;
        }
        if (found && sure * 2 >= found)
            return true;
        writing = i ? writing : picture_shows_writing(picture);
        if (i && !writing && !found)
            break;
    }
    sight->illegible = writing;
    return true;
}
