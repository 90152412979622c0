/* Events that wait for a commit, where they get their numbers and their time. */
#pragma once
#include "archive/event.h"
#include "archive/ledger/head.h"

typedef struct Batch Batch;

/* For the account that runs this process. */
Batch *batch_new(void);

/* Copies the action, subject, body, detail and commitment of `entry`. */
void batch_add(Batch *batch, const Entry *entry);

size_t batch_count(const Batch *batch);

/* Microseconds since its first event was added; 0 if there is none. */
int64_t batch_age(const Batch *batch);

/* Empties it into a list of encoded entries that follow on from `head`, and notes them there. */
GString *batch_take(Batch *batch, Head *head);

void batch_free(Batch *batch);
