/* Finds, among the texts that lead groups, those that a sketch is likely to be near. */
#pragma once
#include "discovery/review/shingles.h"

typedef struct Principals Principals;

/* Borrows the sketches of `count` texts. */
Principals *principals_new(const Sketch *sketches, uint32_t count, unsigned percent);

void principals_add(Principals *principals, uint32_t text);

enum { CANDIDATES_MOST = 6 };

/* Gives the likeliest first, and their number. Its work is bounded, however many are alike. */
size_t principals_near(const Principals *principals, uint32_t text,
                       uint32_t candidates[CANDIDATES_MOST]);

void principals_free(Principals *principals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Principals, principals_free)
