/* How the parts of an Office package name one another (ECMA-376 part 2). */
#pragma once
#include "discovery/extract/office/package.h"

typedef struct {
    char *id;
    char *type;   /* the last word of its URI, which the strict and transitional forms share */
    char *target; /* a part's name, or an address outside */
    bool is_outside;
} Relation;

/* Where the relations of that part are kept; "" is the package itself. */
char *relations_name(const char *part_name);

/* Of Relation. Damage is reported. */
GArray *relations_read(const Part *relations, Output *output);
