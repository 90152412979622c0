/* One entry as its file has it, unchecked, where ledger_read would first hash its whole segment. */
#pragma once
#include "base/slice.h"

/* Replaces `entry` with its bytes. False if the file has no such entry. */
bool ledger_peek(const char *folder, uint64_t number, GString *entry);
