/* Which fields the index has by columns. */
#pragma once
#include "base/timestamp.h"
#include "discovery/index/sift.h"
#include "discovery/query/condition.h"

/* The column with the field's values, or TILE_COLUMNS. Custodians are there only as captured. */
TileColumn field_column(const Field *field);

/* What judge_in_range passes. */
static inline Between judge_range(const Judge *judge, const Field *field, int64_t low, int64_t high)
{
    return (Between){low, high, judge_in_range(judge, field, TIMESTAMP_UNKNOWN, low, high)};
}
