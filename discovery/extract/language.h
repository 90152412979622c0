/* The language of a text, by CLD2. */
#pragma once
#include <stddef.h>

/* Its ISO 639 code, or NULL if the text is too short or too mixed. The text is valid UTF-8. */
const char *language_of(const char *text, size_t size);
