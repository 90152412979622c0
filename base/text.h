/* Text files that people write: settings, lists, keys. */
#pragma once
#include "base/slice.h"

/*
 * The text of a file without its byte-order mark, and with every line ending in LF alone. It is
 * UTF-8 if the file was UTF-8 or marked UTF-16; other bytes are passed on for the caller to judge.
 * Every failure is FAULT_REFUSED, since the file is one that a person named.
 */
char *text_load(const char *path, size_t limit, GError **error);

/* The same for bytes already read from `path`. */
char *text_decode(const GString *bytes, const char *path, GError **error);

/* How many line ends it has. */
size_t text_count_lines(Slice text);

/*
 * Cuts the white space off its end, and gives its first other character. No-break spaces count,
 * since they come along with text pasted from mail and web pages.
 */
char *text_trim(char *text);
