/* The names that SharePoint and Purview give to what we hold in fields. */
#pragma once
#include "discovery/query/query.h"

enum { KQL_FIELDS_MOST = 4 };

typedef struct {
    /* Any of them will do. They are of one kind, and end with NULL. `kind` has none. */
    const Field *fields[KQL_FIELDS_MOST + 1];
} KqlProperty;

/* The name runs from `start` to `end`. A field of that name comes first. Fails as field_find. */
bool kql_property_find(KqlProperty *property, const Dialect *dialect, const char *start,
                       const char *end, GError **error);

/* The media types that a value of `kind` stands for, and then NULL. FAULT_REFUSED. */
const char *const *kql_kind_types(const char *kind, GError **error);
