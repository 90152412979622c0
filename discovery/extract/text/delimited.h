/* Tables in plain text. Their cells are words between punctuation, so only the type is at stake. */
#pragma once
#include "base/slice.h"

/* The media type of CSV or TSV if the first lines make it clear; else NULL. */
const char *delimited_type(Slice head);
