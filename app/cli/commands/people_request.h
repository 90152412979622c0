/* What the verbs of `people` share. */
#pragma once
#include "app/cli/inquiry_options.h"
#include "discovery/people/parties.h"

typedef struct {
    const Invocation *invocation;
    InquiryOptions asked;
    char *department, *skill, *group, *person, *writer, *recipient, *limit;
    gboolean exact, in_documents;
    uint64_t most;

    /* Set by people_open. */
    Result *result; /* NULL without a query */
    Scope *scope;
    Gallery *gallery;
    Parties *parties;
} PeopleRequest;

/* `query` is the words of one, or NULL. */
bool people_open(PeopleRequest *request, char **query, GError **error);

/* Says what was searched. `rows` is how many there were, shown or not. */
bool people_conclude(const PeopleRequest *request, uint64_t rows, GError **error);

/* Each takes a PeopleRequest. */
bool people_find(void *context, GError **error);
bool people_show(void *context, GError **error);
bool people_experts(void *context, GError **error);
bool people_contacts(void *context, GError **error);
bool people_documents(void *context, GError **error);

Json *party_json(const Party *party);

/* As "Ana Roy <ana@corp.example>". */
char *party_text(const Party *party);
