/*
 * What passes between a ClusterLine and its child, muniment-net started with RELAY_OPTION. Each
 * message is a LineFrame, a head and a body. The first has the settings' text for its body. In a
 * request the head is "METHOD /PATH". Replies have none, and come in any order.
 */
#pragma once
#include <stdint.h>

#define RELAY_OPTION "--relay-to-cluster"

/* So many requests are under way at once. */
enum { RELAY_THREADS = 8 };

typedef struct {
    uint64_t tag;    /* a reply has its request's */
    uint32_t status; /* of a reply: HTTP's, or 0 with the cause of a failure for a body */
    uint32_t seconds;
    uint64_t head_size, body_size;
} LineFrame;
