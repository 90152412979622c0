#include "discovery/query/field_column.h"

TileColumn field_column(const Field *field)
{
    if (field->home == HOME_ITEM && field->kind != VALUE_HASH)
        return field->kind == VALUE_SIZE ? TILE_SIZE : (TileColumn)(TILE_MEASURES + field->measure);
    if (field->home == HOME_POSTINGS && g_str_equal(field->name, "type"))
        return TILE_TYPE;
    if (field->home == HOME_POSTINGS && g_str_equal(field->name, "language"))
        return TILE_LANGUAGE;
    switch (field->fact) {
    case FACT_CUSTODIAN:
        return TILE_CUSTODIAN;
    case FACT_SOURCE:
        return TILE_SOURCE;
    case FACT_CAPTURED:
        return TILE_CAPTURED;
    case FACT_MODIFIED:
        return TILE_MODIFIED;
    default:
        return TILE_COLUMNS;
    }
}
