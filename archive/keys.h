/* The archive's secrets, and the lines of text that hold them. */
#pragma once
#include "archive/ledger/note.h"

enum { KEY_SIZE = 32, KEY_ID_SIZE = 8 };

/* Text that is wiped before it is freed. */
typedef char Secret;
void secret_free(Secret *secret);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Secret, secret_free)

/* Once it has its signer it never changes, so threads may share it. */
typedef struct Keys Keys;

Keys *keys_generate(void);

/* The same storage key with a new signing key, endorsed to sign from the entry `since` on. */
Keys *keys_successor(const Keys *keys, uint64_t since);

/* Gives an owned passphrase, or fails. Called only if the keys are under one. */
typedef char *PassphraseFunc(GError **error);

/*
 * These two give the storage key of the archive that `founder` began; keys_take_signer completes
 * it. FAULT_REFUSED: the passphrase or recovery key is wrong. FAULT_DAMAGED: the line is.
 */
Keys *keys_from_storage_line(const Verifier *founder, const char *line, PassphraseFunc *ask,
                             GError **error);
Keys *keys_from_recovery_line(const Verifier *founder, const char *line, const char *recovery_key,
                              GError **error);

/* The same from keys that are at hand. */
Keys *keys_storage_alone(const Keys *keys);

/* False unless the line holds the last key of the lineage, sealed under this storage key. */
bool keys_take_signer(Keys *keys, const char *line, Slice lineage);

/* What those three read. `passphrase` may be NULL. */
Secret *keys_storage_line(const Keys *keys, const char *passphrase, GError **error);
char *keys_signer_line(const Keys *keys);

/* Makes a recovery key, and sets `recovery_key` to it as people are given it. */
char *keys_recovery_line(const Keys *keys, Secret **recovery_key);

/* The founding key, which names the archive for its whole life; and the one that signs now. */
const Verifier *keys_verifier(const Keys *keys);
Verifier keys_signer(const Keys *keys);
Slice keys_lineage(const Keys *keys);

Signature keys_sign(const Keys *keys, const char *text);

/* The text, which ends in a newline, as a signed note. */
char *keys_sign_note(const Keys *keys, const char *text);

/* The KEY_SIZE bytes that seal objects, and the KEY_ID_SIZE by which a pack names them. */
const uint8_t *keys_object_key(const Keys *keys);
const uint8_t *keys_object_key_id(const Keys *keys);

/* A short keyed hash, for local state that must not give away what it describes. */
uint64_t keys_fingerprint(const Keys *keys, Slice bytes);

/* A keyed hash that is fit to stand in the ledger for something destroyed. */
Digest keys_tombstone(const Keys *keys, Slice bytes);

/* The secret from which comes the key that collectors seal to. Wipe it after use. */
Digest keys_receiving_seed(const Keys *keys);

Keys *keys_ref(Keys *keys);
void keys_unref(Keys *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keys, keys_unref)
