/* A certificate of destruction in words, for the terminal and for its pages. */
#pragma once
#include "base/json.h"

/* A few lines that sum it up. */
void print_certificate(const Json *certificate);

/* The name of an approver or the operator. */
char *certificate_person(const Json *account);

/* Why the records were destroyed. */
const char *certificate_ground(const Json *certificate);

const char *certificate_class_name(const Json *class);
const char *certificate_source_name(const Json *source);
char *certificate_copy_name(const Json *copy);

#define CERTIFICATE_UNFINISHED                                                                     \
    "The disposal was cut short. Its records can no longer be read, but some files of the "        \
    "archive may still hold their content until 'muniment dispose run' has finished it."
