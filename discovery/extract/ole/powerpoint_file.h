/* A presentation's objects as of its last edit (MS-PPT, 2.1.2), for the files that read it. */
#pragma once
#include "discovery/extract/ole/drawing.h"

typedef struct {
    Reader *reader;
    Slice stream, pictures;
    GTree *offsets;    /* in the stream, by the object's number */
    uint32_t document; /* the number of the object that lists the rest */
    bool has_history;  /* earlier edits are still in the stream */
} Presentation;

/* Fills in `offsets`, which is empty, and `document`. False if the chain of edits is broken. */
bool presentation_find_objects(Presentation *presentation, Slice current_user, uint32_t *lock);

/* Decrypts the objects and pictures in place, by the object `lock`. False if no password fits. */
bool presentation_unlock(Presentation *presentation, uint32_t lock);
