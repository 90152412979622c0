/* What a collector says of a pouch, at its start. */
#pragma once
#include "archive/ledger/cover.h"
#include "base/json.h"
#include "ingest/collect/pouch.h"

/* Start with `g_auto(Preface) preface = {0}`. None of it may be believed before preface_check. */
typedef struct {
    const char *origin;
    int64_t issued;
    uint64_t first, ready;
    const char *note; /* the checkpoint, signed */
    Checkpoint checkpoint;
    char *removed; /* as in an Instalment */

    /* Set by preface_check. */
    GBytes *lineage; /* from the pinned key on it is endorsed */
    Cover *cover;

    Digest mark;
    GString *statement, *cover_bytes;
    Json *claims;
} Preface;

bool preface_read(Preface *preface, PouchReader *pouch, GError **error);

/* FAULT_DAMAGED unless that key, or a successor, has signed both the checkpoint and this pouch. */
bool preface_check(Preface *preface, const Verifier *pinned, GError **error);

/* The lineage of a note that the key or a successor has signed. */
GBytes *lineage_trusted(const Verifier *key, const char *note);

void preface_clear(Preface *preface);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preface, preface_clear)
