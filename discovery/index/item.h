/* What the index keeps about an item, beside its words. */
#pragma once
#include "base/digest.h"

/* What is searched by range. Each is TIMESTAMP_UNKNOWN where an item does not have it. */
typedef enum {
    MEASURE_DATE,
    MEASURE_CREATED,
    MEASURE_SAVED,
    MEASURE_RECEIVED,
    MEASURE_PAGES,
    MEASURES
} Measure;

/* The field whose one word, "n", stands at the position of the last word of an item's text. */
#define FIELD_LENGTH "#length"

/* What never changes of an item's record. The index has it by columns, and not in the row. */
typedef struct {
    uint64_t epoch;
    int64_t captured, modified, effective;
    const char *source, *custodian; /* as captured */
} Provenance;

/* Everything is borrowed. */
typedef struct {
    uint32_t slot; /* its number in an open index; not stored */
    uint64_t
        record; /* the ledger entry that captured it, or the file that holds it; 0 if destroyed */
    uint64_t number;     /* 0 for the record itself; 1, 2, ... for what is inside */
    uint64_t parent;     /* the number of the item that holds it; for a record, see kinship.h */
    uint64_t extraction; /* the ledger entry that describes it */
    Slice detail;        /* the address of that entry's detail */
    const char *name;    /* any bytes */
    const char *type;
    Digest sha256;
    uint64_t size;
    int64_t measures[MEASURES];
    const char *extractor;        /* may be NULL */
    const char *language;         /* likewise */
    bool copied;                  /* a person has attached a copy of it */
    bool container;               /* its children are not its family */
    const char *reason;           /* NULL if it is wholly searchable */
    const char *message;          /* NULL without a reason */
    Slice sha1, md5;              /* empty if its bytes were not read */
    const Provenance *provenance; /* only for writing */
} Item;

static inline Slice item_hash(const Item *item, HashKind kind)
{
    if (kind == HASH_SHA256)
        return digest_slice(&item->sha256);
    return kind == HASH_SHA1 ? item->sha1 : item->md5;
}

/* The item is borrowed for the call. False ends the listing with that error. */
typedef bool ItemFunc(void *context, const Item *item, GError **error);
