/* Gives a stream line by line. */
#pragma once
#include "base/slice.h"

/* Start with `take` and `context`, and call `finish`. A line ends in LF, CRLF or CR. */
typedef struct {
    void (*take)(void *context, Slice line); /* without its end */
    void *context;
    GString *held;
    bool after_cr;
} Lines;

Sink lines_sink(Lines *lines);
void lines_finish(Lines *lines);
