/* Captures what is new or changed at a source, and accounts for everything that it sees. */
#pragma once
#include "archive/catalog/catalog.h"
#include "base/relay.h"
#include "base/web_page.h"
#include "ingest/collection.h"
#include "ingest/connector.h"
#include "ingest/pace.h"

/* Progress counts each byte this often: once to hash it, and once to store it. */
enum { CRAWL_PASSES = 2 };

typedef struct CrawlRequest CrawlRequest;
typedef struct CrawlReport CrawlReport;

/*
 * For the holder of the ingest lock, with a writable catalog. A document that cannot be captured is
 * counted, and is no failure. FAULT_REFUSED: there is no such source, and nothing was written.
 * After any failure, what was committed stays and another run goes on from there.
 */
typedef bool CrawlFunc(Catalog *catalog, const CrawlRequest *request, CrawlReport *report,
                       GError **error);

/* Everything is borrowed, and what is not needed may be NULL. */
struct CrawlRequest {
    CrawlFunc *run;
    SourceKind kind;
    const Connector *connector; /* for crawl_run */
    SourceOptions source;       /* with a resolved address */
    const char *name;           /* keeps these documents apart from others at the same paths */
    const char *manifest;       /* the resolved path of `collection` */
    const Collection *collection;
    /* These three serve where the collection says nothing. */
    const char *custodian, *medium, *delivered_by;
    bool brings_text; /* its records come with their readings */
    bool reread;      /* trust no stamp, and read each stored copy back */
    bool readmit;     /* capture what a tombstone bars */
    bool allow_empty; /* a source with nothing in it really has been emptied */

    /* For a source with `terms`. */
    bool full;      /* look at everything, and not only at what has changed */
    bool scheduled; /* keep to its hours; and write nothing of a look that finds no change */
    Pace *pace;
    const GPtrArray *held; /* the custodians under a hold, as name_folded gives them */
    PageReader pages;

    Progress *progress;
    Relay *committed; /* signalled after each commit */
    void (*omitted)(void *context, bool failed, const char *path, const char *reason);
    void (*unlisted)(void *context, const char *path);
    void *context;
};

struct CrawlReport {
    Id id;         /* of the entry that started it; `entry` is 0 if it never started */
    bool finished; /* its end is in the ledger */
    uint64_t seen, stored, unchanged, excluded, failed;
    uint64_t bytes; /* of what was stored */
    uint64_t vanished, renamed;
    uint64_t barred;           /* of the excluded, those that have a destroyed record's bytes */
    uint64_t unlisted;         /* documents that the collection does not list */
    uint64_t other_custodian;  /* unchanged documents that stay with another custodian */
    uint64_t other_properties; /* those that lack a value which the manifest now gives */

    bool full;
    const char *reason; /* why it was full unasked, or NULL; it lasts for ever */
    char note[1000];    /* what else there is to say; or empty */
    uint64_t waiting;   /* errands that are left for the next crawl */
    uint64_t requests;
    int64_t as_of; /* of a collector: the archive has all that it had at this time; else 0 */
};

/* Walks one address with the request's connector. */
CrawlFunc crawl_run;

/* Counts what a crawl will see into the totals of its progress, until that is finished. */
void crawl_survey(const CrawlRequest *request);
