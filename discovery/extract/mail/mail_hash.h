/*
 * The hashes by which copies of one message meet, in whatever form each was kept. It listens to
 * what a reading puts out, so nothing is parsed for its sake. docs/duplicates.md has the rules.
 */
#pragma once
#include "discovery/extract/mail/mime.h"
#include "discovery/extract/output.h"

typedef struct MailHash MailHash;

/* Reads the message that is all of `input`, with the calls below. */
typedef bool MailWalk(const Input *input, Output *output, MailHash *hash);

/* Borrows both. `walk` is for attached messages, which count by their own hash. */
MailHash *mail_hash_new(const Input *input, Output *output, MailWalk *walk);

void mail_hash_add_headers(MailHash *hash, GMimeObject *message);

/*
 * What is put out from here to the next of these two calls is one body and its files. `part` is
 * NULL for text between parts.
 */
void mail_hash_begin_part(MailHash *hash, GMimePart *part);
void mail_hash_end_part(MailHash *hash);

/* Puts out `edrmhash`, `bodyspan`, and for a dated message that was wholly read `mailhash`. */
void mail_hash_put(MailHash *hash);

void mail_hash_free(MailHash *hash);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MailHash, mail_hash_free)
