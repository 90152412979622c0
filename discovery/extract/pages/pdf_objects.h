/* A PDF's objects, through qpdf, for what poppler does not show. */
#pragma once
#include "base/slice.h"

#include <qpdf/qpdf-c.h>

typedef struct _qpdf_data Objects;

/* Lasts until qpdf_oh_release_all. What is missing is a null object, which any call here takes. */
typedef qpdf_oh Object;

/* NULL on failure. Borrows `bytes`. `password` is in UTF-8, or NULL. */
Objects *objects_open(Slice bytes, const char *password);

/* A PDF with no pages. */
Objects *objects_new(void);

void objects_free(Objects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Objects, objects_free)

/* The file as it now stands, with no encryption; NULL on failure. It borrows from `objects`. */
GBytes *objects_write(Objects *objects);

/* Of a dictionary or a stream. A key starts with a slash. */
Object object_get(Objects *objects, Object object, const char *key);

/* The same, from a page or the nearest of its ancestors that has it. */
Object object_inherit(Objects *objects, Object page, const char *key);

bool object_has_name(Objects *objects, Object object, const char *key, const char *name);

/* Empty for what is no dictionary or stream. */
GStrv object_keys(Objects *objects, Object object);

/* 0 for what is no array. */
int object_length(Objects *objects, Object array);

/* 0 for what is no number. */
double object_number(Objects *objects, Object object);

/* False, and `numbers` unchanged, unless it is an array of `count`. */
bool object_numbers(Objects *objects, Object array, double *numbers, int count);

/* A string, in UTF-8. NULL for anything else. */
char *object_text(Objects *objects, Object string);

/* Whether a stream is a JPEG image that lacks its data or its end, which poppler passes over. */
bool object_is_cut_jpeg(Objects *objects, Object stream);

/* The decoded bytes of a stream; NULL on failure, or for anything else. */
GBytes *object_content(Objects *objects, Object stream);

/* A stream's bytes, decrypted but not decoded; empty on failure. */
GBytes *object_raw_content(Objects *objects, Object stream);

Object object_new_stream(Objects *objects, Slice content);

/* The stream that draws an annotation as it now stands, if it has one. */
Object object_appearance(Objects *objects, Object annotation);

/* The dictionary of the document's form. */
Object objects_form(Objects *objects);

/* Appends the XML of its XFA form, if it has one. False if a part cannot be read. */
bool objects_xfa(Objects *objects, GString *xml);

/*
 * qpdf keeps every object that it has read, and listing the pages reads nearly all. So in a large
 * file pages are looked up one by one, and the caller opens it anew from time to time.
 */
bool objects_are_many(Objects *objects);
int objects_count_pages(Objects *objects);

/* 0 if it cannot be found. */
Object objects_page(Objects *objects, int index);

/* A set that owns the GBytes in it. */
static inline GHashTable *pdf_set_of_bytes(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}
