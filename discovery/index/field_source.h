/* An item's fields as text, from the evidence. */
#pragma once
#include "discovery/index/item.h"
#include "discovery/index/words.h"

/* Takes fields one after the other. `begin` ends the one before, and gives the next one's sink. */
typedef struct {
    bool (*begin)(void *context, const char *field, Sink *text, GError **error);
    void *context;
} FieldTaker;

/* What it takes to find an indexed item in the evidence. */
typedef struct {
    uint64_t extraction, number;
    const char *reason; /* interned */
    uint32_t slot;
} ItemLead;

static inline ItemLead item_lead(const Item *item)
{
    return (ItemLead){item->extraction, item->number, g_intern_string(item->reason), item->slot};
}

/* Gives items' fields again, as they were indexed. Each thread opens a reader of its own. */
typedef struct {
    void *(*open)(void *context);
    /* Without `with_text` it leaves out the field "text", which costs the most. */
    bool (*read)(void *reader, const ItemLead *item, bool with_text, FieldTaker taker,
                 GError **error);
    void (*close)(void *reader);
    void *context;
    const SiteWords *site; /* that cut them */
} FieldSource;
