/* An event: a ledger entry with the message that belongs to its action. */
#pragma once
#include "archive/ledger/entry.h"
#include "archive/producing.h"
#include "archive/reviewing.h"
#include "archive/safekeeping.h"
#include "archive/serving.h"
#include "archive/sourcing.h"
#include "base/numberset.h"

/* In all of these, text and bytes are borrowed, and a path may hold any bytes. */

typedef struct {
    const char *verifier;
    uint64_t cap;
    const char *program;
    Slice recovery_sha256; /* of the wrapped recovery key's line */
} Creation;

typedef struct {
    const char *settings;                           /* the text of the file */
    const char *words, *thesaurus, *noise, *fields; /* the dictionaries, an entry a line; or NULL */
} Configuration;

typedef struct {
    const char *kind;    /* of source */
    const char *source;  /* its name */
    const char *address; /* where the crawl starts */
    const char *program;
    const char *host;
    const char *manifest; /* the path of the list that came with a collection */
    Slice manifest_sha256;
    const char *mode;      /* NULL for a whole folder */
    const char *reason;    /* why it is full though that was not asked for */
    uint64_t defined;      /* the entry that first defined the source, if any did */
    const char *collector; /* the origin of the archive whose crawl it was, if that is another */
} CrawlStart;

#define MODE_FULL "full"
#define MODE_INCREMENTAL "incremental"
/* Of some paths in a folder, so that it tells nothing of the rest. */
#define MODE_PARTIAL "partial"

static inline bool crawl_is_partial(const CrawlStart *start)
{
    return g_strcmp0(start->mode, MODE_PARTIAL) == 0;
}

#define OUTCOME_COMPLETE "complete"
#define OUTCOME_INTERRUPTED "interrupted"
#define OUTCOME_FAILED "failed"

typedef enum { CRAWL_STORED, CRAWL_UNCHANGED, CRAWL_EXCLUDED, CRAWL_FAILED, CRAWL_SETS } CrawlSet;

const char *crawl_set_name(CrawlSet set);

/* Its subject is the crawl's start. */
typedef struct {
    const char *outcome;
    const char *message;
    uint64_t seen;
    /* Encoded NumberSets: of records for the first two, and of the entries that give reasons. */
    Slice sets[CRAWL_SETS];
    uint64_t bytes;    /* of what was stored */
    const char *hosts; /* a JSON list of what was asked of each */
} CrawlEnd;

/* What a source says about a document, apart from its bytes. */
typedef struct {
    int64_t modified, created;
    uint64_t mode, owner, group;
    Slice identity;      /* the same for as long as it is the same file, under any name */
    const char *access;  /* who may do what, as a JSON list; NULL if the mode says it all */
    const char *readers; /* who may read it, as ingest/readers.h has it; NULL if `access` must do */
} Attributes;

/* A document is its `space` and its `path`. */
typedef struct {
    uint64_t crawl;
    const char *space;
    const char *path;
    const char *source;
    const char *custodian;
    Slice content; /* an address */
    Slice content_salt;
    Attributes attributes;
    const char *medium;
    const char *delivered_by;
    const char *expected; /* the hash that came with it and was found right, as "md5:HEX" */
    const char *remark;
    Slice properties; /* whatever else the source says of it: a list of PropertyDetail */

    /* Where the source keeps a history. */
    const char *version; /* its id among the versions of `attributes.identity` */
    uint64_t rank;       /* its place in their order, if the source numbers them */
    uint64_t effective;  /* when it came into force there; 0 stands for its capture */
    Slice formerly;      /* the document's identity before its source was moved */
    uint64_t precedes;   /* for writer_add, which puts it in the entry */
} Capture;

/* The properties that the crawl itself gives a record. */
#define PROPERTY_LABEL "version label"
#define PROPERTY_AUTHOR "modified by"
#define PROPERTY_MADE_FROM "made from"     /* if its bytes are no file at its source */
#define PROPERTY_FORMER_PATH "former path" /* one for each move of its source */

/* In bytes: how much a connector may give as a document's properties, and a manifest again. */
enum { SOURCE_PROPERTIES_MOST = 100 * 1000 };

/* For changed, vanished, returned and renamed. Their subject is the record. */
typedef struct {
    uint64_t crawl;
    Attributes attributes; /* if changed or returned */
    uint64_t successor;    /* if renamed: the record at the new path */
    uint64_t effective;    /* when it was renamed or removed, if the source tells; else 0 */
} Observation;

/* For excluded and failed. Later crawls that meet the same refer to the same entry. */
typedef struct {
    uint64_t crawl;
    const char *space;
    const char *path;
    const char *reason;
} Omission;

/* Its subject is the record. One with many items takes several entries of one commit. */
typedef struct {
    Slice items;       /* a list of ItemDetail, each after its parent */
    uint64_t more;     /* 1 if a later entry goes on */
    const char *cause; /* why items were read again; NULL the first time */
    Slice retired;     /* the Descriptions that no longer hold */
} Extraction;

/* What one extraction entry said of one item. */
typedef struct {
    uint64_t entry, number;
} Description;

typedef struct {
    /* Where it sits. The record itself is number 0, and has none of the rest. */
    uint64_t number;
    uint64_t parent;
    const char *name;
    const char *place;
    const char *charset;
    const char *folder;   /* within its parent */
    int64_t listed;       /* the date that its parent gives it */
    const char *attached; /* for a copy that a person added: how it was made */
    Slice content;

    uint64_t children;
    uint64_t copies; /* how many of those a person attached */

    /* What was read from it. */
    const char *type;
    const char *extractor;
    Slice text; /* an address; empty if it has no text */
    int64_t date;
    Slice properties;   /* a list of PropertyDetail */
    uint64_t container; /* 1 if its children are not its family */
    const char *reason;
    const char *message;
    Slice md5, sha1;
} ItemDetail;

typedef struct {
    const char *name;
    const char *value;
} PropertyDetail;

/* For a correction, whose subject is the record, and for a merger. */
typedef struct {
    const char *from;
    const char *to;
    const char *reason;
} Reassignment;

typedef struct {
    const char *volume;
    Slice manifest_sha256;
} Seal;

/* Its subject is the plan. A disposal of many records takes several entries of one commit. */
typedef struct {
    uint64_t previous; /* the `destroyed` entry before this one, or 0 */
    Slice records;     /* an encoded NumberSet */
    Slice also;        /* likewise: other entries whose details go, since they name the records */
    Slice tombstones;  /* see destroyed.h */
    Slice packs; /* in the commit's last: those that were thinned, as drafts_encode lists them */
} Destruction;

typedef struct {
    uint64_t cap, before;
    const char *reason;
} CapChange;

/* A matter, a scope or a saved search, whole. Its subject is the entry that first defined it. */
typedef struct {
    const char *name;
    uint64_t matter; /* the entry that first defined the matter that it is in, or 0 */
    const char *description;
    Slice inquiry;  /* of a matter: what its searches start from */
    uint64_t ended; /* 1 if the matter is closed, or the scope or search removed */
    const char *reason;
    Slice before; /* the Definition that it replaces, without that one's `before` */
} Definition;

/* For tagged and untagged. Its subject is the record, if all the items are in one. */
typedef struct {
    const char *tag;
    uint64_t matter; /* as in a Definition */
    Slice ids;
    const char *note;
    Slice inquiry;     /* if the items are what a search found, */
    uint64_t position; /* when the ledger had this many entries */
} Tagging;

/* One of `source` and `folder` is set. */
typedef struct {
    const char *source;
    const char *folder;
    const char *owner; /* NULL if it has none from now on */
    const char *before;
    const char *reason;
} Ownership;

typedef struct {
    Slice inquiry;
    uint64_t position, words_entry;
    const char *statement;
    Slice ids;
    uint64_t matter; /* as in a Definition */
} ReceiptDetail;

/* A list of known files' hashes, as hash_list.h lays it out. It replaces any of the same name. */
typedef struct {
    const char *name;
    uint64_t hashes; /* 0 if the list is removed */
    uint64_t kinds;  /* a bit for each HashKind among them */
    Slice pages;
    const char *file; /* that it was read from */
    Slice file_sha256;
    const char *reason;
} HashListing;

/* Its subject is the plan, if it is about one. */
typedef struct {
    const char *attempt; /* as a command, such as "dispose run" */
    const char *cause;
} Refusal;

typedef union {
    Creation creation;
    Configuration configuration;
    CrawlStart crawl_start;
    CrawlEnd crawl_end;
    Capture capture;
    Observation observation;
    Omission omission;
    Extraction extraction;
    Reassignment reassignment;
    Seal seal;
    Destruction destruction;
    CapChange cap_change;
    Definition definition;
    Tagging tagging;
    Ownership ownership;
    ReceiptDetail receipt;
    HashListing hash_listing;
    Refusal refusal;
    KeyChange key_change;
    Handover handover;
    Destination destination;
    Refreshment refreshment;
    TimeStamp time_stamp;
    Remark remark;
    SourceDefinition source_definition;
    OffloadPlan offload_plan;
    Offloading offloading;
    BatesGrant bates_grant;
    ProductionEnd production_end;
    RedactionDetail redaction;
    ClawbackDetail clawback;
    UserDefinition user;
    TokenDefinition token;
    AccessDetail access;
    BatchDefinition batch;
    AlertDefinition alert;
    LocationDefinition location;
} EventMessage;

/* What an event that was taken in keeps of the collector's. A detail holds it, beside its message.
 */
typedef struct {
    Slice entry, detail;
} Original;

extern const Member ORIGINAL_MEMBERS[];

/* The field of every detail that holds its salt. */
enum { DETAIL_SALT_FIELD = 1 };

/* Empty for the acts of retention/, which has their messages and decodes `detail_bytes` itself. */
const Member *action_members(Action action);

/* Whether the message stands in the entry itself, rather than in an erasable detail. */
bool action_is_public(Action action);

/* Whether the catalog keeps its events whole, for catalog_each_act. */
bool action_is_act(Action action);

extern const Member ITEM_MEMBERS[], PROPERTY_MEMBERS[];

/* Each takes the next element off a list that event_decode has accepted. */
bool item_detail_take(Slice *items, ItemDetail *item);
bool property_detail_take(Slice *properties, PropertyDetail *property);
bool description_take(Slice *descriptions, Description *description);

bool property_detail_is_in(Slice properties, const PropertyDetail *property);
bool property_details_include(Slice all, Slice some);

/* The value of the next one of that name, which it takes off the list; NULL at the end. */
const char *property_detail_find(Slice *properties, const char *name);

/* Appends nothing for a value that is NULL. */
void property_detail_append(GString *properties, const char *name, const char *value);
void description_append(GString *descriptions, Description description);

/* Copies what was read, and leaves where the item sits. */
void item_detail_copy_reading(ItemDetail *item, const ItemDetail *from);

/* Start with `g_auto(Event) event = {0}`; it may be read into again and again. */
typedef struct {
    Entry entry;
    EventMessage as;
    GString *entry_bytes, *detail_bytes;
} Event;

/* When what an entry tells of came into force, from its message's `effective`. */
static inline int64_t effective_time(uint64_t given, const Entry *entry)
{
    return given ? (int64_t)MIN(given, (uint64_t)entry->time) : entry->time;
}

/* Fills `as` from the entry's body or from `detail_bytes`. FAULT_DAMAGED if that is malformed. */
bool event_decode(Event *event, GError **error);

/* Whether an extraction event describes item `number`. `item` borrows from the event. */
bool item_in_event(const Event *event, uint64_t number, ItemDetail *item);

/* One set of a crawl-finished event. FAULT_DAMAGED if it is malformed. */
NumberSet *crawl_end_set(const Event *end, CrawlSet set, GError **error);

void event_clear(Event *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Event, event_clear)
