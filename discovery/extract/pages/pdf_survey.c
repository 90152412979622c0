#include "discovery/extract/pages/pdf_survey.h"

#include "discovery/extract/pages/pdf_tokens.h"

#include <cairo.h>
#include <math.h>

enum {
    OPERANDS = 6,
    DEPTH_MOST = 30,
    OBJECTS_MOST = 20 * 1000, /* drawn on one page */
};

typedef struct {
    cairo_matrix_t matrix;
    bool invisible;
    double leading;
} State;

typedef struct {
    Objects *objects;
    Survey *survey;
    int depth, drawn;
} Walk;

/* One content stream. */
typedef struct {
    Object resources;
    State state;
    cairo_matrix_t origin;
    GArray *saved;
    Slice rest;
    Slice operands[OPERANDS]; /* the last is the newest */
    size_t curves;            /* in the path being built */
    cairo_matrix_t line;      /* where the line of text starts */
} Run;

static const cairo_matrix_t UNMOVED = {.xx = 1, .yy = 1};

static void walk_content(Walk *walk, Slice content, Object resources, State state);

static Area area_of(Objects *objects, Object array)
{
    double box[4] = {0};
    object_numbers(objects, array, box, 4);
    return (Area){MIN(box[0], box[2]), MIN(box[1], box[3]), MAX(box[0], box[2]),
                  MAX(box[1], box[3])};
}

static Area transformed(Area area, const cairo_matrix_t *matrix)
{
    Area bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        double x = corner & 1 ? area.right : area.left, y = corner & 2 ? area.top : area.bottom;
        cairo_matrix_transform_point(matrix, &x, &y);
        bounds = (Area){MIN(bounds.left, x), MIN(bounds.bottom, y), MAX(bounds.right, x),
                        MAX(bounds.top, y)};
    }
    return bounds;
}

static void apply_matrix(Objects *objects, Object form, cairo_matrix_t *matrix)
{
    double m[6];
    if (object_numbers(objects, object_get(objects, form, "/Matrix"), m, 6))
        cairo_matrix_multiply(matrix, &(cairo_matrix_t){m[0], m[1], m[2], m[3], m[4], m[5]},
                              matrix);
}

static void place_image(Walk *walk, const State *state, double width, double height, int object)
{
    PlacedImage image = {transformed((Area){0, 0, 1, 1}, &state->matrix), width, height, object,
                         walk->survey->text};
    walk->survey->paints = true;
    if (width >= 1 && height >= 1 && isfinite(width * height * area_size(image.area)))
        g_array_append_val(walk->survey->images, image);
}

static void walk_form(Walk *walk, Object form, Object resources, State state)
{
    Objects *objects = walk->objects;
    g_autoptr(GBytes) content = walk->depth < DEPTH_MOST ? object_content(objects, form) : NULL;
    if (!content) {
        walk->survey->complete = false;
        return;
    }
    Object own = object_get(objects, form, "/Resources");
    apply_matrix(objects, form, &state.matrix);
    walk->depth++;
    walk_content(walk, slice_of_bytes(content), qpdf_oh_is_null(objects, own) ? resources : own,
                 state);
    walk->depth--;
}

/* Draws the resource that the last operand names. */
static void draw(Walk *walk, const Run *run, const char *kind, State state)
{
    Objects *objects = walk->objects;
    if (++walk->drawn > OBJECTS_MOST) {
        walk->survey->complete = false;
        return;
    }
    g_autofree char *name = pdf_token_name(run->operands[OPERANDS - 1]);
    Object object = object_get(objects, object_get(objects, run->resources, kind), name);
    if (object_has_name(objects, object, "/Subtype", "/Image"))
        place_image(walk, &state, object_number(objects, object_get(objects, object, "/Width")),
                    object_number(objects, object_get(objects, object, "/Height")),
                    qpdf_oh_get_object_id(objects, object));
    else if (qpdf_oh_is_stream(objects, object))
        walk_form(walk, object, run->resources, state);
}

static void draw_inline(Walk *walk, Run *run)
{
    double width = 0, height = 0;
    for (Slice key; (key = pdf_take_token(&run->rest)).size && !pdf_token_is(key, "ID");) {
        if (pdf_token_is(key, "/W") || pdf_token_is(key, "/Width"))
            width = pdf_token_number(pdf_take_token(&run->rest));
        else if (pdf_token_is(key, "/H") || pdf_token_is(key, "/Height"))
            height = pdf_token_number(pdf_take_token(&run->rest));
    }
    pdf_skip_inline_image(&run->rest);
    place_image(walk, &run->state, width, height, 0);
}

static void operate_on_path(Survey *survey, Run *run, uint8_t letter)
{
    if (letter == 'c' || letter == 'v' || letter == 'y') {
        run->curves++;
    } else if (letter == 'f' || letter == 'F' || letter == 'b' || letter == 'B') {
        survey->curves += run->curves;
        survey->paints = true;
        run->curves = 0;
    } else if (letter == 's' || letter == 'S' || letter == 'n') {
        survey->paints |= letter != 'n';
        run->curves = 0;
    }
}

static double operand(const Run *run, size_t from_last)
{
    return pdf_token_number(run->operands[OPERANDS - 1 - from_last]);
}

static cairo_matrix_t matrix_operand(const Run *run)
{
    return (cairo_matrix_t){operand(run, 5), operand(run, 4), operand(run, 3),
                            operand(run, 2), operand(run, 1), operand(run, 0)};
}

/* `letter` is the one after the T of the operator's name. */
static void operate_on_text(Survey *survey, Run *run, uint8_t letter)
{
    if (letter == 'j' || letter == 'J') {
        double x = run->line.x0, y = run->line.y0;
        cairo_matrix_transform_point(&run->state.matrix, &x, &y);
        Area media = survey->media;
        survey->strays |= x < media.left || x > media.right || y < media.bottom || y > media.top;
    } else if (letter == 'd' || letter == 'D') {
        cairo_matrix_translate(&run->line, operand(run, 1), operand(run, 0));
        run->state.leading = letter == 'D' ? -operand(run, 0) : run->state.leading;
    } else if (letter == 'm') {
        run->line = matrix_operand(run);
    } else if (letter == '*') {
        cairo_matrix_translate(&run->line, 0, -run->state.leading);
    } else if (letter == 'L') {
        run->state.leading = operand(run, 0);
    } else if (letter == 'r') {
        run->state.invisible = operand(run, 0) == 3;
    }
}

static void operate(Walk *walk, Run *run, Slice name)
{
    Slice last = run->operands[OPERANDS - 1];
    if (name.size == 2 && name.data[0] == 'T') {
        operate_on_text(walk->survey, run, name.data[1]);
    } else if (name.data[0] == '\'' || name.data[0] == '"') {
        operate_on_text(walk->survey, run, '*');
        operate_on_text(walk->survey, run, 'j');
    } else if (pdf_token_is(name, "BT")) {
        run->line = UNMOVED;
    } else if (pdf_token_is(name, "q")) {
        g_array_append_val(run->saved, run->state);
    } else if (pdf_token_is(name, "Q") && run->saved->len) {
        run->state = g_array_index(run->saved, State, run->saved->len - 1);
        g_array_set_size(run->saved, run->saved->len - 1);
    } else if (name.size == 1 || name.data[1] == '*') {
        operate_on_path(walk->survey, run, name.data[0]);
    } else if (pdf_token_is(name, "cm")) {
        cairo_matrix_t step = matrix_operand(run);
        cairo_matrix_multiply(&run->state.matrix, &step, &run->state.matrix);
    } else if (pdf_token_is(name, "Do")) {
        draw(walk, run, "/XObject", run->state);
    } else if (pdf_token_is(name, "scn") && last.size && last.data[0] == '/') {
        draw(walk, run, "/Pattern", (State){.matrix = run->origin});
    } else if (pdf_token_is(name, "BI")) {
        draw_inline(walk, run);
    }
}

static void walk_content(Walk *walk, Slice content, Object resources, State state)
{
    g_autoptr(GArray) saved = g_array_new(false, false, sizeof(State));
    Run run = {resources, state, state.matrix, saved, content, {{0}}, 0, UNMOVED};
    for (Slice token; (token = pdf_take_token(&run.rest)).size;) {
        uint8_t first = token.data[0];
        if (g_ascii_isalpha(first) || first == '\'' || first == '"') {
            operate(walk, &run, token);
        } else if (first == '(' || first == '<') {
            size_t size = (MAX(token.size, 2) - 2) / (first == '<' ? 2 : 1);
            walk->survey->text += size;
            walk->survey->invisible_text += run.state.invisible ? size : 0;
        } else {
            memmove(run.operands, run.operands + 1, sizeof run.operands - sizeof token);
            run.operands[OPERANDS - 1] = token;
        }
    }
}

/* A picture that is pasted onto a page is most often a stamp. */
static void walk_stamps(Walk *walk, Object page)
{
    Objects *objects = walk->objects;
    Object annotations = object_get(objects, page, "/Annots");
    for (int i = 0, count = object_length(objects, annotations); i < count; i++) {
        Object stamp = qpdf_oh_get_array_item(objects, annotations, i);
        if (!object_has_name(objects, stamp, "/Subtype", "/Stamp"))
            continue;
        Object form = object_appearance(objects, stamp);
        cairo_matrix_t own = UNMOVED;
        apply_matrix(objects, form, &own);
        Area from = transformed(area_of(objects, object_get(objects, form, "/BBox")), &own);
        Area to = area_of(objects, object_get(objects, stamp, "/Rect"));
        if (area_size(from) <= 0)
            continue;
        double x = (to.right - to.left) / (from.right - from.left);
        double y = (to.top - to.bottom) / (from.top - from.bottom);
        cairo_matrix_t fit = {x, 0, 0, y, to.left - x * from.left, to.bottom - y * from.bottom};
        walk_form(walk, form, qpdf_oh_new_null(objects), (State){.matrix = fit});
    }
}

static void append_content(Walk *walk, Object stream, GString *content)
{
    g_autoptr(GBytes) bytes = object_content(walk->objects, stream);
    if (bytes)
        buffer_append(content, slice_of_bytes(bytes));
    else if (!qpdf_oh_is_null(walk->objects, stream))
        walk->survey->complete = false;
    g_string_append_c(content, '\n');
}

Survey pdf_survey_boxes(Objects *objects, Object page)
{
    Survey survey = {.media = area_of(objects, object_inherit(objects, page, "/MediaBox"))};
    if (area_size(survey.media) <= 0)
        survey.media = (Area){0, 0, 612, 792}; /* as poppler assumes */
    survey.crop =
        area_within(area_of(objects, object_inherit(objects, page, "/CropBox")), survey.media);
    if (area_size(survey.crop) <= 0)
        survey.crop = survey.media;
    double degrees = fmod(object_number(objects, object_inherit(objects, page, "/Rotate")), 360);
    survey.rotation = isfinite(degrees) ? (int)(degrees + 360) / 90 % 4 : 0;
    return survey;
}

static void walk_page(Walk *walk, Object page)
{
    Objects *objects = walk->objects;
    Object parts = qpdf_oh_wrap_in_array(objects, object_get(objects, page, "/Contents"));
    Object resources = object_inherit(objects, page, "/Resources");
    g_autoptr(GString) content = g_string_new(NULL);
    for (int i = 0, count = object_length(objects, parts); i < count; i++)
        append_content(walk, qpdf_oh_get_array_item(objects, parts, i), content);
    walk_content(walk, slice_of_buffer(content), resources, (State){.matrix = UNMOVED});
}

Survey pdf_survey(Objects *objects, Object page)
{
    Survey survey = page ? pdf_survey_boxes(objects, page) : (Survey){0};
    survey.images = g_array_new(false, false, sizeof(PlacedImage));
    if (!page)
        return survey;
    survey.complete = true;
    Walk walk = {objects, &survey, 0, 0};
    walk_page(&walk, page);
    walk_stamps(&walk, page);
    return survey;
}

bool pdf_survey_finds_text(Objects *objects, Object form)
{
    g_auto(Survey) survey = pdf_survey(objects, 0);
    Walk walk = {objects, &survey, 0, 0};
    walk_form(&walk, form, qpdf_oh_new_null(objects), (State){.matrix = UNMOVED});
    return survey.text > 0;
}

void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->images, g_array_unref);
}
