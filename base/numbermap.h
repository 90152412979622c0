/* A small value for each of many whole numbers. Neighbours with the same one take little room. */
#pragma once
#include "base/numberset.h"

typedef struct NumberMap NumberMap;

NumberMap *numbermap_new(void);

/* The value is not 0. */
void numbermap_put(NumberMap *map, uint64_t number, uint32_t value);

/* 0 for a number that was never put. */
uint32_t numbermap_get(const NumberMap *map, uint64_t number);

const NumberSet *numbermap_numbers(const NumberMap *map);

/* Those whose value is true in `wanted`, which has a place for each value and for 0. */
NumberSet *numbermap_select(const NumberMap *map, const bool *wanted);

void numbermap_free(NumberMap *map);
