/* The API's routes. Dispatch, the check of roles, the log and the OpenAPI document all read these.
 */
#pragma once
#include "app/web/http/exchange.h"

enum {
    ADMINISTRATOR = 1 << ROLE_ADMINISTRATOR,
    MANAGER = 1 << ROLE_RECORDS_MANAGER,
    COUNSEL = 1 << ROLE_COUNSEL,
    REVIEWER = 1 << ROLE_REVIEWER,
    AUDITOR = 1 << ROLE_AUDITOR,
    EMPLOYEE = 1 << ROLE_EMPLOYEE,
    RECEIVER = 1 << ROLE_RECEIVER,

    LAWYERS = ADMINISTRATOR | COUNSEL,
    CASE_TEAM = LAWYERS | REVIEWER, /* only they may name a matter */
    KEEPERS = ADMINISTRATOR | MANAGER,
    OVERSEERS = KEEPERS | AUDITOR,
    STAFF = OVERSEERS | COUNSEL, /* no item is hidden from them */
    USERS = STAFF | REVIEWER | EMPLOYEE,
    ANYBODY = 0, /* without a login */
};

typedef enum {
    /* How the ledger tells of it. A change has an entry of its own. */
    SEARCHES = 1 << 0,
    VIEWS = 1 << 1,
    DOWNLOADS = 1 << 2,

    READS = 1 << 3,     /* it changes nothing, though it is no GET */
    IN_PERSON = 1 << 4, /* not with a token */
    SIGNED = 1 << 5,    /* and with the user's password again */
    AT_FIRST = 1 << 6,  /* open to a user who has yet to change a temporary password */
    JOB = 1 << 7,       /* it answers at once with a job, whose results are of its `answer` */
    BYTES = 1 << 8,     /* its body is a file's bytes, and its parameters are in the address */
    OF_LOG = 1 << 9,    /* it reads the log of access */

    MAY_SEARCH = 1 << 10, /* as SEARCHES for the ledger, if it is given a query of any kind */
    OWNS_LAG = 1 << 11,   /* a search that may lag behind a crawl, since it then says so */

    FEED = 1 << 12,  /* for OpenSearch's clients: it takes Basic, and passes over empty values */
    APART = 1 << 13, /* it waits for another server, so it has a process of its own and no seat */
} RouteFlag;

/* Leaves a reply. */
typedef void RouteFunc(Exchange *exchange);

typedef struct Route {
    const char *call; /* as "GET /api/items/{id}" */
    uint64_t roles;
    const char *summary;

    /*
     * The command, whose words are taken as they are, but for these. {name} is a parameter that
     * must be given, and {name?} one that may be. @me is the user's name, and @out the file to
     * answer with. For a route with a `handle` the first word is only a label.
     */
    const char *line;

    /*
     * Further parameters, each passed as the option of its name. `name=other` is passed as --other,
     * `name=` not at all, and a list with a comma after it as one value.
     */
    const char *options;

    const char *answer; /* a schema, with [] for a list of them; or a media type */
    uint64_t flags;
    const char *title; /* of its job or its download, with {name} as above */
    RouteFunc *handle; /* NULL to run the command */
} Route;

typedef struct {
    const char *name;
    const Route *routes; /* it ends with a zeroed one */
} RouteGroup;

/* It ends with a zeroed one. One file defines the routes of each. */
extern const RouteGroup ROUTE_GROUPS[];
extern const Route SESSION_ROUTES[], SEARCH_ROUTES[], ITEM_ROUTES[], MATTER_ROUTES[],
    RECORD_ROUTES[], SOURCE_ROUTES[], ALERT_ROUTES[], USER_ROUTES[];
extern const Route PEOPLE_ROUTES[];
extern const Route FEDERATION_ROUTES[];

#define OF_SCOPE                                                                                   \
    "matter scope whole_archive syntax stem synonyms within latest as_of zone skip_known "         \
    "own_dates family_dates"
#define OF_INQUIRY OF_SCOPE " saved families threads linked dedupe"

/* Sets `route` and the parameters that are in the path, or replies. */
bool route_find(Exchange *exchange);

static inline const char *route_path(const Route *route)
{
    return strchr(route->call, '/');
}

bool route_has_body(const Route *route);
bool route_reads(const Route *route);
bool route_may_lag(const Route *route); /* behind a running crawl */
bool route_answers_file(const Route *route);
bool route_answers_list(const Route *route);

/* Its `title`, filled in. */
char *route_title(const Exchange *exchange);
