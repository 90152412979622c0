/* Reads the values that sources give as numbers, sizes and dates. */
#pragma once
#include "discovery/query/own_fields.h"

/* False if `text` is not of the field's type. A time that names no zone is in `zone`, or UTC. */
bool property_value_parse(const PropertyField *field, const char *text, GTimeZone *zone,
                          int64_t *value);
