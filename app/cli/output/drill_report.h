/* The signed report of a drill, for people. */
#pragma once
#include "base/json.h"

#define DRILL_TITLE "muniment restore drill 1"

void print_drill(const Json *claims);

typedef struct {
    char text[40];
} DurationText;

/* As "0.4 s", "12 min" or "3.5 h". */
DurationText duration_text(double seconds);
