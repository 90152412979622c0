/* Signed notes and checkpoints in the C2SP formats, with Ed25519. */
#pragma once
#include "base/digest.h"

typedef struct {
    uint8_t bytes[64];
} Signature;

/* A public key with its name, which is also the ledger's origin. */
typedef struct {
    char name[128];
    uint8_t key[32];
} Verifier;

/* NAME+ID+KEY. */
char *verifier_text(const Verifier *verifier);

/* White space around the key is passed over. FAULT_REFUSED if it is not one. */
bool verifier_parse(Verifier *verifier, const char *text, GError **error);

/* `text` ends in a newline. */
char *note_format(const Verifier *verifier, const char *text, const Signature *signature);

/* The text of a note that `verifier` signed. FAULT_DAMAGED otherwise; the message has no subject.
 */
char *note_open(const Verifier *verifier, Slice note, GError **error);

/* A note as it was signed, if an editor has put spaces or empty lines around its lines. */
char *note_tidy(const char *note);

typedef struct {
    uint64_t size;
    Digest root;
} Checkpoint;

/* The text that is signed. */
char *checkpoint_text(const Verifier *verifier, const Checkpoint *checkpoint);

/*
 * Reads a signed checkpoint, also one that an editor or a mail program has given other line ends
 * or empty lines around it. FAULT_REFUSED: it is none. FAULT_DAMAGED: `verifier` did not sign it.
 */
bool checkpoint_open(Checkpoint *checkpoint, const Verifier *verifier, const char *note,
                     GError **error);
