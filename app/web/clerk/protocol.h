/*
 * What passes between the server and a clerk: JSON objects, in the frames of worker/protocol.h.
 *
 * FRAME_SETUP comes first, with `keys`, `workspace` and `folders`. Each FRAME_JOB brings the file
 * for its output, and has `command`, `words`, `user`, `entry`, `matter`, `ids`, `named`,
 * `reads` and `lenient`. A word is a string, or a pair of its start and what completes it: base64,
 * for the path of a file with those bytes, or null, for the path of the output. The clerk sends a
 * FRAME_FACTS for each `notice`, and for `progress` with its `share`; then FRAME_DONE, with any
 * `fault`, `message`, `name` and `hits`.
 */
#pragma once
#include "base/json.h"
#include "discovery/worker/protocol.h"

/* `file` may be -1. False if the other end is gone, or it is too large. */
bool protocol_send(int socket, FrameKind kind, const Json *message, int file);

/* NULL if it is no JSON. */
Json *protocol_read(const Frame *frame);
