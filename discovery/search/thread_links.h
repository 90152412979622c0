/* What a message says of its place in a thread, as hashes. */
#pragma once
#include "archive/event.h"

/* A message is named in two ways, each with its own list of forebears. */
typedef enum { NAMING_ID, NAMING_INDEX, NAMINGS } Naming;

typedef struct {
    uint64_t topic;        /* its subject, without Re:, [list] and the like */
    uint64_t own[NAMINGS]; /* 0 for none */
    uint32_t count[NAMINGS];
} Links;

/* Appends its forebears of each naming in turn to `forebears`, of uint64_t, the oldest first. */
Links links_read(Slice properties, GArray *forebears);

uint64_t links_hash_id(const char *message_id);
