/* What S/MIME signs or encrypts with (CMS, RFC 5652). Signatures are opened, never verified. */
#pragma once
#include "discovery/extract/output.h"

typedef struct Smime Smime;

/* NULL if it is malformed. */
Smime *smime_open(Slice bytes);

bool smime_is_encrypted(const Smime *smime);

/* What was signed. Empty if the signature is detached. */
Slice smime_content(const Smime *smime);

/* Puts out as text whom the certificates name. */
void smime_put_signers(const Smime *smime, Output *output);

void smime_free(Smime *smime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Smime, smime_free)
