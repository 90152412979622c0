/* Judges the items that the cluster leaves in doubt, by reading them again from the register. */
#pragma once
#include "discovery/cluster/glossary.h"
#include "discovery/index/field_source.h"
#include "discovery/query/tree.h"

typedef struct {
    const Index *index;
    const FieldSource *source;
    Glossary *glossary;
    const Node *node;
    const char *field;
} Retrial;

/* Adds to `found` those of `doubtful` in whose field the node has a match. */
bool retrial_run(const Retrial *retrial, const ItemSet *doubtful, ItemSet *found, GError **error);
