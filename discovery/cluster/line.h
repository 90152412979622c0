/*
 * Requests to a cluster. A child process makes them, so that this one needs no network library and
 * never holds the password. The child tries each node in turn, and waits out a 429.
 */
#pragma once
#include "base/json.h"
#include "discovery/cluster/cluster_settings.h"

/* For failures that are the cluster's, and that leave the archive sound. It has one code, 0. */
#define CLUSTER_FAULT (cluster_fault_quark())
GQuark cluster_fault_quark(void);

#define cluster_fail(error, ...) (g_set_error(error, CLUSTER_FAULT, 0, __VA_ARGS__), false)

static inline bool cluster_is_to_blame(const GError *error)
{
    return error && error->domain == CLUSTER_FAULT;
}

/* For one thread at a time. It starts its child when it needs one. */
typedef struct ClusterLine ClusterLine;

/* Takes the settings. */
ClusterLine *line_new(ClusterSettings *settings);
const ClusterSettings *line_settings(const ClusterLine *line);

typedef struct {
    const char *method, *path;
    Slice body;
    uint64_t tag;
    bool patient; /* it may take a day, and not only the settings' seconds */
} LineRequest;

/* Start with {0}. */
typedef struct {
    uint64_t tag;
    unsigned status;
    Json *body; /* NULL if it is no JSON */
} LineReply;

void line_reply_clear(LineReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineReply, line_reply_clear)

/* Forgets the requests that a failed caller left under way. */
void line_reset(ClusterLine *line);

bool line_send(ClusterLine *line, const LineRequest *request, GError **error);

/* The next reply to any request, with any status. */
bool line_receive(ClusterLine *line, LineReply *reply, GError **error);

/* Fails with what a reply, or a part of one with an `error`, says. FAULT_DAMAGED: no such index. */
bool line_fail_with(unsigned status, const Json *body, GError **error);

/* One request alone, whose status must be 200. */
Json *line_exchange(ClusterLine *line, const LineRequest *request, GError **error);

/* The same for the path that `format` gives. Takes `body`, which may be NULL. */
Json *line_ask(ClusterLine *line, const char *method, Json *body, GError **error,
               const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Fails unless every shard that was asked has answered in full. */
bool line_check_shards(const Json *answer, GError **error);

/* Sleeps, unless asked to stop. */
bool line_pause(unsigned milliseconds, GError **error);

/* The member at a path such as "hits.total.value", or NULL. */
Json *json_at(const Json *object, const char *path);

void line_free(ClusterLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterLine, line_free)
