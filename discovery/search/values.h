/* What a field holds for an item: for sorting, counting and showing. */
#pragma once
#include "discovery/search/scope.h"

/* Start with `g_auto(Value) value = {0}`; it may be read into again and again. */
typedef struct {
    int64_t number;   /* of a time, size or number; TIMESTAMP_UNKNOWN if it has none */
    GPtrArray *texts; /* of any other kind of field; there may be none or several */
} Value;

static inline bool field_is_numeric(const Field *field)
{
    return field->kind == VALUE_TIME || field->kind == VALUE_SIZE || field->kind == VALUE_NUMBER;
}

/* As field_find, but FAULT_REFUSED for a field that can only be searched, such as `text`. */
const Field *value_field(const Scope *scope, const char *name, GError **error);

/* `hit->item` may be NULL for a fact of a whole record. */
bool value_read(Scope *scope, const Field *field, const Hit *hit, Value *value, GError **error);

/* Adds a copy, unless it is NULL. */
void value_add(Value *value, const char *text);

/* All of it, joined by "; ", with a time in the scope's zone. NULL if it has none. */
char *value_text(const Scope *scope, const Field *field, const Value *value);

/* Makes it no value, ready for value_add. */
void value_reset(Value *value);

void value_clear(Value *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Value, value_clear)
