/* Bytes as text. The readers are strict, so that no two spellings give the same bytes. */
#pragma once
#include "base/slice.h"

/* Lower-case hex digits. */
char *hex_text(Slice bytes);

/* Standard base64 with padding. */
char *base64_text(Slice bytes);

/* NULL if `text` is not that. */
GString *base64_parse(const char *text);

/* False unless `text` holds exactly `size` bytes. */
bool base64_parse_exact(const char *text, void *out, size_t size);

/* Decimal digits alone. */
bool decimal_parse(const char *text, uint64_t *number);

/*
 * Valid UTF-8 for any bytes: each byte that is not UTF-8 becomes \xNN, and so does a backslash
 * that would otherwise read as the start of such an escape. No two inputs give the same result.
 */
char *escape_bytes(const char *bytes);

/* The same, also escaping what would steer a terminal or reorder its text. */
char *escape_terminal(const char *bytes);
