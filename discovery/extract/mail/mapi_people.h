/* Who sent and received an Outlook item, by their Internet addresses wherever it has them. */
#pragma once
#include "discovery/extract/mail/mapi.h"

/* Each member may be NULL. */
typedef struct {
    char *name;
    char *address;   /* an Internet address */
    char *directory; /* any other kind, such as an X.500 name */
} Person;

typedef enum { ROLE_FROM, ROLE_SENDER, ROLE_REPLY_TO, ROLE_TO, ROLE_CC, ROLE_BCC, ROLES } Role;

/* An array of Person. ROLE_SENDER is empty unless someone sent it on another's behalf. */
GPtrArray *mapi_people(MapiObject *message, Role role);

/* An array of each Person that a binary value spells out in a one-off entry id. */
GPtrArray *mapi_people_listed(MapiObject *message, Slice value);
