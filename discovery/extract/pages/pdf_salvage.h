/* A PDF made of what is left of one that has lost its end. */
#pragma once
#include "base/slice.h"

/* It has the pages that remain, and one for each content stream or image that has lost its page. */
GBytes *pdf_salvage(Slice remains); /* NULL if there is nothing to read */
