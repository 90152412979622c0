/* The fields that a site makes of its sources' properties, and its other names for fields. */
#pragma once
#include "discovery/query/fields.h"

#define PROPERTY_PREFIX "property."

/* The order of a date that is all numbers and does not start with its year. */
typedef enum { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST } DateOrder;

/* What a Field of FACT_PROPERTY is the first member of. */
typedef struct {
    Field field;
    GStrv keys; /* of the properties that fill it, the preferred first */
    DateOrder order;
} PropertyField;

/* A property's name without letter case, accents, spaces and punctuation. */
char *property_key(const char *name);

typedef struct OwnFields OwnFields;

/*
 * A line is `NAME = TYPE: PROPERTY, PROPERTY` or `ALIAS = FIELD`. FAULT_REFUSED, with a message
 * that starts with the line.
 */
OwnFields *own_fields_parse(const char *text, GError **error);

/* Its lines in one spelling, without remarks. */
const char *own_fields_text(const OwnFields *fields);

/* As lexicon_field, for one thread at a time. It keeps each `property.NAME` that it is asked for.
 */
const Field *own_fields_find(OwnFields *fields, const char *name, GError **error);

/* Of the declared fields and the aliases, and then NULL. */
const char *const *own_fields_names(const OwnFields *fields);

void own_fields_free(OwnFields *fields);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnFields, own_fields_free)
