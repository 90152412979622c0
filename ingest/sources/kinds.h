/* The kinds of source, and what the rest of the program must know of each beside its connector. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef enum {
    KIND_FILES,
    KIND_GIT,
    KIND_WEB,
    KIND_SHAREPOINT,
    KIND_GRAPH,
    KIND_IMAP,
    KIND_EXCHANGE,
    KIND_EWS,
    KIND_SMB,
    KIND_FTP,
    KIND_DATABASE,
    KIND_LDAP,
    KIND_NOTES,
    KIND_SLACK,
    KIND_TEAMS,
    KIND_PROGRAM,
    KIND_COLLECTOR,
    KINDS,
} SourceKind;

typedef struct {
    const char *name; /* it is part of the evidence */
    const char *example;
    const char *one, *many; /* what a crawl counts */
    const char *schemes[4]; /* its own; an address with one of them needs no `kind` */
    bool takes_paths, takes_http;
    bool takes_user;  /* USER@ in an address says whose documents are meant */
    bool through_api; /* its requests go to the source's `api`, whatever the address */
    unsigned errands; /* at once, for one host; 0 for as many as its impact rule allows */
} Kind;

const Kind *kind_of(SourceKind kind);

static inline const char *kind_name(SourceKind kind)
{
    return kind_of(kind)->name;
}

/* In any letter case. FAULT_REFUSED lists them all. */
bool kind_parse(const char *name, SourceKind *kind, GError **error);

/* How Windows starts the address of a share. */
#define UNC_PREFIX "\\\\"

/* What an address is taken for unless a kind is named. */
SourceKind kind_usual(const char *address);

/* Whether the address has one of the kind's own schemes. */
bool kind_owns(SourceKind kind, const char *address);
