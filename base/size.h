/* Amounts of bytes as people write them. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads 512, 4MB, 1.5 GB (powers of 1000) or 64MiB (of 1024), in any case. Else FAULT_REFUSED. */
bool size_parse(const char *text, uint64_t *size, GError **error);

typedef struct {
    char text[32];
} SizeText;

/* Rounded, such as "12.3 MB". */
SizeText size_text(uint64_t size);

/* With commas between the thousands. */
SizeText count_text(uint64_t count);
