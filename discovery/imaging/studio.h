/* The worker that draws for an imager: started when needed, and replaced when it is lost. */
#pragma once
#include "discovery/imaging/imager.h"
#include "discovery/worker/imaging.h"
#include "discovery/worker/process.h"

/* Start with only `setup`. */
typedef struct {
    const WorkerSetup *setup;
    WorkerProcess process;
    bool has_document; /* the worker that runs now has opened one */
    GString *answer;   /* what the last proof borrows from */
} Studio;

/*
 * `content` goes with the order, and what was ordered into `bytes`; either may be NULL. A crash,
 * a hang or a limit is the proof's failure, and ends the worker. The proof lasts until the next.
 */
bool studio_ask(Studio *studio, Order order, const Spool *content, Spool *bytes, Proof *proof,
                GError **error);

static inline OrderKind order_to_open(Look look)
{
    return look == LOOK_TEXT      ? ORDER_OPEN_TEXT
           : look == LOOK_PICTURE ? ORDER_OPEN_PICTURE
                                  : ORDER_OPEN_PDF;
}

static inline bool studio_is_running(const Studio *studio)
{
    return studio->process.pid != 0;
}

/* Ends a worker that has died while idle, or has grown large, so that no document is blamed. */
void studio_retire_spent(Studio *studio);

void studio_clear(Studio *studio);
