/* How far one stage of long work has come. Any thread may add to it or read it. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    _Atomic uint64_t done, total;             /* in things; the total is 0 while unknown */
    _Atomic uint64_t bytes_done, bytes_total; /* the same work in bytes, where that is known */
    atomic_bool finished;
} Progress;
