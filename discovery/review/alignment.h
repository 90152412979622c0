/* Finds where two sequences of numbers differ. */
#pragma once
#include <glib.h>
#include <stdint.h>

/* The elements of the first from `old_start` up to `old_end` gave way to those of the second. */
typedef struct {
    uint32_t old_start, old_end, new_start, new_end;
} Edit;

/*
 * An array of Edit, in order and apart, that turns the first into the second. They are as few as
 * can be, unless the two differ in a thousand places. Time is close to linear.
 */
GArray *alignment_find(const uint32_t *old, uint32_t old_count, const uint32_t *new,
                       uint32_t new_count);
