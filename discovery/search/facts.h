/* The fields that are kept outside the index: how each is read, and how it is searched. */
#pragma once
#include "discovery/search/values.h"

/* Fills `value`, which is empty. */
typedef bool FactReader(Scope *scope, const Field *field, const Hit *hit, Value *value,
                        GError **error);

/* Those of `among` that pass. */
typedef ItemSet *FactSelector(Scope *scope, const Condition *condition, const ItemSet *among,
                              GError **error);

bool fact_has_values(Fact fact);
FactReader fact_read;

/* Reads the field of each, and judges its value. */
FactSelector facts_select_by_item;

/* Adds the id of the item at `slot`. */
bool value_add_id(Scope *scope, Value *value, uint32_t slot, GError **error);

/* For a Judge whose context is a Scope. */
ItemSet *facts_select(const Judge *judge, const Condition *condition, const ItemSet *among,
                      GError **error);

/* The slot of a current item. FAULT_REFUSED, with the cause, for any other text. */
bool slot_of_id(Searcher *searcher, const char *text, uint32_t *slot, GError **error);
