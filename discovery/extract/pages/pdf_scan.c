#include "discovery/extract/pages/pdf_scan.h"

#include "discovery/extract/pages/page_text.h"

#include <math.h>

enum {
    POINTS = 72, /* to the inch */
    DOTS_LEAST = 200,
    DOTS_USUAL = 300,
    DOTS_MOST = 400,
    SHEET = 612 * 792, /* square points */
    PIXELS_MOST = 36 * 1000 * 1000,
    SIDE_MOST = 32000,
    LAYER_LEAST = 50,     /* letters; fewer may be only a stamp */
    STAMP_MOST = 400,     /* letters; a page with more is taken to be typed */
    CURVES_LEAST = 150,   /* a dozen letters' worth */
    CURVES_ENOUGH = 3000, /* more than a logo has */
    TILE_LEAST = 64,      /* pixels; a smaller image is a rule, a shading or an icon */
    THUMBNAIL = 256,
};

/* Shares of the page's area. */
static const double PICTURES_LEAST = 0.03, COVER_LEAST = 0.8;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_t, cairo_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_surface_t, cairo_surface_destroy)

/* `part` is in points from the top left corner of the page as it is shown. */
static Pix *render(PopplerPage *page, cairo_rectangle_t part, double scale)
{
    double width = round(part.width * scale), height = round(part.height * scale);
    if (!(width >= 1 && height >= 1 && width <= SIDE_MOST && height <= SIDE_MOST))
        return NULL;
    g_autoptr(Pix) colour = pixCreateNoInit((int)width, (int)height, 32);
    if (!colour)
        return NULL;
    pixSetAll(colour);
    g_autoptr(cairo_surface_t) surface = cairo_image_surface_create_for_data(
        (uint8_t *)pixGetData(colour), CAIRO_FORMAT_RGB24, (int)width, (int)height, (int)width * 4);
    g_autoptr(cairo_t) cairo = cairo_create(surface);
    cairo_scale(cairo, width / part.width, height / part.height);
    cairo_translate(cairo, -part.x, -part.y);
    poppler_page_render(page, cairo);
    cairo_surface_flush(surface);
    Pix *gray = cairo_status(cairo) ? NULL : pixCreate((int)width, (int)height, 8);
    const uint32_t *pixel = pixGetData(colour);
    for (int y = 0; gray && y < (int)height; y++) {
        uint32_t *row = pixGetData(gray) + (size_t)y * (size_t)pixGetWpl(gray);
        for (int x = 0; x < (int)width; x++, pixel++)
            SET_DATA_BYTE(
                row, x,
                (uint8_t)(((*pixel >> 16 & 255) + (*pixel >> 7 & 510) + (*pixel & 255)) / 4));
    }
    return gray;
}

static cairo_rectangle_t whole_of(PopplerPage *page)
{
    cairo_rectangle_t whole = {0};
    poppler_page_get_size(page, &whole.width, &whole.height);
    return whole;
}

/* A blank page is often painted white, or one colour. */
static bool shows_ink(PopplerPage *page)
{
    cairo_rectangle_t whole = whole_of(page);
    g_autoptr(Pix) thumbnail = render(page, whole, THUMBNAIL / MAX(whole.width, whole.height));
    int levels = 2;
    if (thumbnail)
        pixNumColors(thumbnail, 1, &levels);
    return levels > 1;
}

/* A scan that has been through OCR has its words either invisible or under the picture. */
static bool has_text_layer(const Survey *survey, size_t letters)
{
    if (letters >= LAYER_LEAST && survey->invisible_text * 2 > survey->text)
        return true;
    for (size_t i = 0; letters > STAMP_MOST && i < survey->images->len; i++) {
        const PlacedImage *image = &g_array_index(survey->images, PlacedImage, i);
        if (image->text_before * 2 > survey->text &&
            area_size(image->area) >= COVER_LEAST * area_size(survey->media))
            return true;
    }
    return false;
}

typedef struct {
    Area bounds;
    double size;
    double scale; /* that of the one with most pixels */
} Pictures;

static GBytes *key_of(const PlacedImage *image)
{
    const double key[] = {image->object, image->area.left, image->area.bottom, image->area.right,
                          image->area.top};
    return g_bytes_new(key, sizeof key);
}

/* The images that have not been read. A scan may be in strips, so none is too thin to count. */
static Pictures gather(const Survey *survey, GHashTable *seen)
{
    Pictures all = {{INFINITY, INFINITY, -INFINITY, -INFINITY}, 0, 0};
    double most = 0;
    for (size_t i = 0; i < survey->images->len; i++) {
        const PlacedImage *image = &g_array_index(survey->images, PlacedImage, i);
        Area shown = area_within(image->area, survey->media);
        g_autoptr(GBytes) key = key_of(image);
        if (area_size(shown) <= 0 || MAX(image->width, image->height) < TILE_LEAST ||
            g_hash_table_contains(seen, key))
            continue;
        all.bounds = (Area){MIN(all.bounds.left, shown.left), MIN(all.bounds.bottom, shown.bottom),
                            MAX(all.bounds.right, shown.right), MAX(all.bounds.top, shown.top)};
        all.size += area_size(shown);
        if (image->width * image->height > most) {
            most = image->width * image->height;
            all.scale = sqrt(most / area_size(image->area));
        }
    }
    return all;
}

static void remember(const Survey *survey, GHashTable *seen)
{
    for (size_t i = 0; i < survey->images->len; i++) {
        const PlacedImage *image = &g_array_index(survey->images, PlacedImage, i);
        if (image->object)
            g_hash_table_add(seen, key_of(image));
    }
}

/* Some scanners give a point for each pixel, so a large page's bounds are those of a sheet. */
static double bounded(double scale, cairo_rectangle_t page)
{
    double size = MAX(page.width * page.height, 1), shrink = MIN(sqrt(SHEET / size), 1);
    if (scale <= 0 || scale * POINTS > DOTS_MOST + 1)
        scale = (double)DOTS_USUAL / POINTS;
    else if (scale * POINTS < (DOTS_LEAST - 1) * shrink)
        scale = DOTS_LEAST * shrink / POINTS;
    return MIN(MIN(scale, sqrt(PIXELS_MOST / size)), SIDE_MOST / MAX(page.width, page.height));
}

ScanPlan pdf_scan_plan(PopplerPage *page, const char *text, const Survey *survey, GHashTable *seen)
{
    TextQuality quality = page_text_judge(text);
    if (!quality.nonsense && has_text_layer(survey, quality.letters))
        return (ScanPlan){0};
    Pictures pictures = gather(survey, seen);
    bool sizeable = pictures.size > PICTURES_LEAST * area_size(survey->media);
    /* Without even its size, the whole file is reported, and only likely scans are worth reading.
     */
    bool unknown =
        !survey->complete && (area_size(survey->media) > 0 || quality.letters <= STAMP_MOST);
    bool drawn = quality.nonsense || (unknown && quality.letters) ||
                 survey->curves >= CLAMP(quality.letters * 2, CURVES_LEAST, CURVES_ENOUGH);
    bool wordless = !quality.letters && (survey->paints || survey->text || unknown);
    if (!drawn && !sizeable && !(wordless && (survey->images->len || shows_ink(page))))
        return (ScanPlan){0};
    remember(survey, seen);
    bool scanned = sizeable && !drawn;
    return (ScanPlan){scanned && quality.letters ? pictures.bounds : (Area){0},
                      bounded(scanned ? pictures.scale : 0, whole_of(page))};
}

static cairo_rectangle_t part_of(PopplerPage *page, const Survey *survey, Area area)
{
    PopplerRectangle crop = {0};
    poppler_page_get_crop_box(page, &crop);
    area = area_within(area, (Area){crop.x1, crop.y1, crop.x2, crop.y2});
    if (area_size(area) < POINTS)
        return whole_of(page);
    /* The margins, clockwise from the left. */
    const double margins[] = {area.left - crop.x1, crop.y2 - area.top, crop.x2 - area.right,
                              area.bottom - crop.y1};
    double width = area.right - area.left, height = area.top - area.bottom;
    bool sideways = survey->rotation % 2;
    return (cairo_rectangle_t){margins[(4 - survey->rotation) % 4],
                               margins[(5 - survey->rotation) % 4], sideways ? height : width,
                               sideways ? width : height};
}

Pix *pdf_scan_render(PopplerPage *page, const Survey *survey, ScanPlan plan)
{
    Pix *picture = render(page, part_of(page, survey, plan.area), plan.scale);
    if (!picture)
        return NULL;
    int dots = (int)round(plan.scale * POINTS);
    pixSetResolution(picture, dots, dots);
    picture_prepare(&picture, 0);
    return picture;
}

/* For LeakSanitizer: fontconfig holds its settings by offsets, which it takes for lost memory. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}
