#include "discovery/extract/pages/ocr.h"

#include "discovery/extract/pages/ocr_engine.h"
#include "discovery/extract/pages/page_text.h"

#include <malloc.h>

enum {
    RANGES_MOST = 1000,         /* bytes of page numbers in a message */
    SMALL_MOST = 2500 * 1000,   /* pixels; a screen's worth, whose print may be too fine */
    LABEL_MOST_PIXELS = 400000, /* a picture of a few words, with no layout to find */
    SURE_LEAST = 4,             /* letters */
    MARGIN = 12,
};

static const double SHADOW_LEAST = 0.15; /* of the area */

struct Ocr {
    const Input *input;
    Output *output;
    const char *obstacle;
    bool used;
    GArray *waiting, *illegible; /* page numbers, rising */
};

Ocr *ocr_new(const Input *input, Output *output)
{
    Ocr *ocr = g_new(Ocr, 1);
    *ocr = (Ocr){.input = input, .output = output};
    ocr->waiting = g_array_new(false, false, sizeof(int));
    ocr->illegible = g_array_new(false, false, sizeof(int));
    return ocr;
}

void ocr_preload(const WorkerSetup *setup)
{
    ocr_engine_load(setup->languages);
}

static void note_page(GArray *pages, int page)
{
    if (!pages->len || g_array_index(pages, int, pages->len - 1) != page)
        g_array_append_val(pages, page);
}

bool ocr_admit(Ocr *ocr, int page)
{
    if (ocr->input->ocr && !(ocr->obstacle = ocr_engine_load(ocr->input->setup->languages)))
        return true;
    note_page(ocr->waiting, page);
    return false;
}

static bool reads_well(const Recognition *reading)
{
    return reading->sure >= SURE_LEAST && reading->sure * 2 >= reading->letters;
}

static bool reads_very_well(const Recognition *reading)
{
    return reads_well(reading) && reading->sure * 5 >= reading->letters * 4;
}

/* Takes `picture`, which may be NULL. */
static void try_again(Recognition *best, Pix *picture, Layout layout)
{
    g_autoptr(Pix) owned = picture;
    g_auto(Recognition) other = picture ? ocr_engine_read(picture, layout) : (Recognition){0};
    if (other.sure <= best->sure)
        return;
    recognition_clear(best);
    *best = other;
    other.text = NULL;
}

static Pix *enlarged(Pix *picture)
{
    g_autoptr(Pix) gray = pixConvertTo8(picture, false);
    g_autoptr(Pix) framed = pixAddContinuedBorder(gray, MARGIN, MARGIN, MARGIN, MARGIN);
    return MAX(pixGetWidth(picture), pixGetHeight(picture)) < 10000 ? pixScaleGray2xLI(framed)
                                                                    : NULL;
}

/* A page that reads well is read once. */
static Recognition recognise(Pix *picture, bool *illegible)
{
    static const int turns[] = {2, 1, 3};
    int64_t pixels = (int64_t)pixGetWidth(picture) * pixGetHeight(picture);
    Recognition best = ocr_engine_read(picture, LAYOUT_PAGE);
    /* In a photograph of a page, the part in shadow is lost while the rest reads well. */
    if (best.sure >= SURE_LEAST && pixGetDepth(picture) == 8 &&
        picture_darkness(picture) >= SHADOW_LEAST)
        try_again(&best, pixBackgroundNormSimple(picture, NULL, NULL), LAYOUT_PAGE);
    if (reads_very_well(&best) || (reads_well(&best) && pixels > SMALL_MOST))
        return best;

    bool writing = picture_shows_writing(picture);
    bool label = pixels <= LABEL_MOST_PIXELS;
    if (pixels <= SMALL_MOST && (writing || label || best.letters))
        try_again(&best, enlarged(picture), label && !best.letters ? LAYOUT_BLOCK : LAYOUT_PAGE);
    else if (writing && !best.letters)
        try_again(&best, pixClone(picture), LAYOUT_BLOCK);
    for (size_t i = 0; i < G_N_ELEMENTS(turns) && (writing || best.letters) && !reads_well(&best);
         i++)
        try_again(&best, pixRotateOrth(picture, turns[i]), LAYOUT_PAGE);
    *illegible = writing && !reads_well(&best);
    return best;
}

void ocr_read(Ocr *ocr, int page, Pix *picture, const char *typed)
{
    ocr->used = true;
    output_tool(ocr->output, ocr_engine_label());
    bool illegible = false;
    g_auto(Recognition) reading = recognise(picture, &illegible);
    if (illegible || !reading.text)
        note_page(ocr->illegible, page);
    if (reading.text) {
        g_autofree char *news = page_text_without(reading.text, "\n\n", typed ? typed : "");
        page_text_put(news, ocr->output);
    }
    output_progress(ocr->output);
}

static char *name_pages(const GArray *numbers)
{
    const int *pages = (const void *)numbers->data;
    size_t count = numbers->len, i = 0;
    GString *names = g_string_new(count == 1 ? "page" : "pages");
    for (; i < count && names->len < RANGES_MOST; i++) {
        g_string_append_printf(names, "%s %d", i ? "," : "", pages[i]);
        size_t first = i;
        while (i + 1 < count && pages[i + 1] == pages[i] + 1)
            i++;
        if (i > first)
            g_string_append_printf(names, "-%d", pages[i]);
    }
    if (i < count)
        g_string_append_printf(names, " and %zu more", count - i);
    return g_string_free(names, false);
}

void ocr_report(const Ocr *ocr)
{
    if (ocr->waiting->len) {
        g_autofree char *pages = name_pages(ocr->waiting);
        output_reason(ocr->output, REASON_NEEDS_OCR, "%s must be read by OCR%s%s", pages,
                      ocr->obstacle ? ", but " : "", ocr->obstacle ? ocr->obstacle : "");
    } else if (ocr->illegible->len) {
        g_autofree char *pages = name_pages(ocr->illegible);
        output_reason(ocr->output, REASON_ILLEGIBLE, "OCR cannot make out the writing on %s",
                      pages);
    }
}

void ocr_free(Ocr *ocr)
{
    /* A worker that stays large is replaced, and the next would load the engine again. */
    if (ocr->used)
        malloc_trim(0);
    g_array_unref(ocr->waiting);
    g_array_unref(ocr->illegible);
    g_free(ocr);
}
