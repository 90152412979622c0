/* What a PDF page draws besides text, found at a small part of the cost of drawing it. */
#pragma once
#include "discovery/extract/pages/pdf_objects.h"

/* In the page's own coordinates. */
typedef struct {
    double left, bottom, right, top;
} Area;

static inline double area_size(Area area)
{
    return MAX(area.right - area.left, 0) * MAX(area.top - area.bottom, 0);
}

static inline Area area_within(Area a, Area b)
{
    return (Area){MAX(a.left, b.left), MAX(a.bottom, b.bottom), MIN(a.right, b.right),
                  MIN(a.top, b.top)};
}

typedef struct {
    Area area;
    double width, height; /* in pixels */
    int object;           /* its number, or 0 if it is inline */
    size_t text_before;   /* bytes of text that were shown before it, and so lie under it */
} PlacedImage;

typedef struct {
    bool complete; /* else a part could not be examined, and may draw anything */
    Area media, crop;
    int rotation; /* clockwise, in quarters */
    GArray *images;
    size_t text, invisible_text; /* bytes, roughly */
    size_t curves;               /* in filled paths, as letters drawn as outlines have */
    bool paints;
    bool strays; /* some text starts outside the media box */
} Survey;

/* Fills in only the boxes and the rotation. */
Survey pdf_survey_boxes(Objects *objects, Object page);

/* If `page` is 0, the result is incomplete and empty. */
Survey pdf_survey(Objects *objects, Object page);

/* Whether a form, such as an annotation's appearance, shows any text. */
bool pdf_survey_finds_text(Objects *objects, Object form);

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)
