/* What lies in the ledger's files past the head. */
#pragma once
#include "archive/ledger/head.h"

/*
 * A killed writer leaves the entries of one commit at most. FAULT_DAMAGED if there are those of
 * several: then `head` is an old one, and clearing up after it would destroy evidence.
 */
bool overhang_check(const char *folder, const Head *head, GError **error);
