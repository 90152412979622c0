#include "discovery/extract/pages/pdf_hidden.h"

#include "discovery/extract/pages/pdf_survey.h"

enum { MARGIN_LEAST = 4 /* points */ };

bool pdf_is_cropped(Objects *objects, Object page)
{
    Survey boxes = pdf_survey_boxes(objects, page);
    Area media = boxes.media, crop = boxes.crop;
    return MAX(MAX(crop.left - media.left, crop.bottom - media.bottom),
               MAX(media.right - crop.right, media.top - crop.top)) >= MARGIN_LEAST;
}

bool pdf_has_layers_off(Objects *objects)
{
    Object layers = object_get(objects, qpdf_get_root(objects), "/OCProperties");
    Object usual = object_get(objects, layers, "/D");
    return object_has_name(objects, usual, "/BaseState", "/OFF") ||
           object_length(objects, object_get(objects, usual, "/OFF")) > 0;
}

GBytes *pdf_reveal(Objects *objects)
{
    qpdf_oh_remove_key(objects, qpdf_get_root(objects), "/OCProperties");
    for (int i = 0, pages = qpdf_get_num_pages(objects); i < pages; i++) {
        Object page = qpdf_get_page_n(objects, (size_t)i);
        qpdf_oh_replace_key(objects, page, "/CropBox", object_inherit(objects, page, "/MediaBox"));
        qpdf_oh_release_all(objects);
    }
    return objects_write(objects);
}
