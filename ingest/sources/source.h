/* A place to crawl, with all that its file says. It never changes, so threads may share it. */
#pragma once
#include "base/slice.h"
#include "ingest/sources/kinds.h"
#include "ingest/sources/pattern.h"
#include "ingest/sources/timetable.h"

enum { SOURCES_MOST = 500, STARTS_MOST = 500, SOURCE_TEXT_MOST = 1000 * 1000 };

extern const char *const PRIORITY_NAMES[], *const METHOD_NAMES[];

typedef enum { PRIORITY_HIGH, PRIORITY_NORMAL, PRIORITY_LOW } Priority;

typedef enum {
    METHOD_NONE,
    METHOD_PASSWORD, /* whichever of the next three the server offers */
    METHOD_BASIC,
    METHOD_DIGEST,
    METHOD_NTLM,
    METHOD_KERBEROS,
    METHOD_CERTIFICATE,
    METHOD_KEY, /* of SSH */
    METHOD_FORM,
    METHOD_COOKIE,
    METHOD_OAUTH,
} Method;

/* What is not given is NULL. `password` and `key_password` are as secret.h has them. */
typedef struct {
    Pattern *paths; /* NULL for the source's own, which serves the servers of its start addresses */
    const char *origin;
    Method method;
    const char *user, *password, *keytab;
    const char *certificate, *key, *key_password;
    const char *form, *user_field, *password_field, *marker;
    const char *tenant, *token_url, *scope;
} Login;

/* How hard a host may be asked. */
typedef struct {
    Pattern *hosts; /* NULL for all others */
    uint64_t requests;
    int64_t pause;
} Impact;

typedef enum { TAKE_IT, TAKE_LINKS, TAKE_NOTHING } Take;

typedef struct {
    Take take;
    bool queries;
    Pattern *pattern;
    const char *text;
} CrawlRule;

/* A line of the form `FROM -> TO`. */
typedef struct {
    const char *from, *to;
    Pattern *pattern; /* for a custodian */
    bool by_author;
    uint64_t size; /* for a budget */
} Mapping;

typedef enum {
    COLUMN_CHANGE,
    COLUMN_TITLE,
    COLUMN_AUTHOR,
    COLUMN_DATE,
    COLUMN_CUSTODIAN,
    COLUMN_READERS,
    COLUMN_ROLES,
} ColumnRole;

/* Which of a directory's cards employees may see. */
typedef enum { OPEN_NOTHING, OPEN_PEOPLE, OPEN_ALL } Openness;

#define NO_LIMIT UINT64_MAX

typedef struct {
    const char *name; /* NULL for an address that is crawled just once */
    const char *text;
    uint64_t entry; /* that first defined it */
    SourceKind kind;
    GPtrArray *starts;
    Priority priority;
    const char *custodian;
    GArray *custodians, *shown, *budgets, *moves; /* of Mapping */
    uint64_t copies;

    /* Of a database or a program. What is not given is NULL. */
    const char *sql, *connection, *command;
    const char *key_columns, *columns[COLUMN_ROLES];
    const char *attachments; /* two lines for each: its column, and the one with its name, if any */

    GArray *rules; /* of CrawlRule */
    GStrv types, skipped_types;
    uint64_t depth, site_depth, hops, addresses;
    bool follow_links, ignore_robots;

    bool previous_versions, open_shares, bypass_traverse, encrypt; /* of Windows shares */

    Timetable full, incremental, continuous;
    Hours hours;
    GTimeZone *zone;
    GTimeZone *day_zone; /* of chats */

    uint64_t bandwidth, tries; /* bytes a second, or 0; for each request */
    int64_t timeout;
    const char *proxy, *proxy_user, *proxy_password, *contact, *ca, *api;
    const char *own_mailbox;  /* the account's, by which Exchange tells where public folders are */
    GArray *logins, *impacts; /* the source's own first */

    bool unencrypted;     /* a login may go to a server that offers no TLS */
    GPtrArray *host_keys; /* of SFTP servers, as "SHA256:..." */

    /* Of a directory. */
    const char *domain;
    GStrv skills; /* the attributes that hold them; NULL for the usual ones */
    Openness openness;

    /* Of a collector. `token` is as secret.h has it. */
    const char *public_key, *token;
    bool pass_over;

    GStringChunk *strings;
} Source;

Source *source_new(const char *name, const char *text);

/* What keeps its documents apart from others at the same paths. */
char *source_space(const Source *source);

/* The address at and below which lies what a start address takes in. */
char *source_start_top(SourceKind kind, const char *start);

/* In lower case, and with a last slash. It begins the keys of all that the start takes in. */
char *source_start_key(SourceKind kind, const char *start);

/* Whether an address is within what a start address takes in. */
bool source_start_covers(SourceKind kind, const char *start, const char *address);

/* The place of the start address that covers it, or -1. */
int source_start_of(const Source *source, const char *address);

/* NULL if it names none. `author` may be NULL. */
char *source_custodian(const Source *source, const char *address, const char *author);

/* Whether its custodian is among `held`, which are as name_folded gives them. That may be NULL. */
bool source_is_held(const Source *source, const GPtrArray *held, const char *address);

/* Where the requests for an address go. */
static inline const char *source_server(const Source *source, const char *address)
{
    return kind_of(source->kind)->through_api ? source->api : address;
}

/* The login that may be sent to an address; NULL if none may. */
const Login *source_login(const Source *source, const char *address);

const Impact *source_impact(const Source *source, const char *host);

/* What it would have been before each move of the source that bears on it, the latest first. */
GPtrArray *source_former_paths(const Source *source, const char *path);

/* Of all that decides which documents it takes. */
uint64_t source_reach_mark(const Source *source);

/* An array of Mapping as two lines each, and back. */
char *mappings_text(const GArray *mappings);
void mappings_add_text(GArray *mappings, const char *text, GStringChunk *strings);

void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
